"""Which ids that are gone from the scan stand there under a new name."""

import re
from collections import defaultdict
from collections.abc import Callable

from surfex.engine.graph import Graph
from surfex.model.entries import End
from surfex.model.items import Item, Unit


def find_moves(graph: Graph) -> dict[str, Item]:
    """Old ids, each with the only unrelated item that has its version."""
    gone = {
        end
        for link in graph.links.values()
        if link.state == "orphaned"
        for end in link.tip.ends
        if end.version and graph.item(end) is None
    }
    gone.update(mark.ends[0] for mark in graph.stray_marks())
    if not gone:
        return {}
    related, versions = graph.related_ids(), {end.version for end in gone}
    new = [
        item for item in graph.scan.items() if item.version in versions and item.id not in related
    ]
    moves = match_moves(gone, new).items()
    return {old: item for old, item in moves if _is_likely(graph, old, item)}


def _is_likely(graph: Graph, old: str, new: Item) -> bool:
    """A lone value, or no text at all, is too common a version to tell an identity by."""
    scan = graph.scan
    if _own_name(old) == _own_name(new.id):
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
