"""Moves relations to a new id. A move keeps the recorded versions, so it validates nothing."""

from collections.abc import Mapping

from msgspec.structs import replace

from surfex.engine.graph import Graph, Link
from surfex.engine.moves import has_left
from surfex.engine.outdated_tags import outdated_tags
from surfex.engine.recorder import Recorder
from surfex.model.basis import validates
from surfex.model.commands import PROVE, on_relation
from surfex.model.entries import End, Logged, RelationType
from surfex.model.errors import SurfexError
from surfex.model.items import Item
from surfex.model.work import Step

_MEMBER_SEPARATOR = {"spec": "/", "code": "."}


def with_members(graph: Graph, old: End, new: Item) -> dict[str, Item]:
    """A move by hand, and those that follow from it: a class's methods, a heading's sections."""
    if not has_left(graph, old):
        raise SurfexError(f"{old.id} still exists: only an id that is gone can be moved")
    moves = {old.id: new}
    if separator := _MEMBER_SEPARATOR.get(old.kind):
        items = graph.scan.by_kind[old.kind]
        for id in graph.related_ids():
            renamed = new.id + id.removeprefix(old.id)
            if id.startswith(old.id + separator) and id not in items and renamed in items:
                moves[id] = items[renamed]
    return moves


def move(recorder: Recorder, moves: Mapping[str, Item]) -> None:
    """A unit is not moved while a test still tags its old id, as that tag would undo the move."""
    if not moves:
        return
    graph, moves = recorder.graph, dict(moves)
    for each in outdated_tags(graph, moves):
        if new := moves.pop(each.old, None):
            why = f"the tag {each.tag!r} of {each.test.id} must become {each.new_tag!r} first"
            recorder.hold("move", (each.old, new.id), why, PROVE)
    moved = _move_relations(recorder, moves)
    facts = [fact for fact in graph.facts.values() if fact.source in moves]
    for tip in [tip for fact in facts for tip in fact.tips]:
        if _move_fact(recorder, tip, moves[tip.ends[0].id]):
            moved.add(tip.ends[0].id)
    for id in sorted(moved):
        recorder.result.steps.append(Step("move", moves[id].kind, (id, moves[id].id), "", ""))


def _move_relations(recorder: Recorder, moves: Mapping[str, Item]) -> set[str]:
    """Retire all the old relations first: in a renumbered list, one id is both old and new."""
    graph, moved = recorder.graph, set()
    arriving: list[tuple[RelationType, Logged]] = []
    for link in list(graph.links.values()):
        if link.state == "retired" or not (link.source in moves or link.target in moves):
            continue
        tip = link.tip
        old = {end.id for end in tip.ends if end.id in moves and has_left(graph, end)}
        if old and _movable(recorder, link):
            source, target = (
                End(end.kind, moves[end.id].id, end.version) if end.id in old else end
                for end in tip.ends
            )
            if link.type == "verifies" and _is_another_test(graph, source, target):
                why = f"{source.id} is another validated test, so this one counts as deleted"
                recorder.hold(link.type, link.key[1:], why, PROVE)
                continue
            recorder.retire(link, "evidence", None, note=f"moved to {source.id} and {target.id}")
            tests = tuple(moves[test].id if test in moves else test for test in tip.tests)
            arriving.append((link.type, replace(tip, ends=(source, target), tests=tests)))
            moved |= old
    for type, tip in arriving:
        source, target = tip.ends
        there = graph.live(type, source.id, target.id)
        if source.id != target.id and (there is None or _is_replaced(graph, there, tip)):
            recorder.repeat(tip, None)
    return moved


def _is_another_test(graph: Graph, test: End, unit: End) -> bool:
    """A move onto it would drop the old test's checks, without a run of them."""
    there = graph.live("verifies", test.id, unit.id)
    if there is None or there.state != "current" or not validates(there.basis):
        return False
    return there.tip.ends[0].version != test.version and there.tip.ends[1] == unit


def _movable(recorder: Recorder, link: Link) -> bool:
    if link.state == "conflicted":
        fix = on_relation("resolve", link.key, "")
        recorder.hold(link.type, link.key[1:], "it is conflicted, so it was not moved", fix)
    elif not link.trusted:
        recorder.hold(link.type, link.key[1:], "its signer is not listed, so it was not moved")
    return link.state != "conflicted" and link.trusted


def _is_replaced(graph: Graph, there: Link, arriving: Logged) -> bool:
    """Whether the relation at the new id is only proposed, or is about the id's earlier text."""
    if there.state == "conflicted":
        return False
    was, unit = there.tip.ends[1], arriving.ends[1]
    is_displaced = unit.kind == "spec" and graph.changed(was) and not graph.changed(unit)
    return not validates(there.basis) or is_displaced


def _move_fact(recorder: Recorder, tip: Logged, new: Item) -> bool:
    """An observation or an open mark follows its item, while that is at the same version."""
    graph, end = recorder.graph, tip.ends[0]
    if tip.op not in ("observe", "mark") or end.version != new.version or not graph.trusts(tip):
        return False
    if tip.type == "backlog":  # it is known by its text
        return False
    if tip.op == "mark":
        moved = f"moved to {new.id}"
        recorder.add("retire", tip.type, [end], "evidence", None, note=moved, parents=[tip.id])
    elif graph.has_fact(tip.type, new.id, new.version):
        return False
    recorder.repeat(tip, None, ends=(End(end.kind, new.id, end.version),))
    return True
