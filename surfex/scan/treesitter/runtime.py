"""What runs with a test although no reference names it: imports, settings and data files."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from posixpath import dirname
from re import Pattern
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

from surfex.scan.treesitter.data_files import DataFiles, NamedFiles, is_data_folder
from surfex.scan.treesitter.facts import Definition
from surfex.scan.treesitter.namespace import Namespace, folder_with

N = TypeVar("N", bound=Namespace[Any])


class RuntimeStep(NamedTuple):
    """Something that a test may bring about.

    run:      a definition runs; the name is its key
    load:     a source file is imported
    open:     a tracked file is read
    list:     the folders that a source file names are listed
    script:   any part of a file runs
    settings: a runner's settings are read, and what they name runs
    blind:    any code at all runs
    """

    kind: Literal["run", "load", "open", "list", "script", "settings", "blind"]
    name: str = ""


BLIND = RuntimeStep("blind")


class Runtime(ABC, Generic[N]):
    """Each language's rules. The patterns are searched for in `Namespace.names_used`."""

    manifest: ClassVar[str]
    runs_unknown_code: ClassVar[Pattern[str]]
    uses_files: ClassVar[Pattern[str]]
    lists_files: ClassVar[Pattern[str]]
    checks: ClassVar[Pattern[str]]
    may_skip: ClassVar[Pattern[str]]
    templates: ClassVar[tuple[str, ...]] = ()  # the endings of data files that hold code

    def __init__(self, names: N) -> None:
        self.names = names
        self.snapshot = names.sources.snapshot

    @abstractmethod
    def settings(self, test_file: str) -> list[str]:
        """The manifests and other files that say how its tests are run."""

    @abstractmethod
    def on_load(self, path: str) -> Iterable[RuntimeStep]:
        """What else is loaded or run when a file is, besides its own statements."""

    @abstractmethod
    def load_text(self, path: str) -> Iterable[str]:
        """The text that determines `on_load`. It goes into the version of the file's load."""

    def on_run(self, key: str) -> Iterator[RuntimeStep]:
        """Code that has a value may call any method of its type, by interface or by reflection."""
        yield from self._run_members(key)
        if self.names[key].owner in self.names.pieces:
            yield RuntimeStep("run", self.names[key].owner)

    def _run_members(self, key: str) -> list[RuntimeStep]:
        return [RuntimeStep("run", member) for member in self.names.members.get(key, {}).values()]

    def on_script(self, path: str) -> Iterable[RuntimeStep]:
        """What follows from running a file that the scan has not read."""
        return [RuntimeStep("open", path)]

    def on_settings(self, path: str) -> Iterable[RuntimeStep]:
        return [RuntimeStep("open", path)]

    def on_literal(self, literal: str, path: str) -> Iterable[RuntimeStep]:
        """The code that a string may name."""
        return ()

    def is_kept_on_load(self, piece: Definition) -> bool:
        """Whether a statement that runs on load may hand what it defines to other code."""
        return True

    def is_test_library(self, path: str) -> bool:
        """Whether a file that is scanned as code is only there to help tests."""
        return False

    def found_by_name(self, test: str) -> Iterable[str]:
        """The expected values that a library would find from the test's name alone."""
        return ()

    def snapshots(self, test: str) -> str:
        """What the runner has stored for a test to compare with."""
        return ""

    def uses_snapshots(self, in_version: list[str]) -> bool:
        return False

    def makes_a_check(self, in_version: list[str]) -> bool:
        return self.uses(
            self.checks, [key for key in in_version if self.names[key].role != "setup"]
        )

    def has_skip_condition(self, in_version: list[str]) -> bool:
        return self.uses(self.may_skip, in_version)

    def uses(self, pattern: Pattern[str], keys: Iterable[str]) -> bool:
        return any(pattern.search(self.names.names_used(key)) for key in keys)

    def files_named_by(self, piece: Definition) -> Iterator[NamedFiles]:
        """The files that a definition's strings may name.

        A plain word counts only if the definition uses files, or is a constant with that one
        string, or if the word is the usual name of a data folder.
        """
        home = self.manifest_folder(piece.path)
        is_alone = piece.role == "constant" and len(piece.literals) == 1
        takes_words = is_alone or self.uses(self.uses_files, [piece.key])
        for literal in piece.literals:
            is_path = "/" in literal or "." in literal or takes_words or is_data_folder(literal)
            if is_path and (named := self.data.named_by(literal, piece.path, home)).files:
                yield named

    def manifest_folder(self, path: str) -> str:
        return folder_with(self.manifest, path, self.snapshot) or ""

    def files_above(self, path: str, is_wanted: Callable[[str], object]) -> list[str]:
        """The wanted files, by name, in the folders from a path's own up to the project's root."""
        found = []
        while path:
            path = dirname(path)
            found += [each for name, each in self._by_folder.get(path, ()) if is_wanted(name)]
        return found

    @cached_property
    def data(self) -> DataFiles:
        return DataFiles(self.snapshot.files, self.names.files)

    @cached_property
    def _by_folder(self) -> dict[str, list[tuple[str, str]]]:
        folders: dict[str, list[tuple[str, str]]] = {}
        for path in sorted(self.snapshot.files):
            folder, _, name = path.rpartition("/")
            folders.setdefault(folder, []).append((name, path))
        return folders
