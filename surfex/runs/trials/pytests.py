"""The project's pytest, started in a scratch copy with the plugin `inside/surfex_faults.py`."""

import os
import select
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Literal

import msgspec
import psutil
from msgspec import Struct

from surfex.model.errors import SurfexError
from surfex.model.trials import CannotTry
from surfex.runs.process import started
from surfex.runs.python.command import pytest_command
from surfex.runs.trials.scratch import Scratch

_OPTIONS = (
    *("-p", "no:surfex", "-p", "surfex_faults", "-p", "no:randomly"),
    *("--quiet", "--assert=plain", "--tb=line", "--color=no", "--maxfail=0"),
)
_SECONDS_TO_ANSWER = 10.0  # once its child is dead


class ForkedResult(Struct, frozen=True):
    # "unfit": this cannot be tried in a forked child, and needs a process of its own.
    outcome: Literal["passed", "failed", "skipped", "timeout", "unfit"]
    message: str = ""


class _Greeting(Struct):
    pid: int  # the command may be a wrapper's
    forks: bool
    loaded: set[str] = set()


class _Pipes:
    """Lines of JSON to and from one pytest, through two named pipes in a folder."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self._requests, self._answers = (
            self._open(folder / name, stack) for name in ("requests", "answers")
        )

    @staticmethod
    def _open(path: Path, stack: ExitStack) -> int:
        os.mkfifo(path)
        descriptor = os.open(path, os.O_RDWR)  # which never waits for the other end
        stack.callback(os.close, descriptor)
        return descriptor

    def send(self, request: object) -> None:
        os.write(self._requests, msgspec.json.encode(request) + b"\n")

    def read(self, process: psutil.Process, seconds: float) -> bytes:
        """One line, or nothing if the time is up or the process has ended."""
        line, deadline = b"", time.monotonic() + seconds
        answers = select.poll()  # select() refuses a descriptor above 1023
        answers.register(self._answers, select.POLLIN)
        while not line.endswith(b"\n"):
            if answers.poll(50):
                line += os.read(self._answers, 2**16)
            elif _has_ended(process) or time.monotonic() > deadline:
                return b""
        return line

    def greeting(self, process: psutil.Process, seconds: float) -> _Greeting | None:
        """What the process says first, if it can fork safely."""
        line = self.read(process, seconds)
        greeting = msgspec.json.decode(line, type=_Greeting) if line else None
        return greeting if greeting and greeting.forks else None


class WarmPytest:
    """A process that has collected the tests, and forks for each run."""

    def __init__(self, pipes: _Pipes, greeting: _Greeting) -> None:
        self._pipes, self._process = pipes, psutil.Process(greeting.pid)
        self.loaded = greeting.loaded  # the probes of the functions that exist in it

    def run(self, test: str, seconds: float, probe: str = "", source: str = "") -> ForkedResult:
        """Run a test, after giving the function that holds `probe` the code of `source`."""
        if _has_ended(self._process):
            return ForkedResult("unfit")
        self._pipes.send({"test": test, "probe": probe, "source": source})
        if line := self._pipes.read(self._process, seconds):
            return msgspec.json.decode(line, type=ForkedResult)
        _kill_children(self._process)
        if not self._pipes.read(self._process, _SECONDS_TO_ANSWER):
            raise CannotTry("pytest stopped answering")
        return ForkedResult("timeout")


class Pytest:
    def __init__(
        self, scratch: Scratch, configured: Sequence[str] | None, code: Iterable[str]
    ) -> None:
        self.scratch = scratch
        self._command = pytest_command(scratch.original, configured)
        self._variables = scratch.variables(code)
        self._template: tuple[_Pipes, psutil.Process] | None = None

    @contextmanager
    def with_template(self, tests: Iterable[str], seconds: float) -> Iterator[None]:
        """Within this, each new pytest is forked from one that has loaded only its plugins.

        A fault in code that runs at import needs a new pytest, and starting one takes most of
        that time.
        """
        with ExitStack() as stack:
            if hasattr(os, "fork"):
                folder = self._new_folder()
                pipes = _Pipes(folder, stack)
                variables = {"SURFEX_TRIAL_TEMPLATE": str(folder)}
                process = stack.enter_context(self._executed(_files(tests), folder, variables))
                if pipes.greeting(process, seconds):
                    self._template = pipes, process
            try:
                yield
            finally:
                self._template = None

    @contextmanager
    def warm(self, tests: Iterable[str], seconds: float) -> Iterator[WarmPytest | None]:
        """None where there is no fork, it is unsafe, or the tests could not be collected."""
        with ExitStack() as stack:
            if hasattr(os, "fork"):
                folder = self._new_folder()
                pipes = _Pipes(folder, stack)
                process = stack.enter_context(self._started(_files(tests), folder, seconds))
                if greeting := pipes.greeting(process, seconds):
                    yield WarmPytest(pipes, greeting)
                    return
        yield None

    def alone(self, test: str, seconds: float) -> ForkedResult:
        """Run one test in a process of its own."""
        folder, deadline = self._new_folder(), time.monotonic() + seconds
        with self._started(_files([test]), folder, seconds, test) as process:
            while not _has_ended(process):
                if time.monotonic() > deadline:
                    return ForkedResult("timeout")
                time.sleep(0.002)
        if (folder / "answer").exists():
            return msgspec.json.decode((folder / "answer").read_bytes(), type=ForkedResult)
        lines = (folder / "output").read_text("utf-8", "replace").strip().splitlines()
        last = lines[-1] if lines else "pytest printed nothing"
        return ForkedResult("failed", last.replace(f"{self.scratch.root}{os.sep}", "")[:300])

    def _new_folder(self) -> Path:
        """For one pytest's pipes, output and temporary files."""
        return Path(mkdtemp(prefix="pytest-", dir=self.scratch.home))

    @contextmanager
    def _started(
        self, files: list[str], folder: Path, seconds: float, only: str = ""
    ) -> Iterator[psutil.Process]:
        variables = {
            "SURFEX_TRIAL_CHANNEL": str(folder),
            "SURFEX_TRIAL_SECONDS": str(seconds + _SECONDS_TO_ANSWER),
            "SURFEX_TRIAL_TEST": only,
        }
        if self._template is None:
            with self._executed(files, folder, variables) as process:
                yield process
            return
        pipes, template = self._template
        pipes.send({"files": files, "variables": variables})
        if not (line := pipes.read(template, _SECONDS_TO_ANSWER)):
            raise CannotTry("pytest stopped answering")
        process = psutil.Process(int(line))  # it is not reaped before the next request
        try:
            yield process
        finally:
            _kill_children(process)
            with suppress(psutil.Error):
                process.kill()

    @contextmanager
    def _executed(
        self, files: list[str], folder: Path, variables: dict[str, str]
    ) -> Iterator[psutil.Process]:
        command = [*self._command, *_OPTIONS, *files]
        with (folder / "output").open("wb") as output, ExitStack() as stack:
            try:
                program = started(command, self.scratch.root, self._variables | variables, output)
                process = stack.enter_context(program)
            except SurfexError as error:
                raise CannotTry(str(error)) from None
            yield psutil.Process(process.pid)


def _files(tests: Iterable[str]) -> list[str]:
    """As arguments that cannot be taken for options."""
    return sorted({f"./{test.partition('::')[0]}" for test in tests})


def _has_ended(process: psutil.Process) -> bool:
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def _kill_children(process: psutil.Process) -> None:
    with suppress(psutil.Error):
        for child in process.children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
