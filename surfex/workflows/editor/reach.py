"""Finds the items that the edits since the last whole verdict can reach, to judge only those.

An item's verdict rests on the items tied to it, and on those tied to them in turn. So a set of
items with no tie that leaves it is judged alone just as it is in the whole project. The set starts
from what was edited, what had a problem already and what is open. All else had no problem, and
nothing that it rests on has changed.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import TypeVar

from msgspec.structs import replace

from surfex.engine.footprints import Footprints
from surfex.engine.graph import Graph, Link
from surfex.model.entries import RELATION_TYPES
from surfex.model.items import Item, Test, Unit
from surfex.model.scan import Scan
from surfex.model.status import Status
from surfex.workspace.project_snapshot import ProjectSnapshot

ItemT = TypeVar("ItemT", bound=Item)

_MOST_REACHED = 0.25  # of all items; past that, judging them all is as quick


class EditReach:
    """For the whole verdict of one worktree and one log."""

    def __init__(self, state: ProjectSnapshot, graph: Graph, status: Status) -> None:
        self._state, self._graph, self._status = state, graph, status

    def graph_for(self, state: ProjectSnapshot, open_files: Collection[str]) -> Graph | None:
        """None if only the whole project will do."""
        if not self._applies_to(state):
            return None
        scan = state.scan
        ids = self._closure(scan, self._starts(state, open_files))
        if ids is None:
            return None
        part = replace(
            scan,
            units=_only(scan.units, ids),
            code=_only(scan.code, ids),
            tests=_only(scan.tests, ids),
            classes=_only(scan.classes, ids),
        )
        part.names = scan.names  # a tag is told apart from every other unit's names
        ledger, trusted = state.ledger.about(ids), state.tree.selection.trusted
        return Graph(part, ledger, state.config, state.signers, trusted)

    def _applies_to(self, state: ProjectSnapshot) -> bool:
        """A minimum counts every item, and OpenSpec ties units by their names alone."""
        config, before = state.config, self._state
        if config.completeness.min or "openspec" in config.requirements.forms:
            return False
        return (config, state.signers, state.pins) == (before.config, before.signers, before.pins)

    def _starts(self, state: ProjectSnapshot, open_files: Collection[str]) -> Iterator[str]:
        scan, graph, before = state.scan, self._graph, self._graph.scan
        yield from self._troubled
        for kind, items in scan.by_kind.items():
            old = before.by_kind[kind]
            yield from list(items)[:1]  # advice asks whether a kind has any items left
            yield from old.keys() - items.keys()
            for id, item in items.items():
                if item.file in open_files or old.get(id) != item:
                    yield id
        if scan.units != before.units:
            for tag, (meant, tests) in self._tags.items():
                if scan.names.find(tag) != meant:
                    yield from tests
        for name, units in self._citing.items():
            if _answer(scan, name) != _answer(before, name):
                yield from units
        packed = state.ledger.packed_footprints
        yield from Footprints(packed, scan, graph.untrusted, state.config.ci_only).outdated
        for link in self._with_expected_values:
            if any(scan.part_version(part) != then for part, then in link.tip.items.items()):
                yield link.source

    def _closure(self, scan: Scan, starts: Iterable[str]) -> set[str] | None:
        reached = set(starts)
        pending, ties = list(reached), _Ties(scan, self._graph)
        most = _MOST_REACHED * sum(map(len, scan.by_kind.values()))
        while pending and len(reached) <= most:
            new = set(ties.of(pending.pop())) - reached
            reached |= new
            pending += new
        return None if pending else reached

    @cached_property
    def _troubled(self) -> set[str]:
        """With every inspection, which ties a unit to code outside of any relation."""
        status, graph = self._status, self._graph
        ids = {end.id for relation in status.relations for end in relation.ends}
        for finding in status.findings:
            if finding.flag != "new":  # it is shown only in open files
                ids.update(filter(None, (finding.id, finding.other)))
        for tip in graph.tips_of("inspection", "needs_update"):
            ids.update([tip.ends[0].id, *tip.items])
        return ids | graph.footprints.outdated

    @cached_property
    def _tags(self) -> dict[str, tuple[tuple[str, ...], list[str]]]:
        """What each tag could mean, and the tests that have it."""
        scan, tags = self._graph.scan, dict[str, tuple[tuple[str, ...], list[str]]]()
        for test in scan.tests.values():
            for tag in test.tags:
                tags.setdefault(tag, (scan.names.find(tag), []))[1].append(test.id)
        return tags

    @cached_property
    def _citing(self) -> dict[str, list[str]]:
        citing = defaultdict(list)
        for unit in self._graph.scan.units.values():
            for citation in unit.citations:
                citing[citation.name].append(unit.id)
        return citing

    @cached_property
    def _with_expected_values(self) -> list[Link]:
        links = self._graph.of_type("verifies")
        return [link for link in links if link.holds_at is None and link.tip.items]


class _Ties:
    """All that the engine may follow from one item, in today's scan and in the log."""

    def __init__(self, scan: Scan, before: Graph) -> None:
        self._scan, self._before = scan, before
        self._units_by_file: dict[str, list[str]] = defaultdict(list)
        self._by_version: dict[str | None, list[str]] = defaultdict(list)
        for unit in scan.units.values():
            self._units_by_file[unit.file].append(unit.id)
        for item in scan.items():
            self._by_version[item.version].append(item.id)

    def of(self, id: str) -> Iterator[str]:
        scan, before = self._scan, self._before
        items = [items[id] for items in scan.by_kind.values() if id in items]
        for type in RELATION_TYPES:
            for link in (*before.into(type, id), *before.out_of(type, id)):
                yield from (link.source, link.target)
                # What a relation recorded may have moved to another id.
                for end in link.tip.ends:
                    if end.id == id and all(item.version != end.version for item in items):
                        yield from self._by_version.pop(end.version, ())
        for item in items:
            yield from self._in_source(item)

    def _in_source(self, item: Item) -> Iterator[str]:
        if isinstance(item, Test):
            yield from (id for tag in item.tags for id in self._scan.names.find(tag))
        elif isinstance(item, Unit):
            # Which units are requirements depends on their file, and the backlog goes by text.
            yield from self._units_by_file.pop(item.file, ())
            yield from self._by_version.pop(item.version, ()) if item.has_text else ()
            yield from self._scan.cited_by(item)
            yield from (test.id for test in self._before.tagging.get(item.id, ()))


def _answer(scan: Scan, name: str) -> object:
    return name in scan.code or scan.lookup(name)


def _only(items: dict[str, ItemT], ids: Collection[str]) -> dict[str, ItemT]:
    return {id: item for id, item in items.items() if id in ids}
