"""From a runner's report to the results of a run."""

from collections import defaultdict
from collections.abc import Iterable

from surfex.model.items import Test
from surfex.model.runs import Outcome, Result
from surfex.runs.runners.matching import Matcher
from surfex.runs.runners.reds import Reds
from surfex.runs.runners.runner import Case, Crash, Report, Runner

# One skipped row makes a skipped test: what skips it is not in the test's version.
_WEIGHTIEST_FIRST: tuple[Outcome, ...] = ("failed", "error", "skipped", "passed")


class Judge:
    def __init__(self, runner: Runner, report: Report) -> None:
        self._tests, self._scan = runner.tests, runner.state.scan
        self._report, self._reds = report, Reds(runner)
        self._cases: dict[str | None, list[Case]] = defaultdict(list)
        matcher = Matcher(self._scan.tests)
        for case in report.cases:
            self._cases[matcher.test_of(case.id)].append(case)
        self.strangers = self._cases.pop(None, [])  # those that the scan does not find
        self._for_want = [
            crash
            for crash in report.crashes
            if self._reds.is_for_want(crash.message, self._stopped_by(crash))
        ]
        self.results = [self._result(test) for test in self._tests]

    @property
    def unreported(self) -> list[Test]:
        """Those that the runner passed over, with no crash to explain it."""
        return [t for t in self._tests if t.id not in self._cases and not self._crashes(t)]

    @property
    def passed(self) -> bool:
        """Whether some test ran, and nothing went wrong but what deviations expect."""
        bad = [result for result in self.results if result.outcome in ("failed", "error")]
        if not all(map(self._is_expected, bad)) or any(case.is_bad for case in self.strangers):
            return False
        if not self._report.exit_code:
            return any(test.id in self._cases for test in self._tests)
        # It may also have failed for a test that was not asked for, but shares a file.
        explained = bad or any(case.is_bad for case in self._report.cases)
        return bool(explained) and all(map(self._stopped_by, self._report.crashes))

    def _is_expected(self, result: Result) -> bool:
        return result.outcome == "failed" and self._scan.tests[result.test].deviation is not None

    def _result(self, test: Test) -> Result:
        cases, crashes = self._cases.get(test.id, []), self._crashes(test)
        wanted = self._wanted(test, cases, crashes)
        outcomes = [case.outcome for case in cases]
        outcomes += ["failed"] if wanted else ["error"] if crashes else []
        outcome = min(outcomes, key=_WEIGHTIEST_FIRST.index) if outcomes else "skipped"
        result = Result(test.id, test.version, outcome)
        if test.tags:
            scan, reached = self._scan, self._reds.exercised(test)
            result.units = {id: scan.lineage(scan.units[id]) for id in scan.declared(test)}
            if outcome in ("passed", "failed") and _ran(cases):
                result.exercised = reached
            if outcome == "failed":
                result.named = tuple(sorted({*reached, *wanted, *self._reds.absent(test)}))
        return result

    def _wanted(self, test: Test, cases: list[Case], crashes: list[Crash]) -> set[str]:
        """The project's names that a test failed for want of."""
        messages = [(case.message, True) for case in cases if case.is_bad]
        messages += [(crash.message, False) for crash in crashes]
        wanted = {id for each in messages for id in self._reds.wanted_by(test, *each)}
        # Loading stops at the first name that is missing, and there may be more.
        if any(crash in self._for_want for crash in crashes):
            wanted.update(self._reds.absent(test))
        return wanted

    def _crashes(self, test: Test) -> list[Crash]:
        return [crash for crash in self._report.crashes if self._stops(crash, test)]

    def _stopped_by(self, crash: Crash) -> list[Test]:
        return [test for test in self._tests if self._stops(crash, test)]

    def _stops(self, crash: Crash, test: Test) -> bool:
        """Vitest reports the tests of a suite that crashed, but as skipped."""
        cases = self._cases.get(test.id)
        is_in = test.file in crash.files and test.id.startswith(crash.prefix)
        return is_in and (not cases or (bool(crash.prefix) and not _ran(cases)))


def _ran(cases: Iterable[Case]) -> bool:
    return any(case.outcome in ("passed", "failed") for case in cases)
