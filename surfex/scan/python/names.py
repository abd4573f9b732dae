"""What a reference stands for, through imports, aliases and base classes.

Each query asks only those of the stages before it (imports, then aliases, then bases) and
guards against cycles by itself, so no answer depends on which was asked first.
"""

from collections.abc import Iterator

from surfex.scan.linking.tracker import DependencyTracker
from surfex.scan.python.facts import ASSIGNED, owner_of, qualified
from surfex.scan.python.files import Files
from surfex.scan.python.imports import Imports, Referent, Referents, Seen, outside
from surfex.scan.python.layout import ImportLayout


class Names(Imports):
    def __init__(self, files: Files, layout: ImportLayout, tracker: DependencyTracker) -> None:
        super().__init__(files, layout, tracker)
        self.direct = tracker.query(self._direct)
        self.bases = tracker.query(self._bases)
        self.lineage = tracker.query(self._lineage)
        self.kin = tracker.query(self._kin)
        self.resolve = tracker.query(self._resolve)
        self.makers = tracker.query(self._makers)
        self.held = tracker.query(self._held_by_lineage)
        self._held = tracker.query(self._held_on_self)
        self._within = tracker.query(self._attribute_of)
        self._assigned = tracker.query(self._assigned_on_self)

    # Aliases

    def _direct(self, path: str, ref: str, seen: Seen = frozenset()) -> Referents:
        """What a reference stands for, short of inherited members."""
        module, colon, chain = ref.rpartition(":")
        attributes = chain.split(".") if chain else []
        if colon:
            targets: Referents = (self.module(path, module),)
        elif targets := self.global_(path, attributes[0]):
            targets = self._unaliased(targets, seen)
            del attributes[0]
        else:
            return (outside(ref),)
        return self._descend(targets, attributes, seen)

    def _descend(self, targets: Referents, attributes: list[str], seen: Seen) -> Referents:
        for attribute in attributes:
            found = tuple(each for target in targets for each in self._step(target, attribute))
            targets = self._unaliased(found, seen)
        return targets

    def _step(self, target: Referent, attribute: str) -> Referents:
        role, path, name, rest = target
        if not rest:
            if role == "module" and (found := self.global_(path, attribute)):
                return found
            if role in ("module", "package", "outside"):
                return (self._submodule(target, attribute),)
            if role == "class" and (member := self.own_member(target, attribute)):
                return (member,)
        return (Referent(role, path, name, qualified(rest, attribute)),)

    def own_member(self, cls: Referent, attribute: str) -> Referent | None:
        name = f"{cls.name}.{attribute}"
        binding = self.binding(cls.path, name)
        return Referent(binding.role, cls.path, name) if binding else None

    def _unaliased(self, targets: Referents, seen: Seen) -> Referents:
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

    def in_code(self, name: str) -> Referents:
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
        return (Referent("module", path, "") if kind == "file" else outside(name),)

    def _attribute_of(self, path: str, chain: str) -> Referents:
        return self._descend((Referent("module", path, ""),), chain.split("."), frozenset())

    def entered(self, target: Referent) -> Referent:
        """A test's target, followed into the code."""
        return self.in_code(target.name)[0] if target.role == "outside" else target

    def spelled(self, target: Referent) -> str:
        """The full dotted name of a target."""
        if target.role == "outside":
            return target.name
        if target.role == "package":
            return self._layout.find(target.path, target.name).name
        return qualified(qualified(self._layout.name(target.path), target.name), target.rest)

    # Base classes

    def _bases(self, path: str, name: str) -> Referents:
        definition = self._files.definition(path, name)
        refs = []
        for base in definition.bases:
            refs += definition.imports if base == name else [base]  # as in `class Base(Base)`
        return tuple(base for ref in refs for base in self._classes(path, ref))

    def _classes(self, path: str, ref: str, seen: Seen = frozenset()) -> Iterator[Referent]:
        for target in self.direct(path, ref):
            role, source, name, _ = target
            binding = self.binding(source, name) if role == "constant" else None
            if binding and binding.alias and (source, name) not in seen:
                yield from self._classes(source, binding.alias, seen | {(source, name)})
            elif role != "choice":
                yield target

    def _lineage(self, path: str, name: str) -> Referents:
        """A class and all its bases, each before its own bases and otherwise left to right."""
        return tuple(self._bases_first(Referent("class", path, name), set()))[::-1]

    def _bases_first(self, cls: Referent, seen: set[Referent]) -> Iterator[Referent]:
        if cls not in seen:
            seen.add(cls)
            for base in reversed(self.bases(cls.path, cls.name) if is_class(cls) else ()):
                yield from self._bases_first(self.entered(base), seen)
            yield cls

    def member(self, classes: Referents, chain: str) -> Referent | None:
        """`a.b`, with `a` taken from the first of these classes that has it."""
        attribute, _, rest = chain.partition(".")
        for cls in classes:
            if is_class(cls) and (found := self.own_member(cls, attribute)):
                return found._replace(rest=rest) if rest else found
        return None

    def _assigned_on_self(self, path: str, name: str) -> set[str]:
        facts = self._files.facts(path)
        bodies = [
            facts.definitions[f"{name}.{each}"].body for each in facts.definitions[name].members
        ]
        refs = (ref for body in bodies for ref, how in body.refs.items() if how & ASSIGNED)
        return {ref[1:] for ref in refs if ref[0] == "@"}

    def is_attribute(self, path: str, name: str, attribute: str) -> bool:
        """Whether a class or one of its bases assigns this attribute to `self`."""
        classes = filter(is_class, self.lineage(path, name))
        return any(attribute in self._assigned(cls.path, cls.name) for cls in classes)

    def _makers(self, path: str, name: str) -> Referents:
        """The class or the function of ours whose call gives a constant its value."""
        value = self._files.definition(path, name).value
        return self._callables(path, value.text) if value and value.kind == "call" else ()

    def _callables(self, path: str, ref: str) -> Referents:
        found = self.direct(path, ref)
        return tuple(each for each in found if each.role in ("class", "function") and not each.rest)

    def _held_on_self(self, path: str, name: str) -> list[tuple[str, Referent]]:
        definitions = self._files.facts(path).definitions
        members = (definitions[f"{name}.{each}"] for each in definitions[name].members)
        pairs = sorted(each.split(">") for member in members for each in member.held)
        return [(field, maker) for ref, field in pairs for maker in self._callables(path, ref)]

    def _held_by_lineage(self, path: str, name: str) -> dict[str, list[Referent]]:
        """The classes and functions that each attribute of `self` holds, or is made by."""
        held: dict[str, list[Referent]] = {}
        for cls in filter(is_class, self.lineage(path, name)):
            for attribute, maker in dict.fromkeys(self._held(cls.path, cls.name)):
                held.setdefault(attribute, []).append(maker)
        return held

    def _kin(self, path: str, name: str) -> Referents:
        """A class's lineage, less the code if it belongs to the tests."""
        lineage, code = self.lineage(path, name), self._layout.code
        return lineage if path in code else tuple(cls for cls in lineage if cls.path not in code)

    def _resolve(self, path: str, ref: str) -> Referents:
        return tuple(each for target in self.direct(path, ref) for each in self._with_class(target))

    def rivals(self, path: str, ref: str) -> Referents:
        """What a reference stands for if a star import rebinds a name that the file binds too."""
        head, *attributes = ref.split(".")
        found = self.stars(path) and self.binding(path, head) and self.starred(path, head)
        return self._descend(found, attributes, frozenset()) if found else ()

    def _with_class(self, target: Referent) -> Referents:
        """A member, then the class it was taken from if that can make a difference to it."""
        role, path, name, rest = target
        if role == "class" and rest and (member := self.member(self.kin(path, name), rest)):
            return member, target._replace(rest="")
        owner = owner_of(name) if role in ("function", "constant") else ""
        # A method may make an instance, and a base such as `Enum` transforms the fields.
        if owner and (role == "function" or self.bases(path, owner)):
            return target, Referent("class", path, owner)
        return (target,)


def is_class(target: Referent) -> bool:
    return target.role == "class" and not target.rest
