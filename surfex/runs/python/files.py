"""Which parts stand for the files that a run opened, and whose they are."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import dirname

from surfex.model.errors import SurfexError
from surfex.model.footprints import EXISTS, definition_part, file_part
from surfex.runs.python.events import Events, Use
from surfex.runs.python.paths import PythonProject

_SHARED_SETTINGS = ("pyproject.toml", "tox.ini", "setup.cfg")
_EXTENSIONS = (".so", ".pyd")
_COMPILED_FROM = (".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".pyx", ".pxd", ".pxi", ".rs", ".f90")
_TEMPLATES = (".j2", ".jinja", ".jinja2", ".mako")
_NOT_DATA = (".py", ".pyi", ".md", ".rst")


class UsedFiles:
    def __init__(self, project: PythonProject, events: Events) -> None:
        self._project, self._events = project, events
        self._files = project.snapshot.contents.files
        uses = (use for activity in events.with_uses.values() for use in activity.uses)
        self.written = project.paths_of(use.what for use in uses if use.kind == "write")

    def part(self, use: Use) -> str | None:
        """None for what is not the project's, and for the run's own output."""
        path = None if use.kind in ("write", "import") else self._project.path_of(use.what)
        if path is None:
            return None
        if use.kind == "list":
            return file_part(f"{path}/") if path in self._folders else None
        if use.kind == "exists":
            is_relevant = self._is_input(path) or self._was_not_found(path)
            return definition_part(path, EXISTS) if is_relevant else None
        if use.kind == "read" and self._was_not_found(path):
            return definition_part(path, EXISTS)
        return file_part(path) if self._is_input(path) else None

    def _was_not_found(self, path: str) -> bool:
        """An optional file of settings, say. Adding that file would change what the code does."""
        is_known = path in self._files or path in self.written
        return not (is_known or (self._project.root / path).exists())

    def _is_input(self, path: str) -> bool:
        """A file that is not yet added counts too, unless it looks like a tool's leftover."""
        is_leftover = path in self.written or "/." in f"/{path}"
        return path in self._files and (not is_leftover or path in self._tracked)

    def is_tests_own(self, use: Use) -> bool:
        """Whether this is a use on the test's side, as of expected values or a snapshot."""
        path = self._project.path_of(use.what) or ""
        if path in self._project.scan.code or (use.by and self._project.is_code(use.by[0])):
            return False
        if use.kind == "run" or (use.by and not self._is_test_side(use.by[0])):
            return self.is_among_tests(path)
        # A framework may open the code's files while only the test is on the stack.
        folders = set(_folders_around(path)) - {"."}
        is_codes = not folders.isdisjoint(self._code_folders) or is_template(path)
        return not (use.library and is_codes) or self.is_among_tests(path)

    def is_among_tests(self, path: str) -> bool:
        return "snapshots" in path or not self._test_folders.isdisjoint(_folders_around(path))

    @cached_property
    def for_every_test(self) -> set[str]:
        """Pytest's settings, and the sources of any compiled module of the project."""
        parts = set()
        path = self._events.settings and self._project.path_of(self._events.settings)
        if path and path in self._files:
            is_shared = path.endswith(_SHARED_SETTINGS)
            parts.add(definition_part(path, "pytest") if is_shared else file_part(path))
        compiled = (file for _, file in self._events.modules if file.endswith(_EXTENSIONS))
        if self._project.paths_of(compiled):
            parts.update(file_part(path) for path in self._files if path.endswith(_COMPILED_FROM))
        return parts

    @cached_property
    def beside_the_code(self) -> set[str]:
        """The data files in the code's folders, any of which an unobserved process may read."""
        folders = {dirname(path) for path in self._project.code_paths}
        parts = set()
        for path in filter(self._is_input, self._files):
            is_data = not path.endswith(_NOT_DATA) and not self.is_among_tests(path)
            if is_data and not folders.isdisjoint(_folders_around(path)):
                parts.add(file_part(path))
        return parts

    def _is_test_side(self, file: str) -> bool:
        path = self._project.path_of(file) or ""
        return path in self._tests or path.endswith("conftest.py") or self.is_among_tests(path)

    @cached_property
    def _tests(self) -> set[str]:
        return set(self._project.snapshot.tree.selection.tests)

    @cached_property
    def _tracked(self) -> set[str]:
        try:
            return set(self._project.snapshot.workspace.staged().contents)
        except SurfexError:  # the index has a conflict
            return set(self._files)

    @cached_property
    def _folders(self) -> set[str]:
        return _folders_holding(self._files)

    @cached_property
    def _code_folders(self) -> set[str]:
        return _folders_holding(self._project.code_paths)

    @cached_property
    def _test_folders(self) -> set[str]:
        return _folders_holding(self._tests) - self._code_folders - {"."}


def is_template(path: str) -> bool:
    return "templates" in re.split(r"[/\\]", path) or path.endswith(_TEMPLATES)


def _folders_holding(paths: Iterable[str]) -> set[str]:
    return {each for folder in set(map(dirname, paths)) for each in _folders_around(folder)}


def _folders_around(path: str) -> Iterator[str]:
    """A path itself, and those above it up to the root, "."."""
    while path not in ("", "."):
        yield path
        path = dirname(path)
    yield "."
