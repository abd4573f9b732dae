"""Code items, and what their versions cover."""

from surfex.model.items import Code
from surfex.scan.linking.graph import DigestGraph
from surfex.scan.python.draft import VertexDraft, is_framework
from surfex.scan.python.facts import CALLED, is_distinctive, is_private, last, owner_of, qualified
from surfex.scan.python.imports import Referent, Referents
from surfex.scan.python.names import is_class
from surfex.scan.python.program import PythonProgram

# The view from a decorator, which leaves out the other definitions that it registers.
DECORATING = "decorating"
# The view of a private module that is passed around as an object.
WHOLE = "whole"


def code_in(program: PythonProgram, graph: DigestGraph, path: str) -> list[Code]:
    items = []
    for name, definition in program.files.facts(path).definitions.items():
        if id := program.index.id(path, name):
            role: str = definition.role
            if role == "choice":
                role = _chosen_role(program.names.direct(path, name))
            elif role == "function" and "." in name:
                role = "method"
            version = graph.summary(path, name, "").digest
            start, end = definition.spans[0][0], definition.spans[-1][1]
            within = owner_of(id) if name else None
            defined_as = program.index.defined_as(path, name, id)
            items.append(Code(id, version, role, path, start, end, within, defined_as))
    return items


def _chosen_role(targets: Referents) -> str:
    return next((each.role for each in targets if each.role in ("function", "class")), "constant")


class CodeDraft(VertexDraft):
    """Functions and classes that are items are used by id. All else is covered in full."""

    onward = ""  # the view in which this definition's edges see what they lead to

    def write(self) -> None:
        if not self.name:
            self._add_module()
            return
        self.onward = self.view
        if self.definition.parameters:
            self.add_parameters(public=bool(self.program.index.id(self.path, self.name)))
        self.add(self.definition.body)
        if self.definition.role == "class":
            self.add_members(list(filter(self._covers, self.definition.members)), self.onward)
        self._add_fillers()
        self.onward = DECORATING
        for decorator in self.definition.decorators:
            self.text.append(f"@{decorator.place}")
            self.add(decorator.fragment)

    def use(self, target: Referent, how: int) -> None:
        if target.role in ("outside", "package", "module"):
            self._use_module(target)
        elif target.role != "constant" and (id := self._id(target)):
            self.text += self._label(target, id), target.rest
        else:
            self.cover(target, how, self.onward)
        if target.rest:
            self._cover_namesakes(target.rest)
            if target.role == "constant":
                for cls in filter(is_class, self.names.makers(target.path, target.name)):
                    self._cover_member(cls, target.rest)

    def _label(self, item: Referent, id: str) -> str:
        if self.is_itself(item):
            return "<self>"
        relative = self.relative(item)
        return id if relative == item.name else relative

    def _use_module(self, target: Referent) -> None:
        if target.role == "module" and not target.rest and not self._id(target):
            self.edge("module", target.path, "", WHOLE)
        elif target.role == "outside":
            self.text += self.spellings(target.name)
        else:
            self.text.append(self.names.spelled(target))

    def use_member(self, ref: str, how: int) -> None:
        lineage = self.names.lineage(self.path, owner_of(self.name))
        found = self.members(lineage, ref)
        self.text.append(ref[0])
        for target in found:
            if self.is_itself(target) or not self._id(target):
                self.cover(target, how, self.onward)
            else:
                self.text.append(qualified(last(target.name), target.rest))
        attribute, _, rest = ref[1:].partition(".")
        if not found:
            self.text.append(ref)
        if ref[0] == "@" and is_private(attribute):
            self._cover_overrides(lineage[0], attribute, found)
        if ref[0] == "@":
            for maker in self.names.held(self.path, owner_of(self.name)).get(attribute, ()):
                self._cover_held(maker, rest, how)
        self._cover_namesakes(rest)

    def _cover_held(self, maker: Referent, chain: str, how: int) -> None:
        """After `self.store = _Store()`, a method that uses `self.store` uses `_Store`."""
        if not is_class(maker):
            if how & CALLED and not chain and not self._id(maker):
                self.cover(maker, how, self.onward)
        elif not self._id(maker):
            self.cover(maker, 0, self.onward)
        elif chain:
            self._cover_member(maker, chain)

    def _cover_member(self, cls: Referent, chain: str, how: int = 0) -> None:
        found = self.names.member(self.names.lineage(cls.path, cls.name), chain)
        if found and not self._id(found):
            self.cover(found._replace(rest=""), how, self.onward)

    def _cover_overrides(self, cls: Referent, attribute: str, found: list[Referent]) -> None:
        """`self` may be of any subclass. A mixin's may even find the name in another base."""
        borrowed = not found and not self.names.is_attribute(cls.path, cls.name, attribute)
        for other in self._namesakes(attribute):
            lineage = self.names.lineage(other.path, owner_of(other.name))
            related = cls in lineage[1:] or (borrowed and cls not in lineage)
            if related and other.role == "function":
                self.cover(other, 0, self.onward)

    def use_hint(self, classes: Referents, chain: str, how: int) -> None:
        if classes and all(cls.role == "outside" for cls in classes):
            return
        for cls in classes:
            if is_class(cls):
                self._cover_member(cls, chain, how)
                self._cover_namesakes(chain.partition(".")[2])
                return
        self._cover_namesakes(chain)

    def _cover_namesakes(self, chain: str) -> None:
        """For `other._step`: this class's `_step` if it has one, or else every class's."""
        for attribute in filter(is_distinctive, chain.split(".")):
            if namesakes := self._namesakes(attribute):
                owner = owner_of(self.name)
                own = owner and self.names.member(self.names.lineage(self.path, owner), attribute)
                for target in [own] if own else namesakes:
                    self.cover(target, 0, self.onward)

    def _namesakes(self, attribute: str) -> list[Referent]:
        return self.program.index.targets(f".{attribute}", "member")

    def _id(self, target: Referent) -> str | None:
        return self.program.index.id(target.path, target.name)

    def _covers(self, member: str) -> bool:
        """A class covers a private method only if its callers can't be told from the source."""
        name = f"{self.name}.{member}"
        definition = self.program.files.definition(self.path, name)
        if definition.role != "function" or not is_private(member):
            return not self.program.index.id(self.path, name)
        bases = self.names.lineage(self.path, self.name)[1:]
        if self.names.member(bases, member):
            return True
        hooked = any(map(is_framework, bases)) or self.is_decorated(member)
        return hooked and not definition.mentioned

    def _add_fillers(self) -> None:
        for statement in self.fillers("filled"):
            self.cover(statement, 0, self.onward)
        if self.view != DECORATING:
            for target in self.fillers("decorated"):
                if not (id := self._id(target)):
                    self.edge(target.name, target.path, target.name)
                elif self.definition.role == "constant":
                    self.text.append(id)

    def _add_module(self) -> None:
        if self.view == WHOLE:
            members = sorted(self.definition.members)
            ids = {name: self.program.index.id(self.path, name) for name in members}
            self.text += filter(None, ids.values())
            self.add_members([name for name in members if not ids[name]])
            return
        own, *private = self.names.loaded([self.path], self._is_private_module)
        for path in (own, *sorted(private)):
            for name in self.names.statements(path):
                self.edge("", path, name)

    def _is_private_module(self, path: str) -> bool:
        """A private module is no item, so its top level is in the versions of its importers."""
        return not self.program.index.id(path, "")
