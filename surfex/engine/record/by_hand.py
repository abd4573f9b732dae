"""The commands that name one relation or one unit: `relate`, `retire`, `confirm` and `mark`."""

from surfex.engine import class_rules, ids, support, tags
from surfex.engine.advice import Advisor
from surfex.engine.evidence import Evidence
from surfex.engine.graph import Graph, Link
from surfex.engine.recorder import Recorder, end_of
from surfex.model.basis import Basis
from surfex.model.commands import on_relation
from surfex.model.entries import End, RelationType
from surfex.model.errors import SurfexError
from surfex.model.items import Item, Unit


def relate(
    recorder: Recorder, evidence: Evidence, type: RelationType, source: End, target: End
) -> None:
    graph = recorder.graph
    if link := graph.live(type, source.id, target.id):
        refuse_conflict(link)
        if link.state == "dangling":
            _, fix = Advisor(graph).renewal(link)
            raise SurfexError(f"they are already related, and it dangles. To renew it: {fix}")
        if link.state != "orphaned" and link.trusted:
            recorder.result.remarks.append(f"They are already related, and it is {link.state}.")
            return
    first, second = graph.item(source), graph.item(target)
    if first and second:
        recorder.relate(type, first, second, _basis(recorder, evidence, type, first, second))
    elif first or second:
        recorder.add("relate", type, (source, target), "proposed", "planned")
    else:
        raise SurfexError(f"neither {source.id} nor {target.id} exists: only one can be planned")


def _basis(
    recorder: Recorder, evidence: Evidence, type: RelationType, source: Item, target: Item
) -> Basis:
    """The basis that `relate` gives. Code and tags are only proposed: runs must validate them."""
    graph, scan = recorder.graph, recorder.graph.scan
    if type in ("implements", "verifies"):
        return "proposed"
    if type == "tests":
        test = scan.tests[source.id]
        latest = evidence.latest_result(test)
        ran = latest.fresh and target.id in latest.exercised
        return "evidence" if ran or target.id in scan.called_by(test) else "proposed"
    if type == "refines" and source.within:
        if source.within != target.id:
            raise SurfexError(f"{source.id} sits in {source.within}, and can refine only that")
        return "evidence"
    if type == "excuses" and (
        why := class_rules.why_not_excused(graph, scan.code[target.id], source.id)
    ):
        raise SurfexError(f"{source.id} cannot excuse {target.id}: {why}")
    recorder.require_note("why the relation holds")
    return "judgement"


def retire(recorder: Recorder, first: str, second: str, type: RelationType) -> None:
    """Retire a relation, or turn down an `implements` that is only a citation so far."""
    graph = recorder.graph
    recorder.require_note("why the relation does not hold")
    if type == "implements" and (ends := _unrelated(graph, first, second)):
        recorder.add("retire", type, ends, "judgement")
    elif (link := ids.relation(graph, first, second, type)).retired_by_hand:
        recorder.result.remarks.append("It is already retired.")
    else:
        recorder.retire(link, "judgement")
        if type == "verifies" and link.target in graph.scan.units:
            _retire_untested_code(recorder, link.target)


def _retire_untested_code(recorder: Recorder, unit: str) -> None:
    """Retiring a unit's last test retires its code too, so that is not a second question."""
    graph = recorder.graph
    for each in graph.with_enclosing([unit]):
        inside = (each.id, *graph.claims.get(each.id, ()))
        tested = any(id in graph.tagging or tags.dropped_tags(graph, id) for id in inside)
        for link in () if tested else graph.into("implements", each.id):
            if link.state not in ("retired", "planned", "conflicted"):
                recorder.retire(link, "evidence", "the unit has no test left")


def _unrelated(graph: Graph, first: str, second: str) -> tuple[End, End] | None:
    found = {item.kind: item for typed in (first, second) if (item := ids.find(graph.scan, typed))}
    code, unit = found.get("code"), found.get("spec")
    if code and unit and ("implements", code.id, unit.id) not in graph.links:
        tests = graph.tagging.get(unit.id, ())
        named = [*graph.scan.cited_by(graph.scan.units[unit.id])]
        named += [id for test in tests for id in graph.scan.called_by(test)]
        return (end_of(code), end_of(unit)) if code.id in named else None
    return None


def refuse_code_by_hand(type: RelationType) -> None:
    if type == "implements":
        raise SurfexError(
            "code is never confirmed by hand. A green run of the unit's validated test does that: "
            "run `git surfex prove`"
        )


def confirm(recorder: Recorder, evidence: Evidence, link: Link) -> None:
    """Renew one relation, other than an `implements`, by a judgement."""
    graph = recorder.graph
    recorder.require_note("what you checked, against what")
    refuse_conflict(link)
    source, target = (graph.item(end) for end in link.tip.ends)
    if source is None or target is None or link.state == "retired":
        raise SurfexError(f"the relation is {link.state}, so there is nothing to confirm")
    renewable = link.type == "verifies" and support.only_spec_changed(graph, link)
    if support.validated(graph, link) and not renewable:
        recorder.result.remarks.append("It is already current.")
    elif link.type == "verifies":
        _refuse_unless_reworded(graph, link, renewable)
        _judge(recorder, link)
    elif (basis := _basis(recorder, evidence, link.type, source, target)) == "proposed":
        raise SurfexError(f"neither its source nor a run shows that {source.id} tests {target.id}")
    else:
        recorder.relate(link.type, source, target, basis)


def confirm_unit(recorder: Recorder, unit: Unit) -> None:
    """Renew, by one judgement, all the unchanged tests of a reworded unit and of its claims."""
    graph = recorder.graph
    recorder.require_note("what changed in the text, and why its tests still check it")
    links = graph.into_or_within("verifies", unit.id)
    links = [link for link in links if link.target in graph.declared.get(link.source, ())]
    if not links:
        raise SurfexError(
            f"no validated test tags {unit.id}: write one, and run `git surfex prove`"
        )
    for link in links:
        refuse_conflict(link)
    reworded = [link for link in links if _is_reworded(graph, link, unit)]
    for link in reworded:
        _judge(recorder, link)
    if not reworded and all(support.validated(graph, link) for link in links):
        recorder.result.remarks.append("It is already current.")
    elif not reworded:
        raise SurfexError(
            f"a judgement renews the validated tests of a reworded unit, and those of {unit.id} "
            "are new or have changed: run `git surfex prove`"
        )


def _is_reworded(graph: Graph, link: Link, unit: Unit) -> bool:
    saw_it = link.target != unit.id and unit.version in link.tip.around and link.state == "current"
    return support.only_spec_changed(graph, link) and not saw_it


def _judge(recorder: Recorder, link: Link) -> None:
    scan, tip = recorder.graph.scan, link.tip
    # A judgement with no red is known to follow a review: see `support.basis_for_code`.
    red = None if tip.basis == "review" else tip.red
    test, unit = scan.tests[link.source], scan.units[link.target]
    recorder.relate("verifies", test, unit, "judgement", red=red, items=tip.items)


def _refuse_unless_reworded(graph: Graph, link: Link, renewable: bool) -> None:
    if link.target not in graph.declared.get(link.source, ()):
        raise SurfexError(f"{link.source} does not tag {link.target}")
    if not renewable:
        why = "the test changed" if graph.test_changed(link.tip) else "it was never validated"
        raise SurfexError(
            f"a judgement renews a validated test after the spec is reworded, but {why}. "
            "Run `git surfex prove`"
        )


def refuse_conflict(link: Link) -> None:
    if link.state == "conflicted":
        fix = on_relation("resolve", link.key, "")
        raise SurfexError(f"{' '.join(link.key)} is conflicted. Settle that first: {fix}")


def mark(recorder: Recorder, unit: Unit) -> None:
    recorder.require_note("what is wrong with the unit")
    tips = [tip for tip in recorder.graph.marks() if tip.ends[0].id == unit.id]
    if any(tip.op == "mark" and tip.note == recorder.note for tip in tips):
        recorder.result.remarks.append("It already has that mark.")
        return
    withdrawals = [tip.id for tip in tips if tip.op == "retire"]
    recorder.add("mark", "needs_update", [end_of(unit)], "judgement", parents=withdrawals)


def withdraw(recorder: Recorder, unit: Unit, pick: str | None) -> None:
    recorder.require_note("why the mark was unfounded")
    marks = [
        tip
        for tip in recorder.graph.marks()
        if tip.ends[0].id == unit.id
        and (tip.op == "mark" or not recorder.graph.trusts(tip))
        and tip.id.startswith(pick or "")
    ]
    if not marks:
        raise SurfexError(f"{unit.id} has no {'such ' if pick else ''}open mark")
    if len({tip.note for tip in marks}) > 1:
        choices = "".join(f"\n  --pick {tip.id[:12]}  {tip.note}" for tip in marks)
        raise SurfexError(f"{unit.id} has several open marks. Name one:{choices}")
    parents = [tip.id for tip in marks]
    recorder.add("retire", "needs_update", [end_of(unit)], "judgement", parents=parents)
