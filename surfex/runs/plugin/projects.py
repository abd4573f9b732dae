"""The projects whose tests are being run, each as it was scanned before they ran."""

import os
import time
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, cast

import pytest

from surfex.model.errors import SurfexError
from surfex.model.items import Test
from surfex.runs.observe.tracer import installed_as
from surfex.runs.plugin.roots import Roots
from surfex.workspace.root import Workspace

if TYPE_CHECKING:
    from surfex.scan.python import PythonScanner


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.workspace = Workspace.open(root)
        self.scanned_at = time.time_ns()
        self.state = self.workspace.worktree()
        with _turn_to_scan(self.workspace):
            self.scan = self.state.scan
        self.python = cast("PythonScanner", self.state.scanners["python"])
        self._paths: dict[str, str | None] = {}

    @cached_property
    def packages(self) -> set[str]:
        return {name.partition(".")[0] for name in self.python.modules}

    @cached_property
    def test_files(self) -> set[str]:
        return set(self.state.tree.selection.tests)

    @cached_property
    def _code_paths(self) -> set[str]:
        return set(self.python.modules.values())

    def path_of(self, file: str) -> str | None:
        """The project's path for a file of its own, or for an installed copy of one."""
        if file not in self._paths:
            self._paths[file] = self._locate(os.path.realpath(file))
        return self._paths[file]

    def is_code(self, file: str) -> bool:
        return self.path_of(file) in self._code_paths

    def id_of(self, file: Path, *names: str) -> str:
        return "::".join((self.path_of(str(file)) or str(file), *names))

    def tests_under(self, path: Path, *classes: str) -> list[Test]:
        """The tests of a folder, a file or a class."""
        id = self.id_of(path, *classes)
        within = ("",) if id == "." else (f"{id}/", f"{id}::")
        return [test for test in self.scan.tests.values() if test.id.startswith(within)]

    def _locate(self, file: str) -> str | None:
        if package := installed_as(file):
            inside = file[file.rindex(f"-packages{os.sep}{package}") :].split(os.sep)[1:]
            name = ".".join(inside).removesuffix(".py").removesuffix(".__init__")
            return self.python.modules.get(name)
        path = Path(file)
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else None


class Projects:
    def __init__(self, roots: Roots) -> None:
        self.roots = roots
        self.scanned: dict[Path, Project] = {}
        self.faults: dict[Path, str] = {}  # why each of the others could not be scanned
        self._identities: dict[tuple[object, str], tuple[Project, str] | None] = {}

    def around(self, path: Path) -> Project | None:
        root = self.roots[path]
        if root is None or root in self.faults:
            return None
        if root not in self.scanned:
            try:
                self.scanned[root] = Project(root)
            except Exception as error:  # nothing of ours may keep the tests from running
                self.faults[root] = describe(error)
        return self.scanned.get(root)

    def identify(self, node: pytest.Item | pytest.Collector) -> tuple[Project, str] | None:
        """An item's project, and its id there: the same for all of its parameters."""
        if not isinstance(node, pytest.Function):
            return None
        key = node.parent, node.originalname
        if key not in self._identities:
            project, names = self.around(node.path), (*classes_of(node), node.originalname)
            self._identities[key] = (project, project.id_of(node.path, *names)) if project else None
        return self._identities[key]


def classes_of(node: pytest.Item | pytest.Collector) -> list[str]:
    return [each.name for each in node.listchain() if isinstance(each, pytest.Class)]


def describe(error: Exception) -> str:
    return str(error) if isinstance(error, SurfexError) else f"{type(error).__name__}: {error}"


def _turn_to_scan(workspace: Workspace) -> AbstractContextManager[object]:
    """Of xdist's workers, the first scans and the others find the cache warm."""
    if "PYTEST_XDIST_WORKER" not in os.environ:
        return nullcontext()
    from filelock import FileLock

    return FileLock(workspace.data / "scan.lock")
