"""Requirements that no test proves: the gate, the markers and missing includes."""

from collections.abc import Iterator

from surfex.engine.advice import Advisor
from surfex.engine.graph import Graph
from surfex.engine.requirements import Requirements
from surfex.model.commands import NOTE, PROVE, command, word
from surfex.model.config import GATE
from surfex.model.items import Location, Unit
from surfex.model.status import Finding


def findings(graph: Graph, advisor: Advisor, requirements: Requirements) -> Iterator[Finding]:
    units, standings = graph.scan.units, requirements.standings
    if GATE in graph.config.require:
        untested = [units[id] for id, standing in standings.items() if standing == "untested"]
        yield from _gate(graph, advisor, untested)
    for unit in (units[id] for id, standing in standings.items() if standing == "unproven"):
        yield from _reworded(graph, requirements, unit)
    deferred: dict[tuple[str, int], list[Unit]] = {}  # by the place of their marker
    for unit in units.values():
        if unit.broken_includes:
            yield from _broken_includes(graph, unit)
        if unit.marker and unit.marker.kind == "deferred":
            deferred.setdefault((unit.file, unit.marker.line), []).append(unit)
        elif unit.marker and unit.marker.kind == "inspection":
            yield from _uninspected(advisor, requirements, unit)
    for (file, line), covered in deferred.items():
        yield _deferral(requirements, covered, Location(file, line, line))


def _gate(graph: Graph, advisor: Advisor, untested: list[Unit]) -> Iterator[Finding]:
    """It skips the units that fail for another cause: an inspection, a new tag or a move."""
    unmarked = [unit for unit in untested if not unit.marker]
    if not unmarked:
        return
    moving = [new.id for old, new in advisor.moves.items() if _has_stranded_test(graph, old)]
    on_their_way = {unit.id for unit in graph.with_enclosing([*graph.tagging, *moving])}
    lacking = [unit for unit in unmarked if unit.id not in on_their_way]
    # The test of a scenario will do for the requirement around it too.
    outer = {unit.within for unit in lacking if unit.role == "rule"}
    yield from (needs_test(graph, unit) for unit in lacking if unit.id not in outer)


def _has_stranded_test(graph: Graph, unit: str) -> bool:
    return any(link.state in ("orphaned", "dangling") for link in graph.into("verifies", unit))


def _reworded(graph: Graph, requirements: Requirements, unit: Unit) -> Iterator[Finding]:
    """No relation dangles when a requirement that is tested only through its claims is edited."""
    if requirements.is_reworded(unit):
        links = graph.into_or_within("verifies", unit.id)
        if all(link.state == "current" for link in links):  # or else they fail already
            message = (
                "its text changed, and the tests of its claims did not: "
                "update them, or confirm that they still check it"
            )
            fix = command("confirm", unit.id, options=NOTE)
            yield Finding("reworded", unit.id, True, message, fix, unit.location)


def needs_test(graph: Graph, unit: Unit) -> Finding:
    tag = graph.scan.names.shortest(unit)
    remedy = f'write one tagged verifies("{tag}"), or add <!-- surfex: deferred -->'
    message = f"no test verifies it: {remedy}"
    return Finding("unmet", unit.id, True, message, PROVE, unit.location)


def _deferral(requirements: Requirements, covered: list[Unit], place: Location) -> Finding:
    """A marker that covers several requirements is stale when the last of them has its test."""
    wanted = [unit for unit in covered if unit.id in requirements.standings] or covered[:1]
    left = sum(not requirements.is_built(unit) for unit in wanted)
    first = covered[0]
    if not left:
        message = "it has a validated test, so it is no longer deferred: remove this marker"
        return Finding("stale_deferral", first.id, True, message, None, place)
    several = f", with {left:,} of {len(wanted):,} still to build" if len(wanted) > 1 else ""
    return Finding("deferred", first.id, False, f"it is {first.marker}{several}", None, place)


def _uninspected(advisor: Advisor, requirements: Requirements, unit: Unit) -> Iterator[Finding]:
    if not requirements.needs_inspection(unit):
        return
    graph, last = advisor.graph, requirements.last_inspection(unit)
    message = "it has the marker `by inspection`, and this text has not been inspected"
    if last and last.ends[0].version == unit.version:
        message = f"{', '.join(requirements.changed_items(last))} changed after it was inspected"
    items = [id for id in last.items if id in graph.scan.code] if last else []
    words = " ".join(map(word, (unit.id, *items)))
    fix = command("validate", options=f"--inspection {words} {NOTE}")
    if any(new is unit for new in advisor.moves.values()):
        message, fix = "its text was inspected under another id", PROVE
    yield Finding("uninspected", unit.id, True, message, fix, unit.location)


def _broken_includes(graph: Graph, unit: Unit) -> Iterator[Finding]:
    for include in unit.broken_includes:
        if include.name not in graph.config.known_external:
            message = (
                f"it includes {include.name}, which is not among this project's files: "
                "correct that, or list it in `known_external`"
            )
            place = Location(unit.file, include.line, include.line)
            yield Finding("broken_include", unit.id, True, message, None, place, include.name)
