"""Runs tests against trial faults by starting their runner afresh for each fault.

Go, TypeScript and Elixir have no way to swap a function in a running process.
"""

import time
from collections.abc import Mapping, Sequence

from surfex.model.trials import FaultResult, ShowProgress, TrialProgress
from surfex.runs.trials.checkout import Checkout
from surfex.runs.trials.copy_runs import OWN_CODE_SECONDS, CopyResult, run_in_copy, time_limit
from surfex.runs.trials.sides import JoinedSnapshot
from surfex.runs.trials.tree_faults import TreeFault


def try_by_rebuilding(
    checkout: Checkout,
    unbroken: JoinedSnapshot,
    faults: Mapping[str, Sequence[TreeFault]],
    one_is_enough: bool,
    progress: ShowProgress,
) -> dict[str, FaultResult]:
    """Which of its faults each test notices, twice in a row. Tests of one fault share a run."""
    progress(TrialProgress("running the tests before any fault"))
    started, results = time.monotonic(), {}
    for test, ran in run_in_copy(checkout, unbroken, faults, OWN_CODE_SECONDS).items():
        if ran.outcome != "passed":
            results[test] = FaultResult(why=f"before any fault, it {ran.trouble}")
    seconds = time.monotonic() - started
    limit = time_limit(seconds)
    noticed: dict[str, list[str]] = {test: [] for test in faults if test not in results}
    in_order = list(dict.fromkeys(fault for test in noticed for fault in faults[test]))
    for done, fault in enumerate(in_order):
        seconds_left = 2 * seconds * (len(in_order) - done)
        progress(TrialProgress("trying faults", done, len(in_order), seconds_left))
        tests = [test for test in noticed if fault in faults[test]]
        if one_is_enough:
            tests = [test for test in tests if not noticed[test]]
        broken = unbroken.edit({fault.path: fault.source()})
        for _ in range(2):
            tests = _failing(run_in_copy(checkout, broken, tests, limit))
        for test in tests:
            noticed[test].append(fault.name)
    for test, names in noticed.items():
        results[test] = FaultResult(tuple(fault.name for fault in faults[test]), tuple(names))
    # A test that trips on what its first run left behind would seem to notice anything.
    failed_once = [test for test, names in noticed.items() if names]
    for test, ran in run_in_copy(checkout, unbroken, failed_once, limit).items():
        if ran.outcome != "passed":
            results[test] = FaultResult(why="it does not pass when run again")
    return results


def _failing(results: Mapping[str, CopyResult]) -> list[str]:
    """Code that does not compile has not been run, so no test has noticed anything."""
    failing = []
    for test, ran in results.items():
        has_run = bool(ran.result and ran.result.footprint)
        if (ran.outcome == "failed" and has_run) or (ran.outcome == "error" and ran.timed_out):
            failing.append(test)
    return failing
