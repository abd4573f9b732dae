"""From what a user typed to an item, or to the ends of a relation."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from heapq import nlargest

from surfex.engine.graph import Graph, Link
from surfex.engine.recorder import end_of
from surfex.model.entries import End
from surfex.model.errors import SurfexError
from surfex.model.grammar import END_KINDS
from surfex.model.items import KINDS, Item, Test, Unit
from surfex.model.names import is_place_of, slug
from surfex.model.scan import Scan


def split_prefix(typed: str, kinds: Collection[str] = KINDS) -> tuple[Collection[str], str]:
    kind, colon, id = typed.partition(":")
    if colon and kind in KINDS:
        return [kind] if kind in kinds else [], id
    return kinds, typed


def find(scan: Scan, typed: str, kinds: Collection[str] = KINDS) -> Item | None:
    """The item with this id or, failing that, this alias, bare anchor or test name."""
    kinds, id = split_prefix(typed, kinds)
    found = [scan.by_kind[kind][id] for kind in kinds if id in scan.by_kind[kind]]
    if not found and "spec" in kinds:
        found += [scan.units[each] for each in scan.units_tagged(id)]
    if not found and "code" in kinds:
        found += [scan.code[each] for each in scan.code_named(id)]
    if not found and "test" in kinds:
        found += [test for each, test in scan.tests.items() if each.endswith(f"::{id}")]
    if len(found) > 1:
        raise SurfexError(f"{typed} could be {' or '.join(f'{i.kind}:{i.id}' for i in found)}")
    return found[0] if found else None


def item(scan: Scan, typed: str, kinds: Collection[str] = KINDS) -> Item:
    if found := find(scan, typed, kinds):
        return found
    raise unknown(scan, typed, kinds)


def unit(scan: Scan, typed: str) -> Unit:
    return scan.units[item(scan, typed, ["spec"]).id]


def test(scan: Scan, typed: str) -> Test:
    return scan.tests[item(scan, typed, ["test"]).id]


def unknown(scan: Scan, typed: str, kinds: Collection[str] = KINDS) -> SurfexError:
    kinds, id = split_prefix(typed, kinds)
    near = nearest(id, (each for kind in kinds for each in scan.by_kind[kind]))
    what = f"{next(iter(kinds))} " if len(kinds) == 1 else ""
    remedy = f"did you mean {' or '.join(near)}?" if near else "`git surfex scan` lists the ids"
    return SurfexError(f"no {what}item has the id {id}: {remedy}")


def nearest(typed: str, ids: Iterable[str]) -> list[str]:
    # difflib is too slow for every id of a large project, so shared trigrams shortlist them.
    trigrams = {typed[start : start + 3] for start in range(min(len(typed), 200))}
    shortlist = nlargest(50, ids, key=lambda id: sum([part in id for part in trigrams]))
    ending = [id for id in shortlist if id.endswith(typed)]
    return list(dict.fromkeys([*ending, *get_close_matches(typed, shortlist)]))[:3]


def logged_end(graph: Graph, typed: str) -> End:
    """An item, or an end that only the log knows: one that is planned or gone."""
    kinds, id = split_prefix(typed)
    if found := _logged(graph, id, kinds):
        return found
    if now := find(graph.scan, typed):
        return _logged(graph, now.id, [now.kind]) or end_of(now)
    gone = _gone_units(graph, id) if "spec" in kinds else []
    if not gone and "test" in kinds:
        gone = sorted(each for each in graph.related_ids() if each.endswith(f"::{id}"))
    if len(gone) > 1:
        raise SurfexError(f"{typed} could be {' or '.join(gone)}")
    if found := _logged(graph, gone[0], kinds) if gone else None:
        return found
    raise unknown(graph.scan, typed)


def _logged(graph: Graph, id: str, kinds: Collection[str]) -> End | None:
    """An end as the log has it, by preference from a relation that is not retired."""
    tip_sets = (*graph.links.values(), *graph.facts.values())
    tips = [each.tips[0] for each in tip_sets if id in (each.source, each.target)]
    for tip in sorted(tips, key=lambda tip: tip.op == "retire"):
        for end in tip.ends:
            if end.id == id and end.kind in kinds:
                return end
    return None


def _gone_units(graph: Graph, tag: str) -> list[str]:
    """The deleted units that a short tag could have named, and that still have relations."""
    place, _, name = tag.rpartition("#")
    found = []
    for id in sorted(graph.related_ids() - graph.scan.units.keys()):
        file, _, own = id.partition("#")
        is_named = name in (own, own.rpartition("/")[2], slug(own.rpartition("/")[2]))
        if own and is_named and (not place or is_place_of(place, file)):
            found.append(id)
    return found


def relation(graph: Graph, first: str, second: str, type: str) -> Link:
    """The relation between two ends. Where their kinds differ, they may come in either order."""
    ends = logged_end(graph, first).id, logged_end(graph, second).id
    link = graph.links.get((type, *ends))
    if link is None and type not in ("refines", "depends_on"):
        link = graph.links.get((type, ends[1], ends[0]))
    if link is None:
        raise SurfexError(f"the log has no {type} relation between {ends[0]} and {ends[1]}")
    return link


def new_ends(scan: Scan, first: str, second: str, type: str, planned: bool) -> tuple[End, End]:
    """The ends of a relation to be recorded, in the order that its type takes."""
    kinds = sorted({kind for pair in END_KINDS[type] for kind in pair})
    ends = [_end(scan, typed, kinds, planned) for typed in (first, second)]
    if ends[0].id == ends[1].id:
        raise SurfexError(f"{ends[0].id} cannot be related to itself")
    for source, target in (ends, ends[::-1]):
        if (source.kind, target.kind) in END_KINDS[type]:
            return source, target
    joins = " or ".join(sorted(" to ".join(pair) for pair in END_KINDS[type]))
    raise SurfexError(f"{type} joins {joins}, not {ends[0].kind} to {ends[1].kind}")


def _end(scan: Scan, typed: str, kinds: Collection[str], planned: bool) -> End:
    if found := find(scan, typed, kinds) or find(scan, typed):
        return end_of(found)
    if not planned:
        raise SurfexError(f"{unknown(scan, typed, kinds)} (add --planned if it does not exist yet)")
    named, id = split_prefix(typed)
    if len(named) == 1:
        return End(next(iter(named)), id)
    if "#" in id:
        return End("spec", id)
    return End("test" if "::" in id else "code", id)
