"""Which ids of the log stand in the scan under another name."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection

from surfex.engine.graph import Graph, Link
from surfex.model.entries import End
from surfex.model.items import Item, Unit
from surfex.model.pages import when_archived

_FOLLOWING_FACTS = ("needs_update", "inspection")


def find_moves(graph: Graph) -> dict[str, Item]:
    """Old ids, each with the only unrelated item that has its version.

    An old id may still exist: when a list is renumbered, its ids shift onto each other's texts.
    """
    lost = _lost_ends(graph)
    moves = _openspec_moves(graph, lost)
    lost = {end for end in lost if end.id not in moves}
    if not lost:
        return moves
    versions, taken = {end.version for end in lost}, {item.id for item in moves.values()}
    alike = [item for item in graph.scan.items() if item.version in versions]
    related = _related(graph, alike) | taken
    new = [item for item in alike if item.id not in related]
    # Each file first: boilerplate in another file must not draw a proof away.
    moves |= _within_files(lost, new)
    taken = {item.id for item in moves.values()}
    gone = {end for end in lost if end.id not in moves and graph.item(end) is None}
    moves |= match_moves(gone, [item for item in new if item.id not in taken])
    return {old: item for old, item in moves.items() if _is_likely(graph, old, item)}


def has_left(graph: Graph, end: End) -> bool:
    """Whether what this end recorded is no longer under its id."""
    item = graph.item(end)
    if isinstance(item, Unit):
        return graph.changed(end) or item.replaced_by is not None
    return item is None


def _lost_ends(graph: Graph) -> set[End]:
    lost = {
        end
        for link in graph.links.values()
        if link.state in ("orphaned", "dangling")
        for end in link.tip.ends
        if end.version and has_left(graph, end)
    }
    ends = [tip.ends[0] for tip in graph.tips_of(*_FOLLOWING_FACTS) if tip.op != "retire"]
    # An inspection is copied when it moves, so the old one is still there.
    followed = {end.version for end in ends if not has_left(graph, end)}
    return lost | {end for end in ends if end.version not in followed}


def _openspec_moves(graph: Graph, lost: Collection[End]) -> dict[str, Item]:
    """OpenSpec knows a requirement by its name, so these hold whatever became of the text."""
    units, moves = graph.scan.units, dict[str, Item]()
    if "openspec" not in graph.config.requirements.forms:
        return moves
    ids = {end.id for end in lost if end.kind == "spec"}
    for id, unit in units.items():
        if unit.replaced_by and (id in ids or _links_of(graph, id)):
            moves[id] = units[unit.replaced_by]
    for id in ids - units.keys():
        if archived := units.get(when_archived(id) or ""):
            moves[id] = units[archived.replaced_by or archived.id]
    return moves


def _links_of(graph: Graph, unit: str) -> list[Link]:
    into = (graph.into(type, unit) for type in ("verifies", "implements", "refines", "depends_on"))
    out_of = (graph.out_of(type, unit) for type in ("refines", "depends_on"))
    return [link for links in (*into, *out_of) for link in links if link.state != "retired"]


def _related(graph: Graph, items: list[Item]) -> set[str]:
    """The items that the log already has at this version. They cannot be the end of a move."""
    others = [item.id for item in items if not isinstance(item, Unit)]
    related = graph.related_ids().intersection(others) if others else set()
    for unit in items:
        if isinstance(unit, Unit):
            end = End("spec", unit.id, unit.version)
            is_recorded = any(end in link.tip.ends for link in _links_of(graph, unit.id))
            if is_recorded or unit.replaced_by or _was_untested(graph, unit):
                related.add(unit.id)
    return related


def _was_untested(graph: Graph, unit: Unit) -> bool:
    """Whether the backlog has this very unit, and no test has had it since."""
    in_backlog = ("backlog", unit.id, unit.version) in graph.facts
    return in_backlog and not graph.into("verifies", unit.id)


def _within_files(lost: Collection[End], new: list[Item]) -> dict[str, Item]:
    """Rules that have one text keep their order."""
    olds: dict[tuple[str, str | None], list[str]] = defaultdict(list)
    news: dict[tuple[str, str | None], list[Unit]] = defaultdict(list)
    for end in lost:
        if end.kind == "spec":
            olds[end.id.partition("#")[0], end.version].append(end.id)
    for unit in new:
        if isinstance(unit, Unit) and unit.role == "rule" and unit.has_text:
            news[unit.file, unit.version].append(unit)
    moves: dict[str, Item] = {}
    for key in sorted(olds.keys() & news.keys()):
        if len(olds[key]) == len(news[key]):
            moves.update(zip(sorted(olds[key], key=_in_natural_order), news[key], strict=True))
    return moves


def _in_natural_order(id: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), id)


def _is_likely(graph: Graph, old: str, new: Item) -> bool:
    """Many constants and empty sections share a version, so their moves need a second sign."""
    scan = graph.scan
    if _own_name(old) == _own_name(new.id) or new.role == "rule":
        return True
    if isinstance(new, Unit) and not new.has_text:
        held = {link.source for link in graph.into("refines", old)}
        return not held.isdisjoint(graph.claims.get(new.id, ()))
    if new.role not in ("constant", "module"):
        return True
    units = [scan.units.get(link.target) for link in graph.out_of("implements", old)]
    tests = [scan.tests.get(link.source) for link in graph.into("tests", old)]
    cited = any(new.id in scan.cited_by(unit) for unit in units if unit)
    return cited or any(new.id in scan.called_by(test) for test in tests if test)


def match_moves(gone: set[End], new: list[Item]) -> dict[str, Item]:
    """Pair what is gone with what is new, where their versions leave no doubt."""
    # Copies with one version are told apart by their own name, as when their parent is renamed.
    moves = _one_to_one(gone, new, _own_name)
    taken = {item.id for item in moves.values()}
    rest = {end for end in gone if end.id not in moves}
    return moves | _one_to_one(rest, [item for item in new if item.id not in taken], lambda _: "")


def _one_to_one(gone: set[End], new: list[Item], name: Callable[[str], str]) -> dict[str, Item]:
    olds: dict[object, list[str]] = defaultdict(list)
    news: dict[object, list[Item]] = defaultdict(list)
    for end in sorted(gone, key=lambda end: (end.id, end.version)):
        olds[end.kind, end.version, name(end.id)].append(end.id)
    for item in new:
        news[item.kind, item.version, name(item.id)].append(item)
    return {ids[0]: news[key][0] for key, ids in olds.items() if len(ids) == len(news[key]) == 1}


def _own_name(id: str) -> str:
    return re.split(r"[#/.:](?!\d+$)", id)[-1]


def find_arrivals(graph: Graph) -> dict[str, Item]:
    """Planned names that have come to exist, but as an alias: of several ids, a related one."""
    return {
        end.id: graph.scan.code[max(ids, key=lambda id: bool(graph.out_of("implements", id)))]
        for link in graph.links.values()
        if link.state == "planned"
        for end in link.tip.ends
        if end.kind == "code" and graph.item(end) is None and (ids := graph.scan.code_named(end.id))
    }
