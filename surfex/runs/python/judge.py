"""Judges one project's share of a pytest run.

Most of the work is done ahead, while pytest runs. It is used again at the end for each test that
no later event concerns, so the results are the same as if nothing had been done ahead.
"""

import gc
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from surfex import progress
from surfex.model.items import Test
from surfex.model.runs import Result
from surfex.runs import summary
from surfex.runs.edits import why_edited
from surfex.runs.judge import JudgedRun, ResultBuilder, run_of
from surfex.runs.observe.failures import Failure
from surfex.runs.python.cases import CaseJudge, failures_of
from surfex.runs.python.coverage import OwnCoverages, OwnEvents
from surfex.runs.python.events import Events, ReportedTest
from surfex.runs.python.leaks import leaks_behind
from surfex.runs.python.paths import PythonProject
from surfex.runs.python.provenance import why_other_code
from surfex.runs.python.reds import RedFailures
from surfex.runs.python.shared_coverage import SharedCoverage, SharedCoverages
from surfex.runs.report import Case
from surfex.runs.roots import ProjectRoots

_TESTS_AT_ONCE = 2_000  # whose answers about the source are held in memory
# A stub's error, or a parameter that is yet to be added.
_NOT_WRITTEN = re.compile(r"NotImplementedError|TypeError: .*(keyword|positional) argument")


@dataclass(slots=True)
class _JudgedTest:
    result: Result
    message: str
    revision: int = 0  # of its events
    own: OwnEvents | None = None  # for a tagged test that ran
    shared: SharedCoverage | None = None  # what the rest of the run has added to `result`
    shared_revision: object = None  # of the events behind that


class PytestJudge:
    def __init__(
        self, project: PythonProject, events: Events, chosen: Collection[str] | None = None
    ) -> None:
        """`chosen` are the ids of the tests that were asked for, if only some were."""
        self._project, self._events, self._chosen = project, events, chosen
        self._reds = RedFailures(project)
        self._cases = CaseJudge(project, events, self._reds)
        self._builder = ResultBuilder(project.scan)
        self._own = OwnCoverages(project, events)
        self._judged: dict[str, _JudgedTest] = {}
        self._test_files = set(project.snapshot.tree.selection.tests)
        self._covered = 0  # tests, since room was last made
        self._roots = ProjectRoots()

    def steps_ahead(self) -> Iterator[bool]:
        """Endless short steps. Each says whether it found anything to do."""
        ended, collected, python = self._events.ended, self._events.collected, self._project.python
        judged = prepared = 0
        preparing = python.ask_ahead(self._tagged(islice(self._chosen or (), _TESTS_AT_ONCE)))
        while True:
            if judged < len(ended):
                if test := self._scanned(ended[judged]):
                    self._judge(test, [ended[judged]], [])
                judged += 1
                self._make_room()
            elif next(preparing, True):
                news = collected[prepared:_TESTS_AT_ONCE] if self._chosen is None else []
                if not news:
                    yield False
                    continue
                prepared += len(news)
                ids = [self._project.id_of(*each) for each in news]
                preparing = python.ask_ahead(self._tagged(ids))
            yield True

    def finish(self) -> JudgedRun:
        project, events = self._project, self._events
        vars(self).pop("_shared_so_far", None)  # from here on, it is of all the events
        uncollected = self._uncollected()
        reported, unscanned = self._reported()
        ids = dict.fromkeys([*uncollected, *reported])
        judged = JudgedRun()
        results, blind = [], {}
        for id in progress.counted(ids, "Judging the run", len(ids)):
            self._make_room()
            test = project.scan.tests[id]
            each = self._judge(test, reported.get(id, []), uncollected.get(id, []))
            if each is None:
                continue
            results.append(each.result)
            if each.message:
                judged.messages[id] = each.message
            if each.shared and each.shared.blind:
                blind[id] = each.shared.blind
            if each.own and (why := leaks_behind(project, events, test, each.own, each.result)):
                results[-1] = Result(id, test.version, "error", each.result.units, skip=test.skip)
                judged.messages[id] = judged.order_dependent[id] = why
        project.python.keep_answers()
        judged.run = run_of(project.snapshot, results, self._why_void(results))
        judged.remarks += [*summary.unscanned(unscanned), *summary.blind(blind)]
        judged.remarks += summary.order_dependent(judged.order_dependent)
        return judged

    def _why_void(self, results: list[Result]) -> str:
        project, events = self._project, self._events
        loaded = project.paths_of([*events.loaded, *(file for _, file in events.modules)])
        where_and_when = project.snapshot, project.root, project.scanned_at
        return (
            events.void
            or why_edited(*where_and_when, results, loaded, self._shared_so_far.files.written)
            or why_other_code(project, events)
        )

    @cached_property
    def _shared_so_far(self) -> SharedCoverages:
        return SharedCoverages(self._project, self._events)

    def _judge(
        self,
        test: Test,
        reported: list[ReportedTest],
        uncollected: list[Failure | None],
    ) -> _JudgedTest | None:
        revision = len(uncollected) + sum([each.revision for each in reported])
        judged = self._judged.get(test.id)
        if judged and judged.revision == revision and self._still_holds(test, judged):
            return judged
        judged = self._judge_afresh(test, reported, uncollected)
        if judged:
            judged.revision = revision
            self._judged[test.id] = judged
        return judged

    def _still_holds(self, test: Test, judged: _JudgedTest) -> bool:
        """Whether the rest of the run adds the same to a test's footprint as it did before."""
        shared = self._shared_so_far
        if judged.own is None or judged.shared_revision == shared.revision:
            return True
        return shared.of(test, judged.own) == judged.shared

    def _make_room(self) -> None:
        """What was learned of the source for earlier tests is mostly about those tests alone."""
        still_to_come = len(self._events.collected) - len(self._judged)
        if self._covered >= _TESTS_AT_ONCE and still_to_come > _TESTS_AT_ONCE / 2:
            self._covered = 0
            self._project.python.forget_answers()
            vars(self).pop("_shared_so_far", None)
            gc.collect(0)  # collection is off, so the youngest generation has it all

    def _judge_afresh(
        self,
        test: Test,
        reported: list[ReportedTest],
        uncollected: list[Failure | None],
    ) -> _JudgedTest | None:
        """None if it was interrupted in its first case."""
        failures = list(filter(None, uncollected))
        cases = [self._cases.failed(test, "", [failure]) for failure in failures]
        cases += [Case(test.id, "skipped")] * uncollected.count(None)
        attempts = []
        for attempt in (attempt for each in reported for attempt in each.attempts.values()):
            if case := self._cases.case_of(test, attempt):
                cases.append(case)
                attempts.append(attempt)
                failures += failures_of(attempt)
        if not cases:
            return None
        is_red = any(case.outcome == "failed" for case in cases)
        lacking = self._reds.lacking(test, failures) if is_red else set()
        counts = (self._events.case_counts.get((each.file, each.name)) for each in reported)
        result, messages = self._builder.result(test, cases, [], lacking, next(counts, None))
        judged = _JudgedTest(result, messages[0] if messages else "")
        if self._builder.needs_coverage(test, result, cases):
            self._covered += 1
            shared = self._shared_so_far
            coverage, judged.own = self._own.of(test, attempts)
            judged.shared, judged.shared_revision = shared.of(test, judged.own), shared.revision
            self._builder.cover(result, judged.shared.added_to(coverage))
        if test.tags and result.outcome == "failed":
            met_a_stub = any(map(_NOT_WRITTEN.search, messages))
            self._builder.explain_red(result, lacking, self._reds.named(test), met_a_stub)
        return judged

    def _tagged(self, ids: Iterable[str]) -> list[str]:
        tests = self._project.scan.tests
        return [id for id in ids if id in tests and tests[id].tags]

    def _uncollected(self) -> dict[str, list[Failure | None]]:
        """By test, why its file or class was not collected. None stands for a skip."""
        reasons = defaultdict(list)
        for path, classes, failure in self._events.uncollected:
            for test in self._project.tests_under(path, *classes):
                if self._chosen is None or test.id in self._chosen:
                    reasons[test.id].append(failure)
        return reasons

    def _reported(self) -> tuple[dict[str, list[ReportedTest]], dict[str, bool]]:
        """The tests by id. Also those that the scan misses, each with whether it has a tag."""
        by_id, unscanned = defaultdict(list), {}
        for reported in self._events.tests.values():
            test = self._scanned(reported)
            if test:
                by_id[test.id].append(reported)
                if test.tags:
                    continue
            path = self._project.path_of(reported.file)
            id = f"{path}::{reported.name}"
            if any(each.is_marked for each in reported.attempts.values()) and self._is_ours(path):
                unscanned[id] = True
            elif path in self._test_files and id not in self._project.scan.tests:
                unscanned[id] = False
        return by_id, unscanned

    def _scanned(self, reported: ReportedTest) -> Test | None:
        """The same test in this project's scan, if it was asked for."""
        id = f"{self._project.path_of(reported.file)}::{reported.name}"
        is_wanted = self._chosen is None or id in self._chosen
        return self._project.scan.tests.get(id) if is_wanted else None

    def _is_ours(self, path: str | None) -> bool:
        """Whether a file is in this project, and not in another one inside it."""
        folder = self._project.root
        return path is not None and self._roots[folder / path] == self._roots[folder]
