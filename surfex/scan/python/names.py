"""What a reference stands for, through imports, aliases and base classes.

Each question asks only those of the stages before it (imports, then aliases, then bases) and
guards against cycles by itself, so no answer depends on which was asked first.
"""

from collections.abc import Iterator
from typing import NamedTuple

from surfex.scan.python.facts import ASSIGNED, owner_of, qualified
from surfex.scan.python.files import Files
from surfex.scan.python.layout import Layout, is_package, submodule
from surfex.scan.python.memory import Memory


class Target(NamedTuple):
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


Targets = tuple[Target, ...]  # several where imports are tried in turn; never none
Seen = frozenset[tuple[str, str]]


def outside(name: str) -> Target:
    return Target("outside", "", name)


class Names:
    def __init__(self, files: Files, layout: Layout, memory: Memory) -> None:
        self._files = files
        self._layout = layout
        self.binding = memory.question(self._binding)
        self.stars = memory.question(self._stars)
        self._offers = memory.question(self._offers_to_star)
        self.global_ = memory.question(self._global)
        self.star_names = memory.question(self._star_names)
        self.direct = memory.question(self._direct)
        self.bases = memory.question(self._bases)
        self.lineage = memory.question(self._lineage)
        self.members = memory.question(self._members)
        self.resolve = memory.question(self._resolve)
        self._within = memory.question(self._attribute_of)
        self.parameters = memory.question(self._parameters)
        self.statements = memory.question(self._statements)
        self.imported = memory.question(self._imported)
        self._assigned = memory.question(self._assigned_on_self)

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
        return [name for name in self._files.definition(path, "").members if name.startswith("<")]

    def _assigned_on_self(self, path: str, name: str) -> set[str]:
        facts = self._files.facts(path)
        bodies = [
            facts.definitions[f"{name}.{each}"].body for each in facts.definitions[name].members
        ]
        refs = (ref for body in bodies for ref, how in body.refs.items() if how & ASSIGNED)
        return {ref[1:] for ref in refs if ref[0] == "@"}

    # Imports

    def _imported(self, path: str) -> list[str]:
        """The files that a module imports at its top level."""
        facts = self._files.facts(path)
        refs = [*facts.imports.values(), *(f"{module}:" for module in facts.stars)]
        refs += [ref for definition in facts.definitions.values() for ref in definition.imports]
        found = set()
        for ref in refs:
            module, _, name = ref.partition(":")
            found.add(self._layout.find(path, module))
            if name:
                found.add(self._layout.find(path, submodule(module, name)))
        return sorted(place.name for place in found if place.kind == "file")

    def _global(self, path: str, name: str, seen: Seen = frozenset()) -> Targets:
        """What a name in a module's namespace stands for, if it is there."""
        if (path, name) in seen:
            return ()
        seen |= {(path, name)}
        if binding := self.binding(path, name):
            own = (Target(binding.role, path, name),) if binding.role else ()
            return own + tuple(t for ref in binding.imports for t in self._import(path, ref, seen))
        for module in reversed(self.stars(path)):
            kind, source = self._layout.find(path, module)
            offered = kind == "file" and self._offers(source, name)
            if offered and (found := self._global(source, name, seen)):
                return found
        return ()

    def _import(self, path: str, ref: str, seen: Seen) -> Targets:
        module, _, name = ref.partition(":")
        target = self.module(path, module)
        if not name:
            return (target,)
        found = self._global(target.path, name, seen) if target.role == "module" else ()
        return found or (self._submodule(target, name),)

    def module(self, importer: str, module: str) -> Target:
        kind, name = self._layout.find(importer, module)
        if kind == "file":
            return Target("module", name, "")
        return Target("package", importer, module) if kind == "package" else outside(name)

    def _submodule(self, target: Target, name: str) -> Target:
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

    # Aliases

    def _direct(self, path: str, ref: str, seen: Seen = frozenset()) -> Targets:
        """What a reference stands for, short of inherited members."""
        module, colon, chain = ref.rpartition(":")
        attributes = chain.split(".") if chain else []
        if colon:
            targets: Targets = (self.module(path, module),)
        elif targets := self.global_(path, attributes[0]):
            targets = self._unaliased(targets, seen)
            del attributes[0]
        else:
            return (outside(ref),)
        return self._descend(targets, attributes, seen)

    def _descend(self, targets: Targets, attributes: list[str], seen: Seen) -> Targets:
        for attribute in attributes:
            found = tuple(each for target in targets for each in self._step(target, attribute))
            targets = self._unaliased(found, seen)
        return targets

    def _step(self, target: Target, attribute: str) -> Targets:
        role, path, name, rest = target
        if not rest:
            if role == "module" and (found := self.global_(path, attribute)):
                return found
            if role in ("module", "package", "outside"):
                return (self._submodule(target, attribute),)
            if role == "class" and (member := self.own_member(target, attribute)):
                return (member,)
        return (Target(role, path, name, qualified(rest, attribute)),)

    def own_member(self, cls: Target, attribute: str) -> Target | None:
        name = f"{cls.name}.{attribute}"
        binding = self.binding(cls.path, name)
        return Target(binding.role, cls.path, name) if binding else None

    def _unaliased(self, targets: Targets, seen: Seen) -> Targets:
        """`a = b` makes an alias of a function, a class or a module, and otherwise a constant."""
        role, path, name, rest = targets[0]
        if role != "constant" or rest or (path, name) in seen:
            return targets
        if (binding := self.binding(path, name)) and binding.alias:
            found = self._direct(path, binding.alias, seen | {(path, name)})
            first = found[0]
            beside = owner_of(first.name) in ("", owner_of(name))
            if first.role in ("function", "class", "module") and not first.rest and beside:
                return found
        return targets

    def in_code(self, name: str) -> Targets:
        """What a full dotted name stands for among the code."""
        module = owner_of(name)
        while module:
            kind, path = self._layout.find_code(module)
            if kind == "file":
                found = self._within(path, name[len(module) + 1 :])
                if not found[0].rest or self._layout.find_code(name).kind != "file":
                    return found
                break
            module = owner_of(module)
        kind, path = self._layout.find_code(name)
        return (Target("module", path, "") if kind == "file" else outside(name),)

    def _attribute_of(self, path: str, chain: str) -> Targets:
        return self._descend((Target("module", path, ""),), chain.split("."), frozenset())

    def entered(self, target: Target) -> Target:
        """A test's target, followed into the code."""
        return self.in_code(target.name)[0] if target.role == "outside" else target

    def spelled(self, target: Target) -> str:
        """The full dotted name of a target."""
        if target.role == "outside":
            return target.name
        if target.role == "package":
            return self._layout.find(target.path, target.name).name
        return qualified(qualified(self._layout.name(target.path), target.name), target.rest)

    # Base classes

    def _bases(self, path: str, name: str) -> Targets:
        definition = self._files.definition(path, name)
        refs = [
            ref for base in definition.bases for ref in ([base], definition.imports)[base == name]
        ]
        return tuple(base for ref in refs for base in self._classes(path, ref))

    def _classes(self, path: str, ref: str, seen: Seen = frozenset()) -> Iterator[Target]:
        for target in self.direct(path, ref):
            role, source, name, _ = target
            binding = self.binding(source, name) if role == "constant" else None
            if binding and binding.alias and (source, name) not in seen:
                yield from self._classes(source, binding.alias, seen | {(source, name)})
            elif role != "choice":
                yield target

    def _lineage(self, path: str, name: str) -> Targets:
        """A class and all its bases, each before its own bases and otherwise left to right."""
        return tuple(self._bases_first(Target("class", path, name), set()))[::-1]

    def _bases_first(self, cls: Target, seen: set[Target]) -> Iterator[Target]:
        if cls not in seen:
            seen.add(cls)
            for base in reversed(self.bases(cls.path, cls.name) if is_class(cls) else ()):
                yield from self._bases_first(self.entered(base), seen)
            yield cls

    def member(self, classes: Targets, chain: str) -> Target | None:
        """`a.b`, with `a` taken from the first of these classes that has it."""
        attribute, _, rest = chain.partition(".")
        for cls in classes:
            if is_class(cls) and (found := self.own_member(cls, attribute)):
                return found._replace(rest=rest) if rest else found
        return None

    def is_attribute(self, path: str, name: str, attribute: str) -> bool:
        """Whether a class or one of its bases assigns this attribute to `self`."""
        classes = filter(is_class, self.lineage(path, name))
        return any(attribute in self._assigned(cls.path, cls.name) for cls in classes)

    def inherited(self, target: Target) -> Target:
        if target.role == "class" and target.rest:
            return self.member(self.kin(target.path, target.name), target.rest) or target
        return target

    def kin(self, path: str, name: str) -> Targets:
        """A class's lineage, less the code if it belongs to the tests."""
        lineage, code = self.lineage(path, name), self._layout.code
        return lineage if path in code else tuple(cls for cls in lineage if cls.path not in code)

    def _resolve(self, path: str, ref: str) -> Targets:
        return tuple(map(self.inherited, self.direct(path, ref)))


def is_class(target: Target) -> bool:
    return target.role == "class" and not target.rest
