"""Starts the project's tests, in every language that has some."""

import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from importlib.util import find_spec

from surfex.engine import ids
from surfex.model.errors import SurfexError
from surfex.model.items import Test
from surfex.runs import summary
from surfex.runs.choice import verified
from surfex.runs.runners.process import run_program, show
from surfex.scan.languages import is_known, language_of
from surfex.workspace.root import Workspace
from surfex.workspace.state import State


def run_tests(workspace: Workspace, unit: str | None, deviations: bool) -> bool:
    """Run all the tests, or those of one unit, and say whether they passed."""
    scanned_at, state = time.time_ns(), workspace.worktree()
    for language in state.config.runners:
        if not is_known(language):
            raise SurfexError(
                f"`runners.{language}` is no language: see `git surfex info languages`"
            )
    unit = ids.unit(state.scan, unit).id if unit is not None else None
    selection = state.tree.selection
    if set(map(language_of, selection.tests or selection.code)) <= {"python", None}:
        return _run_pytest(state, unit, deviations)
    from surfex.runs.runners.session import Session

    chosen = _chosen(state, unit, deviations)
    if not chosen:
        show(f"{summary.line('no test was found to run')}\n")
    session = Session(state, scanned_at, unit is not None or deviations, deviations)
    passed = [
        session.run(language, chosen[language]) for language in sorted(chosen.keys() - {"python"})
    ]
    passed += [_run_pytest(state, unit, deviations)] if "python" in chosen else []
    return bool(passed) and all(passed)


def start(workspace: Workspace, command: Sequence[str]) -> int:
    """Run a configured program in the project's root, with no shell."""
    return run_program(workspace, command)


def _chosen(state: State, unit: str | None, deviations: bool) -> dict[str, list[Test]]:
    """The tests to run, by language."""
    chosen = defaultdict(list)
    for test in state.scan.tests.values():
        if (test.deviation or not deviations) and (not unit or unit in verified(state.scan, test)):
            chosen[language_of(test.file) or ""].append(test)
    return chosen


def _run_pytest(state: State, unit: str | None, deviations: bool) -> bool:
    """Its plugin chooses the tests and stores the run."""
    installed = (sys.executable, "-m", "pytest") if find_spec("pytest") else ("pytest",)
    command = [*state.config.runners.get("python", installed)]
    command += [f"--verifies={unit}"] * (unit is not None) + ["--deviations"] * deviations
    return start(state.workspace, command) == 0
