"""Finds which trial faults in today's code each test notices."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from surfex.model.trials import FaultResult, ShowProgress
from surfex.runs.trials.checkout import Checkout
from surfex.runs.trials.choice import F, FaultChoice
from surfex.runs.trials.fault_runs import FaultRuns, Observed
from surfex.runs.trials.faults import Fault, PythonFaults, returning_an_object
from surfex.runs.trials.pytests import Pytest
from surfex.runs.trials.sides import JoinedSnapshot
from surfex.scan.languages import PYTHON

if TYPE_CHECKING:
    from surfex.runs.trials.tree_faults import TreeFault

_MOST_REBUILT = 10  # for one test, since each of these faults costs a start of the runner

CodeByTest = Mapping[str, Sequence[str]]


@dataclass
class Noticing:
    """The tests of one language. `snapshot` has them beside today's code."""

    checkout: Checkout
    snapshot: JoinedSnapshot
    language: str
    progress: ShowProgress

    def faults(
        self, code: CodeByTest, only: Mapping[str, Collection[str]] | None
    ) -> dict[str, FaultResult]:
        """With `only`, each test is run on just the faults that it names."""
        if self.language == PYTHON.name:
            choice = self._python_choice()
            return self._in_pytest({test: choice.of(ids) for test, ids in code.items()}, only)
        others = self._tree_choice()
        chosen = {test: others.of(ids)[:_MOST_REBUILT] for test, ids in code.items()}
        return self._by_rebuilding(_narrowed(chosen, only), one_is_enough=False)

    def emptying(self, code: CodeByTest) -> dict[str, FaultResult]:
        """An emptied body gives `None` or a zero, so a test that expects that gets other faults."""
        if self.language == PYTHON.name:
            choice = self._python_choice()
            bodies = {test: choice.of(ids, emptied_only=True) for test, ids in code.items()}
            results = self._in_pytest(bodies)
            objects = {
                test: list(filter(None, map(returning_an_object, bodies[test])))
                for test in _noticed_none(results)
            }
            return _with_second_chance(results, self._in_pytest(objects))
        others = self._tree_choice()
        faults = {test: others.of(ids)[:_MOST_REBUILT] for test, ids in code.items()}
        first = {test: each[:1] for test, each in faults.items()}  # the body that it calls
        results = self._by_rebuilding(first, one_is_enough=True)
        rest = {test: faults[test][1:] for test in _noticed_none(results)}
        return _with_second_chance(results, self._by_rebuilding(rest, one_is_enough=True))

    def _python_choice(self) -> FaultChoice[Fault]:
        today = self.checkout.today
        return FaultChoice(today, PythonFaults(today.contents.read))

    def _tree_choice(self) -> "FaultChoice[TreeFault]":
        from surfex.runs.trials.tree_faults import TreeFaults
        from surfex.scan.treesitter.scanner import TreeSitterScanner

        today = self.checkout.today
        scanner = today.scanners[self.language]
        assert isinstance(scanner, TreeSitterScanner)
        return FaultChoice(today, TreeFaults(scanner.dialect, today.contents.read))

    def _in_pytest(
        self, faults: Mapping[str, list[Fault]], only: Mapping[str, Collection[str]] | None = None
    ) -> dict[str, FaultResult]:
        results = dict.fromkeys(faults, FaultResult())
        if faults := {test: each for test, each in faults.items() if each}:
            checkout, today = self.checkout, self.checkout.today
            checkout.switch(self.snapshot)
            checkout.forget({fault.path for each in faults.values() for fault in each})
            command = today.config.runners.get(PYTHON.name)
            pytest = Pytest(checkout.scratch, command, today.tree.selection.code)
            wanted = _narrowed(faults, only)
            observed = FaultRuns(pytest, faults, self.progress).each_test(wanted)
            results |= {test: _result(wanted[test], observed[test]) for test in faults}
        return results

    def _by_rebuilding(
        self, faults: Mapping[str, list["TreeFault"]], one_is_enough: bool
    ) -> dict[str, FaultResult]:
        from surfex.runs.trials.rebuilt_runs import try_by_rebuilding

        results = dict.fromkeys(faults, FaultResult())
        if faults := {test: each for test, each in faults.items() if each}:
            sides = self.checkout, self.snapshot
            results |= try_by_rebuilding(*sides, faults, one_is_enough, self.progress)
        return results


def _noticed_none(results: Mapping[str, FaultResult]) -> list[str]:
    return [test for test, result in results.items() if result.tried and not result.noticed]


def _with_second_chance(
    first: dict[str, FaultResult], second: Mapping[str, FaultResult]
) -> dict[str, FaultResult]:
    for test, result in second.items():
        first[test] = FaultResult(first[test].tried + result.tried, result.noticed)
    return first


def _narrowed(
    faults: Mapping[str, list[F]], only: Mapping[str, Collection[str]] | None
) -> Mapping[str, list[F]]:
    if only is None:
        return faults
    return {test: [it for it in each if it.name in only[test]] for test, each in faults.items()}


def _result(faults: Iterable[Fault], observed: Observed) -> FaultResult:
    if observed.why:
        return FaultResult(why=observed.why)
    # It may have run the worktree's code instead, in a child with an environment of its own.
    if not observed.reached:
        return FaultResult(why="it runs none of that code in a scratch copy")
    noticed = [fault.name for fault in faults if observed.noticed.get(fault)]
    return FaultResult(tuple(fault.name for fault in faults), tuple(noticed))
