"""`suggest` and `confirm --evidence`: the two commands that go through the whole project."""

from surfex.engine import rules
from surfex.engine.advice import Advisor
from surfex.engine.evidence import Evidence
from surfex.engine.flags.sources import contradiction
from surfex.engine.graph import Graph, Link
from surfex.engine.moves import find_arrivals, find_moves
from surfex.engine.record import claims, derived, renames
from surfex.engine.record.code_prover import CodeProver
from surfex.engine.record.tag_prover import TagProver
from surfex.engine.recorder import Recorder


def suggest(recorder: Recorder, evidence: Evidence) -> None:
    """Record what the source implies. No code is validated by it."""
    moves, advisor = find_moves(recorder.graph), Advisor(recorder.graph)
    renames.move(recorder, moves | find_arrivals(recorder.graph))
    for old, new in moves.items():
        links = recorder.graph.into("tests", new.id)
        if any(link.joined and recorder.graph.changed(link.tip.ends[0]) for link in links):
            why = "its tests changed too; if only by the new name, one review carries them all"
            recorder.hold("move", (old, new.id), why, advisor.follow(old, new))
    _retire_unsaid(recorder)
    derived.record_refines(recorder)
    _propose_tags(recorder, TagProver(recorder, evidence))
    _propose_code(recorder)
    _retire_unsaid(recorder)  # the excuses of code that has just been claimed
    _excuse(recorder)
    derived.record_tests(recorder, evidence)


def confirm_evidence(recorder: Recorder, evidence: Evidence) -> None:
    """Record what the runs and the source justify, and hold back the rest."""
    renames.move(recorder, find_arrivals(recorder.graph))
    moves = find_moves(recorder.graph)
    # Relating a new id now would hide that it is an old one, and lose what that had earned.
    moving = {*moves, *(item.id for item in moves.values())}
    prover = TagProver(recorder, evidence, moving)
    for old, new in moves.items():
        recorder.hold("move", (old, new.id), "it looks renamed", prover.advisor.follow(old, new))
    derived.record_refines(recorder, moving)
    prover.observe_red_greens()
    prover.prove_tags()
    prover.observe_red_greens()  # a red that has just been logged knows which names were missing
    CodeProver(recorder, evidence, moving).prove_code()
    derived.record_tests(recorder, evidence, moving)


def _retire_unsaid(recorder: Recorder) -> None:
    for link in list(recorder.graph.links.values()):
        if link.state not in ("retired", "conflicted") and (why := _unsaid(recorder.graph, link)):
            recorder.retire(link, "evidence", why)


def _unsaid(graph: Graph, link: Link) -> str | None:
    if link.state == "orphaned":
        gone = [end.id for end in link.tip.ends if end.version and graph.item(end) is None]
        return f"{gone[0]} is gone"
    if link.type == "implements" and link.joined and link.tip.cited:
        cited = link.source in graph.scan.cited_by(graph.scan.units[link.target])
        return None if cited else "the unit no longer cites it"
    return contradiction(graph, link)


def _propose_tags(recorder: Recorder, prover: TagProver) -> None:
    for test, unit in prover.open_tags():
        unrecorded = not recorder.graph.live("verifies", test.id, unit.id)
        if not prover.prove_tag(test, unit) and unrecorded:
            recorder.relate("verifies", test, unit, "proposed", "it is tagged, and has not failed")


def _propose_code(recorder: Recorder) -> None:
    scan = recorder.graph.scan
    for unit in scan.units.values():
        for id, why in claims.unrelated_code(recorder.graph, unit):
            recorder.relate("implements", scan.code[id], unit, "proposed", why)


def _excuse(recorder: Recorder) -> None:
    graph = recorder.graph
    for code in graph.scan.code.values() if graph.config.rules else ():
        name = rules.class_of(graph.config, code)
        if not name or rules.objection(graph, code, name):
            continue
        if claims.is_open(graph, "excuses", name, code.id):
            why = "the class's rule matches it"
            recorder.relate("excuses", graph.scan.classes[name], code, "judgement", why, note=why)
