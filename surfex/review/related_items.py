"""Gathers what a review or `lint` reads of a unit: its text, and its code and tests by the log."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property

from surfex.engine import ids
from surfex.engine.graph import Graph
from surfex.model.errors import SurfexError
from surfex.model.items import Code, Item, Location, Part, Test, Unit
from surfex.review.inputs import ReviewInput, SourceExcerpt
from surfex.review.prose import Statement, behaviors_in, statements
from surfex.review.sources import source_text
from surfex.scan.digest import digest
from surfex.scan.markdown.document import Document
from surfex.workspace.project_snapshot import ProjectSnapshot


class RelatedItems:
    def __init__(self, snapshot: ProjectSnapshot, graph: Graph | None = None) -> None:
        self.snapshot, self.scan, self.graph = snapshot, snapshot.scan, graph or snapshot.graph()
        self.document = cache(
            lambda path: Document(path, snapshot.contents.read(path), snapshot.contents)
        )
        self._text = cache(lambda path: source_text(path, snapshot.contents.read(path)))
        self._statements = cache(self._statements_by_line)

    def implemented_units(self) -> list[Unit]:
        return [unit for unit in self.scan.units.values() if self.has_own_review(unit)]

    def has_own_review(self, unit: Unit) -> bool:
        """Whether code implements the unit itself. A test hint is reviewed with its section."""
        is_set_aside = unit.marker is not None and unit.marker.kind in ("deferred", "class")
        return unit.role != "test_hint" and not is_set_aside and bool(self._own_code(unit))

    def units_named(self, typed: str) -> list[Unit]:
        """The unit or, if no code implements it, the implemented units inside and below it."""
        unit = ids.unit(self.scan, typed)
        if self.code(unit):
            return [unit]
        if below := [each for each in self.implemented_units() if unit.id in self._ancestors(each)]:
            return below
        raise SurfexError(
            f"no code implements {unit.id}: cite the code in it, then `git surfex suggest --accept`"
        )

    def code(self, unit: Unit) -> list[Code]:
        """A claim with no code of its own has that of the unit around it."""
        return next(filter(None, map(self._own_code, (unit, *self.scan.enclosing(unit)))), [])

    def tests(self, unit: Unit) -> list[Test]:
        links = self.graph.into_or_within("verifies", unit.id)
        for outer in self.scan.enclosing(unit):
            links += [link for link in self.graph.into("verifies", outer.id) if link.ends_exist]
        return [self.scan.tests[id] for id in sorted({link.source for link in links})]

    def version(self, unit: Unit) -> str:
        """A hash of all that a review of the unit reads."""
        items = (*self._units_of_text(unit), *self.code(unit), *self.tests(unit))
        return digest(*(f"{item.id} {item.version}" for item in items))

    def input_for(self, unit: Unit) -> ReviewInput:
        units, tests = self._units_of_text(unit), self.tests(unit)
        lines = frozenset(line for each in units for line in self.scan.own_lines(each))
        sentences = self.statements(unit.file, lines)
        hints = [self._hint_text(each) for each in units if each.role == "test_hint"]
        return ReviewInput(
            name=unit.id,
            root=self.snapshot.workspace.root,
            spec=SourceExcerpt(unit.file, self._text(unit.file), lines),
            statements=sentences,
            behaviors=[*behaviors_in(sentences), *hints],
            code=self.excerpts(self.code(unit)),
            tests=self.excerpts(tests),
            test_ids=[test.id for test in tests if test.deviation is None],
            version=self.version(unit),
        )

    def source(self, item: Item) -> str:
        return str(
            SourceExcerpt(item.file, self._text(item.file), frozenset(_lines([item.location])))
        )

    def claims(self, unit: Unit) -> list[Unit]:
        return [self.scan.units[id] for id in self.scan.claims.get(unit.id, ())]

    def statements(self, path: str, lines: Iterable[int]) -> list[Statement]:
        by_line = self._statements(path)
        return [statement for line in sorted(lines) for statement in by_line.get(line, ())]

    def excerpts(self, items: Sequence[Item]) -> list[SourceExcerpt]:
        """Each item with its helpers and constants, less the members that are other items."""
        parts: dict[str, Part] = {}
        for item in items:
            parts.update(self.snapshot.scanner_of(item).parts(item))
        lines: dict[str, set[int]] = defaultdict(set)
        for name, part in parts.items():
            others = (member.location for member in self._members(name, parts))
            lines[part.location.file] |= _lines([part.location]) - _lines(others)
        return [
            SourceExcerpt(path, self._text(path), frozenset(lines[path])) for path in sorted(lines)
        ]

    def _members(self, id: str, except_ids: Collection[str]) -> list[Code]:
        return [
            member for member in self._members_by_owner.get(id, ()) if member.id not in except_ids
        ]

    @cached_property
    def _members_by_owner(self) -> dict[str | None, list[Code]]:
        within = defaultdict(list)
        for item in self.scan.code.values():
            owner = self.scan.code.get(item.within or "")
            if owner and owner.file == item.file:
                within[item.within].append(item)
        return within

    def _own_code(self, unit: Unit) -> list[Code]:
        """The code that implements a unit or its test hints, to which `migrate` moves it."""
        links = list(self.graph.into("implements", unit.id))
        for claim in self.claims(unit):
            if claim.within == unit.id and claim.role == "test_hint":
                links += self.graph.into("implements", claim.id)
        code_ids = {link.source for link in links if link.ends_exist}
        return [self.scan.code[id] for id in sorted(code_ids)]

    def _units_of_text(self, unit: Unit) -> list[Unit]:
        """The unit and its claims, except those that have a review of their own."""
        inner = [c for c in self.claims(unit) if c.within == unit.id and not self.has_own_review(c)]
        return [unit, *(each for claim in inner for each in self._units_of_text(claim))]

    def _ancestors(self, unit: Unit) -> Iterator[str]:
        while id := unit.within or unit.parent:
            yield id
            unit = self.scan.units[id]

    def _hint_text(self, hint: Unit) -> str:
        lines = self.document(hint.file).lines[hint.line : hint.end_line - 1]
        return " ".join(" ".join(lines).split())

    def _statements_by_line(self, path: str) -> dict[int, list[Statement]]:
        by_line = defaultdict(list)
        for statement in statements(self.document(path), self.snapshot.config.requirements):
            by_line[statement.location.line].append(statement)
        return by_line


def _lines(locations: Iterable[Location]) -> set[int]:
    return {line for each in locations for line in range(each.line, each.end_line + 1)}
