"""Import names from paths, and paths from import names."""

from collections.abc import Iterator
from functools import cached_property
from posixpath import join, normpath
from typing import Literal, NamedTuple

from surfex.model.errors import SurfexError
from surfex.scan.language import Sources
from surfex.scan.linking.tracker import LAYOUT, DependencyTracker
from surfex.scan.python.facts import owner_of, qualified
from surfex.scan.python.settings import PytestSettings, read_settings
from surfex.scan.python.store import PROJECT_FILES

INIT = "__init__.py"


class ImportResult(NamedTuple):
    """What an import finds: a file to read, a package to look further in, or neither."""

    kind: Literal["file", "package", "outside"]
    name: str  # the file's path, or else the absolute import name


def dirname(path: str) -> str:
    return path.rpartition("/")[0]


def basename(path: str) -> str:
    return path.rpartition("/")[2]


def is_package(path: str) -> bool:
    return basename(path) == INIT


def folders_above(path: str) -> Iterator[str]:
    """Innermost first, ending with the project's root."""
    while path:
        path = dirname(path)
        yield path


class ImportLayout:
    def __init__(self, sources: Sources, tracker: DependencyTracker) -> None:
        self._snapshot = sources.snapshot
        self._files = sources.snapshot.files
        self._roots: dict[str, str] = {}
        self.tests = dict.fromkeys(sources.tests)
        self.code = dict.fromkeys(
            path
            for path in sources.code
            if path not in self.tests and basename(path) != "conftest.py"
        )
        self.find = tracker.query(self._find)
        self._name = tracker.query(self._name_of)
        self._import_name = tracker.query(self._import_name_of)
        self._root = tracker.query(self._root_for)
        self._shared = tracker.query(self._files_sharing)
        self._settings = tracker.query(self._read_settings)
        self._exists = tracker.query(self._is_file)
        self._in_code = tracker.query(self._find_code)
        self._in_suite = tracker.query(self._find_support)

    def name(self, path: str) -> str:
        return self._name(LAYOUT, path)

    def settings(self) -> PytestSettings:
        return self._settings(LAYOUT)

    def exists(self, path: str) -> bool:
        return self._exists(LAYOUT, path)

    def _find(self, importer: str, module: str) -> ImportResult:
        """An import in code finds only code. One in a test finds any file but code."""
        if importer not in self.code:
            return self._in_suite(LAYOUT, dirname(importer), module)
        near = importer
        if module.startswith("."):
            near = relative_stem(dirname(importer), module) + ".py"
            module = self._import_name(LAYOUT, near)
        path = self._shared(LAYOUT, module).get(self._root(LAYOUT, dirname(near)))
        return ImportResult("file", path) if path else self.find_code(module)

    def find_anywhere(self, importer: str, module: str) -> str | None:
        """The file that an import loads, whether or not it is on the importer's side."""
        place = self.find(importer, module)
        if place.kind != "file" and importer in self.code:
            place = self._in_suite(LAYOUT, dirname(importer), module)
        elif place.kind != "file":
            place = self.find_code(place.name)
        return place.name if place.kind == "file" else None

    def find_code(self, module: str) -> ImportResult:
        return self._in_code(LAYOUT, module)

    @cached_property
    def modules(self) -> dict[str, str]:
        modules: dict[str, str] = {}
        for path in self.code:
            name = self._name_of(LAYOUT, path)
            if modules.setdefault(name, path) != path:
                raise SurfexError(
                    f"{modules[name]} and {path} are both imported as `{name}`:"
                    " rename one, or add one to `exclude`"
                )
        return modules

    def packages(self) -> set[str]:
        return {name.partition(".")[0] for name in (*self.modules, *self._other_names)}

    @cached_property
    def _other_names(self) -> dict[str, str]:
        """The names that a project's own `sys.path` may give its modules."""
        return {
            dotted_name(path, root): path
            for folder, paths in self._code_folders.items()
            for root in sorted({"", self._above_packages(folder)} - {self._root_of(folder)})
            for path in paths
        }

    def _above_packages(self, folder: str) -> str:
        """The folder of the outermost package, unless that is a namespace with modules."""
        packages = [each for each in folders_above(f"{folder}/") if join(each, INIT) in self._files]
        root = dirname(packages[-1]) if packages else ""
        return "" if root in self._code_folders else root

    @cached_property
    def _code_folders(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for path in self.code:
            folders.setdefault(dirname(path), []).append(path)
        return folders

    @cached_property
    def _namespaces(self) -> set[str]:
        names: set[str] = set()
        for name in (*self.modules, *self._other_names):
            while (name := owner_of(name)) and name not in names:
                names.add(name)
        return names

    @cached_property
    def _suite_folders(self) -> set[str]:
        paths = (path for path in self._files if path.endswith(".py") and path not in self.code)
        return {
            above for folder in set(map(dirname, paths)) for above in folders_above(f"{folder}/")
        }

    def _name_of(self, _: str, path: str) -> str:
        """Files that share an import name, as scripts in several folders do, go by their paths."""
        name = self._import_name_of(LAYOUT, path)
        return dotted_name(path, "") if path in self._files_sharing(LAYOUT, name).values() else name

    def _import_name_of(self, _: str, path: str) -> str:
        folder = dirname(path)
        return dotted_name(path, self._root_for(LAYOUT, folder)) or basename(folder) or "__init__"

    def _files_sharing(self, _: str, name: str) -> dict[str, str]:
        """If several code files have this import name: each, by the folder it starts from."""
        files = self._by_import_name.get(name, {})
        return files if len(files) > 1 else {}

    @cached_property
    def _by_import_name(self) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = {}
        for path in self.code:
            root = self._root_for(LAYOUT, dirname(path))
            found.setdefault(self._import_name_of(LAYOUT, path), {})[root] = path
        return found

    def _root_for(self, _: str, folder: str) -> str:
        if folder not in self._roots:
            self._roots[folder] = self._root_of(folder)
        return self._roots[folder]

    def _root_of(self, folder: str) -> str:
        """The folder that imports start from. Adding an `__init__.py` below it never moves it."""
        root = current = ""
        for part in folder.split("/") if folder else ():
            parent, current = current, join(current, part)
            if part != "src" and join(current, INIT) in self._files:
                break
            if (
                part == "src"
                or (part == "lib" and parent == root)
                or not part.isidentifier()
                or any(join(current, file) in self._files for file in PROJECT_FILES)
            ):
                root = current
        return root

    def _read_settings(self, _: str) -> PytestSettings:
        return read_settings(self._snapshot)

    def _is_file(self, _: str, path: str) -> bool:
        return path in self._files

    def _find_code(self, _: str, module: str) -> ImportResult:
        others = {} if self._files_sharing(LAYOUT, module) else self._other_names
        if path := self.modules.get(module) or others.get(module):
            return ImportResult("file", path)
        return ImportResult("package" if module in self._namespaces else "outside", module)

    def _find_support(self, _: str, folder: str, module: str) -> ImportResult:
        if module.startswith("."):
            stems = [relative_stem(folder, module)]
            module = self._import_name_of(LAYOUT, f"{stems[0]}.py")
        else:
            stems = [join(root, module.replace(".", "/")) for root in self._search_path(folder)]
        for stem in stems:
            for path in (join(stem, INIT), f"{stem}.py"):
                if path in self._files and path not in self.code and module not in self.modules:
                    return ImportResult("file", path)
        return ImportResult(
            "outside" if self._suite_folders.isdisjoint(stems) else "package", module
        )

    def _search_path(self, folder: str) -> list[str]:
        """Where pytest lets a test import from: the folders above it that are not packages."""
        above = [
            each for each in folders_above(f"{folder}/") if join(each, INIT) not in self._files
        ]
        added = [normpath(each).removeprefix(".") for each in self.settings().pythonpath]
        return [*above, *added, "", "src"]


def dotted_name(path: str, root: str) -> str:
    parts = path.removeprefix(root).removesuffix(".py").strip("/").split("/")
    return ".".join(parts[:-1] if parts[-1] == "__init__" else parts)


def relative_stem(folder: str, module: str) -> str:
    """The path, without `.py`, that a relative import names."""
    name = module.lstrip(".")
    for _ in range(len(module) - len(name) - 1):
        folder = dirname(folder)
    return join(folder, name.replace(".", "/")).rstrip("/")


def submodule(module: str, name: str) -> str:
    return module + name if module.endswith(".") else qualified(module, name)
