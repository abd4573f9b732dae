"""Starts programs, with no shell, and ends all that they start."""

import os
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO

from surfex import progress
from surfex.git.repo import repository_variables
from surfex.model.errors import SurfexError

_SECONDS_TO_WIND_UP = 3  # after Ctrl-C, for a runner to tear down its fixtures and report
# Marks every descendant, so that one whose parent has died can still be found.
_FAMILY = "SURFEX_STARTED_BY"


@contextmanager
def started(
    command: Sequence[str],
    folder: Path,
    variables: Mapping[str, str] | None = None,
    output: IO[bytes] | int | None = None,
    input: int = subprocess.DEVNULL,
) -> Iterator["subprocess.Popen[bytes]"]:
    """A running program, killed with its descendants if it outlasts the block or that fails.

    With `output` it gets `input`, not the terminal's. It stays in our process group, so Ctrl-C
    reaches it too.
    """
    family = os.urandom(8).hex()
    # Under a hook, git's variables point at our repository. Tests that make their own would fail.
    env = {name: value for name, value in os.environ.items() if name not in repository_variables()}
    env |= {**(variables or {}), _FAMILY: family}
    redirected = output is not None
    program, *arguments = command
    if not os.path.dirname(program):  # Windows would find no `npx.cmd` by itself
        program = shutil.which(program, path=env.get("PATH")) or program
    try:
        process = subprocess.Popen(
            [program, *arguments],
            cwd=folder,
            env=env,
            stdin=input if redirected else None,
            stdout=output,
            stderr=subprocess.STDOUT if redirected else None,
        )
    except (OSError, ValueError) as error:
        raise SurfexError(f"cannot run {command[0]}: {error}") from None
    is_interrupted = True
    try:
        with nullcontext() if redirected else progress.paused():
            yield process
        is_interrupted = False
    finally:
        if process.poll() is None or is_interrupted:
            _kill_tree(process, family)
        process.wait()


def run_program(
    command: Sequence[str],
    folder: Path,
    variables: Mapping[str, str] | None = None,
    listener: Callable[[str], None] | None = None,
    seconds: float | None = None,
) -> int | None:
    """Its exit code, or None if it ran out of time. A listener gets its lines, not the terminal."""
    program = started(command, folder, variables, subprocess.PIPE if listener else None)
    return follow(program, listener, seconds)


def follow(
    program: AbstractContextManager["subprocess.Popen[bytes]"],
    listener: Callable[[str], None] | None,
    seconds: float | None,
    meanwhile: Iterable[None] = (),
) -> int | None:
    """As `run_program`. The short steps of `meanwhile` are taken for as long as it runs."""
    lines = None
    try:
        with program as process:
            if listener and process.stdout:
                lines = _Lines(process.stdout, listener)
            try:
                return _wait(process, seconds, meanwhile)
            except subprocess.TimeoutExpired:
                return None
            except KeyboardInterrupt:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_SECONDS_TO_WIND_UP)
                raise
    finally:
        if lines:
            lines.finish()


def _wait(
    process: "subprocess.Popen[bytes]", seconds: float | None, meanwhile: Iterable[None]
) -> int:
    deadline = time.monotonic() + (seconds or 0)
    for _ in meanwhile:
        if process.poll() is not None or (seconds is not None and time.monotonic() > deadline):
            break
    return process.wait(None if seconds is None else max(0, deadline - time.monotonic()))


def show(output: str) -> None:
    print(output, end="", flush=True)


class _Lines(threading.Thread):
    """Reads a pipe aside, since a daemon that a test left behind may hold it open for ever."""

    def __init__(self, pipe: IO[bytes], listener: Callable[[str], None]) -> None:
        super().__init__(daemon=True)
        self._pipe, self._listener = pipe, listener
        self._count = 0
        self._error: Exception | None = None
        self.start()

    def run(self) -> None:
        with self._pipe:
            for line in self._pipe:
                self._count += 1
                try:
                    self._listener(line.decode(errors="replace").replace("\r\n", "\n"))
                except Exception as error:  # read on, or the program would block on its pipe
                    self._error = self._error or error

    def finish(self) -> None:
        """Wait for the end of the output, or for it to fall silent."""
        count = -1
        while self.is_alive() and count != self._count:
            count = self._count
            self.join(_SECONDS_TO_WIND_UP)
        if self._error:
            raise self._error


def _kill_tree(started: "subprocess.Popen[bytes]", family: str) -> None:
    import psutil

    doomed: set[psutil.Process] = set()
    with suppress(psutil.Error):
        if started.returncode is None:  # or else its id may be another's by now
            doomed.add(root := psutil.Process(started.pid))
            root.suspend()  # so that it starts no more
            doomed.update(root.children(recursive=True))
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get(_FAMILY) == family:
                doomed.add(process)
    for process in doomed:
        with suppress(psutil.Error):
            process.kill()
