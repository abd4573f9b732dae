"""The commands that name one relation or one unit: `relate`, `retire`, `confirm` and `mark`."""

from surfex.engine import ids, rules, support
from surfex.engine.advice import Advisor
from surfex.engine.evidence import Evidence
from surfex.engine.graph import Graph, Link
from surfex.engine.record import claims
from surfex.engine.recorder import Recorder, end_of
from surfex.model.commands import on_relation
from surfex.model.entries import Basis, End
from surfex.model.errors import SurfexError
from surfex.model.items import Item, Unit


def relate(recorder: Recorder, evidence: Evidence, type: str, source: End, target: End) -> None:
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


def _basis(recorder: Recorder, evidence: Evidence, type: str, source: Item, target: Item) -> Basis:
    """What a person's word is worth for this pair."""
    graph, scan = recorder.graph, recorder.graph.scan
    if type in ("implements", "verifies"):
        return "proposed"
    if type == "tests":
        test = scan.tests[source.id]
        showing = evidence.showing(test)
        ran = showing.fresh and target.id in showing.exercised
        return "evidence" if ran or target.id in scan.called_by(test) else "proposed"
    if type == "refines" and source.within:
        if source.within != target.id:
            raise SurfexError(f"{source.id} sits in {source.within}, and can refine only that")
        return "evidence"
    if type == "excuses" and (why := rules.objection(graph, scan.code[target.id], source.id)):
        raise SurfexError(f"{source.id} cannot excuse {target.id}: {why}")
    recorder.require_note("why the relation holds")
    return "judgement"


def retire(recorder: Recorder, first: str, second: str, type: str) -> None:
    """Retire a relation, or turn down an `implements` that is only suggested so far."""
    graph = recorder.graph
    recorder.require_note("why the relation does not hold")
    if type == "implements" and (ends := _suggested(graph, first, second)):
        recorder.add("retire", type, ends, "judgement")
    elif (link := ids.relation(graph, first, second, type)).retired_by_hand:
        recorder.result.remarks.append("It is already retired.")
    else:
        recorder.retire(link, "judgement")


def _suggested(graph: Graph, first: str, second: str) -> tuple[End, End] | None:
    found = {item.kind: item for typed in (first, second) if (item := ids.find(graph.scan, typed))}
    code, unit = found.get("code"), found.get("spec")
    if code and isinstance(unit, Unit) and code.id in dict(claims.unrelated_code(graph, unit)):
        return end_of(code), end_of(unit)
    return None


def refuse_code_by_hand(type: str) -> None:
    if type == "implements":
        raise SurfexError(
            "code is never confirmed by hand. Validate an implements relation by a test that "
            "failed and now passes (`git surfex confirm --evidence`), or by reviewing a passing "
            "test (`git surfex validate TEST UNIT --note '…'`)"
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
        recorder.relate("verifies", source, target, "judgement", red=link.tip.red)
    elif (basis := _basis(recorder, evidence, link.type, source, target)) == "proposed":
        raise SurfexError(f"neither its source nor a run shows that {source.id} tests {target.id}")
    else:
        recorder.relate(link.type, source, target, basis)


def _refuse_unless_reworded(graph: Graph, link: Link, renewable: bool) -> None:
    if link.target not in graph.declared.get(link.source, ()):
        raise SurfexError(f"{link.source} does not tag {link.target}")
    if not renewable:
        why = "the test changed" if graph.changed(link.tip.ends[0]) else "it was never validated"
        raise SurfexError(
            f"a judgement renews a validated test after the spec is reworded, but {why}. "
            f"See it fail, or review it: {Advisor(graph).review(link.source, link.target)}"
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
