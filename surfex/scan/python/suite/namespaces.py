"""What pytest finds in a module or a class: tests, test classes and fixtures."""

from typing import NamedTuple

from surfex.scan.python.facts import last
from surfex.scan.python.imports import Referent, Referents
from surfex.scan.python.names import is_class
from surfex.scan.python.program import PythonProgram
from surfex.scan.python.settings import matches
from surfex.scan.python.suite.marks import Mark, PytestMarks

ReferentsByName = dict[str, Referent]


class Fixture(NamedTuple):
    name: str  # "" if it goes by the name it is bound to
    autouse: bool


class Namespaces:
    def __init__(self, program: PythonProgram, marks: PytestMarks) -> None:
        self._program = program
        self._names = program.names
        self._marks = marks
        self.own = program.tracker.query(self._own)
        self.fixture = program.tracker.query(self._fixture)
        self.fixtures = program.tracker.query(self._fixtures)
        self._makes_fixture = program.tracker.query(self._mentions_fixture)
        self._abstract = program.tracker.query(self._abstract_methods)
        self._is_callable = program.tracker.query(self._is_assigned_a_function)

    def _own(self, path: str, owner: str) -> ReferentsByName:
        """What a module binds or imports, or what a class binds itself."""
        names = self._names.members(path, owner)
        if owner:
            return {name: self._member(path, f"{owner}.{name}") for name in names}
        if self._names.stars(path):
            names = names + self._names.star_names(path)
        return {name: self._names.direct(path, name)[0] for name in names}

    def _member(self, path: str, name: str) -> Referent:
        binding = self._names.binding(path, name)
        assert binding
        own = Referent(binding.role, path, name)
        aliased = self._names.resolve(path, binding.alias)[0] if binding.alias else own
        return aliased if aliased.role in ("function", "class") and not aliased.rest else own

    def inherited(self, lineage: Referents) -> ReferentsByName:
        classes = [self.own(cls.path, cls.name) for cls in reversed(lineage) if is_class(cls)]
        return {name: target for own in classes for name, target in own.items()}

    def _fixture(self, path: str, name: str) -> Fixture | None:
        definition = self._program.files.definition(path, name)
        if definition.role == "constant":
            if any(self._makes_fixture(*each[1:3]) for each in self._names.makers(path, name)):
                return Fixture("", autouse=False)
            called = definition.value and definition.value.kind == "call" and definition.value.items
            positional = called and called[0].kind != "keyword"
            marks = self._marks.assigned(path, name) if positional else []
        else:
            marks = [mark for each in self._marks.on(path, name) for mark in each]
        for mark in marks:
            if mark.is_fixture:
                return Fixture(mark.keyword("name") or "", mark.keyword("autouse") is not False)
        return None

    def _mentions_fixture(self, path: str, name: str) -> bool:
        refs = self._program.files.definition(path, name).body.refs
        return any(Mark(ref.replace(":", ".")).is_fixture for ref in refs)

    def _fixtures(self, path: str, owner: str) -> dict[str, tuple[Referent, bool]]:
        """Each fixture that a module or a class offers, and whether it is used unasked."""
        found = {}
        for name, target in self.own(path, owner).items():
            defined = target.role in ("function", "constant") and not target.rest
            if defined and (fixture := self.fixture(target.path, target.name)):
                found[fixture.name or name] = target, fixture.autouse
        return found

    def is_abstract(self, lineage: Referents, members: ReferentsByName) -> bool:
        classes = filter(is_class, lineage)
        abstract = (each for cls in classes for each in self._abstract(cls.path, cls.name))
        return any(members[last(method.name)] == method for method in abstract)

    def _abstract_methods(self, path: str, owner: str) -> list[Referent]:
        definitions = self._program.files.facts(path).definitions
        methods = []
        for name in (f"{owner}.{member}" for member in definitions[owner].members):
            if any(last(d.value.text) == "abstractmethod" for d in definitions[name].decorators):
                methods.append(Referent("function", path, name))
        return methods

    def is_function(self, target: Referent) -> bool:
        role, path, name, rest = target
        callable = role == "function" or (role == "constant" and self._is_callable(path, name))
        return callable and not rest and not self.fixture(path, name)

    def _is_assigned_a_function(self, path: str, name: str) -> bool:
        value = self._program.files.definition(path, name).value
        if not value or value.kind != "call":
            return False
        role, source, maker, rest = self._names.resolve(path, value.text)[0]
        if role == "function" and not rest:
            return self._program.files.definition(source, maker).makes_function
        return maker in ("functools.partial", "functools.partialmethod")

    def wanted(self, target: Referent | None) -> bool | None:
        """What a `__test__` attribute says, if there is one."""
        if not target or target.role != "constant":
            return None
        return self._marks.constant(target.path, target.name) is not False

    def is_test_class(self, name: str, lineage: Referents) -> bool:
        patterns = self._program.layout.settings().python_classes
        return matches(name, patterns) or is_unittest(lineage)


def is_unittest(lineage: Referents) -> bool:
    """A library's base class is not scanned, so any whose name ends in `TestCase` counts."""
    return any(cls.role == "outside" and last(cls.name).endswith("TestCase") for cls in lineage)
