"""Subjects from the log: a spec unit with the definitions and tests related to it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property

from surfex.engine import ids
from surfex.engine.graph import Graph
from surfex.model.errors import SurfexError
from surfex.model.items import Code, Item, Location, Part, Test, Unit
from surfex.review.prose import Statement, requirements, statements
from surfex.review.sources import source_text
from surfex.review.subject import SourceExcerpt, Subject
from surfex.scan.digest import digest
from surfex.scan.markdown.document import Document
from surfex.workspace.project_snapshot import ProjectSnapshot


class Related:
    def __init__(self, state: ProjectSnapshot, graph: Graph | None = None) -> None:
        self.state, self.scan, self.graph = state, state.scan, graph or state.graph()
        self.document = cache(
            lambda path: Document(path, state.snapshot.read(path), state.snapshot)
        )
        self._text = cache(lambda path: source_text(path, state.snapshot.read(path)))
        self._statements = cache(self._statements_by_line)

    def implemented(self) -> list[Unit]:
        return [unit for unit in self.scan.units.values() if self.stands_alone(unit)]

    def stands_alone(self, unit: Unit) -> bool:
        """Whether it has a review of its own. A hint is an example of the text around it."""
        is_set_aside = unit.marker is not None and unit.marker.kind in ("deferred", "class")
        return unit.role != "test_hint" and not is_set_aside and bool(self._own_code(unit))

    def named(self, typed: str) -> list[Unit]:
        """A unit, or for one that no code implements, those inside and below it."""
        unit = ids.unit(self.scan, typed)
        if self.code(unit):
            return [unit]
        if below := [each for each in self.implemented() if unit.id in self._above(each)]:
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
        """Covers all that a review of the unit reads."""
        items = (*self._text_units(unit), *self.code(unit), *self.tests(unit))
        return digest(*(f"{item.id} {item.version}" for item in items))

    def subject(self, unit: Unit) -> Subject:
        units, tests = self._text_units(unit), self.tests(unit)
        lines = frozenset(line for each in units for line in self.own_lines(each))
        said = self.statements(unit.file, lines)
        hints = [self._hint_text(each) for each in units if each.role == "test_hint"]
        return Subject(
            name=unit.id,
            root=self.state.workspace.root,
            spec=SourceExcerpt(unit.file, self._text(unit.file), lines),
            statements=said,
            behaviors=[*requirements(said), *hints],
            code=self.excerpts(self.code(unit)),
            tests=self.excerpts(tests),
            test_ids=[test.id for test in tests if test.deviation is None],
            version=self.version(unit),
        )

    def source(self, item: Item) -> str:
        return str(
            SourceExcerpt(item.file, self._text(item.file), frozenset(_lines([item.location])))
        )

    def own_lines(self, unit: Unit) -> set[int]:
        return _lines([unit.location]) - _lines(claim.location for claim in self.claims(unit))

    def claims(self, unit: Unit) -> list[Unit]:
        return [self.scan.units[id] for id in self.graph.claims.get(unit.id, ())]

    def statements(self, path: str, lines: Iterable[int]) -> list[Statement]:
        by_line = self._statements(path)
        return [statement for line in sorted(lines) for statement in by_line.get(line, ())]

    def excerpts(self, items: Sequence[Item]) -> list[SourceExcerpt]:
        """Each item with its helpers and constants, less the members that are other items."""
        parts: dict[str, Part] = {}
        for item in items:
            parts.update(self.state.scanner_of(item).parts(item))
        lines: dict[str, set[int]] = defaultdict(set)
        for name, part in parts.items():
            others = (member.location for member in self._members(name, parts))
            lines[part.location.file] |= _lines([part.location]) - _lines(others)
        return [
            SourceExcerpt(path, self._text(path), frozenset(lines[path])) for path in sorted(lines)
        ]

    def _members(self, id: str, but: Collection[str]) -> list[Code]:
        return [member for member in self._within.get(id, ()) if member.id not in but]

    @cached_property
    def _within(self) -> dict[str | None, list[Code]]:
        within = defaultdict(list)
        for item in self.scan.code.values():
            owner = self.scan.code.get(item.within or "")
            if owner and owner.file == item.file:
                within[item.within].append(item)
        return within

    def _own_code(self, unit: Unit) -> list[Code]:
        """With that of its hints, which is where `migrate` moves it."""
        hints = [c for c in self.claims(unit) if c.within == unit.id and c.role == "test_hint"]
        links = [link for each in (unit, *hints) for link in self.graph.into("implements", each.id)]
        return [
            self.scan.code[id] for id in sorted({link.source for link in links if link.ends_exist})
        ]

    def _text_units(self, unit: Unit) -> list[Unit]:
        """The unit and its claims, but for those that have a review of their own."""
        inner = [c for c in self.claims(unit) if c.within == unit.id and not self.stands_alone(c)]
        return [unit, *(each for claim in inner for each in self._text_units(claim))]

    def _above(self, unit: Unit) -> Iterator[str]:
        while id := unit.within or unit.parent:
            yield id
            unit = self.scan.units[id]

    def _hint_text(self, hint: Unit) -> str:
        lines = self.document(hint.file).lines[hint.line : hint.end_line - 1]
        return " ".join(" ".join(lines).split())

    def _statements_by_line(self, path: str) -> dict[int, list[Statement]]:
        by_line = defaultdict(list)
        for statement in statements(self.document(path), self.state.config.requirements):
            by_line[statement.location.line].append(statement)
        return by_line


def _lines(locations: Iterable[Location]) -> set[int]:
    return {line for each in locations for line in range(each.line, each.end_line + 1)}
