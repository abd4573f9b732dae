"""Follows the ties from what has changed, and has the engine judge only the items in reach."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from surfex.engine import tags, totals
from surfex.engine.footprints import Footprints, Suspects
from surfex.engine.graph import Graph
from surfex.engine.ledger import Link, can_extend, fold
from surfex.engine.status import assess, sum_up
from surfex.model.entries import RELATION_TYPES, End, Logged, Recording
from surfex.model.items import Item
from surfex.model.status import Checks, Status
from surfex.workspace.reach import last_verdict, ties
from surfex.workspace.reach.changes import ScanChanges
from surfex.workspace.reach.last_verdict import ItemTies, OutOfReach
from surfex.workspace.view import RecentRecordings

if TYPE_CHECKING:
    from surfex.engine.recorder import Recorder
    from surfex.workspace.project_snapshot import ProjectSnapshot

ItemT = TypeVar("ItemT", bound=Item)

# An entry of another type, such as an endorsement, can change the verdict on any item.
_LOCAL_TYPES = {*RELATION_TYPES, "footprint", "red_green", "baseline", "needs_update", "inspection"}


class EditReach:
    def __init__(self, snapshot: ProjectSnapshot, changes: ScanChanges) -> None:
        self._snapshot, self._scan, self._changes = snapshot, snapshot.scan, changes
        self._stored, self._last = changes.stored, changes.stored.verdict
        self.recordings = self._recordings_since()
        self._entries = [entry for recording in self.recordings for entry in recording.entries]

    def judge(
        self, also: Iterable[str] = (), recorder: Recorder | None = None
    ) -> tuple[Graph, Status]:
        """The graph of the items in reach and in `also`, and the status of the whole project.

        With a recorder, they are as they will be once its entries are in the view.
        """
        unsigned = recorder.logged if recorder else []
        footprints = recorder.graph.footprints if recorder else self._new_footprints()
        reached = self._reached(also, footprints, unsigned)
        links = [link for tied in reached.values() for link in tied.links]
        graph = self._graph(reached, links, footprints, self._borrowed(reached, links))
        for entry in unsigned:
            if entry.type != "footprint":
                graph.add(entry)
        found = assess(graph, Checks())
        # Borrowed code seems to lack the relations that are not in reach.
        findings = [f for f in found.findings if f.id in reached or f.flag not in ("new", "unmet")]
        findings += [note for note in self._last.notes if note.id not in reached]
        counted = Counter(self._last.totals)
        counted.subtract(totals.count(links, filter(None, (t.standing for t in reached.values()))))
        counted.update(found.totals)
        whole = found._replace(findings=findings, totals=counted)
        return graph, sum_up(whole, self._scan, graph.config, Checks())

    def graph_to_record(self, tests: Iterable[str]) -> Graph:
        """For recording what runs of the tests in doubt, and of these tests, show of changed code.

        The rules for a tag that is not settled, and for a rename, ask about the relations of any
        code at all. So they need the whole graph.
        """
        footprints = self._new_footprints()  # the recorder will change them
        reached = self._reached(tests, footprints)
        links = [link for tied in reached.values() for link in tied.links]
        # A run can show any code to implement a unit, and its excuse must then be retired.
        graph = self._graph(reached, links + self._stored.excuses(), footprints, code=None)
        states = {link.state for link in graph.links.values()}
        if states & {"orphaned", "planned", "conflicted"} or any(tags.open_tags(graph)):
            raise OutOfReach
        return graph

    def _recordings_since(self) -> list[Recording]:
        snapshot, ledger = self._snapshot, self._last.ledger
        if not snapshot.log_tip or snapshot.signers != self._last.signers:
            raise OutOfReach
        recent = RecentRecordings(snapshot.workspace.repo, snapshot.log_tip, snapshot.cache)
        if not recent.log_still_has(self._last.log_tip):
            raise OutOfReach
        new = recent.beyond(ledger.recordings, snapshot.pins)
        if not can_extend(ledger, new, snapshot.pins):
            raise OutOfReach
        entries = [entry for recording in new for entry in recording.entries]
        if any(each.key not in snapshot.signers or each.format == 1 for each in new):
            raise OutOfReach
        if entries and any(each.format == 1 for each in ledger.recordings.values()):
            from surfex.migrations.entries import need_translating

            if need_translating(entries):
                raise OutOfReach
        return new

    def _new_footprints(self) -> Footprints:
        """The footprints of every test, with only what has changed compared with the scan."""
        table = self._last.ledger.footprints()
        entries = [entry for entry in self._entries if entry.type == "footprint"]
        table.add(entries)
        parts = {part for entry in entries for part, _, _ in entry.parts}
        parts.update(self._last.suspects, *map(table.parts_in, self._changes.edited))
        suspects = Suspects(parts, self._changes.touched.union(_named_in(entries)))
        return Footprints(table, self._scan, (), self._snapshot.config.ci_only, suspects)

    def _reached(
        self, also: Iterable[str], footprints: Footprints, unsigned: Sequence[Logged] = ()
    ) -> dict[str, ItemTies]:
        entries = [*self._entries, *unsigned]
        if not _LOCAL_TYPES.issuperset(entry.type for entry in entries):
            raise OutOfReach
        reached: dict[str, ItemTies] = {}
        self._follow([*also, *self._changes.touched, *_named_in(entries)], reached)
        self._follow([*footprints.outdated, *footprints.changed, *footprints.skipping()], reached)
        for items in (self._scan.units, self._scan.tests):
            if items.keys().isdisjoint(reached):  # advice asks whether a kind has any items left
                self._follow(islice(items, 1), reached)
        # What was recorded under one id may have moved to any item that has its version.
        ends = [end for entry in (*entries, *self._searched_tips) for end in entry.ends]
        while True:
            ends += (end for tied in reached.values() for end in _recorded_ends(tied))
            lost = {end.version for end in ends if self._may_have_moved(end)}
            alike = {item.id for item in self._scan.items() if item.version in lost} if lost else ()
            if all(id in reached for id in alike):
                return reached
            self._follow(alike, reached)

    def _follow(self, names: Iterable[str], reached: dict[str, ItemTies]) -> None:
        pending, most = set(names), last_verdict.most_reached(self._scan)
        while pending := {name for name in pending if name not in reached}:
            if len(reached) + len(pending) > most:
                raise OutOfReach
            reached.update({name: self._stored.ties(name) for name in pending})
            pending = {other for name in pending for other in reached[name].others}

    @cached_property
    def _searched_tips(self) -> list[Logged]:
        facts = self._last.ledger.facts()
        return [tip for fact in facts if fact.type not in ties.FACTS_BY_ITEM for tip in fact.tips]

    def _may_have_moved(self, end: End) -> bool:
        items = self._scan.by_kind.get(end.kind)
        if items is None or end.version is None:
            return False
        item = items.get(end.id)
        return item is None or (end.kind == "spec" and item.version != end.version)

    def _borrowed(self, reached: Collection[str], links: list[Link]) -> set[str]:
        """The code that the items in reach refer to."""
        scan = self._scan
        ids = {id for link in links for id in (link.source, link.target)}
        for id in scan.units.keys() & reached:
            ids.update(citation.name for citation in scan.units[id].citations)
        return ids.union(islice(scan.code, 1))

    def _graph(
        self,
        reached: dict[str, ItemTies],
        links: list[Link],
        footprints: Footprints,
        code: set[str] | None,
    ) -> Graph:
        """It has the code that is in reach or in `code`. For None, it has all the code."""
        snapshot, scan, stored = self._snapshot, self._scan, self._last.ledger
        facts = [fact for tied in reached.values() for fact in tied.facts]
        news = [_without_footprints(recording) for recording in self.recordings]
        ledger = fold(news, stored.with_only([*stored.facts(), *facts, *links]))
        part = replace(
            scan,
            units=_only(scan.units, reached),
            tests=_only(scan.tests, reached),
            code=scan.code if code is None else _only(scan.code, code.union(reached)),
        )
        part.names = scan.names  # a tag is told apart from the names of every unit
        trusted = snapshot.tree.selection.trusted
        return Graph(part, ledger, snapshot.config, snapshot.signers, trusted, footprints)


def _named_in(entries: Iterable[Logged]) -> Iterator[str]:
    for entry in entries:
        yield from (end.id for end in entry.ends)
        if entry.type == "footprint":
            yield from (*entry.tests, *entry.outcomes)
        elif entry.type == "inspection":
            yield from entry.items


def _recorded_ends(tied: ItemTies) -> Iterator[End]:
    for link in tied.links:
        for tip in link.tips if link.state != "retired" else ():
            yield from tip.ends


def _without_footprints(recording: Recording) -> Recording:
    return replace(recording, entries=[e for e in recording.entries if e.type != "footprint"])


def _only(items: dict[str, ItemT], ids: Collection[str]) -> dict[str, ItemT]:
    """In the order of the scan, which decides between units that have one text."""
    return {id: items[id] for id in filter(ids.__contains__, items)}
