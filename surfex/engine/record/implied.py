"""The relations that the source and the runs imply, whether or not the log has them."""

from collections.abc import Collection, Iterator

from surfex.engine.evidence import Evidence
from surfex.engine.graph import Graph
from surfex.engine.implementing import is_described
from surfex.model.items import Test, Unit


def unrelated_code(
    graph: Graph, evidence: Evidence, unit: Unit, only: Collection[str] = ()
) -> Iterator[tuple[str, str]]:
    """The code that seems to implement a unit, has no relation to it yet, and was not turned down.

    A citation that none of its tests runs is only a mention, unless `only` names one of the two.
    """
    inside = (unit.id, *graph.claims.get(unit.id, ()))
    tests = [test for id in inside for test in graph.tagging.get(id, ())]
    run = {id for test in tests for id in _likely_run(graph, evidence, test)}
    cited = graph.scan.cited_by(unit)
    found = {id: "the unit cites it" for id in cited if only or id in run}
    if not cited and not is_described(graph, unit) and not _is_implemented(graph, unit):
        for test in graph.tagging.get(unit.id, ()):
            called = evidence.latest_result(test).entry_points or graph.scan.called_by(test)
            found |= dict.fromkeys(run.intersection(called), "the unit's test calls it")
    for id, why in found.items():
        is_wanted = not only or id in only or unit.id in only
        if is_wanted and is_open(graph, "implements", id, unit.id):
            yield id, why


def _likely_run(graph: Graph, evidence: Evidence, test: Test) -> Collection[str]:
    latest = evidence.latest_result(test)
    return latest.exercised if latest.green else graph.scan.called_by(test)


def _is_implemented(graph: Graph, unit: Unit) -> bool:
    units = graph.with_enclosing([unit.id])
    return any(link.ends_exist for each in units for link in graph.into("implements", each.id))


def is_open(graph: Graph, type: str, source: str, target: str) -> bool:
    link = graph.links.get((type, source, target))
    return link is None or (link.state == "retired" and not link.retired_by_hand)


def _is_code_of(graph: Graph, code: str, test: Test) -> bool:
    """Whether it is related to a unit of the test, or to a unit in the same section."""
    units = graph.scan.units
    for link in graph.out_of("implements", code):
        if link.ends_exist:
            section = graph.scan.section_of(units[link.target])
            if any(graph.scan.section_of(units[id]) is section for id in graph.declared[test.id]):
                return True
    return False


def tested_code(graph: Graph, evidence: Evidence, test: Test) -> tuple[set[str], bool]:
    """What a tagged test tests, and whether a run has shown that to be all."""
    called, latest = set(graph.scan.called_by(test)), evidence.latest_result(test)
    if not latest.fresh or latest.outcome not in ("passed", "failed"):
        return called, False
    seen = called & latest.exercised
    seen.update(id for id in latest.exercised - called if _is_code_of(graph, id, test))
    # A green run outranks the source: what was called but mocked away is not tested.
    return seen if latest.green else called | seen, True
