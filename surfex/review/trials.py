"""Breaks a unit's code in small ways, in a scratch copy, and sees whether any test fails."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from posixpath import dirname

from surfex.model.trials import CannotTry, TrialProgress
from surfex.review.inputs import Progress, ReviewInput
from surfex.runs.trials.fault_runs import FaultRuns, Observed
from surfex.runs.trials.faults import Fault
from surfex.runs.trials.pytests import Pytest
from surfex.runs.trials.scratch import scratch_copy


@dataclass
class FaultResults:
    noticed: dict[Fault, bool] = field(default_factory=dict)  # has only those that were tried
    unreached: set[Fault] = field(default_factory=set)  # on lines that no test runs
    not_judged: list[str] = field(default_factory=list)  # why some were not tried


def try_faults(
    inputs: ReviewInput,
    faults: Sequence[Fault],
    runner: Sequence[str] | None,
    seconds: float,
    progress: Progress,
) -> FaultResults:
    def show(step: TrialProgress) -> None:
        progress(inputs.name, step.done, step.total)

    needed = [each.path for each in (*inputs.code, *inputs.tests)]
    try:
        with scratch_copy(inputs.root, inputs.root, needed) as scratch:
            pytest = Pytest(scratch, runner, [each.path for each in inputs.code])
            runs = FaultRuns(pytest, dict.fromkeys(inputs.test_ids, faults), show)
            observed = runs.any_test(seconds)
    except CannotTry as why:
        return FaultResults(not_judged=[str(why)])
    if unsound := [f"{test}: {each.why}" for test, each in observed.items() if each.is_unsound]:
        return FaultResults(not_judged=unsound[:1])
    return _combined(faults, [each for each in observed.values() if not each.why])


def _combined(faults: Sequence[Fault], tests: list[Observed]) -> FaultResults:
    results, untried = FaultResults(), 0
    # If the tests import another file of the same folder from the copy, then a file that they do
    # not import is simply unused. If they import none, they may be using an installed package.
    imported = {dirname(path) for test in tests for path in test.imported}
    for path in sorted({fault.path for fault in faults if dirname(fault.path) not in imported}):
        results.not_judged.append(f"its tests do not import the changed copy of {path}")
    for fault in faults:
        if answers := [test.noticed[fault] for test in tests if fault in test.noticed]:
            results.noticed[fault] = any(answers)
        elif any(fault in test.reached for test in tests):
            untried += 1
        elif dirname(fault.path) in imported:
            results.noticed[fault] = False
            results.unreached.add(fault)
    if untried:
        results.not_judged.append(f"{untried} faults were untried when time ran out")
    return results
