"""A plain `pytest`: scans each project before its tests run, and stores a run in each after."""

from __future__ import annotations

import os
import shutil
import time
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import pytest

from surfex.model.errors import SurfexError
from surfex.runs import summary
from surfex.runs.observe.reporter import Reporter
from surfex.runs.python.events import Events
from surfex.runs.python.paths import PythonProject
from surfex.runs.python.witness import judge_pytest
from surfex.runs.roots import Roots
from surfex.runs.store import RunStore
from surfex.workspace.workspace import Workspace

_EVENTS = "SURFEX_EVENTS"  # the folder in which xdist's workers leave their events


class PlainRun:
    def __init__(self, config: pytest.Config, roots: Roots, records: bool) -> None:
        self.roots = roots
        self.faults: dict[Path, str] = {}  # why some projects could not be scanned
        self.reporter: Reporter | None = None
        self._config, self._records = config, records
        self._projects: dict[Path, PythonProject] = {}
        self._environment = dict(os.environ)
        self._started_at = time.time_ns()
        self._lines: list[str] = []
        self._folder = ""
        if "PYTEST_XDIST_WORKER" in os.environ and _EVENTS in os.environ:
            self._folder = os.environ.pop(_EVENTS)

    def project_around(self, path: Path) -> PythonProject | None:
        """Scans the project, the first time."""
        root = self.roots[path]
        if root is None or root in self.faults:
            return None
        if root not in self._projects:
            try:
                self._projects[root] = project = self._scan(root)
                if self._records:
                    self._observe(project)
            except Exception as error:  # nothing of ours may keep the tests from running
                self.faults[root] = _describe(error)
        return self._projects.get(root)

    def _scan(self, root: Path) -> PythonProject:
        workspace = Workspace.open(root)
        with _turn_to_scan(workspace):
            return PythonProject(workspace.worktree(), root, self._started_at)

    def _observe(self, project: PythonProject) -> None:
        is_first = self.reporter is None
        self.reporter = self.reporter or Reporter(self._config, self.folder)
        self.reporter.observer.include(*project.scope)
        if is_first:
            self._config.pluginmanager.register(self.reporter)
            self.reporter.begin()

    @property
    def folder(self) -> str:
        if not self._folder:
            self._folder = folder = mkdtemp(prefix="surfex-")
            self._config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
        return self._folder

    def invite_workers(self) -> None:
        patch = pytest.MonkeyPatch()
        patch.setenv(_EVENTS, self.folder)
        self._config.add_cleanup(patch.undo)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        if not hasattr(self._config, "workeroutput"):
            self._lines = self.finish()
        elif self.reporter:
            self.reporter.close()

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for line in self._lines:
            terminalreporter.write_line(line, yellow=not summary.is_good_news(line))

    def finish(self) -> list[str]:
        """Store the run of each project, and say what happened."""
        if self.reporter:
            self.reporter.close()
        lines: list[str] = []
        # Git must find the repository whatever the tests have left in the environment.
        with pytest.MonkeyPatch.context() as patch:
            for name in os.environ.keys() - self._environment.keys():
                patch.delenv(name)
            for name, value in self._environment.items() - os.environ.items():
                patch.setenv(name, value)
            try:
                lines += self._store_all() if self._folder else []
            except Exception as error:  # nothing of ours may change the exit code
                lines.append(summary.line(summary.nothing_kept(_describe(error))))
        self._projects.clear()  # or pytest's last collections of garbage would each search them
        return lines + [summary.line(summary.nothing_kept(why)) for why in self.faults.values()]

    def _store_all(self) -> list[str]:
        events = Events(Path(self._folder))
        # Under xdist this process collects nothing, so it may meet a project only now.
        files = {attempt.file for attempt in events.attempts}
        self._records = False
        for file in sorted(files.union(each.path for each in events.uncollected)):
            self.project_around(Path(file))
        return [line for project in self._projects.values() for line in _store(project, events)]


def _store(project: PythonProject, events: Events) -> list[str]:
    workspace = project.state.workspace
    try:
        judged = judge_pytest(project, events)
        remarks = judged.remarks
        if judged.run.results:
            RunStore.of(workspace).add(judged.run)
            remarks.insert(0, summary.stored(judged.run))
    except SurfexError as error:
        remarks = [summary.nothing_kept(str(error))]
    return [summary.line(remark, workspace.prefix.rstrip("/")) for remark in remarks]


def _describe(error: Exception) -> str:
    return str(error) if isinstance(error, SurfexError) else f"{type(error).__name__}: {error}"


def _turn_to_scan(workspace: Workspace) -> AbstractContextManager[object]:
    """Of xdist's workers, the first scans and the others find the cache warm."""
    if "PYTEST_XDIST_WORKER" not in os.environ:
        return nullcontext()
    from filelock import FileLock

    return FileLock(workspace.data / "scan.lock")
