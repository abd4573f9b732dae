"""What a runner is given, and what it reports."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from posixpath import join, normpath
from typing import ClassVar, NamedTuple

from surfex.model.items import Test
from surfex.model.runs import Outcome
from surfex.runs.runners.process import run_program, show
from surfex.scan.language import Scanner
from surfex.workspace.state import State

DEVIATIONS_VARIABLE = "SURFEX_DEVIATIONS"


class Case(NamedTuple):
    """One test as it ran. Its outcome is "error" if it failed, but not in its own body."""

    id: str
    outcome: Outcome
    message: str = ""

    @property
    def is_bad(self) -> bool:
        return self.outcome in ("failed", "error")


class Crash(NamedTuple):
    """A failure that kept tests from running: those in these files whose ids start like this."""

    files: Collection[str]
    message: str
    prefix: str = ""


class Missing(NamedTuple):
    """What a message says does not exist, and where it was asked for if it says that too."""

    name: str
    is_member: bool
    path: str
    line: int


@dataclass
class Report:
    exit_code: int = 0
    cases: list[Case] = field(default_factory=list)
    crashes: list[Crash] = field(default_factory=list)


@dataclass
class Runner(ABC):
    """One run of the tests that belong to one folder's manifest."""

    manifest: ClassVar[str | None] = None
    # Each has a group `name` or `member`, and may have `file` and `line`.
    missing_patterns: ClassVar[tuple[str, ...]] = ()

    state: State
    language: str
    folder: str
    tests: list[Test]
    is_selection: bool  # other tests in the folder are not wanted
    deviations: bool
    scratch: Path

    @abstractmethod
    def run(self) -> Report: ...

    @property
    def scanner(self) -> Scanner:
        return self.state.scanners[self.language]

    @property
    def configured(self) -> Sequence[str] | None:
        return self.state.config.runners.get(self.language)

    @cached_property
    def files(self) -> list[str]:
        return sorted({test.file for test in self.tests})

    def argument(self, path: str) -> str:
        """A project's path as the runner needs it. It can't be taken for an option."""
        return f"./{path.removeprefix(self.folder).lstrip('/')}"

    def path_of(self, file: str) -> str:
        """The project's path for one that the runner printed."""
        root = self.state.workspace.root.resolve()
        if Path(file).is_absolute() and Path(file).resolve().is_relative_to(root):
            return Path(file).resolve().relative_to(root).as_posix()
        return normpath(join(self.folder, file))

    def start(
        self,
        command: Sequence[str],
        variables: Mapping[str, str] | None = None,
        listener: Callable[[str], None] = show,
    ) -> int:
        variables = {**(variables or {}), **({DEVIATIONS_VARIABLE: "1"} if self.deviations else {})}
        return run_program(self.state.workspace, command, self.folder, variables, listener)

    def missing_in(self, message: str) -> list[Missing]:
        found = (
            each for pattern in self.missing_patterns for each in re.finditer(pattern, message)
        )
        return [self._missing(each.groupdict()) for each in found]

    def _missing(self, said: dict[str, str]) -> Missing:
        place = self.path_of(said.get("file", "")), int(said.get("line", 0))
        return Missing(said.get("name") or said["member"], "member" in said, *place)
