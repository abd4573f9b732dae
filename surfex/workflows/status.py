"""Works out a status, or remembers it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from surfex.git.snapshots import PINS
from surfex.model.status import Checks, Status
from surfex.workspace.memo import remembered
from surfex.workspace.project_snapshot import ProjectSnapshot

if TYPE_CHECKING:
    from surfex.engine.graph import Graph
    from surfex.engine.recorder import Recorder
    from surfex.model.runs import Job


def check(
    state: ProjectSnapshot,
    checks: Checks,
    jobs: Sequence[Job] = (),
    signers: frozenset[str] | None = None,
) -> Status:
    """Judge a snapshot. `signers` replaces the snapshot's own list."""

    def work() -> Status:
        from surfex.engine.status import judge

        return judge(
            _renewed(state, jobs, signers) if checks.evidence else state.graph(signers),
            checks,
            jobs,
        )

    if checks.evidence or checks.all or signers is not None:
        status = work()
    else:
        status = _remembered(state, checks, work)
    return _with_answers(state, status)


def check_recorded(state: ProjectSnapshot, recorder: Recorder) -> Status:
    """The status after a recording, from the recorder's graph. The hook then finds it cached."""
    from surfex.engine.status import judge

    now, graph = state.workspace.worktree(), recorder.graph
    if not (_has_same_files(state, now) and _adds_only(recorder.result.recording, state, now)):
        return check(now, Checks())

    def work() -> Status:
        status = judge(graph, Checks())
        now.snapshot.seen.update(path for path in state.snapshot.seen if path in now.snapshot)
        return status

    return _with_answers(now, _remembered(now, Checks(), work))


def _has_same_files(then: ProjectSnapshot, now: ProjectSnapshot) -> bool:
    read = [path for path in then.snapshot.seen if not path.startswith(PINS)]
    if any(now.snapshot.get(path) != then.snapshot.get(path) for path in read):
        return False
    return all(path.startswith(PINS) for path in {*now.snapshot} ^ {*then.snapshot})


def _adds_only(recording: str | None, then: ProjectSnapshot, now: ProjectSnapshot) -> bool:
    """A recorder's graph trusts its own entries, which is right only if their key is listed."""
    if recording is None:
        return now.pins == then.pins
    recordings = now.ledger.recordings
    is_only_news = recordings.keys() == {*then.ledger.recordings, recording}
    return is_only_news and recordings[recording].key in now.signers


def _remembered(state: ProjectSnapshot, checks: Checks, work: Callable[[], Status]) -> Status:
    question = f"{checks} {state.log_tip}"
    return remembered("status", Status, question, work, state.snapshot, state.cache)


def _with_answers(state: ProjectSnapshot, status: Status) -> Status:
    if status.ok:
        return status
    from surfex.workflows.asked import with_answers

    return with_answers(state, status)


def _renewed(state: ProjectSnapshot, jobs: Sequence[Job], signers: frozenset[str] | None) -> Graph:
    """The view as it would be with these runs recorded, so that what they renew does not fail."""
    from surfex.engine.recorder import Recorder
    from surfex.model.entries import Stamp
    from surfex.workflows.settling import settle

    recorder = Recorder(state.graph(signers), Stamp("", "", None))
    settle(state, recorder, jobs)
    return recorder.graph
