"""The three questions that trials answer, each for many tests at once."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from functools import cached_property
from typing import Self

from surfex.model.errors import SurfexError
from surfex.model.trials import CannotTry, FaultResult, ShowProgress, TrialResult
from surfex.runs.trials.checkout import Checkout
from surfex.runs.trials.choice import FaultChoice
from surfex.runs.trials.fault_runs import FaultRuns, Observed
from surfex.runs.trials.faults import Fault, returning_an_object
from surfex.runs.trials.pytests import Pytest
from surfex.runs.trials.scratch import scratch_copy
from surfex.runs.trials.sides import all_test_files, join_sides, own_files
from surfex.workspace.project_snapshot import ProjectSnapshot


class Trials:
    """Use it in a `with`. The scratch copy is made for the first question, and ends with it.

    `expected` names the parts on the tests' side that their source does not show, as in
    `Result.expected`.
    """

    def __init__(self, state: ProjectSnapshot, progress: ShowProgress = lambda step: None) -> None:
        self._today, self._progress = state, progress
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def on_old_code(
        self, test_ids: Collection[str], old: ProjectSnapshot, expected: Iterable[str] = ()
    ) -> dict[str, TrialResult]:
        """Today's tests on the code and data of `old`, which need not have a config."""
        return self._cross(test_ids, self._today, old, expected)

    def old_tests(
        self, test_ids: Collection[str], old: ProjectSnapshot, expected: Iterable[str] = ()
    ) -> dict[str, TrialResult]:
        """The tests as `old` has them, on today's code."""
        return self._cross(test_ids, old, self._today, expected)

    def noticed(
        self,
        code_by_test: Mapping[str, Iterable[str]],
        old: ProjectSnapshot | None = None,
        emptied_only: bool = False,
        only: Mapping[str, Collection[str]] | None = None,
        expected: Iterable[str] = (),
    ) -> dict[str, FaultResult]:
        """Which trial faults in this code of today each test notices, as today or `old` has it.

        `only` narrows each test's faults to those that it names. With `emptied_only`, a test
        that notices none is also tried on bodies that return a new object.
        """
        tests, choice = old or self._today, FaultChoice(self._today, emptied_only)
        results, faults = {}, {}
        for test, given in code_by_test.items():
            code = list(given)
            if why := self._why_no_faults(tests, test, code):
                results[test] = FaultResult(why=why)
            elif chosen := [f for f in choice.of(code) if only is None or f.name in only[test]]:
                faults[test] = chosen
            else:
                results[test] = FaultResult()
        results |= self._try(tests, faults, expected)
        if emptied_only:
            missed = [test for test in faults if results[test].tried and not results[test].noticed]
            others = {
                test: list(filter(None, map(returning_an_object, faults[test]))) for test in missed
            }
            for test, second in self._try(tests, others, expected).items():
                results[test] = FaultResult(results[test].tried + second.tried, second.noticed)
        return results

    def _try(
        self, tests: ProjectSnapshot, faults: Mapping[str, list[Fault]], expected: Iterable[str]
    ) -> dict[str, FaultResult]:
        faults = {test: each for test, each in faults.items() if each}
        try:
            observed = self._observe(tests, faults, expected) if faults else {}
        except CannotTry as why:
            observed = dict.fromkeys(faults, Observed(str(why)))
        return {test: _fault_result(faults[test], observed[test]) for test in faults}

    @cached_property
    def _checkout(self) -> Checkout:
        workspace = self._today.workspace
        copy = scratch_copy(workspace.repo.top, workspace.root, self._today.snapshot.files)
        return Checkout(self._stack.enter_context(copy), self._today)

    def _cross(
        self,
        ids: Collection[str],
        tests: ProjectSnapshot,
        code: ProjectSnapshot,
        expected: Iterable[str],
    ) -> dict[str, TrialResult]:
        from surfex.runs.trials.crossing import Crossing

        results = dict.fromkeys(ids, TrialResult("unknown", "that version of it was not found"))
        try:
            if found := [id for id in ids if id in tests.scan.tests]:
                sides = self._checkout, self._today, tests, code
                results |= Crossing(*sides, expected, self._progress).run(found)
        except (CannotTry, SurfexError) as why:
            return dict.fromkeys(ids, TrialResult("unknown", str(why)))
        return results

    def _why_no_faults(self, tests: ProjectSnapshot, test: str, code: list[str]) -> str:
        today = self._today.scan.code
        if test not in tests.scan.tests:
            return "that version of it was not found"
        if gone := [id for id in code if id not in today]:
            return f"{gone[0]} is gone"
        files = [tests.scan.tests[test].file, *(today[id].file for id in code)]
        if others := [file for file in files if not file.endswith(".py")]:
            return f"trial faults are for Python, and {others[0]} is not"
        return ""

    def _observe(
        self, tests: ProjectSnapshot, faults: Mapping[str, list[Fault]], expected: Iterable[str]
    ) -> dict[str, Observed]:
        today, checkout = self._today, self._checkout
        side = all_test_files(today, tests, expected) | own_files(tests, faults)
        checkout.switch(join_sides(today, tests, today, side))
        checkout.forget({fault.path for each in faults.values() for fault in each})
        command = today.config.runners.get("python")
        pytest = Pytest(checkout.scratch, command, today.tree.selection.code)
        return FaultRuns(pytest, faults, self._progress).each_test()


def _fault_result(faults: list[Fault], observed: Observed) -> FaultResult:
    if observed.why:
        return FaultResult(why=observed.why)
    # It may have run the worktree's code instead, in a child with an environment of its own.
    if not observed.reached:
        return FaultResult(why="it runs none of that code in a scratch copy")
    noticed = [fault.name for fault in faults if observed.noticed.get(fault)]
    return FaultResult(tuple(fault.name for fault in faults), tuple(noticed))
