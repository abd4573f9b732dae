"""Everything found in one snapshot."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from hashlib import sha256

from msgspec import Struct, msgpack

from surfex.model.footprints import ALL_CODE, split_part
from surfex.model.items import Code, CodeClass, Item, Named, Test, Unit
from surfex.model.names import UnitNames


class Scan(Struct, dict=True):
    units: dict[str, Unit]
    code: dict[str, Code]
    tests: dict[str, Test]
    classes: dict[str, CodeClass]
    lookup: Callable[[str], Named]  # for a name that is not itself a code id
    part_version: Callable[[str], str | None] = lambda _: None  # of a part of a footprint
    tied_to: Callable[[Test], Collection[str]] = lambda _: ()  # the units that the log ties it to
    unreadable: dict[str, tuple[int, str]] = {}  # the line and the error of a file taken for empty

    @cached_property
    def by_kind(self) -> Mapping[str, Mapping[str, Item]]:
        return {"spec": self.units, "code": self.code, "test": self.tests, "class": self.classes}

    def items(self) -> Iterator[Item]:
        for items in self.by_kind.values():
            yield from items.values()

    def code_named(self, name: str) -> tuple[str, ...]:
        """The ids behind an id or an alias."""
        return (name,) if name in self.code else self.lookup(name).ids

    def cited_by(self, unit: Unit) -> list[str]:
        return [id for citation in unit.citations for id in self.code_named(citation.name)]

    def called_by(self, test: Test) -> list[str]:
        return [id for name in test.calls for id in self.code_named(name)]

    def versions(self, kind: str) -> dict[str, str]:
        if kind not in self._versions:
            self._versions[kind] = {id: item.version for id, item in self.by_kind[kind].items()}
        return self._versions[kind]

    @cached_property
    def _versions(self) -> dict[str, dict[str, str]]:
        return {}

    @property
    def code_versions(self) -> dict[str, str]:
        return self.versions("code")

    def version_of(self, name: str) -> str | None:
        """Of a code id or of a part of a footprint. The two kinds of name never collide."""
        return self.code_versions.get(name) or self.part_version(name)

    def files_opened(self, footprint: Collection[str]) -> list[str]:
        """The whole files among the code items that these parts of a footprint stand for."""
        paths = [path for path, name in map(split_part, footprint) if name is None]
        return [path for path in paths if path in self.code and self.code[path].role == "file"]

    @cached_property
    def code_fingerprint(self) -> str:
        """Changes when any code does."""
        versions = self.code_versions, self.part_version(ALL_CODE)
        return sha256(msgpack.encode(versions, order="sorted")).hexdigest()[:32]

    def enclosing(self, unit: Unit) -> list[Unit]:
        """The units around a claim, innermost first."""
        around = []
        while unit.within:
            unit = self.units[unit.within]
            around.append(unit)
        return around

    @cached_property
    def claims(self) -> dict[str, list[str]]:
        """The ids of the claims in each unit, at any depth."""
        claims: dict[str, list[str]] = {}
        for unit in self.units.values():
            if unit.within:
                for outer in self.enclosing(unit):
                    claims.setdefault(outer.id, []).append(unit.id)
        return claims

    def own_lines(self, item: Item) -> set[int]:
        """An item's line numbers, less those of the claims in it, which have their own versions."""
        lines = set(range(item.line, item.end_line + 1))
        for id in self.claims.get(item.id, ()):
            lines.difference_update(range(self.units[id].line, self.units[id].end_line + 1))
        return lines

    def section_of(self, unit: Unit) -> Unit:
        return self.enclosing(unit)[-1] if unit.within else unit

    def lineage(self, unit: Unit) -> tuple[str, ...]:
        """The version of a unit, then those of the units around it."""
        if not unit.within:
            return (unit.version,)
        return (unit.version, *(outer.version for outer in self.enclosing(unit)))

    @cached_property
    def names(self) -> UnitNames:
        return UnitNames(self.units)

    def units_tagged(self, tag: str, test: Test | None = None) -> tuple[str, ...]:
        """The units that a tag could mean. It is broken unless there is exactly one.

        Of several, a test's tag keeps meaning the one that the log already ties the test to.
        """
        found = self.names.find(tag)
        if len(found) > 1 and test is not None:
            tied = self.tied_to(test)
            return tuple(id for id in found if id in tied) or found
        return found

    def declared(self, test: Test) -> list[str]:
        """The ids of the units that a test's sound tags name."""
        units: list[str] = []
        by_unique_name = self.names.by_unique_name
        for tag in test.tags:
            if tag in by_unique_name:
                units.append(by_unique_name[tag])
            elif len(found := self.units_tagged(tag, test)) == 1:
                units += found
        return units
