"""What a name in a module stands for, through any chain of imports."""

from collections.abc import Callable
from typing import NamedTuple

from surfex.scan.linking.tracker import DependencyTracker
from surfex.scan.python.files import Files
from surfex.scan.python.layout import ImportLayout, is_package, submodule


class Referent(NamedTuple):
    """A definition, and the attributes taken from it that lead to no other.

    With the role "outside" it is a dotted name and no more: a builtin, a library's, or code as
    tests see it. A "package" is a module as written in `path`, with no file of its own to read.
    """

    role: str
    path: str
    name: str
    rest: str = ""


class Binding(NamedTuple):
    role: str  # "" if only an import binds the name
    imports: tuple[str, ...] = ()
    alias: str = ""


Referents = tuple[Referent, ...]  # several where imports are tried in turn; never none
Seen = frozenset[tuple[str, str]]


def outside(name: str) -> Referent:
    return Referent("outside", "", name)


class Imports:
    def __init__(self, files: Files, layout: ImportLayout, tracker: DependencyTracker) -> None:
        self._files = files
        self._layout = layout
        self.binding = tracker.query(self._binding)
        self.members = tracker.query(self._members)
        self.parameters = tracker.query(self._parameters)
        self.statements = tracker.query(self._statements)
        self.stars = tracker.query(self._stars)
        self.imported = tracker.query(self._imported)
        self.global_ = tracker.query(self._global)
        self.star_names = tracker.query(self._star_names)
        self._offers = tracker.query(self._offers_to_star)

    # What one file says

    def _binding(self, path: str, name: str) -> Binding | None:
        facts = self._files.facts(path)
        if definition := facts.definitions.get(name):
            value = definition.value
            alias = value.text if value and value.kind == "name" else ""
            return Binding(definition.role, tuple(definition.imports), alias)
        return Binding("", (facts.imports[name],)) if name in facts.imports else None

    def _stars(self, path: str) -> list[str]:
        return self._files.facts(path).stars

    def _offers_to_star(self, path: str, name: str) -> bool:
        facts = self._files.facts(path)
        return name in facts.listed or not (facts.all_listed or name.startswith("_"))

    def _parameters(self, path: str, name: str) -> list[str]:
        return self._files.definition(path, name).parameters

    def _statements(self, path: str) -> list[str]:
        """What a module does when it is imported, or when it lacks a name."""
        members = self._files.definition(path, "").members
        hooks = [name for name in ("__dir__", "__getattr__") if name in members]
        return [name for name in members if name.startswith("<")] + hooks

    # Imports

    def _imported(self, path: str) -> list[str]:
        """The files that a module imports at its top level."""
        facts = self._files.facts(path)
        refs = [
            *facts.imports.values(),
            *(f"{module}:" for module in facts.stars + facts.submodules),
        ]
        refs += [ref for definition in facts.definitions.values() for ref in definition.imports]
        found = set()
        for ref in refs:
            module, _, name = ref.partition(":")
            found.add(self._layout.find(path, module))
            if name:
                found.add(self._layout.find(path, submodule(module, name)))
        return sorted(place.name for place in found if place.kind == "file")

    def loaded(self, files: list[str], wanted: Callable[[str], bool]) -> list[str]:
        """These files, then the wanted ones that importing them runs."""
        found, seen = list(dict.fromkeys(files)), set(files)
        for path in found:
            further = [each for each in self.imported(path) if each not in seen and wanted(each)]
            seen.update(further)
            found += further
        return found

    def _global(self, path: str, name: str, seen: Seen = frozenset()) -> Referents:
        """What a name in a module's namespace stands for, if it is there."""
        if (path, name) in seen:
            return ()
        seen |= {(path, name)}
        if binding := self.binding(path, name):
            own = (Referent(binding.role, path, name),) if binding.role else ()
            return own + tuple(t for ref in binding.imports for t in self._import(path, ref, seen))
        return self.starred(path, name, seen)

    def starred(self, path: str, name: str, seen: Seen = frozenset()) -> Referents:
        """What the last star import that offers a name binds it to."""
        for module in reversed(self.stars(path)):
            kind, source = self._layout.find(path, module)
            offered = kind == "file" and self._offers(source, name)
            if offered and (found := self._global(source, name, seen)):
                return found
        return ()

    def _import(self, path: str, ref: str, seen: Seen) -> Referents:
        module, _, name = ref.partition(":")
        target = self.module(path, module)
        if not name:
            return (target,)
        found = self._global(target.path, name, seen) if target.role == "module" else ()
        return found or (self._submodule(target, name),)

    def module(self, importer: str, module: str) -> Referent:
        kind, name = self._layout.find(importer, module)
        if kind == "file":
            return Referent("module", name, "")
        return Referent("package", importer, module) if kind == "package" else outside(name)

    def _submodule(self, target: Referent, name: str) -> Referent:
        if target.role == "outside":
            return outside(f"{target.name}.{name}")
        if target.role == "package":
            return self.module(target.path, submodule(target.name, name))
        if is_package(target.path):
            found = self.module(target.path, f".{name}")
            if found.role != "outside":
                return found
        return target._replace(rest=name)

    def _star_names(self, path: str) -> list[str]:
        """The names that star imports bring into a module from files that can be read."""
        names: set[str] = set()
        pending, seen = [path], {path}
        while pending:
            importer = pending.pop()
            for module in self.stars(importer):
                kind, source = self._layout.find(importer, module)
                if kind == "file" and source not in seen:
                    seen.add(source)
                    pending.append(source)
                    names.update(self.members(source, ""))
        return sorted(name for name in names if self.global_(path, name))

    def _members(self, path: str, name: str) -> list[str]:
        """The names that a class or a module binds itself."""
        facts = self._files.facts(path)
        return facts.definitions[name].members + ([] if name else sorted(facts.imports))
