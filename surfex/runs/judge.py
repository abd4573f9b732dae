"""From the cases of a test to its result, in the same way for every language."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from surfex.model.footprints import file_part
from surfex.model.items import Test
from surfex.model.runs import Outcome, Result, Run, versioned_names
from surfex.model.scan import Scan
from surfex.model.text import plain
from surfex.runs.jobs import ci_job
from surfex.runs.report import Case, Crash
from surfex.workspace.project_snapshot import ProjectSnapshot

# A pass outweighs a skip, since some rows of a table never run on this platform.
_WEIGHTIEST_FIRST: tuple[Outcome, ...] = ("failed", "error", "passed", "skipped")


class Coverage(NamedTuple):
    """What a test ran and read. `Result` describes the fields."""

    exercised: Collection[str]
    footprint: Collection[str]
    expected: Collection[str]
    entry_points: Collection[str]
    checked: bool
    helpers: Collection[str] = ()


@dataclass
class JudgedRun:
    run: Run = field(default_factory=lambda: Run({}, []))
    remarks: list[str] = field(default_factory=list)
    messages: dict[str, str] = field(default_factory=dict)  # why each test is not green
    passed: bool = False
    # The tests whose pass does not count, as another test had changed a value that they read.
    order_dependent: dict[str, str] = field(default_factory=dict)


class ResultBuilder:
    def __init__(self, scan: Scan) -> None:
        self._scan = scan

    def result(
        self,
        test: Test,
        cases: list[Case],
        crashes: list[Crash],
        lacking: Collection[str],
        case_count: int | None = None,
    ) -> tuple[Result, list[str]]:
        """Also the messages of what went wrong. `lacking` are the names it failed for want of."""
        outcomes = {case.outcome for case in cases}
        if lacking or crashes:
            outcomes.add("failed" if lacking else "error")
        outcome = min(outcomes, key=_WEIGHTIEST_FIRST.index) if outcomes else "skipped"
        result = Result(test.id, test.version, outcome, skip=test.skip)
        messages = [case.message for case in cases if case.is_bad]
        messages += [crash.message for crash in crashes]
        messages += [case.message for case in cases if case.is_skipped_by_code]
        if outcome == "passed" and case_count is not None:
            _note_missing_cases(result, cases, case_count)
        if test.tags:
            scan = self._scan
            result.units = {id: scan.lineage(scan.units[id]) for id in scan.declared(test)}
        return result, messages

    def needs_coverage(self, test: Test, result: Result, cases: list[Case]) -> bool:
        has_run = any(case.has_run for case in cases)
        return bool(test.tags) and has_run and result.outcome != "error"

    def cover(self, result: Result, coverage: Coverage) -> None:
        has_version = self._scan.part_version
        files = self._file_parts and self._file_parts.intersection(coverage.footprint)
        opened = self._scan.files_opened(files) if files else ()
        result.exercised = _sorted({*coverage.exercised, *opened})
        result.entry_points = _sorted({*coverage.entry_points, *opened})
        result.footprint = _sorted(filter(has_version, coverage.footprint))
        result.expected = _sorted(filter(has_version, coverage.expected))
        result.helpers = _sorted(coverage.helpers)
        result.checked = coverage.checked and result.outcome == "passed"

    def explain_red(
        self, result: Result, lacking: Collection[str], named: Iterable[str], met_a_stub: bool
    ) -> None:
        """`named` is the code that the test names, whether or not that exists."""
        result.named = _sorted({*lacking, *named})
        result.lacked_code = bool(lacking) or met_a_stub

    @cached_property
    def _file_parts(self) -> set[str]:
        return {file_part(id) for id, code in self._scan.code.items() if code.role == "file"}


def _note_missing_cases(result: Result, cases: list[Case], count: int) -> None:
    """A pass for only some of a test's parameters says which."""
    names = {case.name for case in cases if not case.is_skipped_by_code}
    if count != len(names):
        result.cases, result.case_count = _sorted(names), count if count > len(names) else 0


def run_of(snapshot: ProjectSnapshot, results: list[Result], void: str) -> Run:
    """A red is later compared with code that it did not run, so it needs every version."""
    scan = snapshot.scan
    has_red = not void and any(result.outcome == "failed" for result in results)
    code = {name: scan.version_of(name) or "" for name in sorted(versioned_names(results))}
    code |= scan.code_versions if has_red else {}
    return Run(code, results, plain(void), scan.code_fingerprint, ci_job(snapshot.workspace.repo))


def _sorted(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(names))
