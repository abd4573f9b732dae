"""Finds which trial faults in today's code each test notices."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from surfex.model.trials import FaultResult, ShowProgress
from surfex.runs.trials.checkout import Checkout
from surfex.runs.trials.choice import F, FaultChoice
from surfex.runs.trials.fault_runs import FaultRuns, Observed
from surfex.runs.trials.faults import Fault, PythonFaults, returning_an_object
from surfex.runs.trials.pytests import Pytest
from surfex.runs.trials.sides import JoinedSnapshot
from surfex.scan.languages import PYTHON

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
        if self.language != PYTHON.name:
            return self._by_rebuilding(code, only, emptying=False)
        choice = self._python_choice()
        return self._in_pytest({test: choice.of(ids) for test, ids in code.items()}, only)

    def emptying(self, code: CodeByTest) -> dict[str, FaultResult]:
        """An emptied body gives `None`, so a test that expects that gets a second chance."""
        if self.language != PYTHON.name:
            return self._by_rebuilding(code, None, emptying=True)
        choice = self._python_choice()
        faults = {test: choice.of(ids, emptied_only=True) for test, ids in code.items()}
        results, others = self._in_pytest(faults), {}
        for test, result in results.items():
            if result.tried and not result.noticed:
                others[test] = list(filter(None, map(returning_an_object, faults[test])))
        for test, second in self._in_pytest(others).items():
            results[test] = FaultResult(results[test].tried + second.tried, second.noticed)
        return results

    def _python_choice(self) -> FaultChoice[Fault]:
        today = self.checkout.today
        return FaultChoice(today, PythonFaults(today.snapshot.read))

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
        self, code: CodeByTest, only: Mapping[str, Collection[str]] | None, emptying: bool
    ) -> dict[str, FaultResult]:
        """For `emptying`, the small changes are the second chance."""
        from surfex.runs.trials.rebuilt_runs import try_by_rebuilding
        from surfex.runs.trials.tree_faults import TreeFaults
        from surfex.scan.treesitter.scanner import TreeSitterScanner

        today = self.checkout.today
        scanner = today.scanners[self.language]
        assert isinstance(scanner, TreeSitterScanner)
        choice = FaultChoice(today, TreeFaults(scanner.dialect, today.snapshot.read))
        chosen = {test: choice.of(ids)[:_MOST_REBUILT] for test, ids in code.items()}
        faults = {test: each for test, each in _narrowed(chosen, only).items() if each}
        results = dict.fromkeys(code, FaultResult())
        if faults:
            sides = self.checkout, self.snapshot
            results |= try_by_rebuilding(*sides, faults, emptying, self.progress)
        return results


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
