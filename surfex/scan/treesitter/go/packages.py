"""What Go's names refer to: packages, imports and members."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from posixpath import basename, dirname, join

from surfex.scan.files import decode_text
from surfex.scan.languages import GO
from surfex.scan.treesitter.facts import Definition, Reference
from surfex.scan.treesitter.go.reader import GoFile, read, scope_of
from surfex.scan.treesitter.go.testing import is_test_file
from surfex.scan.treesitter.namespace import NOTHING, Namespace, Target
from surfex.scan.treesitter.reach import helpers_of

MANIFEST = GO.manifest

_MODULE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
_USUAL_NAME = re.compile(r"(?:^|/)(?:go-)?(\w+)[^/]*(?:/v\d+)?$")


class GoPackages(Namespace[GoFile]):
    language, file_type, read = GO.name, GoFile, staticmethod(read)

    def files_needed(self, paths: Sequence[str]) -> Iterator[str]:
        """The other files of their packages, and of the project's packages that they import."""
        for folder in {dirname(path) for path in paths if is_test_file(path)}:
            yield from self._by_folder[folder]
        imported = {self.folder_of(each) for path in paths for _, each in self.files[path].imports}
        for folder in self._by_folder.keys() & imported.union(map(dirname, paths)):
            yield from (path for path in self._by_folder[folder] if not is_test_file(path))

    def id_of(self, definition: Definition) -> str:
        return f"{self.prefix(dirname(definition.path))}.{definition.name}"

    def suite_runners(self, test: str) -> list[str]:
        """The test functions that hand a suite's method to a library to run."""
        suite = self[test].suite
        return self._suite_runners.get(suite, []) if suite else []

    @cached_property
    def _suite_runners(self) -> dict[str, list[str]]:
        firsts = [pieces[0] for pieces in self.pieces.values()]
        suites = {first.suite for first in firsts if first.suite}
        runners = defaultdict(list)
        for test in (first.key for first in firsts if first.role == "test" and not first.suite):
            for suite in suites.intersection(helpers_of(self, test)):
                runners[suite].append(test)
        return dict(runners)

    def privacy_scope(self, key: str) -> str:
        return dirname(self[key].path)

    def is_closed(self, key: str) -> bool:
        return self[key].role == "type" and not any(piece.bases for piece in self.pieces[key])

    def cited(self, name: str) -> Target:
        names = name.split(".")
        for count in range(len(names) - 1, 0, -1):
            folders = self._cited_as.get(".".join(names[:count]), [])
            keys = [_folder_scope(folder) + names[count] for folder in folders]
            if found := [key for key in keys if key in self.pieces]:
                return self.cited_member(found[0], names[count + 1 :]) if not found[1:] else NOTHING
            if keys:
                is_test = any(f"{key}()" in self.pieces for key in keys)
                return Target("", missing=names[count][:1].isupper() and not is_test)
        return NOTHING

    def find(self, path: str, reference: Reference) -> Target:
        if reference.kind == "name":
            return self._named(path, *reference.name.split("."))
        name, type = reference.name, reference.via[0]
        owner = self._named(path, *type.lstrip("*").split(".")) if type else NOTHING
        if owner.keys and self.member(owner.keys[0], name):
            return self.select(f".{name}", owner.keys[0], [name])
        is_foreign = "." in type and not (owner.keys or owner.wanted_id)
        is_undefined_type = type and not (owner.keys or is_foreign)
        # The key in `T{key: 1}` may be a constant if T is a map. A T that is not defined yet is
        # most likely a struct.
        if reference.kind == "maybe" and not is_undefined_type:
            keys = self._named(path, name).keys
            if keys and self[keys[0]].role == "constant":
                return Target(f".{name}", keys)
        return Target(f".{name}", rest=() if is_foreign and type.startswith("*") else (name,))

    def _named(self, path: str, name: str, *rest: str) -> Target:
        file, written = self.files[path], ".".join((name, *rest))
        for alias, imported in file.imports if rest else ():
            if name == (alias or _usual_name(imported)):
                return self._imported(f"{imported}.{rest[0]}", imported, rest[0])
            if not alias and name == self._packages.get(self.folder_of(imported)):
                return self._imported(written, imported, rest[0])
        dotted = [self.folder_of(imported) for alias, imported in file.imports if alias == "."]
        scopes = [_folder_scope(folder) for folder in dotted if folder is not None]
        for scope in (scope_of(path, file.package), *scopes):
            if scope + name in self.pieces:
                return self.select(written, scope + name, rest)
        wanted_id = f"{self.prefix(dirname(path))}.{name}" if name[0].isupper() else ""
        return Target(written, rest=rest, wanted_id=wanted_id)

    def _imported(self, written: str, imported: str, name: str) -> Target:
        folder = self.folder_of(imported)
        if folder is None:
            return Target(written)
        if (key := _folder_scope(folder) + name) in self.pieces:
            return Target(written, (key,))
        prefix = self.prefix(folder) if folder in self._packages else _usual_name(imported)
        return Target(written, wanted_id=f"{prefix}.{name}", missing=True)

    def folder_of(self, imported: str) -> str | None:
        """Where a package of one of the project's modules is, or would be."""
        for module, folder in self._modules:
            if f"{imported}/".startswith(f"{module}/"):
                return join(folder, imported[len(module) + 1 :]).rstrip("/")
        return None

    def prefix(self, folder: str) -> str:
        """What the ids of a package start with."""
        return self._prefixes.get(folder) or self._packages.get(folder, "")

    @cached_property
    def _prefixes(self) -> dict[str, str]:
        """A package's name or, where two share it, as much of its path as tells them apart."""
        chosen = {dirname(path) for path in (*self.sources.code, *self.sources.tests)}
        spellings = {folder: self._spellings(folder) for folder in chosen & self._packages.keys()}
        uses = Counter(each for found in spellings.values() for each in found)
        prefixes = {}
        for folder, found in spellings.items():
            unique = [each for each in found if uses[each] == 1]
            prefixes[folder] = unique[0] if unique else found[-1]
        return prefixes

    def _spellings(self, folder: str) -> list[str]:
        """`retry`, `net.retry`, `internal.net.retry`. A command goes by its folder, not `main`."""
        steps = [re.sub(r"\W", "_", step) for step in folder.split("/") if step]
        name = self._packages[folder]
        paths = [".".join(steps[start:]) for start in reversed(range(len(steps)))]
        return list(dict.fromkeys(paths if name == "main" and paths else (name, *paths)))

    @cached_property
    def _cited_as(self) -> dict[str, list[str]]:
        folders = defaultdict(list)
        for folder in sorted(self._prefixes):
            for spelling in self._spellings(folder):
                folders[spelling].append(folder)
        return folders | {prefix: [folder] for folder, prefix in self._prefixes.items()}

    @cached_property
    def _packages(self) -> dict[str | None, str]:
        """The name of the package in each folder, from its tests if it has no code yet."""
        paths = sorted(self.files, key=lambda path: (not is_test_file(path), path))
        names = ((dirname(path), self.files[path].package) for path in paths)
        return {folder: name.removesuffix("_test") for folder, name in names if name}

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        folders = defaultdict(list)
        for path in self.sources.snapshot.files:
            if path.endswith(".go") and not basename(path).startswith(("_", ".")):
                folders[dirname(path)].append(path)
        return folders

    @cached_property
    def _modules(self) -> list[tuple[str, str]]:
        """Each module's path and folder, the innermost first."""
        snapshot = self.sources.snapshot
        paths = [path for path in snapshot.files if basename(path) == MANIFEST]
        texts = {path: decode_text(path, snapshot.read(path)) for path in paths if _is_built(path)}
        found = [(_MODULE.search(text), dirname(path)) for path, text in texts.items()]
        return sorted(((match[1], folder) for match, folder in found if match), reverse=True)


def _folder_scope(folder: str) -> str:
    return scope_of(join(folder, ""), "")


def _is_built(path: str) -> bool:
    return {"testdata", "vendor"}.isdisjoint(path.split("/"))


@cache
def _usual_name(imported: str) -> str:
    """The name that a package most likely has: `yaml` for gopkg.in/yaml.v3."""
    found = _USUAL_NAME.search(imported)
    return found[1] if found else imported
