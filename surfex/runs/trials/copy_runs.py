"""Runs tests in the scratch copy, with its files made those of a snapshot."""

from collections.abc import Collection
from dataclasses import dataclass

from surfex.model.errors import SurfexError
from surfex.model.ports import Snapshot
from surfex.model.runs import Result
from surfex.model.trials import CannotTry
from surfex.runs.launch import run_tests
from surfex.runs.trials.checkout import Checkout
from surfex.workspace.cache import ReadOnlyCache
from surfex.workspace.project_snapshot import ProjectSnapshot

OWN_CODE_SECONDS = 3600.0
_LEAST_SECONDS = 20.0  # other code may have to be compiled first


@dataclass(frozen=True)
class CopyResult:
    result: Result | None
    trouble: str  # why it neither passed nor failed, or how it failed
    timed_out: bool = False

    @property
    def outcome(self) -> str:
        return self.result.outcome if self.result else "error"


def time_limit(seconds_on_own_code: float) -> float:
    """Past this, other code is taken to loop for ever."""
    return 5 * seconds_on_own_code + _LEAST_SECONDS


def run_in_copy(
    checkout: Checkout, contents: Snapshot, ids: Collection[str], seconds: float
) -> dict[str, CopyResult]:
    if not ids:
        return {}
    today, scratch = checkout.today, checkout.scratch

    def one_line(message: str) -> str:
        return " ".join(message.replace(f"{scratch.root}/", "").split())[:300]

    snapshot = ProjectSnapshot(today.workspace, contents, ReadOnlyCache(today.cache))
    try:
        checkout.switch(contents)
        found = [id for id in ids if id in snapshot.scan.tests]
        finished = run_tests(
            snapshot,
            found,
            folder=scratch.root,
            quiet=True,
            store=False,
            seconds=seconds,
            variables=scratch.variables(snapshot.tree.selection.code),
        )
    except (SurfexError, CannotTry) as error:
        return dict.fromkeys(ids, CopyResult(None, f"cannot be run: {one_line(str(error))}"))
    ran = {}
    for id in ids:
        result = finished.results.get(id)
        message = one_line(finished.messages.get(id) or finished.void)
        if result and result.outcome != "error":
            trouble = "is skipped" if result.outcome == "skipped" else f"fails: {message}"
        elif finished.timed_out:
            trouble = f"does not end within {seconds:.0f} seconds"
        else:
            trouble = f"cannot be run: {message or 'the runner did not report it'}"
        ran[id] = CopyResult(result, trouble.removesuffix(": "), finished.timed_out)
    # A test that hangs or crashes keeps those after it from starting.
    unstarted = [id for id in found if id not in finished.results]
    if len(unstarted) < len(found):
        ran |= run_in_copy(checkout, contents, unstarted, seconds)
    return ran
