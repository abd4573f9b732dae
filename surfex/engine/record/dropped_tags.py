"""Retires the tags of deleted or untagged tests, if those tests would still pass."""

from surfex.engine import support, tags
from surfex.engine.graph import Graph, Link
from surfex.engine.history_queries import YES, HistoryAnswer, HistoryQueries
from surfex.engine.record.footprints import renew_parts
from surfex.engine.recorder import Recorder
from surfex.model.basis import needs_note, validates
from surfex.model.commands import PROVE
from surfex.model.proving import Doubt

AWAITS_TEXT = "its unit was reworded, and that is not confirmed yet"


def drop_tags(recorder: Recorder, history: HistoryQueries) -> list[Doubt]:
    graph, doubts = recorder.graph, []
    _take_back_retirements(recorder, history)
    for unit in _units_with_dropped_tags(graph):
        for link in tags.dropped_tags(graph, unit):
            answer = _may_go(graph, history, link)
            if answer.holds:
                recorder.retire(link, "evidence", "the test no longer tags the unit")
                if link.source not in graph.declared:
                    renew_parts(recorder, link.source)
            elif answer.holds is None:
                recorder.hold(
                    "verifies",
                    link.key[1:],
                    answer.why or "its old version has not been run on today's code",
                    PROVE,
                )
            else:
                doubts.append(Doubt("removal", link.source, link.target, answer.why))
    return doubts


def _take_back_retirements(recorder: Recorder, history: HistoryQueries) -> None:
    """Undo an uncommitted retirement if the code has changed since, so the old test runs again.

    Otherwise one could delete a test, prove, and then break what it checked, all in one commit.
    """
    graph = recorder.graph
    for test in [id for id in graph.footprints.changed if id not in graph.declared]:
        for link in graph.out_of("verifies", test):
            if link.state != "retired" or link.basis != "evidence" or not link.tip.recording:
                continue
            tip = (
                None
                if history.is_committed(link.tip.recording)
                else history.committed_tip(link.key)
            )
            if tip and tip.op == "relate":
                others = graph.into_or_within("verifies", link.target)
                if all(each.tip.ends[0].version != tip.ends[0].version for each in others):
                    recorder.repeat(tip, None)  # or else it was only moved


def _units_with_dropped_tags(graph: Graph) -> list[str]:
    declared, units = graph.declared, graph.scan.units
    links = graph.of_type("verifies") if graph.scan.tests else []
    untagged = {link.target for link in links if link.target not in declared.get(link.source, ())}
    return sorted(untagged & units.keys())


def _may_go(graph: Graph, history: HistoryQueries, link: Link) -> HistoryAnswer:
    if not validates(link.basis) or not support.had_passed(graph, link.tip):
        return YES  # it never proved any code
    others = graph.into_or_within("verifies", link.target)
    if not any(each.target in graph.declared.get(each.source, ()) for each in others):
        return HistoryAnswer(False, "it was the unit's last test")
    if graph.changed(link.tip.ends[1]):
        # The unit's other tests answer for its new text, once they have been validated for it.
        tagged = [each for each in others if each.target in graph.declared.get(each.source, ())]
        if any(tags.tag_change(graph, *each.key[1:]) != "none" for each in tagged):
            return HistoryAnswer(None, AWAITS_TEXT)
        # Their reds show only the sentence that changed. This test may be for another one.
        was_read = any(needs_note(each.basis) for each in tagged if each.target == link.target)
        if was_read or _is_replaced(graph, history, link):
            return YES
    return history.still_passes(link.tip)


def _is_replaced(graph: Graph, history: HistoryQueries, link: Link) -> bool:
    """Whether the unit has as many tests as before, or another rule was renumbered to its id."""
    base = next((base for base in history.bases if link.source in base.tests), None)
    if base is None:
        return False
    unit = graph.scan.units[link.target]
    if any(old.version == unit.version and old.id != unit.id for old in base.units.values()):
        return True
    had = sum(unit.id in base.declared(test) for test in base.tests.values() if test.tags)
    inside = (unit.id, *graph.claims.get(unit.id, ()))
    return len({test.id for id in inside for test in graph.tagging.get(id, ())}) >= had
