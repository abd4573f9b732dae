"""A scanned project in a folder, and the files of a run as its paths."""

import os
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, cast

from surfex.model.items import Test
from surfex.runs.observe.scope import installed_as
from surfex.runs.observe.stream import CodeStart
from surfex.workspace.project_snapshot import ProjectSnapshot

if TYPE_CHECKING:
    from surfex.engine.graph import Graph
    from surfex.model.scan import Scan
    from surfex.scan.python import PythonScanner

Scope = tuple[list[str], list[str]]  # what the observer is to follow: packages, and files of code


class PythonProject:
    def __init__(self, snapshot: ProjectSnapshot, root: Path, scanned_at: int) -> None:
        self.snapshot, self.root, self.scanned_at = snapshot, root.resolve(), scanned_at
        self.python = cast("PythonScanner", snapshot.scanners["python"])
        self._paths: dict[str, str | None] = {}
        self._place_of = cache(self._locate_place)

    @cached_property
    def scan(self) -> "Scan":
        return self.snapshot.scan

    @cached_property
    def graph(self) -> "Graph":
        return self.snapshot.graph()

    @cached_property
    def packages(self) -> set[str]:
        return {name.partition(".")[0] for name in self.python.modules}

    @cached_property
    def code_paths(self) -> set[str]:
        return {path for path in self.snapshot.tree.selection.code if path.endswith(".py")}

    @property
    def scope(self) -> Scope:
        root = os.path.join(self.root, "")
        return sorted(self.packages), [root + path.replace("/", os.sep) for path in self.code_paths]

    def read_edited_sources(self) -> None:
        """A snapshot reads a file that differs from the index only when first asked for it."""
        chosen, files = self.snapshot.tree.selection, self.snapshot.contents.files
        for path in (*chosen.sources, *chosen.code, *chosen.tests):
            files.get(path)

    def path_of(self, file: str) -> str | None:
        """The project's path for a file of its own, or for an installed copy of one."""
        if file not in self._paths:
            self._paths[file] = self._locate(os.path.realpath(file))
        return self._paths[file]

    def paths_of(self, files: Iterable[str]) -> set[str]:
        return {path for file in files if (path := self.path_of(file))}

    def places_of(self, places: Iterable[CodeStart]) -> set[CodeStart]:
        return set(filter(None, map(self._place_of, places)))

    def _locate_place(self, place: CodeStart) -> CodeStart | None:
        path = self.path_of(place[0])
        return (path, place[1]) if path else None

    def is_code(self, file: str) -> bool:
        return self.path_of(file) in self.code_paths

    def is_under_test(self, path: str) -> bool:
        """Whether it is code, and not a helper of the tests that `code` happens to match."""
        return path in self.code_paths and not self.python.footprints().is_helper(path)

    def id_of(self, file: str, *names: str) -> str:
        return "::".join((self.path_of(file) or file, *names))

    def selector_of(self, test: Test) -> tuple[str, str]:
        """How the observer's `Selector` knows a test."""
        return str(self.root / test.file), test.id.removeprefix(f"{test.file}::")

    def tests_under(self, path: str, *classes: str) -> list[Test]:
        """The Python tests of a folder, a file or a class."""
        id = self.id_of(path, *classes)
        within = (
            ("",) if self.root.is_relative_to(os.path.realpath(path)) else (f"{id}/", f"{id}::")
        )
        return [t for t in self.scan.tests.values() if t.id.startswith(within) and t.observed]

    def _locate(self, file: str) -> str | None:
        if package := installed_as(file):
            inside = file[file.rindex(f"-packages{os.sep}{package}") :].split(os.sep)[1:]
            folder = self._import_roots.get(package)
            return None if folder is None else folder + "/".join(inside)
        path = Path(file)
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else None

    @cached_property
    def _import_roots(self) -> dict[str, str]:
        """The folder, such as "" or "src/", that holds each top-level package."""
        roots = {}
        for name, path in self.python.modules.items():
            depth = name.count(".") + 1 + path.endswith("/__init__.py")
            roots[name.partition(".")[0]] = "".join(f"{each}/" for each in path.split("/")[:-depth])
        return roots

    @property
    def import_path(self) -> list[str]:
        return [str(self.root / folder) for folder in sorted(set(self._import_roots.values()))]
