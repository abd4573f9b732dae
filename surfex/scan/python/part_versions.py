"""The versions of the parts of footprints. Each covers one definition, and no body that it names.

The parts of a file are its definitions, by qualified name, and these:

    ""              what importing it does
    *               the names that it offers, for code that uses the module as an object
    <statements>    in a file that is not code: the top-level statements that can act on a test
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from surfex.scan.digest import digest
from surfex.scan.python.draft import is_framework
from surfex.scan.python.facts import Facts, Fragment, PythonDefinition, last, qualified
from surfex.scan.python.imports import Referent, outside
from surfex.scan.python.names import is_class
from surfex.scan.python.program import PythonProgram
from surfex.scan.python.suite.implicit import is_contained

NAMES = "*"
STATEMENTS = "<statements>"

_VALUE_ROLES = ("constant", "variable", "choice")


class _PartWriter(ABC):
    """The parts of one file."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._definitions = facts.definitions
        self._meanings: dict[str, str] = {}

    @abstractmethod
    def _meaning(self, ref: str) -> str:
        """What a reference stands for, without the content of that."""

    @abstractmethod
    def _read_at_import(self, fragments: list[Fragment]) -> list[str]:
        """What else decides the outcome of running these fragments at import."""

    def versions(self) -> dict[str, str]:
        """The versions of all parts but "", which is worked out differently for a test file."""
        facts = self._facts
        named = [name for name, each in facts.definitions.items() if each.role != "statement"]
        versions = {name: self.version(name) for name in named if name}
        offered = {*facts.definitions[""].members, *facts.imports}
        versions[NAMES] = digest(*sorted(offered), "", *sorted(facts.listed))
        return versions

    def version(self, name: str) -> str:
        definition = self._definitions[name]
        if definition.role != "class":
            return digest(*self._text(definition))
        text = [self.without_methods(name)]
        for member in sorted(definition.members):
            inner = self._definitions[f"{name}.{member}"]
            if inner.role in ("function", "class"):
                text += member, inner.role, *self._decorators(inner)
        return digest(*text)

    def without_methods(self, name: str) -> str:
        """A constant's version, or that of a class's header and fields."""
        definition = self._definitions[name]
        text = self._text(definition)
        for member in definition.members:
            inner = self._definitions[f"{name}.{member}"]
            if inner.role not in ("function", "class"):
                text += member, *self._text(inner)
        return digest(*text)

    def _text(self, definition: PythonDefinition) -> list[str]:
        text = [definition.role, definition.detail, *definition.parameters]
        text += self._written(definition.body)
        return text + self._decorators(definition) if definition.decorators else text

    def _decorators(self, definition: PythonDefinition) -> list[str]:
        text: list[str] = []
        for decorator in definition.decorators:
            text += f"@{decorator.place}", *self._written(decorator.fragment)
        return text

    def _written(self, fragment: Fragment) -> list[str]:
        meanings, text = self._meanings, [fragment.shape]
        for ref in fragment.refs:
            if ref not in meanings:
                meanings[ref] = ref if ref[0] in "@^" else self._meaning(ref)
            text.append(meanings[ref])
        return text

    def import_version(self) -> str:
        loading = self._facts.loading
        fragments = import_fragments(self._facts)
        text = [loading.detail, *loading.imports, *self._written(loading.links)]
        for fragment in fragments:
            text += self._written(fragment)
        return digest(*text, *self._read_at_import(fragments))


def import_fragments(facts: Facts) -> list[Fragment]:
    """The code that runs at import: the statements, then the decorators."""
    decorated = (facts.definitions[name] for name in facts.loading.decorated)
    return [facts.loading.code, *(each.fragment for one in decorated for each in one.decorators)]


class UnlinkedParts(_PartWriter):
    """For a file that is not code. Its versions depend on no other file."""

    def versions(self) -> dict[str, str]:
        statements = [self.version(name) for name in self.acting_statements()]
        return super().versions() | {STATEMENTS: digest(*statements)}

    def acting_statements(self) -> list[str]:
        acting = []
        for name in self._definitions[""].members:
            statement = self._definitions[name]
            changed = map(self.target, statement.body.effects)
            if statement.role == "statement" and not all(is_contained("", t) for t in changed):
                acting.append(name)
        return acting

    def target(self, ref: str) -> Referent:
        head, _, rest = ref.partition(".")
        if head in self._definitions and ":" not in ref:
            return Referent(self._definitions[head].role, "", head, rest)
        imported = self._facts.imports.get(head) if ":" not in ref else None
        return outside(qualified(imported.replace(":", ".").rstrip("."), rest) if imported else ref)

    def _meaning(self, ref: str) -> str:
        return " ".join(self.target(ref))

    def _read_at_import(self, fragments: list[Fragment]) -> list[str]:
        return self._facts.loading.needs


class _LinkedParts(_PartWriter):
    def __init__(self, parts: "CodeParts", program: PythonProgram, path: str) -> None:
        super().__init__(program.files.facts(path))
        self._parts, self._names, self._path = parts, program.names, path

    def _meaning(self, ref: str) -> str:
        return " ".join(map(" ".join, self._names.resolve(self._path, ref)))

    def _read_at_import(self, fragments: list[Fragment]) -> list[str]:
        """Values that import-time code reads count here, which keeps them out of footprints."""
        text = [name for name in self._needed() if self._may_be_missing(name)]
        if self._facts.stars:
            own = sorted(self._names.members(self._path, ""))
            text += (
                " ".join(each) for name in own for each in self._names.rivals(self._path, name)
            )
        refs = [ref for fragment in fragments for ref in fragment.refs if ref[0] not in "@^"]
        for ref in dict.fromkeys(refs):
            for role, path, name, _ in self._names.resolve(self._path, ref):
                if role == "class" or role in _VALUE_ROLES:
                    text.append(self._parts.without_methods(path, name))
        for name, definition in sorted(self._definitions.items()):
            if definition.role == "class" and self._is_read_at_import(name):
                lineage = filter(is_class, self._names.lineage(self._path, name))
                text += (self._parts.version(cls.path, cls.name) for cls in lineage)
        return text

    def _needed(self) -> Iterable[str]:
        return *self._facts.loading.needs, *filter(str.isidentifier, sorted(self._facts.listed))

    def _may_be_missing(self, name: str) -> bool:
        target = self._names.resolve(self._path, name)[0]
        return bool(target.rest) or (target.role == "outside" and name not in self._facts.imports)

    def _is_read_at_import(self, name: str) -> bool:
        """Whether a framework gets this class, and may use it though nothing of ours names it."""
        definition = self._definitions[name]
        if any(last(each.value.text) != "dataclass" for each in definition.decorators):
            return True
        owner = name.rpartition(".")[0]
        if owner and self._is_read_at_import(owner):
            return True
        lineage = self._names.lineage(self._path, name)
        if self._names.member(lineage[1:], "__init_subclass__"):
            return True
        return any(map(self._reads_subclasses, lineage))

    def _reads_subclasses(self, base: Referent) -> bool:
        if is_class(base):
            return self._parts.has_metaclass(base.path, base.name)
        is_builtin = base.role == "outside" and "." not in base.name and not self._facts.stars
        return is_framework(base) and not is_builtin and not base.name.startswith("enum.")


class CodeParts:
    """For code, where a name counts by the definition that it leads to."""

    def __init__(self, program: PythonProgram) -> None:
        self._program = program
        self.version = program.tracker.query(self._version)
        self.without_methods = program.tracker.query(self._without_methods)
        self.has_metaclass = program.tracker.query(self._has_metaclass)

    def versions(self, path: str) -> dict[str, str]:
        parts = _LinkedParts(self, self._program, path)
        return parts.versions() | {"": parts.import_version()}

    def _version(self, path: str, name: str) -> str:
        return _LinkedParts(self, self._program, path).version(name)

    def _without_methods(self, path: str, name: str) -> str:
        return _LinkedParts(self, self._program, path).without_methods(name)

    def _has_metaclass(self, path: str, name: str) -> bool:
        return self._program.files.definition(path, name).has_metaclass
