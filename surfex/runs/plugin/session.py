"""Follows one pytest process through its hooks."""

from __future__ import annotations

import os
from collections.abc import Generator
from pathlib import Path

import msgspec
import pytest

from surfex.runs import summary
from surfex.runs.observe.observer import Observer
from surfex.runs.plugin import ACCOUNT
from surfex.runs.plugin.accounts import Account, account_of, store
from surfex.runs.plugin.attempts import ATTEMPT, Suite, Trial
from surfex.runs.plugin.projects import Project, Projects, classes_of
from surfex.runs.plugin.roots import Roots
from surfex.runs.plugin.watch import Watch


class Session:
    def __init__(self, config: pytest.Config, roots: Roots) -> None:
        self.projects = Projects(roots)
        self._config = config
        self._environment = dict(os.environ)
        self._observer: Observer | None = None
        self._suites: dict[Project, Suite] = {}
        self._trials: dict[pytest.Item, Trial] = {}
        self._accounts: dict[object, Account] = {}  # by xdist worker
        self._failed: dict[object, list[str]] = {}  # node ids, by xdist worker
        self._lines: list[str] = []

    def suite_around(self, path: Path) -> Suite | None:
        """Scans the project, the first time."""
        project = self.projects.around(path)
        return self._suite_of(project) if project else None

    def _suite_of(self, project: Project) -> Suite:
        if project not in self._suites:
            self._suites[project] = Suite(project)
            if any(test.tags for test in project.scan.tests.values()):
                self._observe(project)
        return self._suites[project]

    def _observe(self, project: Project) -> None:
        """From the start, as a conftest.py may start the threads or processes that tests use."""
        if self._observer is None:
            self._observer = Observer()
            self._config.add_cleanup(self._observer.close)
        self._observer.include(project.packages)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        if self._observer and self._config.pluginmanager.has_plugin("dsession"):
            self._observer.close()  # xdist's workers observe for themselves

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """Innermost, to count each test's parameters before `--lf` or a node id drops some."""
        report = yield
        if not report.passed and (suite := self.suite_around(collector.path)):
            suite.note_uncollected(collector.path, _error_behind(report), *classes_of(collector))
        for node in report.result:
            if found := self.projects.identify(node):
                self._suite_of(found[0]).trials[found[1]].cases.add(node.name)
        return report

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            found = self.projects.identify(item)
            if found and (trial := self._suite_of(found[0]).match(item, found[1])):
                self._trials[item] = trial
        if self._observer and any(trial.tagged for trial in self._trials.values()):
            self._config.pluginmanager.register(Watch(self._observer))
        elif self._observer:
            self._observer.close()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None]:
        if trial := self._trials.get(item):
            trial.begin(item)
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if attempt := item.stash.get(ATTEMPT, None):
            attempt.note(item, call, report)
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if worker := getattr(report, "node", None):
            self._failed.setdefault(worker, []).extend([report.nodeid] if report.failed else [])

    def receive(self, worker: object, account: bytes) -> None:
        self._accounts[worker] = msgspec.msgpack.decode(account, type=Account)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        if hasattr(self._config, "workeroutput"):
            self._config.workeroutput[ACCOUNT] = msgspec.msgpack.encode(self._account())
        else:
            self._lines = self.finish()

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for line in self._lines:
            terminalreporter.write_line(line, yellow=not summary.is_good_news(line))

    def finish(self) -> list[str]:
        """Store the run of each project, and say what happened."""
        lines = self._note_lost_workers()
        return lines + store([self._account(), *self._accounts.values()])

    def _note_lost_workers(self) -> list[str]:
        """What a lost worker saw is gone, but its failures must not leave older greens standing."""
        lost = self._failed.keys() - self._accounts.keys()
        for nodeid in (id for worker in lost for id in self._failed[worker]):
            file, _, name = nodeid.partition("::")
            if suite := self.suite_around(path := self._config.rootpath / file):
                suite.note_lost_failure(path, name)
        return [summary.line("an xdist worker was cut short: its passes are lost")] if lost else []

    def _account(self) -> Account:
        if self._observer:
            self._observer.close()
        # Git must find the repository whatever the tests have left in the environment.
        with pytest.MonkeyPatch.context() as patch:
            for name in os.environ.keys() - self._environment.keys():
                patch.delenv(name)
            for name, value in self._environment.items() - os.environ.items():
                patch.setenv(name, value)
            suites, faults = self._suites.values(), self.projects.faults.values()
            return account_of(suites, faults, self._observer, self._config)


def _error_behind(report: pytest.CollectReport) -> BaseException | None:
    if report.skipped:
        return None
    excinfo = getattr(getattr(report, "call", None), "excinfo", None)
    return excinfo.value if excinfo else Exception()
