"""`suggest` and `confirm --evidence`: the two commands that go through the whole project."""

from collections.abc import Collection, Mapping

from surfex.engine import class_rules, tags
from surfex.engine.evidence import Evidence
from surfex.engine.flags import due
from surfex.engine.flags.sources import contradiction
from surfex.engine.graph import Graph, Link
from surfex.engine.history_queries import HistoryQueries
from surfex.engine.record import derived, implied, renames
from surfex.engine.record.code_prover import CodeProver
from surfex.engine.record.dropped_tags import AWAITS_TEXT, drop_tags
from surfex.engine.record.footprints import copy_footprints, record_footprints
from surfex.engine.record.tag_prover import TagProver
from surfex.engine.recorder import Recorder
from surfex.model.basis import validates
from surfex.model.commands import command
from surfex.model.items import Item
from surfex.model.proving import Doubt


def follow(recorder: Recorder, moves: Mapping[str, Item]) -> None:
    """Move what was recorded under old ids."""
    if moves and not recorder.graph.scan.unreadable:
        copy_footprints(recorder, moves)
        renames.move(recorder, moves)
        held = [each for each in recorder.result.held if each.type == "move"]
        recorder.moving.update(id for each in held for id in each.ids)


def confirm_evidence(
    recorder: Recorder, evidence: Evidence, history: HistoryQueries
) -> list[Doubt]:
    """Record what the runs and the source justify. Returns what only a person can settle."""
    held = len(recorder.result.held)
    while True:
        recorded = len(recorder.entries)
        doubts = _apply_the_rules(recorder, evidence, history)
        # A deleted test waits for its unit's new text, which this pass may have just settled.
        is_waiting = any(each.why == AWAITS_TEXT for each in recorder.result.held[held:])
        if not is_waiting or len(recorder.entries) == recorded:
            return doubts
        del recorder.result.held[held:]


def _apply_the_rules(
    recorder: Recorder, evidence: Evidence, history: HistoryQueries
) -> list[Doubt]:
    derived.record_refines(recorder)
    tag_prover = TagProver(recorder, evidence, history)
    tag_prover.prove_tags()
    removals = drop_tags(recorder, history)
    record_footprints(recorder, evidence)
    _retire_obsolete(recorder)
    code_prover = CodeProver(recorder, evidence, history.is_stub)
    code_prover.prove_code(tag_prover.changed)
    _retire_obsolete(recorder)  # the excuses of code that has just been claimed
    derived.record_tests(recorder, evidence)
    _hold_due_tests(recorder, evidence)
    doubts = tag_prover.doubts + removals + code_prover.doubts
    return [doubt for doubt in doubts if doubt.unit not in recorder.moving]


def _hold_due_tests(recorder: Recorder, evidence: Evidence) -> None:
    graph = recorder.graph
    for finding in sorted(due.findings(graph), key=lambda each: each.id):
        test = graph.scan.tests[finding.id]
        if finding.flag == "due" and not evidence.latest_result(test).green:
            why = f"it is due, and {evidence.why_not_green(test)}"
            recorder.hold("footprint", (test.id,), why, finding.fix)


def suggest(
    recorder: Recorder, evidence: Evidence, history: HistoryQueries, only: Collection[str] = ()
) -> None:
    """Record what the source implies, about all items or only some. No code is validated by it."""
    graph = recorder.graph
    _retire_obsolete(recorder, only)
    if not only:
        derived.record_refines(recorder)
    _propose_tags(recorder, TagProver(recorder, evidence, history), only)
    record_footprints(recorder, evidence)
    for unit in graph.scan.units.values():
        for id, why in implied.unrelated_code(graph, evidence, unit, only):
            recorder.relate("implements", graph.scan.code[id], unit, "proposed", why)
    _retire_obsolete(recorder, only)  # the excuses of code that has just been claimed
    _excuse(recorder, only)
    if not only:
        derived.record_tests(recorder, evidence)


def list_untested_citations(recorder: Recorder) -> None:
    """List the citations of units with no test. Only a run can tell those from mentions."""
    graph = recorder.graph
    tested = {unit.id for unit in graph.with_enclosing(list(graph.tagging))}
    for unit in graph.scan.units.values():
        for id in graph.scan.cited_by(unit) if unit.id not in tested else ():
            if implied.is_open(graph, "implements", id, unit.id):
                why = "the unit cites it but has no test, so it may be only a mention"
                fix = command("suggest", unit.id, options="--accept")
                recorder.hold("implements", (id, unit.id), why, fix)


def _retire_obsolete(recorder: Recorder, only: Collection[str] = ()) -> None:
    graph = recorder.graph
    for link in [each for each in graph.links.values() if _may_be_obsolete(each)]:
        is_wanted = not only or link.source in only or link.target in only
        if is_wanted and (why := _why_obsolete(graph, link)):
            recorder.retire(link, "evidence", why)


def _may_be_obsolete(link: Link) -> bool:
    if link.state in ("retired", "conflicted", "planned"):
        return False
    return link.state == "orphaned" or link.type == "excuses" or not validates(link.basis)


def _why_obsolete(graph: Graph, link: Link) -> str | None:
    """Why a relation can be retired. The validated tests and code of a unit that exists stay."""
    if link.type == "implements" and link.ends_exist:
        is_cited = link.source in graph.scan.cited_by(graph.scan.units[link.target])
        return "the unit no longer cites it" if link.tip.cited and not is_cited else None
    if link.state != "orphaned":
        return contradiction(graph, link)
    gone = [end for end in link.tip.ends if end.version and graph.item(end) is None]
    is_proof = link.type in ("verifies", "implements") and validates(link.basis)
    if is_proof and (link.target in graph.scan.units or _may_be_renamed(graph, link.target)):
        return None
    if not all(graph.scan.by_kind[end.kind] for end in gone if end.kind != "class"):
        return None  # the config's globs are at fault
    return f"{gone[0].id} is gone"


def _may_be_renamed(graph: Graph, unit: str) -> bool:
    """Whether a test still has a tag that names nothing, which `move` could yet put right."""
    for link in graph.into("verifies", unit):
        test = graph.scan.tests.get(link.source)
        if test and len(graph.declared.get(test.id, ())) < len(test.tags):
            return True
    return False


def _propose_tags(recorder: Recorder, prover: TagProver, only: Collection[str]) -> None:
    graph = recorder.graph
    for id, units in graph.declared.items():
        for unit in units:
            is_wanted = not only or id in only or unit in only
            if is_wanted and tags.tag_change(graph, id, unit) == "new":
                test, held = graph.scan.tests[id], len(recorder.result.held)
                prover.prove_tag(test, graph.scan.units[unit])
                del recorder.result.held[held:]
                if implied.is_open(graph, "verifies", id, unit):
                    why = "it is tagged, and has not failed"
                    recorder.relate("verifies", test, graph.scan.units[unit], "proposed", why)


def _excuse(recorder: Recorder, only: Collection[str]) -> None:
    graph = recorder.graph
    for code in graph.scan.code.values() if graph.config.rules else ():
        name = class_rules.class_of(graph.config, code)
        if (
            not name
            or class_rules.why_not_excused(graph, code, name)
            or (only and {name, code.id}.isdisjoint(only))
        ):
            continue
        if implied.is_open(graph, "excuses", name, code.id):
            why = "the class's rule matches it"
            recorder.relate("excuses", graph.scan.classes[name], code, "judgement", why, note=why)
