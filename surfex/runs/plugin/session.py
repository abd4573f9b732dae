"""Follows one pytest process through its hooks, and stores the run."""

import os
import sys
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import pytest

from surfex.model.runs import Run
from surfex.runs.observe.observer import Activity, Observer
from surfex.runs.plugin import SHARES, summary
from surfex.runs.plugin.attempts import Attempt, Trial
from surfex.runs.plugin.failures import Failure, read_failure
from surfex.runs.plugin.projects import Project, Projects, classes_of, describe
from surfex.runs.plugin.provenance import loaded_modules, why_void
from surfex.runs.plugin.results import Judge, Share, joined
from surfex.runs.plugin.roots import Roots
from surfex.runs.plugin.watch import Watch
from surfex.runs.store import RunStore

_ATTEMPT = pytest.StashKey[Attempt]()
_Handed = tuple[list[Share], list[str]]  # by a worker: its shares, and what went wrong


class Session:
    def __init__(self, config: pytest.Config, roots: Roots) -> None:
        self.projects = Projects(roots)
        self._config = config
        self._environment = dict(os.environ)
        self._observer: Observer | None = None
        self._trials: dict[Project, dict[str, Trial]] = {}
        self._tests: dict[pytest.Item, tuple[Trial, bool]] = {}  # and whether it is tagged
        self._unscanned: dict[Project, dict[str, bool]] = defaultdict(dict)
        self._handed: dict[object, _Handed] = {}
        self._failed_at_workers: dict[object, list[str]] = {}
        self._lines: list[str] = []

    def open(self, path: Path) -> None:
        """Start observing at once, as a conftest.py may start threads or processes."""
        project = self.projects.around(path)
        if project is None or project in self._trials:
            return
        self._trials[project] = defaultdict(Trial)
        if any(test.tags for test in project.scan.tests.values()):
            if self._observer is None:
                self._observer = Observer()
                self._config.add_cleanup(self._observer.close)
            self._observer.include(project.packages)

    def note_collection_error(self, path: Path, error: BaseException | None, *classes: str) -> None:
        """None of these tests will run. Without an error, they were skipped."""
        failures = [read_failure("collect", error)] if error else []
        if (project := self.projects.around(path)) in self._trials and project:
            for test in project.tests_under(path, *classes):
                self._trials[project][test.id].attempts[""] = Attempt(failures, finished=True)

    def receive(self, worker: object, data: bytes) -> None:
        self._handed[worker] = msgspec.msgpack.decode(data, type=_Handed)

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
        if not report.passed:
            excinfo = getattr(getattr(report, "call", None), "excinfo", None)
            error = (excinfo.value if excinfo else Exception()) if report.failed else None
            self.note_collection_error(collector.path, error, *classes_of(collector))
        for node in report.result:
            if isinstance(node, pytest.Item) and (found := self.projects.identify(node)):
                self._trials[found[0]][found[1]].cases.add(_case_of(node))
        return report

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            if found := self.projects.identify(item):
                self._match(item, *found)
        if self._observer and any(tagged for _, tagged in self._tests.values()):
            self._config.pluginmanager.register(Watch(self._observer, self._activities))
        elif self._observer:
            self._observer.close()

    def _match(self, item: pytest.Item, project: Project, id: str) -> None:
        test, marked = project.scan.tests.get(id), item.get_closest_marker("verifies") is not None
        if test:
            self._tests[item] = self._trials[project][id], bool(test.tags)
        if marked and not (test and test.tags):
            self._unscanned[project][id] = True
        elif not test and id.partition("::")[0] in project.test_files:
            self._unscanned[project].setdefault(id, False)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None]:
        if item in self._tests:
            trial, tagged = self._tests[item]
            attempt = Attempt(activities=[Activity()] if tagged else [])
            trial.attempts[_case_of(item)] = item.stash[_ATTEMPT] = attempt
        return (yield)

    def _activities(self, item: pytest.Item) -> list[Activity] | None:
        attempt = item.stash.get(_ATTEMPT, None)
        return attempt.activities if attempt and attempt.activities else None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if attempt := item.stash.get(_ATTEMPT, None):
            attempt.note(item, call, report)
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if worker := getattr(report, "node", None):
            failed = self._failed_at_workers.setdefault(worker, [])
            failed += [report.nodeid] if report.failed else []

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        if hasattr(self._config, "workeroutput"):
            self._config.workeroutput[SHARES] = msgspec.msgpack.encode(self._own_shares())
        else:
            self._lines = self.finish()

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for line in self._lines:
            terminalreporter.write_line(line, yellow=": recorded " not in line)

    def finish(self) -> list[str]:
        """Store the run of each project, and say what happened."""
        lines = self._note_lost_workers()
        by_store = defaultdict(list)
        for shares, faults in (self._own_shares(), *self._handed.values()):
            lines += faults
            for share in shares:
                by_store[share.store].append(share)
        for shares in by_store.values():
            lines += [summary.line(shares[0].label, text) for text in _store(shares)]
        return list(dict.fromkeys(lines))

    def _note_lost_workers(self) -> list[str]:
        """What a lost worker saw is gone, but its failures must not leave older greens standing."""
        lost = self._failed_at_workers.keys() - self._handed.keys()
        for nodeid in (id for worker in lost for id in self._failed_at_workers[worker]):
            file, _, name = nodeid.partition("::")
            self.open(path := self._config.rootpath / file)
            if project := self.projects.around(path):
                trial = self._trials[project][project.id_of(path, name.partition("[")[0])]
                trial.attempts[nodeid] = Attempt([Failure("teardown")])
        return [summary.line("", "an xdist worker was cut short: its passes are lost")] * bool(lost)

    def _own_shares(self) -> _Handed:
        if self._observer:
            self._observer.close()
        shares, faults = [], dict(self.projects.faults)
        with _environment(self._environment):
            for project, trials in self._trials.items():
                try:
                    if any(trial.attempts for trial in trials.values()) or self._unscanned[project]:
                        shares.append(self._share(project, trials))
                except Exception as error:  # nothing of ours may change the exit code
                    faults[project.root] = describe(error)
        return shares, [summary.line("", f"no evidence was kept: {why}") for why in faults.values()]

    def _share(self, project: Project, trials: dict[str, Trial]) -> Share:
        scan, judge, void = project.scan, Judge(project), self._why_void(project)
        results = [
            result
            for id, trial in trials.items()
            if id in scan.tests and (result := judge.result(scan.tests[id], trial, not void))
        ]
        return Share(
            store=str(project.workspace.data / "runs"),
            label=project.workspace.prefix.rstrip("/"),
            run=Run(scan.code_versions, results, void, scan.code_fingerprint),
            unscanned=self._unscanned[project],
            displaced=bool(self._observer and self._observer.displaced),
        )

    def _why_void(self, project: Project) -> str:
        if sys.flags.optimize and self._config.known_args_namespace.assertmode == "plain":
            return "with `python -O` and `--assert=plain`, no assert runs"
        loaded = loaded_modules() | (self._observer.loaded_by_children if self._observer else set())
        return why_void(project, loaded, self._observer.files if self._observer else set())


def _case_of(item: pytest.Item) -> str:
    return item.name.encode(errors="backslashreplace").decode()


def _store(shares: list[Share]) -> list[str]:
    run = joined([share.run for share in shares])
    try:
        if run.results:
            RunStore(Path(shares[0].store)).add(run)
    except Exception as error:
        return [f"no evidence was kept: {describe(error)}"]
    return list(summary.remarks(run, shares))


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    """Git must find the repository whatever the tests have left in the environment."""
    left = dict(os.environ)
    os.environ.clear()
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(left)
