"""The log's relations, each judged against today's items."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from surfex.engine.ledger import Key, Ledger, key_of
from surfex.model.config import Config
from surfex.model.entries import RELATION_TYPES, End, Logged
from surfex.model.items import Item, Location, Test, Unit
from surfex.model.scan import Scan
from surfex.model.status import State

_Index = dict[str, list["Link"]]


class Link(Struct, gc=False):
    """A relation and its state."""

    type: str
    source: str
    target: str
    tips: list[Logged]
    tip: Logged  # the one in force; any one of them in a conflict
    state: State
    trusted: bool

    @property
    def key(self) -> Key:
        return self.type, self.source, self.target

    @property
    def joined(self) -> bool:
        """Whether it stands between two items that exist."""
        return self.state in ("current", "dangling", "proposed", "conflicted")

    @property
    def retired_by_hand(self) -> bool:
        return self.state == "retired" and self.tip.basis == "judgement" and self.trusted


class Graph:
    def __init__(
        self,
        scan: Scan,
        ledger: Ledger,
        config: Config,
        signers: frozenset[str],
        trusted_files: frozenset[str],
    ) -> None:
        self.scan, self.ledger, self.config = scan, ledger, config
        self.trusted_files = trusted_files
        self.untrusted = _untrusted_recordings(ledger, signers)
        self.links: dict[Key, Link] = {}
        self.facts: dict[Key, list[Logged]] = {}  # marks, observations and endorsements
        self._indexes: dict[tuple[str, bool], _Index] = {}
        self._items = scan.by_kind
        for entry in ledger.tips:
            self._admit(entry)

    def add(self, entry: Logged) -> None:
        """Take in an entry that is being recorded."""
        link = self.links.get(key_of(entry))
        tips = link.tips if link else self.facts.get(key_of(entry), [])
        tips[:] = [tip for tip in tips if tip.id not in entry.parents]
        self._admit(entry)

    def _admit(self, entry: Logged) -> None:
        if entry.type not in RELATION_TYPES:
            self.facts.setdefault(key_of(entry), []).append(entry)
            return
        source, target = entry.ends
        key = (entry.type, source.id, target.id)
        if link := self.links.get(key):
            link.tips.append(entry)
            self._judge_tips(link)
            return
        trusted = entry.recording not in self.untrusted
        link = self.links[key] = Link(*key, [entry], entry, self.state_of(entry), trusted)
        for (type, inward), index in self._indexes.items():
            if type == link.type:
                index.setdefault(link.target if inward else link.source, []).append(link)

    def _judge_tips(self, link: Link) -> None:
        link.tips.sort(key=lambda tip: (tip.at, tip.id, tip.recording))
        link.tip = next(filter(self.trusts, link.tips), link.tips[0])
        link.trusted = self.trusts(link.tip)
        agree = len({_judgement(tip) for tip in link.tips}) == 1
        link.state = self.state_of(link.tip) if agree else "conflicted"

    def state_of(self, tip: Logged) -> State:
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
        return "dangling" if changed else "proposed" if tip.basis == "proposed" else "current"

    def item(self, end: End) -> Item | None:
        return self._items[end.kind].get(end.id)

    def location(self, end: End) -> Location | None:
        item = self.item(end)
        return item.location if item else None

    def changed(self, end: End) -> bool:
        item = self.item(end)
        return end.version is not None and (item is None or item.version != end.version)

    def trusts(self, entry: Logged) -> bool:
        return entry.recording not in self.untrusted

    def into(self, type: str, target: str) -> Sequence[Link]:
        return self._index(type, inward=True).get(target, ())

    def out_of(self, type: str, source: str) -> Sequence[Link]:
        return self._index(type, inward=False).get(source, ())

    def _index(self, type: str, inward: bool) -> _Index:
        index = self._indexes.get((type, inward))
        if index is None:
            index = self._indexes[type, inward] = {}
            for link in self.of_type(type):
                index.setdefault(link.target if inward else link.source, []).append(link)
        return index

    def of_type(self, type: str) -> list[Link]:
        return [link for link in self.links.values() if link.type == type]

    def live(self, type: str, source: str, target: str) -> Link | None:
        link = self.links.get((type, source, target))
        return link if link and link.state != "retired" else None

    def related_ids(self) -> set[str]:
        live = [link for link in self.links.values() if link.state != "retired"]
        return {link.source for link in live} | {link.target for link in live}

    @cached_property
    def claims(self) -> dict[str, list[str]]:
        """The blocks and hints in each unit, at any depth."""
        claims: dict[str, list[str]] = {}
        for unit in self.scan.units.values():
            if unit.within:
                for outer in self.scan.enclosing(unit):
                    claims.setdefault(outer.id, []).append(unit.id)
        return claims

    def into_or_within(self, type: str, unit: str) -> list[Link]:
        """The joined relations to a unit and to the claims in it."""
        index = self._index(type, inward=True)
        links = [link for link in index.get(unit, ()) if link.joined]
        for claim in self.claims.get(unit, ()):
            links += [link for link in index.get(claim, ()) if link.joined]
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
        around = [outer for unit in units for outer in self.scan.enclosing(unit)]
        return list({unit.id: unit for unit in (*units, *around)}.values())

    def observed(self, type: str, test: str, version: str) -> bool:
        return any(map(self.trusts, self.facts.get((type, test, version), ())))

    def proven_by(self, test: Test) -> str | None:
        """The basis that this version of a test can give to the code it exercises."""
        if self.observed("red_green", test.id, test.version):
            return "evidence"
        if test.file in self.trusted_files and self.observed("baseline", test.id, test.version):
            return "baseline"
        return None

    def marks(self) -> Iterator[Logged]:
        """The marks and withdrawals on units that still read as they did when marked."""
        for (type, _, _), tips in self.facts.items():
            if type == "needs_update":
                yield from (tip for tip in tips if not self.changed(tip.ends[0]))


def _judgement(tip: Logged) -> tuple[object, ...]:
    """What two tips must share to agree. Two retirements do, whatever versions they saw."""
    if tip.op == "retire":
        return tip.op, tip.basis
    return tip.op, tip.basis, tip.ends, tip.around


def _untrusted_recordings(ledger: Ledger, signers: frozenset[str]) -> set[str]:
    untrusted = {id for id, signed in ledger.recordings.items() if signed.key not in signers}
    endorsements = [tip for tip in ledger.tips if tip.op == "endorse"] if untrusted else []
    while endorsed := {
        entry.ends[1].id
        for entry in endorsements
        if entry.recording not in untrusted and entry.ends[1].id in untrusted
    }:
        untrusted -= endorsed
    return untrusted
