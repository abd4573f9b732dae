"""A plain `pytest`: takes each project's snapshot before its tests run, and stores a run after."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Any

import pytest

from surfex.runs.plugin.faults import describe
from surfex.runs.plugin.forked_judge import ForkedJudge, can_fork
from surfex.runs.roots import ProjectRoots

if TYPE_CHECKING:
    from surfex.runs.observe.reporter import Reporter
    from surfex.runs.plugin.judging import RunJudge

_EVENTS = "SURFEX_EVENTS"  # the folder in which xdist's workers leave their events


class PlainRun:
    def __init__(self, config: pytest.Config, roots: ProjectRoots, records: bool) -> None:
        self.roots = roots
        self.reporter: Reporter | None = None
        self._config, self._records = config, records
        self._is_followed: dict[Path, bool] = {}  # by the root of each project that was met
        self._environment = dict(os.environ)
        self._started_at = time.time_ns()
        self._lines: list[str] = []
        self._is_worker = "PYTEST_XDIST_WORKER" in os.environ and _EVENTS in os.environ
        self._folder = os.environ.pop(_EVENTS) if self._is_worker else ""

    def meet(self, path: Path) -> bool:
        """Follow the project around a path. False if there is none, or it can't be read."""
        root = self.roots[path]
        if root is None:
            return False
        if root not in self._is_followed:
            self._is_followed[root] = False
            try:
                self._is_followed[root] = self._follow(root)
            except Exception as error:  # nothing of ours may keep the tests from running
                self._lines.append(_not_stored(error))
        return self._is_followed[root]

    def _follow(self, root: Path) -> bool:
        judge = self._judge  # first, so that a forked one does its imports during this one
        from surfex.runs.observe.reporter import Reporter

        scope = judge.meet(str(root))
        if scope and self._records:
            is_first = self.reporter is None
            self.reporter = self.reporter or Reporter(self._config, self.folder)
            self.reporter.observer.include(*scope)
            if is_first:
                self._config.pluginmanager.register(self.reporter)
                self.reporter.begin()
        return bool(scope)

    @cached_property
    def _judge(self) -> RunJudge | ForkedJudge:
        """A worker of xdist judges nothing, and a choice of tests needs the scan here."""
        options = self._config.known_args_namespace
        if self._is_worker or options.verifies or options.deviations or not can_fork():
            return self.judge_here
        judge = ForkedJudge(self.folder, self._started_at)
        self._config.add_cleanup(judge.close)
        return judge

    @cached_property
    def judge_here(self) -> RunJudge:
        from surfex.runs.plugin.judging import RunJudge

        return RunJudge(self.folder, self._started_at)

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
            self.finish()
        elif self.reporter:
            self.reporter.close()

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        from surfex.runs.summary import is_good_news

        for line in self._lines:
            terminalreporter.write_line(line, yellow=not is_good_news(line))

    def finish(self) -> list[str]:
        """Store the run of each project, and say what happened."""
        from surfex import progress

        if self.reporter:
            self.reporter.close()
        if self._folder:
            with self._first_environment(), progress.shown(), progress.step("Judging the run"):
                try:
                    self._lines += self._judge.finish()
                except Exception as error:  # nothing of ours may change the exit code
                    self._lines.append(_not_stored(error))
        vars(self).pop("_judge", None)  # or pytest's last collections of garbage would search it
        vars(self).pop("judge_here", None)
        return self._lines

    @contextmanager
    def _first_environment(self) -> Iterator[None]:
        """Git must find the repository whatever the tests have left in the environment."""
        with pytest.MonkeyPatch.context() as patch:
            for name in os.environ.keys() - self._environment.keys():
                patch.delenv(name)
            for name, value in self._environment.items() - os.environ.items():
                patch.setenv(name, value)
            yield


def _not_stored(error: Exception) -> str:
    from surfex.runs import summary

    return summary.line(summary.not_stored(describe(error)))
