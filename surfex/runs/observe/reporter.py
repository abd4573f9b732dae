"""Follows one pytest process through its hooks, and reports each test.

The wrappers are of the old kind, which is the only one that pytest 7 has.
"""

from __future__ import annotations

import sys
from collections.abc import Generator
from itertools import count
from typing import Any

import pytest

from .calls import TimeSpan
from .failures import Failure, files_behind, read_failure
from .fixtures import SharedFixtures, is_pytests_own
from .hooks import ProfileHook, best_hook
from .nodes import case_counts, classes_of, deviates, identity
from .observer import Observer
from .pauses import ProfilerPauses
from .scope import FileKinds
from .stream import SESSION

Wrapper = Generator[None, Any, None]

# When, how it ended, why it failed, and the files that a skip was raised through.
_Phase = tuple[str, str, "dict[str, object] | None", "list[str]"]
_PASSES: dict[str, _Phase] = {
    when: (when, "passed", None, []) for when in ("setup", "call", "teardown")
}
_PLAIN_PASS = list(_PASSES.values())


class _RunningTest:
    """The cases of one test that run in a row. They share a span, as they share a footprint."""

    def __init__(self, item: pytest.Item, span: TimeSpan) -> None:
        self.item, self.span = item, span  # the item is its latest case
        self.fixtures: set[str] = set()  # the owners of its shared fixtures
        self.phases: list[_Phase] | None = None  # of the case that is running

    def goes_on_with(self, item: pytest.Item) -> bool:
        """A rerun of the same case starts afresh, so that nothing of its failure is kept."""
        last = self.item
        if item is last or item.parent is not last.parent:
            return False
        return bool(getattr(item, "originalname", 0) == getattr(last, "originalname", 1))


class Reporter:
    def __init__(self, config: pytest.Config, folder: str) -> None:
        hook = best_hook(FileKinds())
        hook.start()
        if isinstance(hook, ProfileHook):
            config.pluginmanager.register(ProfilerPauses(hook))
        self.observer = Observer(hook, folder)
        self._config = config
        self._numbers = count()
        self._shared = SharedFixtures()
        self._test: _RunningTest | None = None
        self._has_tagged = self._is_forked = False
        self.observer.report("settings", str(config.inipath or ""))
        if sys.flags.optimize and config.known_args_namespace.assertmode == "plain":
            self.observer.report("void", "with `python -O` and `--assert=plain`, no assert runs")
        config.add_cleanup(self.close)

    def begin(self) -> None:
        """From the start, as a conftest.py may start the threads or processes that tests use."""
        self.observer.switch(TimeSpan(SESSION))

    def close(self) -> None:
        self._end_test(TimeSpan("", listens=False))
        self.observer.close()

    def report_uncollected(self, path: object, error: BaseException | None, *classes: str) -> None:
        """None of these tests will run. Without an error, they were skipped."""
        failure = vars(read_failure("collect", error)) if error else None
        self.observer.report("uncollected", str(path), classes, failure)
        self.observer.stream.flush()

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        self.observer.report("started")
        if self._config.pluginmanager.has_plugin("dsession"):
            self.observer.close()  # xdist's workers observe for themselves

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Wrapper:
        """Innermost, to count each test's parameters before `--lf` or a node id drops some."""
        path, in_file = str(collector.path), isinstance(collector, (pytest.Module, pytest.Class))
        if in_file:
            span = TimeSpan(self._new_owner())
            self.observer.report("collecting", span.owner, path)
            self.observer.enter(span)
        outcome = yield
        if in_file:
            self.observer.leave()
        if outcome.excinfo:
            return
        report = outcome.get_result()
        if not report.passed:
            self.report_uncollected(path, _error_behind(report), *classes_of(collector))
        if in_file:
            self.observer.report("cases", case_counts(collector, report.result))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._has_tagged = any(item.get_closest_marker("verifies") for item in session.items)
        self.observer.switch(TimeSpan("", listens=False))
        self.observer.begin_tests()
        self.observer.stream.flush()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Wrapper:
        if heir := self.observer.heir:  # pytest-forked runs each case in a fork
            heir.stop()
            self._is_forked, self._test = True, None
            self.observer = Observer(heir.hook, heir.stream.folder)
            self.observer.begin_tests()
        self._end_case()
        test = self._test
        if test is None or not test.goes_on_with(item):
            test = self._begin_test(item)
        test.item, test.phases = item, []
        is_tagged = item.get_closest_marker("verifies") is not None
        self.observer.stream.add("case", item.name, is_tagged)
        self.observer.stream.flush()  # so that a crash or a kill is this case's
        yield

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Wrapper:
        observer = self.observer
        if request.scope != "function" and self._test and not is_pytests_own(fixturedef):
            span = TimeSpan(self._new_owner(), listens=self._has_tagged)
            yield from self._shared.watch(observer, fixturedef, request, span)
        elif observer.span.is_in_body:  # by `request.getfixturevalue`
            observer.set_in_body(False)
            yield
            observer.set_in_body(True)
        else:
            yield

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Wrapper:
        self.observer.set_in_body(self._has_tagged)
        yield
        self.observer.set_in_body(False)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> Wrapper:
        """Each subtest comes as a call of its own, before the test's."""
        raised = call.excinfo  # pytest replaces unittest's SkipTest with a skip of its own
        outcome = yield
        test = self._test
        if test and test.item is item and test.phases is not None and not outcome.excinfo:
            report = outcome.get_result()
            is_pass = report.outcome == "passed" and call.when in _PASSES
            test.phases.append(
                _PASSES[call.when] if is_pass else _phase(item, call, report, raised)
            )
            if call.when == "teardown":
                self._end_case()
                if self._is_forked:
                    self._end_test(TimeSpan("", listens=False))
                    self.observer.stream.flush()

    def pytest_runtest_logreport(self, report: Any) -> None:
        """xdist and pytest-forked make up this report for a process that died, however late."""
        if report.when == "???" and report.failed:
            file, _, name = report.nodeid.partition("::")
            path, test = str(self._config.rootpath / file), name.partition("[")[0]
            self.observer.report("died", path, test, name.rpartition("::")[2])
            self.observer.stream.flush()

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        self._end_test(TimeSpan("", listens=False))
        self.observer.stream.flush()

    def _begin_test(self, item: pytest.Item) -> _RunningTest:
        # An untagged test is heard too: it may fill a cache, or change a value, for a tagged one.
        span = TimeSpan(self._new_owner(), listens=self._has_tagged)
        self._end_test(span)
        self._test = test = _RunningTest(item, span)
        self.observer.stream.add("test", span.owner, identity(item))
        return test

    def _end_case(self) -> None:
        test = self._test
        if test and test.phases is not None:
            phases, test.phases = test.phases, None
            fixtures = self._shared.used_by(test.item)
            test.fixtures.update(fixtures)
            self.observer.stream.add("ended", None if phases == _PLAIN_PASS else phases, fixtures)

    def _end_test(self, following: TimeSpan) -> None:
        self._end_case()
        test, self._test = self._test, None
        self.observer.switch(following)
        if test:
            self.observer.report_leaks(test.span, test.fixtures)

    def _new_owner(self) -> str:
        return f"{self.observer.stream.name}.{next(self._numbers)}"


def _phase(item: pytest.Item, call: Any, report: Any, raised: Any) -> _Phase:
    status, failure = _status(item, call, report)
    is_skip = raised and (status == "skipped" or isinstance(raised.value, pytest.xfail.Exception))
    files = files_behind(raised.value) if is_skip else []
    return call.when, status, vars(failure) if failure else None, files


def _status(item: pytest.Item, call: Any, report: Any) -> tuple[str, Failure | None]:
    """How a phase ended: "passed", "skipped", "failed", or "excused" by an ordinary xfail."""
    error = call.excinfo.value if call.excinfo else None
    if report.failed and error is None and str(report.longrepr).startswith("[XPASS(strict)]"):
        if deviates(item):
            return "passed", None
        return "failed", Failure("elsewhere", message="it passed, although it has a strict xfail")
    if report.skipped and hasattr(report, "wasxfail"):
        if not deviates(item) or isinstance(error, pytest.xfail.Exception):
            return "excused", None
    elif not report.failed:
        return report.outcome, None
    return "failed", read_failure(call.when, error)


def _error_behind(report: Any) -> BaseException | None:
    if report.skipped:
        return None
    excinfo = getattr(getattr(report, "call", None), "excinfo", None)
    return excinfo.value if excinfo else Exception()
