"""The base of the runners of other languages than Python."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from posixpath import join, normpath
from typing import ClassVar, NamedTuple

from surfex.model.items import Test
from surfex.runs.report import Report
from surfex.runs.setting import LaunchSetting
from surfex.scan.language import Scanner
from surfex.workspace.project_snapshot import ProjectSnapshot

DEVIATIONS_VARIABLE = "SURFEX_DEVIATIONS"


class MissingName(NamedTuple):
    """A name that an error message says does not exist, and the line that used it, if given."""

    name: str
    is_member: bool
    path: str
    line: int


@dataclass
class Runner(ABC):
    """One run of the tests that belong to one folder's manifest."""

    # Each has a group `name` or `member`, and may have `file` and `line`.
    missing_patterns: ClassVar[tuple[str, ...]] = ()

    setting: LaunchSetting
    language: str
    folder: str
    tests: list[Test]
    is_selection: bool  # other tests in the folder are not wanted
    scratch: Path

    @abstractmethod
    def run(self) -> Report: ...

    @property
    def snapshot(self) -> ProjectSnapshot:
        return self.setting.snapshot

    @property
    def root(self) -> Path:
        """The worktree, or a scratch copy of it."""
        return self.setting.root

    @property
    def deviations(self) -> bool:
        return self.setting.deviations

    def show(self, text: str) -> None:
        self.setting.show(text)

    @property
    def scanner(self) -> Scanner:
        return self.snapshot.scanners[self.language]

    @property
    def configured(self) -> Sequence[str] | None:
        return self.snapshot.config.runners.get(self.language)

    @cached_property
    def files(self) -> list[str]:
        return sorted({test.file for test in self.tests})

    def argument(self, path: str) -> str:
        """A project's path as the runner needs it. It can't be taken for an option."""
        return f"./{path.removeprefix(self.folder).lstrip('/')}"

    def path_of(self, file: str) -> str:
        """The project's path for one that the runner printed."""
        root = self.root.resolve()
        if Path(file).is_absolute() and Path(file).resolve().is_relative_to(root):
            return Path(file).resolve().relative_to(root).as_posix()
        return normpath(join(self.folder, file))

    def start(
        self,
        command: Sequence[str],
        variables: Mapping[str, str] | None = None,
        listener: Callable[[str], None] | None = None,
    ) -> int:
        variables = {**(variables or {}), **({DEVIATIONS_VARIABLE: "1"} if self.deviations else {})}
        return self.setting.start(command, variables, self.folder, listener or self.show)

    def missing_in(self, message: str) -> list[MissingName]:
        found = (
            each for pattern in self.missing_patterns for each in re.finditer(pattern, message)
        )
        return [self._missing(each.groupdict()) for each in found]

    def _missing(self, said: dict[str, str]) -> MissingName:
        place = self.path_of(said.get("file", "")), int(said.get("line", 0))
        return MissingName(said.get("name") or said["member"], "member" in said, *place)
