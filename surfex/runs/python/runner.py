"""Starts the project's own pytest, and brings the observer along."""

import gc
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from importlib import import_module
from pathlib import Path
from subprocess import Popen
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from surfex.model.errors import SurfexError
from surfex.model.items import Test
from surfex.runs.judge import JudgedRun
from surfex.runs.python.command import pytest_command
from surfex.runs.python.events import Events
from surfex.runs.python.paths import PythonProject
from surfex.runs.python.standby import import_path
from surfex.runs.setting import LaunchSetting
from surfex.scan.python.garbage import without_gc

if TYPE_CHECKING:
    from surfex.runs.python.judge import PytestJudge

_IDLE_SECONDS = 0.01
_MOST_TESTS_LEFT_IN_MEMORY = 500
_NEEDED_AFTERWARDS = ("filelock", "surfex.git.keys")  # to store and to sign; slow to import
_PLUGIN = "surfex_observer.plugin"
_MOST_FILES_NAMED = 100  # a command line has a limit; the plugin collects no other file anyway
_MOST_TESTS_WITHOUT_XDIST = 20  # workers take longer to start than these do to run


@without_gc()
def run_pytest(setting: LaunchSetting, tests: list[Test] | None) -> JudgedRun:
    """Run these tests, or all that pytest finds."""
    judged = _run_and_judge(setting, tests)
    if len(tests or ()) > _MOST_TESTS_LEFT_IN_MEMORY:
        gc.collect(1)  # the events, whose memory is about to be needed for recording
    return judged


def _run_and_judge(setting: LaunchSetting, tests: list[Test] | None) -> JudgedRun:
    snapshot = setting.snapshot
    project = PythonProject(snapshot, setting.root, setting.started_at)
    project.read_edited_sources()
    command = pytest_command(snapshot.workspace.root, snapshot.config.runners.get("python"))
    with TemporaryDirectory(prefix="surfex-", ignore_cleanup_errors=True) as folder:
        request = Path(folder, "request.json")
        request.write_text(json.dumps(_request(setting, project, tests)), encoding="utf-8")
        program = _started(setting, command, _files(tests), _variables(setting, project, request))
        events = Events(Path(folder))
        judging = _Judging(project, events, tests)
        exit_code = setting.follow(program, meanwhile=judging.steps())
        has_news = events.read_all()
    if not (events.started or events.uncollected or setting.timed_out):
        raise SurfexError(_why_silent(command, setting.output))
    judged = judging.judge.finish() if has_news or not judging.finished else judging.finished
    judged.passed = exit_code == 0
    return judged


def _started(
    setting: LaunchSetting, command: list[str], files: list[str], variables: dict[str, str]
) -> AbstractContextManager["Popen[bytes]"]:
    is_plain = setting.quiet and not (setting.is_copy or setting.variables)
    if is_plain and setting.standby and setting.standby.serves(command):
        return setting.standby.told(files, variables)
    return setting.started([*command, *files], variables)


class _Judging:
    """This process would only wait for pytest, so it judges each test as that ends."""

    def __init__(self, project: PythonProject, events: Events, tests: list[Test] | None) -> None:
        self._project, self._events = project, events
        self._chosen = None if tests is None else dict.fromkeys(test.id for test in tests)
        self.finished: JudgedRun | None = None  # as of the end of pytest's session

    @cached_property
    def judge(self) -> "PytestJudge":
        """Imported only once pytest has been started."""
        from surfex.runs.python.judge import PytestJudge

        return PytestJudge(self._project, self._events, self._chosen)

    def steps(self) -> Iterator[None]:
        self._project.scan  # noqa: B018 (a project that can't be read stops the run)
        with suppress(SurfexError):  # it is raised again if the run turns out to need that answer
            for name in _NEEDED_AFTERWARDS:
                import_module(name)
            for is_busy in self.judge.steps_ahead():
                if self._events.finished:
                    self._events.read_all()
                    self.finished = self.judge.finish()
                    return
                if not is_busy:
                    time.sleep(_IDLE_SECONDS)  # so that events are read many at a time
                    self._events.read_pytests()
                yield


def _request(setting: LaunchSetting, project: PythonProject, tests: list[Test] | None) -> object:
    packages, code = project.scope
    return {
        "packages": packages,
        "code": code,
        "tests": None if tests is None else list(map(project.selector_of, tests)),
        "deviations": setting.deviations,
        "alone": setting.is_copy or len(tests or ()) <= _MOST_TESTS_WITHOUT_XDIST,
    }


def _files(tests: list[Test] | None) -> list[str]:
    files = sorted({test.file for test in tests or ()})
    # Pytest takes a bracket in an argument for the start of a parameter.
    if len(files) > _MOST_FILES_NAMED or any("[" in file for file in files):
        return ["."]
    return [f"./{file}" for file in files]


def _variables(setting: LaunchSetting, project: PythonProject, request: Path) -> dict[str, str]:
    given = {**os.environ, **setting.variables}
    # The import path comes before an installed package, editable or not, in children too.
    shadows = project.import_path if setting.is_copy else []
    variables = {
        "SURFEX_REQUEST": str(request),
        "PYTHONPATH": import_path(given, shadows),
        "PYTEST_PLUGINS": ",".join(filter(None, (given.get("PYTEST_PLUGINS"), _PLUGIN))),
    }
    if setting.is_copy:  # its files may change within a second, which a .pyc would miss
        variables["PYTHONDONTWRITEBYTECODE"] = "1"
    return variables


def _why_silent(command: list[str], output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    errors = [line for line in lines if "error" in line.lower()]
    said = f" ({(errors or lines)[-1]})" if lines else ""
    where = "with Surfex's own Python" if command[0] == sys.executable else "in that environment"
    return (
        f"`{' '.join(command)}` ran no tests{said}. It needs pytest 7 or later {where}; to use "
        "another, activate it or set `runners.python`. A wrapper such as tox must pass on "
        "PYTHONPATH, PYTEST_PLUGINS and SURFEX_REQUEST"
    )
