"""Works out a status, or remembers it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from surfex.model.status import Checks, Status
from surfex.workspace.memo import remembered
from surfex.workspace.state import State

if TYPE_CHECKING:
    from surfex.model.runs import Job


def check(
    state: State,
    checks: Checks,
    jobs: Sequence[Job] = (),
    signers: frozenset[str] | None = None,
) -> Status:
    """Judge a snapshot. `signers` replaces the snapshot's own list."""

    def work() -> Status:
        from surfex.engine.status import judge

        return judge(state.graph(signers), checks, jobs)

    if checks.evidence or checks.all or signers is not None:
        return work()
    question = f"{checks} {state.log_tip}"
    return remembered("status", Status, question, work, state.snapshot, state.cache)
