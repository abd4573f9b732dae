"""How much of the project is covered, and what each incomplete item lacks."""

from collections.abc import Iterator

from surfex.engine import class_rules
from surfex.engine.flags.open_work import deviation_text
from surfex.engine.graph import Graph
from surfex.engine.requirements import Requirements
from surfex.engine.support import exercises, validated
from surfex.model.items import Item, Unit
from surfex.model.status import Completeness, Incomplete, Score


def measure(graph: Graph) -> Completeness:
    scan, requirements = graph.scan, Requirements(graph)
    kinds: dict[str, Score] = {}
    incomplete: list[Incomplete] = []
    for kind, items, lacks in (
        ("spec", _units_to_cover(graph), _unit_lacks),
        ("test", list(scan.tests.values()), _test_lacks),
        ("code", list(scan.code.values()), _code_lacks),
    ):
        found = [
            Incomplete(kind, item.id, lacking, item.location)
            for item in items
            if (lacking := list(lacks(graph, requirements, item)))
        ]
        incomplete += sorted(found, key=lambda each: (each.location.file, each.location.line))
        kinds[kind] = _score(len(items) - len(found), len(items))
    total = sum(score.total for score in kinds.values())
    overall, least = _score(total - len(incomplete), total), graph.config.completeness.min
    ok = 100 * overall.complete >= least * total
    return Completeness(1, ok, least, overall, kinds, incomplete)


def _units_to_cover(graph: Graph) -> list[Unit]:
    """Not what asserts nothing: a classed unit, or the prose around a file's rules."""
    found = []
    for unit in graph.scan.units.values():
        is_classed = unit.marker is not None and unit.marker.kind == "class"
        is_prose = unit.is_around_rules and unit.id not in graph.tagging
        if unit.has_text and not is_classed and not is_prose:
            found.append(unit)
    return found


def _score(complete: int, total: int) -> Score:
    # Rounded down, so that 100 means all.
    return Score(complete, total, 1000 * complete // total / 10 if total else 100.0)


def _validated_tests(graph: Graph, unit: str) -> list[str]:
    links = graph.into_or_within("verifies", unit)
    return [link.source for link in links if validated(graph, link)]


def _unit_lacks(graph: Graph, requirements: Requirements, item: Item) -> Iterator[str]:
    unit = graph.scan.units[item.id]
    if not _validated_tests(graph, unit.id):
        standing = requirements.standing(unit)
        if standing == "deferred":
            yield f"it is {unit.marker}"
        elif standing == "backlog":
            yield "no validated test verifies it (in the backlog)"
        elif not unit.marker:
            yield "no validated test verifies it"
        elif requirements.needs_inspection(unit):
            yield "it needs an inspection"
    links = [link for link in graph.into("implements", unit.id) if link.state != "retired"]
    for code in sorted(link.source for link in links if not validated(graph, link)):
        yield f"{code} is not validated"
    if unit.id in graph.deviations:
        yield deviation_text(graph, unit.id)


def _test_lacks(graph: Graph, _: Requirements, test: Item) -> Iterator[str]:
    links = [link for link in graph.out_of("verifies", test.id) if link.ends_exist]
    units = [link.target for link in links if validated(graph, link)]
    if not units:
        yield "its tag is not validated" if links else "verifies no unit"
    elif not any(link.ends_exist for link in graph.out_of("tests", test.id)) and any(
        link.ends_exist
        for unit in graph.with_enclosing(units)
        for link in graph.into("implements", unit.id)
    ):
        yield "exercises no code"


def _code_lacks(graph: Graph, requirements: Requirements, code: Item) -> Iterator[str]:
    if code.id in requirements.inspected_items:
        return
    excuses = graph.into("excuses", code.id)
    if any(validated(graph, link) and not class_rules.why_stale(graph, link) for link in excuses):
        return
    links = [link for link in graph.out_of("implements", code.id) if link.ends_exist]
    units = [link.target for link in links if validated(graph, link)]
    if not units:
        yield (
            "its relation to the spec is not validated"
            if links
            else "neither described nor excused"
        )
    elif not any(
        exercises(graph, test, code.id) for unit in units for test in _validated_tests(graph, unit)
    ):
        yield "no test of its unit exercises it"
