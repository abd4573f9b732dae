"""Starts the project's tests, in every language that has some."""

from collections.abc import Sequence

from surfex.engine import ids
from surfex.runs import launch
from surfex.runs.choice import chosen_tests
from surfex.runs.process import run_program
from surfex.workspace.workspace import Workspace


def run_tests(workspace: Workspace, unit: str | None, deviations: bool) -> bool:
    """Run all the tests, or those of one unit, and say whether they passed."""
    snapshot, chosen = workspace.worktree(), None
    if unit is not None or deviations:
        units = None if unit is None else [ids.unit(snapshot.scan, unit).id]
        chosen = [test.id for test in chosen_tests(snapshot.scan, units, deviations)]
    return launch.run_tests(snapshot, chosen, deviations=deviations).passed


def start(workspace: Workspace, command: Sequence[str]) -> int:
    """Run a configured program in the project's root, with no shell."""
    return run_program(command, workspace.root) or 0
