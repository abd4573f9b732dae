"""The log's relations, each judged against today's items."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from surfex.engine import outline
from surfex.engine.footprints import Footprints
from surfex.engine.ledger import Key, Ledger, Link, TipSet, key_of, tip_set_of
from surfex.model.basis import Basis, validates
from surfex.model.config import Config
from surfex.model.entries import RELATION_TYPES, End, Logged, RelationType
from surfex.model.grammar import END_KINDS
from surfex.model.items import Item, Location, Test, Unit
from surfex.model.scan import Scan
from surfex.model.status import RelationState

__all__ = ["Graph", "Link"]

_Index = dict[str, list[Link]]


class Graph:
    def __init__(
        self,
        scan: Scan,
        ledger: Ledger,
        config: Config,
        signers: frozenset[str],
        trusted_files: frozenset[str],
        footprints: Footprints | None = None,
    ) -> None:
        """`footprints` takes the place of the ledger's own."""
        self.scan, self.ledger, self.config = scan, ledger, config
        self.trusted_files = trusted_files
        self._items = scan.by_kind
        links = ledger.links()
        self.links: dict[Key, Link] = {
            (link.type, link.source, link.target): link for link in links
        }
        self.facts = {(fact.type, fact.source, fact.target): fact for fact in ledger.facts()}
        self.untrusted = self._untrusted_recordings(signers)
        self.footprints = footprints or Footprints(
            ledger.footprints(), scan, self.untrusted, config.ci_only
        )
        self._indexes: dict[tuple[str, bool], _Index] = {}
        self._by_type: dict[str, list[Link]] = {type: [] for type in RELATION_TYPES}
        for link in links:
            self._by_type[link.type].append(link)
        for type in RELATION_TYPES:
            for link in self._in_doubt(type):
                self._judge(link)

    def add(self, entry: Logged) -> None:
        """Apply an entry that is being recorded, and judge again the relations that it changes."""
        if entry.type == "footprint":
            self.footprints.add(entry)
            for test in {*entry.tests, *entry.outcomes}:
                for link in self.out_of("tests", test):
                    if link.state == "dangling":
                        self._judge(link)
            return
        key = key_of(entry)
        tip_set = self.links.get(key) or self.facts.get(key)
        if tip_set is None:
            tip_set = self._admit(tip_set_of(key, [entry]))
        else:
            tip_set.unpacked = [
                *(tip for tip in tip_set.tips if tip.id not in entry.parents),
                entry,
            ]
        if isinstance(tip_set, Link):
            self._judge(tip_set)

    def _admit(self, tip_set: TipSet) -> TipSet:
        if not isinstance(tip_set, Link):
            self.facts[tip_set.key] = tip_set
            return tip_set
        self.links[tip_set.key] = tip_set
        self._by_type[tip_set.type].append(tip_set)
        for (type, inward), index in self._indexes.items():
            if type == tip_set.type:
                index.setdefault(tip_set.target if inward else tip_set.source, []).append(tip_set)
        return tip_set

    def _in_doubt(self, type: RelationType) -> list[Link]:
        """The relations that cannot be seen to be current without unpacking their tips."""
        links = self._by_type[type]
        if self.untrusted or len(END_KINDS[type]) > 1:
            return links
        [kinds] = END_KINDS[type]
        sources, targets = (self.scan.versions(kind).get for kind in kinds)
        doubted = [
            link for link in links if link.holds_at != (sources(link.source), targets(link.target))
        ]
        if type == "tests":
            return [link for link in doubted if not self._is_covered_by_footprint(link)]
        return doubted

    def _is_covered_by_footprint(self, tests: Link) -> bool:
        is_sound = tests.holds_at is not None and tests.target in self.scan.code
        return is_sound and self._has_footprint(tests.source)

    def _has_footprint(self, test: str) -> bool:
        """A test with a footprint is due when its code changes, so `tests` need not dangle too."""
        return test in self.scan.tests and self.footprints.has(test)

    def _judge(self, link: Link) -> None:
        tips = link.tips
        if len(tips) > 1:
            tips.sort(key=lambda tip: (not self.trusts(tip), tip.at, tip.id, tip.recording))
        agree = all(_agreement_key(tip) == _agreement_key(tips[0]) for tip in tips[1:])
        link.state = self.state_of(tips[0]) if agree else "conflicted"
        link.ends_exist = link.state in ("current", "dangling", "proposed") or (
            link.state == "conflicted" and all(map(self.item, tips[0].ends))
        )
        link.basis, link.tests, link.trusted = tips[0].basis, tips[0].tests, self.trusts(tips[0])

    def _untrusted_recordings(self, signers: frozenset[str]) -> set[str]:
        recordings = self.ledger.recordings
        untrusted = {id for id, signed in recordings.items() if signed.signer not in signers}
        endorsements = list(self.tips_of("signer")) if untrusted else []
        while True:  # a recording that has just been endorsed may endorse others
            endorsed = {it.ends[1].id for it in endorsements if it.recording not in untrusted}
            if untrusted.isdisjoint(endorsed):
                return untrusted
            untrusted -= endorsed

    def state_of(self, tip: Logged) -> RelationState:
        if tip.op == "retire":
            return "retired"
        planned = changed = False
        for end in tip.ends:
            item = self._items[end.kind].get(end.id)
            if item is None:
                if end.version:
                    return "orphaned"
                planned = True
            elif item.version != end.version and end.version:
                changed = True
        if planned:
            return "planned"
        if tip.type == "tests" and tip.basis == "evidence" and self._has_footprint(tip.ends[0].id):
            return "current"
        if changed or (tip.items and self.changed_expectations(tip)):
            return "dangling"
        return "current" if validates(tip.basis) else "proposed"

    def item(self, end: End) -> Item | None:
        return self._items[end.kind].get(end.id)

    def location(self, end: End) -> Location | None:
        item = self.item(end)
        return item.location if item else None

    def changed(self, end: End) -> bool:
        item = self.item(end)
        return end.version is not None and (item is None or item.version != end.version)

    def changed_expectations(self, verifies: Logged) -> list[str]:
        """The files of expected values, and the like, that differ from when it was validated."""
        return [
            part for part, then in verifies.items.items() if self.scan.part_version(part) != then
        ]

    def test_changed(self, verifies: Logged) -> bool:
        return self.changed(verifies.ends[0]) or bool(self.changed_expectations(verifies))

    def passes(self, test: str) -> bool:
        """Whether a validated test is on record as passing on today's code."""
        footprints, item = self.footprints, self.scan.tests[test]
        if item.deviation is not None or footprints.gained_skip(item):
            return False
        if footprints.has(test):
            return footprints.is_green(test)
        links = self.out_of("verifies", test)  # as 0.1 recorded it
        return bool(self.proven_by(item)) or any(link.tip.red is None for link in links)

    def trusts(self, entry: Logged) -> bool:
        return entry.recording not in self.untrusted

    def into(self, type: RelationType, target: str) -> Sequence[Link]:
        return self._index(type, inward=True).get(target, ())

    def out_of(self, type: RelationType, source: str) -> Sequence[Link]:
        return self._index(type, inward=False).get(source, ())

    def _index(self, type: RelationType, inward: bool) -> _Index:
        index = self._indexes.get((type, inward))
        if index is None:
            index = self._indexes[type, inward] = {}
            for link in self.of_type(type):
                index.setdefault(link.target if inward else link.source, []).append(link)
        return index

    def of_type(self, type: RelationType) -> list[Link]:
        return self._by_type[type].copy()

    def tips_at(self, key: Key) -> list[Logged]:
        tip_set = self.links.get(key) or self.facts.get(key)
        return tip_set.tips if tip_set else []

    def tips_of(self, *types: str) -> Iterator[Logged]:
        """The marks, observations or endorsements of these types."""
        return (tip for fact in self.facts.values() if fact.type in types for tip in fact.tips)

    def live(self, type: RelationType, source: str, target: str) -> Link | None:
        link = self.links.get((type, source, target))
        return link if link and link.state != "retired" else None

    def related_ids(self, but: str = "") -> set[str]:
        types = [links for type, links in self._by_type.items() if type != but]
        live = [link for links in types for link in links if link.state != "retired"]
        return {link.source for link in live} | {link.target for link in live}

    @property
    def claims(self) -> dict[str, list[str]]:
        return self.scan.claims

    @cached_property
    def overviews(self) -> set[str]:
        return outline.overviews(self.scan.units)

    def into_or_within(self, type: RelationType, unit: str) -> list[Link]:
        """The relations to a unit and to its claims, of those whose ends both exist."""
        index, links = self._index(type, True), []
        for id in (unit, *self.claims.get(unit, ())):
            for link in index.get(id, ()):
                if link.ends_exist:
                    links.append(link)
        return links

    @cached_property
    def declared(self) -> dict[str, list[str]]:
        """The units that each tagged test says it verifies."""
        return {id: self.scan.declared(test) for id, test in self.scan.tests.items() if test.tags}

    @cached_property
    def tagging(self) -> dict[str, list[Test]]:
        """The tests that tag each unit."""
        tagging: dict[str, list[Test]] = {}
        for test, units in self.declared.items():
            for unit in units:
                tagging.setdefault(unit, []).append(self.scan.tests[test])
        return tagging

    @cached_property
    def deviations(self) -> dict[str, list[Test]]:
        """The deviation tests of each unit, counted for the units around it too."""
        found: dict[str, list[Test]] = {}
        for test in self.scan.tests.values():
            if test.deviation is not None:
                for unit in self.with_enclosing(self.scan.declared(test)):
                    found.setdefault(unit.id, []).append(test)
        return found

    def with_enclosing(self, ids: Sequence[str]) -> list[Unit]:
        units = [self.scan.units[id] for id in ids]
        around = [outer for unit in units if unit.within for outer in self.scan.enclosing(unit)]
        return list({unit.id: unit for unit in (*units, *around)}.values())

    @cached_property
    def trusts_all_tests(self) -> bool:
        return self.trusted_files.issuperset([test.file for test in self.scan.tests.values()])

    def has_fact(self, type: str, test: str, version: str) -> bool:
        fact = self.facts.get((type, test, version))
        return fact is not None and (not self.untrusted or any(map(self.trusts, fact.tips)))

    def proven_by(self, test: Test) -> Basis | None:
        """The basis that this version of a test can give to the code it exercises."""
        if self.has_fact("red_green", test.id, test.version):
            return "evidence"
        if test.file in self.trusted_files and self.has_fact("baseline", test.id, test.version):
            return "baseline"
        return None

    def baseline(self) -> Logged | None:
        """An entry of the baseline, once that has been taken."""
        return next(filter(self.trusts, self.tips_of("baseline")), None)

    def stray_marks(self) -> list[Logged]:
        """The open marks whose unit is gone, perhaps only to another id."""
        marks = (tip for tip in self.tips_of("needs_update") if tip.op == "mark")
        return [mark for mark in marks if self.item(mark.ends[0]) is None]

    def marks(self) -> Iterator[Logged]:
        """The marks and withdrawals on units that still read as they did when marked."""
        return (tip for tip in self.tips_of("needs_update") if not self.changed(tip.ends[0]))


def _agreement_key(tip: Logged) -> tuple[object, ...]:
    """What two tips must share to agree. Two retirements agree whatever their versions."""
    if tip.op == "retire":
        return tip.op, tip.basis
    return tip.op, tip.basis, tip.ends, tip.around, tip.items
