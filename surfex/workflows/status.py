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
    state: ProjectSnapshot,
    checks: Checks,
    jobs: Sequence[Job] = (),
    signers: frozenset[str] | None = None,
) -> Status:
    """Judge a snapshot. `signers` replaces the snapshot's own list."""

    def work() -> Status:
        from surfex.engine.status import judge
        from surfex.workspace.judging import judge_snapshot

        if checks.evidence:
            return judge(_renewed(state, jobs, signers), checks, jobs)
        if checks != Checks() or signers is not None:
            return judge(state.graph(signers), checks)
        # With nothing cached yet, this is likely a CI job's checkout, which is judged only once.
        may_keep = state.cache is state.workspace.cache and not state.is_uncached
        return judge_snapshot(state, may_keep)[1]

    if checks.evidence or checks.all or signers is not None:
        status = work()
    else:
        question = f"{checks} {state.log_tip} {state.pin_files}"
        status = remembered("status", Status, question, work, state.snapshot, state.cache)
    return _with_answers(state, status)


def check_recorded(state: ProjectSnapshot) -> Status:
    """The worktree's status after a recording in `state`. The hook then finds it cached."""
    return check(state.with_pins_of(state.workspace.worktree()), Checks())


def _with_answers(state: ProjectSnapshot, status: Status) -> Status:
    if status.ok:
        return status
    from surfex.workflows.last_questions import with_answers

    return with_answers(state, status)


def _renewed(state: ProjectSnapshot, jobs: Sequence[Job], signers: frozenset[str] | None) -> Graph:
    """The view as it would be with these runs recorded, so that what they renew does not fail."""
    from surfex.engine.recorder import Recorder
    from surfex.model.entries import Stamp
    from surfex.workflows.run_recording import record_stored_runs

    recorder = Recorder(state.graph(signers), Stamp("", "", None))
    record_stored_runs(state, recorder, jobs)
    return recorder.graph
