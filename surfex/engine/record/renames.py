"""Moves relations to a new id. A move keeps the recorded versions, so it validates nothing."""

from collections.abc import Mapping

from surfex.engine.graph import Graph, Link
from surfex.engine.recorder import Recorder
from surfex.model.commands import on_relation
from surfex.model.entries import End, Logged
from surfex.model.errors import SurfexError
from surfex.model.items import Item
from surfex.model.work import Step

_MEMBER_SEPARATOR = {"spec": "/", "code": "."}


def with_members(graph: Graph, old: End, new: Item) -> dict[str, Item]:
    """A move by hand, and those that follow from it: a class's methods, a heading's sections."""
    if graph.item(old):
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
    graph, moved = recorder.graph, set()
    for link in list(graph.links.values()) if moves else ():
        old = [id for id in (link.source, link.target) if id in moves]
        if old and link.state != "retired" and _movable(recorder, link):
            _move_relation(recorder, link, moves)
            moved.update(old)
    for fact in [fact for fact in graph.facts.values() if fact.source in moves]:
        if [tip for tip in fact.tips if _move_fact(recorder, tip, moves[fact.source])]:
            moved.add(fact.source)
    for id in sorted(moved):
        recorder.result.steps.append(Step("move", moves[id].kind, (id, moves[id].id), "", ""))


def _movable(recorder: Recorder, link: Link) -> bool:
    if link.state == "conflicted":
        fix = on_relation("resolve", link.key, "")
        recorder.hold(link.type, link.key[1:], "it is conflicted, so it was not moved", fix)
    elif not link.trusted:
        recorder.hold(link.type, link.key[1:], "its signer is not listed, so it was not moved")
    return link.state != "conflicted" and link.trusted


def _move_relation(recorder: Recorder, link: Link, moves: Mapping[str, Item]) -> None:
    tip = link.tip
    source, target = (
        End(end.kind, moves[end.id].id, end.version) if end.id in moves else end for end in tip.ends
    )
    recorder.retire(link, "evidence", None, note=f"moved to {source.id} and {target.id}")
    there = recorder.graph.live(link.type, source.id, target.id)
    if source.id != target.id and (there is None or _is_only_a_claim(there)):
        tests = tuple(moves[test].id if test in moves else test for test in tip.tests)
        recorder.repeat(tip, None, ends=(source, target), tests=tests)


def _is_only_a_claim(link: Link) -> bool:
    return link.state != "conflicted" and link.basis == "proposed"


def _move_fact(recorder: Recorder, tip: Logged, new: Item) -> bool:
    """An observation or an open mark follows its item, while that is at the same version."""
    graph, end = recorder.graph, tip.ends[0]
    if tip.op not in ("observe", "mark") or end.version != new.version or not graph.trusts(tip):
        return False
    if tip.op == "mark":
        moved = f"moved to {new.id}"
        recorder.add("retire", tip.type, [end], "evidence", None, note=moved, parents=[tip.id])
    elif graph.observed(tip.type, new.id, new.version):
        return False
    recorder.repeat(tip, None, ends=(End(end.kind, new.id, end.version),))
    return True
