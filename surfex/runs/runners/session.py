"""Runs the tests of a language whose calls are not observed, and judges them."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

from surfex.model.items import Test
from surfex.model.runs import Result
from surfex.runs import summary
from surfex.runs.edits import why_edited
from surfex.runs.judge import Coverage, JudgedRun, ResultBuilder, run_of
from surfex.runs.report import Case, Crash, Report
from surfex.runs.runners.matching import CaseMatcher
from surfex.runs.runners.reds import SourceEvidence
from surfex.runs.runners.runner import Runner
from surfex.runs.setting import LaunchSetting
from surfex.scan.languages import LANGUAGES, language_of
from surfex.scan.treesitter.namespace import folder_with

_ANY_OTHER = "surfex.runs.runners.junit:JUnitRunner"


def run_language(
    setting: LaunchSetting, language: str, tests: list[Test], is_selection: bool
) -> JudgedRun:
    snapshot, judges = setting.snapshot, list(_judges(setting, language, tests, is_selection))
    results = [result for judge in judges for result in judge.results]
    sources = [path for path in snapshot.contents.seen if language_of(path) == language]
    void = why_edited(snapshot, setting.root.resolve(), setting.started_at, results, sources)
    return JudgedRun(
        run_of(snapshot, results, void),
        list(_remarks(judges)),
        {id: message for judge in judges for id, message in judge.messages.items()},
        all(judge.passed for judge in judges),
    )


def _judges(
    setting: LaunchSetting, language: str, tests: list[Test], is_selection: bool
) -> Iterator["ReportJudge"]:
    known, scan = LANGUAGES.get(language), setting.snapshot.scan
    kind: type[Runner] = resolve_name(known.runner if known else _ANY_OTHER)
    by_folder = defaultdict(list)
    for test in tests:
        folder = known and folder_with(known.manifest, test.file, setting.snapshot.contents)
        by_folder[folder or ""].append(test)
    matcher = CaseMatcher(scan.tests)
    for folder, found in sorted(by_folder.items()):
        with TemporaryDirectory(prefix="surfex-", ignore_cleanup_errors=True) as scratch:
            runner = kind(setting, language, folder, found, is_selection, Path(scratch))
            report = runner.run()
        report.cases = [
            case._replace(id=matcher.test_of(case.id) or case.id) for case in report.cases
        ]
        if setting.timed_out:
            report.crashes.append(Crash(runner.files, "the time ran out"))
        yield ReportJudge(runner, report)


class ReportJudge:
    """Judges the report of one runner, with what the source says of each test."""

    def __init__(self, runner: Runner, report: Report) -> None:
        self._scan, self._tests, self._report = runner.snapshot.scan, runner.tests, report
        self._builder, self._source = ResultBuilder(self._scan), SourceEvidence(runner)
        self._cases: dict[str, list[Case]] = defaultdict(list)
        self.unscanned: list[Case] = []
        for case in report.cases:
            (self._cases[case.id] if case.id in self._scan.tests else self.unscanned).append(case)
        self._crashes_for_missing_names = [
            crash
            for crash in report.crashes
            if self._source.caused_by_missing_name(
                crash.message, report.stopped_by(crash, self._tests)
            )
        ]
        self.messages: dict[str, str] = {}
        self.results = [self._result(test) for test in self._tests]

    @property
    def unreported(self) -> list[Test]:
        """The tests that the runner passed over, with no crash to explain it."""
        return [t for t in self._tests if t.id not in self._cases and not self._crashes(t)]

    @property
    def passed(self) -> bool:
        """Whether some test ran, and nothing went wrong but what deviations expect."""
        bad = [result for result in self.results if result.outcome in ("failed", "error")]
        if not all(map(self._is_expected, bad)) or any(case.is_bad for case in self.unscanned):
            return False
        if not self._report.exit_code:
            return any(test.id in self._cases for test in self._tests)
        # The runner may also have failed for a test that was not asked for, but shares a file.
        explained = bad or any(case.is_bad for case in self._report.cases)
        crashes = self._report.crashes
        return bool(explained) and all(self._report.stopped_by(c, self._tests) for c in crashes)

    def _is_expected(self, result: Result) -> bool:
        return result.outcome == "failed" and self._scan.tests[result.test].deviation is not None

    def _result(self, test: Test) -> Result:
        builder, source = self._builder, self._source
        cases, crashes = self._cases.get(test.id, []), self._crashes(test)
        lacking = self._lacking(test, cases, crashes)
        result, messages = builder.result(test, cases, crashes, lacking)
        if messages:
            self.messages[test.id] = messages[0]
        if builder.needs_coverage(test, result, cases):
            builder.cover(result, self._coverage(test))
        if test.tags and result.outcome == "failed":
            named = (*source.exercised(test), *source.absent(test))
            builder.explain_red(result, lacking, named, any(map(source.is_stub_error, messages)))
        return result

    def _crashes(self, test: Test) -> list[Crash]:
        cases = self._cases.get(test.id, [])
        return [crash for crash in self._report.crashes if crash.stops(test, cases)]

    def _lacking(self, test: Test, cases: list[Case], crashes: list[Crash]) -> set[str]:
        """The project's names that the test failed for want of."""
        messages = [(case.message, True) for case in cases if case.is_bad]
        messages += [(crash.message, False) for crash in crashes]
        lacking = {id for each in messages for id in self._source.wanted_by(test, *each)}
        # Loading stops at the first name that is missing, and there may be more.
        if any(crash in self._crashes_for_missing_names for crash in crashes):
            lacking.update(self._source.absent(test))
        return lacking

    def _coverage(self, test: Test) -> Coverage:
        source = self._source
        return Coverage(
            source.exercised(test),
            source.footprint(test),
            source.expected(test),
            source.entry_points(test),
            source.checks(test),
        )


def _remarks(judges: list[ReportJudge]) -> Iterator[str]:
    if any(result.exercised for judge in judges for result in judge.results):
        yield "these tests' footprints are worked out from the source, not observed"
    if ids := [test.id for judge in judges for test in judge.unreported]:
        yield f"not green, as the runner did not report them: {summary.some(ids)}"
    unscanned = (case for judge in judges for case in judge.unscanned if case.outcome != "skipped")
    yield from summary.unscanned({case.id: False for case in unscanned})
