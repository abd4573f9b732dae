"""From what a runner reported to the results of a run, in the same way for every language."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Protocol

from surfex.model.footprints import file_part
from surfex.model.items import Test
from surfex.model.runs import Outcome, Result, Run
from surfex.model.scan import Scan
from surfex.model.text import plain
from surfex.runs.jobs import ci_job
from surfex.runs.runners.runner import Case, Crash, Report
from surfex.workspace.project_snapshot import ProjectSnapshot

# A pass outweighs a skip, since some rows of a table never run on this platform.
_WEIGHTIEST_FIRST: tuple[Outcome, ...] = ("failed", "error", "passed", "skipped")


class Coverage(NamedTuple):
    """What a test stands on. `Result` describes the fields."""

    exercised: Collection[str]
    footprint: Collection[str]
    expected: Collection[str]
    entry_points: Collection[str]
    checked: bool
    helpers: Collection[str] = ()


class Witness(Protocol):
    """What one language knows of a test beyond its outcome, by observing it or from its source."""

    def lacking(self, test: Test, cases: list[Case], crashes: list[Crash]) -> set[str]:
        """The project's names that it failed for want of."""

    def is_stub_error(self, message: str) -> bool:
        """Whether a failure's message says that the code is yet to be written."""

    def named(self, test: Test) -> Iterable[str]:
        """The code that it names, whether or not that exists."""

    def coverage(self, test: Test) -> Coverage: ...


@dataclass
class JudgedRun:
    run: Run
    remarks: list[str]
    messages: dict[str, str]  # why each test failed
    passed: bool = False


class ResultBuilder:
    def __init__(self, scan: Scan, tests: list[Test], report: Report, witness: Witness) -> None:
        self._scan, self._tests, self._report, self._witness = scan, tests, report, witness
        self._cases: dict[str, list[Case]] = defaultdict(list)
        self.strangers: list[Case] = []  # those that the scan does not find
        for case in report.cases:
            (self._cases[case.id] if case.id in scan.tests else self.strangers).append(case)
        self._version_of = cache(scan.version_of)
        self._file_parts = {file_part(id) for id, code in scan.code.items() if code.role == "file"}
        self.messages: dict[str, str] = {}
        self.results = [self._result(test) for test in tests]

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
        crashes = self._report.crashes
        return bool(explained) and all(self._report.stopped_by(c, self._tests) for c in crashes)

    def _is_expected(self, result: Result) -> bool:
        return result.outcome == "failed" and self._scan.tests[result.test].deviation is not None

    def _result(self, test: Test) -> Result:
        cases, crashes = self._cases.get(test.id, []), self._crashes(test)
        lacking = self._witness.lacking(test, cases, crashes)
        outcomes = [case.outcome for case in cases]
        outcomes += ["failed"] if lacking else ["error"] if crashes else []
        outcome = min(outcomes, key=_WEIGHTIEST_FIRST.index) if outcomes else "skipped"
        result = Result(test.id, test.version, outcome, skip=test.skip)
        messages = [c.message for c in cases if c.is_bad] + [crash.message for crash in crashes]
        if messages:
            self.messages[test.id] = messages[0]
        if outcome == "passed":
            self._note_missing_cases(result, cases)
        if not test.tags:
            return result
        scan = self._scan
        result.units = {id: scan.lineage(scan.units[id]) for id in scan.declared(test)}
        if any(case.has_run for case in cases) and outcome != "error":
            self._cover(result, self._witness.coverage(test))
        if outcome == "failed":
            result.named = _sorted({*lacking, *self._witness.named(test)})
            result.lacked_code = bool(lacking) or any(map(self._witness.is_stub_error, messages))
        return result

    def _note_missing_cases(self, result: Result, cases: list[Case]) -> None:
        """Where a runner counts a test's parameters, a pass for only some of them says which."""
        count, names = self._report.case_counts.get(result.test), {case.name for case in cases}
        if count is not None and count != len(names):
            result.cases, result.case_count = _sorted(names), count if count > len(names) else 0

    def _cover(self, result: Result, coverage: Coverage) -> None:
        has_version = self._version_of
        files = self._scan.files_opened(self._file_parts.intersection(coverage.footprint))
        result.exercised = _sorted({*coverage.exercised, *files})
        result.entry_points = _sorted({*coverage.entry_points, *files})
        result.footprint = _sorted(filter(has_version, coverage.footprint))
        result.expected = _sorted(filter(has_version, coverage.expected))
        result.helpers = _sorted(coverage.helpers)
        result.checked = coverage.checked and result.outcome == "passed"

    def _crashes(self, test: Test) -> list[Crash]:
        cases = self._cases.get(test.id, [])
        return [crash for crash in self._report.crashes if crash.stops(test, cases)]


def run_of(state: ProjectSnapshot, results: list[Result], void: str) -> Run:
    """A red is later compared with code that it did not run, so it needs every version."""
    scan = state.scan
    has_red = not void and any(result.outcome == "failed" for result in results)
    names = sorted(set[str]().union(*(result.versioned for result in results)))
    code = {name: scan.version_of(name) or "" for name in names}
    code |= scan.code_versions if has_red else {}
    return Run(code, results, plain(void), scan.code_fingerprint, ci_job(state.workspace.repo))


def _sorted(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(names))
