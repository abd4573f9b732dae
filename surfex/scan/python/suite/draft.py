"""Linking a test, a fixture or a helper. Code under test is known by its name alone."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from surfex.scan.linking.graph import Node
from surfex.scan.python.draft import VertexDraft
from surfex.scan.python.facts import (
    CALLED,
    COMPUTED,
    REQUEST_OWNERS,
    Fragment,
    Value,
    last,
    owner_of,
)
from surfex.scan.python.imports import Referent, Referents
from surfex.scan.python.names import is_class
from surfex.scan.python.program import PythonProgram
from surfex.scan.python.settings import matches
from surfex.scan.python.suite.calls import Calls
from surfex.scan.python.suite.marks import (
    SKIP_CALLS,
    SKIPS,
    TAGS,
    PytestMarks,
    mark_name,
    texts_among,
    traits_of,
    unreadable,
)
from surfex.scan.python.suite.namespaces import Namespaces

# The view of a class or a module from a test in it. Most other views name the class of `self`.
HEADER = "header"
# The view of nothing but the marks that skip a test, a class or a module.
SKIP_MARKS = "skip marks"


def seen_from(cls: Referent, member: Referent) -> Node:
    """A method as it runs in a class that may have inherited it."""
    foreign = "." in member.name and (member.path, owner_of(member.name)) != cls[1:3]
    return member.path, member.name, f"{cls.name}:{cls.path}" if foreign else ""


class Readers(NamedTuple):
    """What every draft in a suite consults."""

    marks: PytestMarks
    namespaces: Namespaces
    calls: Calls
    spell: Callable[[str], str]  # how an imported name is written into a version


class SuiteDraft(VertexDraft):
    def __init__(self, program: PythonProgram, readers: Readers, node: Node) -> None:
        super().__init__(program, node)
        self._marks, self._namespaces, self._calls, self._spell = readers
        # The line to blame for a tag in what is being written, or 0 if its tags have been read.
        self._line = self.definition.spans[0][0]

    def write(self) -> None:
        if self.view == SKIP_MARKS:
            self._add_skip_marks()
            return
        if self.view == HEADER:
            self.text.clear()
            for base in self._bases_outside():
                self.use(base, 0)
            if self.definition.has_metaclass:
                self.add(self.definition.body)
        else:
            self._add_definition()
        if self.definition.decorators:
            self._add_decorators()

    def _add_skip_marks(self) -> None:
        self._line = 0
        read = self._marks.on(self.path, self.name)
        for decorator, marks in zip(self.definition.decorators, read, strict=True):
            if not decorator.on_row and any(mark.name in SKIPS for mark in marks):
                self.add(decorator.without_reason or decorator.fragment)
                self.add(decorator.condition or Fragment())

    def _note_skipping(self) -> None:
        """Whether its body can skip the test that runs it, by a call or by applying a mark."""
        for ref in self.definition.body.refs:
            if ref[0] in "@^":
                skips = ref[1:] == "skipTest"
            else:
                name = self.names.resolve(self.path, ref)[0].name
                is_mark = self.definition.role == "function" and mark_name(name) in SKIPS
                skips = is_mark or name in SKIP_CALLS
            if skips:
                self.notes.add(("skip", ""))

    def _add_definition(self) -> None:
        if self.definition.parameters:
            self.add_parameters(public=False)
        assigned = self._marks.assigned(self.path, self.name) if self.definition.value else []
        if self.definition.value and all(mark.name for mark in assigned):
            self._line = 0
        self.add(self.definition.body)
        self._note_fixtures(self.definition.lookups)
        self._note_skipping()
        if self.definition.role == "class":
            self.add_members(self._helpers())
        for statement in self.fillers("filled"):
            self.cover(statement)
        for target in self.fillers("decorated"):
            self.edge(target.name, target.path, target.name)

    def _note_fixtures(self, names: list[str]) -> None:
        if COMPUTED in names:
            fragments = [self.definition.body, *(d.fragment for d in self.definition.decorators)]
            refs = (ref for each in fragments for ref in each.refs if ref[0] not in "@^")
            tables = (self._marks.literal(self.path, Value("name", ref)) for ref in refs)
            names = [*names, *(text for table in tables for text in texts_among(table))]
        if names:
            self.notes.update(("fixture", name) for name in names)

    def _bases_outside(self) -> list[Referent]:
        bases = self.names.bases(self.path, self.name) if self.name else ()
        return [base for base in bases if not is_class(base) and base.name != "object"]

    def _helpers(self) -> list[str]:
        if not self._is_test_class(Referent("class", self.path, self.name)):
            return self.definition.members
        patterns = ("test", *self.program.layout.settings().python_functions)
        return [name for name in self.definition.members if not matches(name, patterns)]

    def _is_test_class(self, cls: Referent) -> bool:
        return self._namespaces.is_test_class(
            last(cls.name), self.names.lineage(cls.path, cls.name)
        )

    def _add_decorators(self) -> None:
        """Tags are left out. So are skips, except on a row: skipping a red row must be an edit."""
        read = self._marks.on(self.path, self.name)
        for decorator, marks in zip(self.definition.decorators, read, strict=True):
            ignored = TAGS if decorator.on_row else TAGS + SKIPS
            if not all(mark.name in ignored for mark in marks):
                self._line = 0 if any(mark.name in TAGS for mark in marks) else decorator.line
                self.text.append(f"@{decorator.place}")
                self.add(decorator.fragment)
                self._note_fixtures(decorator.lookups)
            if decorator.on_row:
                for traits in map(traits_of, marks):
                    self.notes.update(("tag", tag) for tag in traits.tags)
                    self.notes.update(("deviation", ref) for ref in traits.deviations)

    def use(self, target: Referent, how: int) -> None:
        if target.role == "outside":
            self._use_outside(target.name, how)
        elif target.role in ("package", "module"):
            self.text.append(self._spell(self.names.spelled(target)))
        elif target.role == "class" and self._is_own_test_class(target):
            self.text.append(f"<class>{target.rest}")
        else:
            self._cover(target, how)

    def _is_own_test_class(self, cls: Referent) -> bool:
        inside = cls.path == self.path and self.name.startswith(f"{cls.name}.")
        return inside and self._is_test_class(cls)

    def _use_outside(self, name: str, how: int) -> None:
        self.text += map(self._spell, self.spellings(name))
        if self._line and mark_name(name) in TAGS:
            raise unreadable(self.path, self._line, name)
        self._note_calls(name, how)

    def _note_calls(self, name: str, how: int) -> None:
        for full in (self._calls.calling if how & CALLED else self._calls.reading)(self.path, name):
            self.notes.add(("call", full))

    def _cover(self, target: Referent, how: int) -> None:
        view = ""
        if "." in target.name and "." in self.name:
            lineage = self._lineage
            if Referent("class", target.path, owner_of(target.name)) in lineage:
                view = seen_from(lineage[0], target)[2]
        self.cover(target, how, view)

    @cached_property
    def _lineage(self) -> Referents:
        """The classes of `self`, but for those that are code."""
        name, _, path = self.view.partition(":")
        return self.names.kin(*(path, name) if path else (self.path, owner_of(self.name)))

    def use_member(self, ref: str, how: int) -> None:
        found = self.members(self._lineage, ref) if "." in self.name else []
        self.text.append(ref[0] if found else ref)
        for target in found:
            self._cover(target, how)

    def use_hint(self, classes: Referents, chain: str, how: int) -> None:
        """A helper class is covered whole where it is named, so only calls are left to note."""
        for cls in classes:
            if cls.role == "outside" and how & CALLED and last(cls.name)[:1].isupper():
                self._note_calls(f"{cls.name}.{chain}", how)
        owner, *attributes = chain.split(".")
        if attributes and owner in REQUEST_OWNERS:
            self.notes.add(("fixture", f"{owner}.{attributes[0]}"))
        may_be_self = "." in self.name and not classes
        if may_be_self and (found := self.names.member(self._lineage, chain)):
            self._cover(found, how)
