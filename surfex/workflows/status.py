"""Works out a status, or remembers it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from surfex.model.status import Checks, Status
from surfex.workspace.memo import remembered
from surfex.workspace.project_snapshot import ProjectSnapshot

if TYPE_CHECKING:
    from surfex.engine.graph import Graph
    from surfex.model.runs import Job


def check(
    snapshot: ProjectSnapshot,
    checks: Checks,
    jobs: Sequence[Job] = (),
    signers: frozenset[str] | None = None,
) -> Status:
    """Judge a snapshot. `signers` replaces the snapshot's own list."""

    def work() -> Status:
        from surfex.engine.status import judge
        from surfex.workspace.judging import judge_snapshot

        if checks.evidence:
            return judge(_renewed(snapshot, jobs, signers), checks, jobs)
        if checks != Checks() or signers is not None:
            return judge(snapshot.graph(signers), checks)
        # With nothing cached yet, this is likely a CI job's checkout, which is judged only once.
        may_keep = snapshot.cache is snapshot.workspace.cache and not snapshot.is_uncached
        return judge_snapshot(snapshot, may_keep)[1]

    if checks.evidence or checks.all or signers is not None:
        status = work()
    else:
        question = f"{checks} {snapshot.log_tip} {snapshot.pin_files}"
        status = remembered("status", Status, question, work, snapshot.contents, snapshot.cache)
    return _with_answers(snapshot, status)


def check_recorded(snapshot: ProjectSnapshot) -> Status:
    """The worktree's status after a recording in `snapshot`. The hook then finds it cached."""
    return check(snapshot.with_pins_of(snapshot.workspace.worktree()), Checks())


def _with_answers(snapshot: ProjectSnapshot, status: Status) -> Status:
    if status.ok:
        return status
    from surfex.workflows.last_questions import with_answers

    return with_answers(snapshot, status)


def _renewed(
    snapshot: ProjectSnapshot, jobs: Sequence[Job], signers: frozenset[str] | None
) -> Graph:
    """The view as it would be with these runs recorded, so that what they renew does not fail."""
    from surfex.engine.recorder import Recorder
    from surfex.model.entries import Stamp
    from surfex.workflows.run_recording import record_stored_runs

    recorder = Recorder(snapshot.graph(signers), Stamp("", "", None))
    record_stored_runs(snapshot, recorder, jobs)
    return recorder.graph
