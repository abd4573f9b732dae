"""A pytest that starts while the project is still being scanned, and waits to be told its tests."""

import json
import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from surfex.model.errors import SurfexError
from surfex.runs.observe.commands import BOOT
from surfex.runs.process import started
from surfex.runs.python.command import pytest_command


def import_path(given: Mapping[str, str], shadows: Iterable[str] = ()) -> str:
    """The PYTHONPATH that brings the observer along."""
    path = [BOOT, *shadows, *given.get("PYTHONPATH", "").split(os.pathsep)]
    return os.pathsep.join(dict.fromkeys(filter(None, path)))


class StandbyPytest:
    """Use it in a `with`. It serves one quiet run in the worktree, and ends unused otherwise.

    The config is not yet read, so it is the pytest that runs when `runners.python` is not set.
    """

    def __init__(self, root: Path) -> None:
        self._root, self._command = root, pytest_command(root, None)
        self._stack = ExitStack()
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        python, *arguments = self._command
        if arguments == ["-m", "pytest"]:
            command, pipe = [python, "-m", "surfex_standby"], subprocess.PIPE
            variables = {"PYTHONPATH": import_path(os.environ)}
            with suppress(SurfexError):  # a run that needs this Python meets the error again
                program = started(command, self._root, variables, output=pipe, input=pipe)
                self._process = self._stack.enter_context(program)
        return self

    def __exit__(self, *error: object) -> None:
        if self._process:
            with self._process:  # which closes its pipes, and waits
                self._process.kill()
        self._stack.close()

    def serves(self, command: Sequence[str]) -> bool:
        is_waiting = self._process is not None and self._process.poll() is None
        return is_waiting and command == self._command

    @contextmanager
    def told(
        self, arguments: Sequence[str], variables: Mapping[str, str]
    ) -> Iterator["subprocess.Popen[bytes]"]:
        """The running pytest, as `started` would give it."""
        process, self._process = self._process, None
        assert process
        assert process.stdin
        with self._stack:
            with suppress(OSError), process.stdin:  # if it has died, its output says why
                process.stdin.write(f"{json.dumps([arguments, variables])}\n".encode())
            yield process
