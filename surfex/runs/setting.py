"""Where and how the tests of one launch are run."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE, Popen

from surfex.runs import process
from surfex.runs.python.standby import StandbyPytest
from surfex.workspace.project_snapshot import ProjectSnapshot


@dataclass
class LaunchSetting:
    snapshot: ProjectSnapshot
    root: Path  # holds the snapshot's files: the worktree, or a copy
    quiet: bool = False
    deviations: bool = False
    seconds: float | None = None  # for all of its programs together
    variables: Mapping[str, str] = field(default_factory=dict)
    standby: StandbyPytest | None = None
    started_at: int = field(default_factory=time.time_ns)
    timed_out: bool = False
    _held: list[str] = field(default_factory=list)

    @property
    def is_copy(self) -> bool:
        return self.root != self.snapshot.workspace.root

    @property
    def output(self) -> str:
        """What a quiet launch kept from the terminal."""
        return "".join(self._held)

    def show(self, text: str) -> None:
        (self._held.append if self.quiet else process.show)(text)

    def start(
        self,
        command: Sequence[str],
        variables: Mapping[str, str],
        folder: str = "",
        listener: Callable[[str], None] | None = None,
    ) -> int:
        """Run a program to its end or to the time limit, and give its exit code."""
        return self.follow(self.started(command, variables, folder, bool(listener)), listener)

    def started(
        self,
        command: Sequence[str],
        variables: Mapping[str, str],
        folder: str = "",
        is_piped: bool = False,
    ) -> AbstractContextManager["Popen[bytes]"]:
        output = PIPE if is_piped or self.quiet else None
        return process.started(command, self.root / folder, {**self.variables, **variables}, output)

    def follow(
        self,
        program: AbstractContextManager["Popen[bytes]"],
        listener: Callable[[str], None] | None = None,
        meanwhile: Iterable[None] = (),
    ) -> int:
        spent = (time.time_ns() - self.started_at) / 1e9
        seconds = None if self.seconds is None else max(0, self.seconds - spent)
        listener = listener or (self.show if self.quiet else None)
        exit_code = process.follow(program, listener, seconds, meanwhile)
        self.timed_out |= exit_code is None
        return 1 if exit_code is None else exit_code
