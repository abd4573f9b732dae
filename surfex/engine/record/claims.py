"""The pairs that the source and the runs imply, whether or not the log has them."""

from collections.abc import Iterator

from surfex.engine.evidence import Evidence
from surfex.engine.graph import Graph
from surfex.model.items import Test, Unit


def implied_code(graph: Graph, unit: Unit) -> Iterator[tuple[str, str]]:
    """The code that a unit cites or, with no citation around it, that its tests call; and why."""
    scan = graph.scan
    if cited := scan.cited_by(unit):
        yield from ((id, "the unit cites it") for id in dict.fromkeys(cited))
        return
    tests = graph.tagging.get(unit.id)
    if tests and not _described_nearby(graph, unit):
        called = dict.fromkeys(id for test in tests for id in graph.scan.called_by(test))
        yield from ((id, "the unit's test calls it") for id in called)


def _described_nearby(graph: Graph, unit: Unit) -> bool:
    """Whether the spec says which code this is about, even if that code is still to come."""
    scan = graph.scan
    nearby = [*scan.enclosing(unit), *(scan.units[id] for id in graph.claims.get(unit.id, ()))]
    names = [citation.name for each in (unit, *nearby) for citation in each.citations]
    links = [link for each in nearby for link in graph.into("implements", each.id)]
    cited = any(scan.code_named(name) or scan.lookup(name).missing for name in names)
    return cited or any(link.state != "retired" for link in links)


def unrelated_code(graph: Graph, unit: Unit) -> Iterator[tuple[str, str]]:
    """The implied code that has no relation to the unit yet, and was not turned down."""
    for id, why in implied_code(graph, unit):
        if is_open(graph, "implements", id, unit.id):
            yield id, why


def is_open(graph: Graph, type: str, source: str, target: str) -> bool:
    link = graph.links.get((type, source, target))
    return link is None or (link.state == "retired" and not link.retired_by_hand)


def _is_code_of(graph: Graph, code: str, test: Test) -> bool:
    """Whether it is related to a unit of the test, or to a unit in the same section."""
    units = graph.scan.units
    for link in graph.out_of("implements", code):
        if link.joined:
            section = graph.scan.section_of(units[link.target])
            if any(graph.scan.section_of(units[id]) is section for id in graph.declared[test.id]):
                return True
    return False


def tested_code(graph: Graph, evidence: Evidence, test: Test) -> tuple[set[str], bool]:
    """What a tagged test tests, and whether a run has shown that to be all."""
    called, showing = set(graph.scan.called_by(test)), evidence.showing(test)
    if not showing.fresh or showing.outcome not in ("passed", "failed"):
        return called, False
    seen = called & showing.exercised
    seen.update(id for id in showing.exercised - called if _is_code_of(graph, id, test))
    # A green run outranks the source: what was called but mocked away is not tested.
    return seen if showing.green else called | seen, True
