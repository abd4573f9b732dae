"""Which code implements a unit."""

from collections.abc import Collection, Iterable

from surfex.engine.evidence import Evidence, LatestResult
from surfex.engine.graph import Graph
from surfex.model.basis import validates
from surfex.model.entries import Logged
from surfex.model.footprints import NAMES_IN_MODULE, split_part
from surfex.model.items import FUNCTION_ROLES, Test, Unit


def code_behind(
    graph: Graph, test: Test, unit: Unit, latest: LatestResult, changed: Collection[str] = ()
) -> list[str]:
    """The code that one green test shows to implement a unit, whether the log has it or not."""
    described = set()
    for each in graph.with_enclosing([unit.id]):
        described.update(graph.scan.cited_by(each))
        if not changed:
            described.update(
                link.source for link in graph.into("implements", each.id) if link.ends_exist
            )
    return sorted(described & latest.exercised) or uncited_code(graph, test, latest, changed)


def unrun_citation(graph: Graph, evidence: Evidence, unit: Unit) -> str | None:
    """A function that the unit cites, if none of its tests runs anything that it cites.

    A red then came from other code, and shows nothing about this text.
    """
    code, cited = graph.scan.code, set(graph.scan.cited_by(unit))
    functions = sorted(id for id in cited if code[id].role in FUNCTION_ROLES)
    cited = {id for id in cited if _does_work(graph, id)}
    inside = (unit.id, *graph.claims.get(unit.id, ()))
    for test in (test for id in inside for test in graph.tagging.get(id, ())) if functions else ():
        recorded = [it.target for it in graph.out_of("tests", test.id) if it.state != "retired"]
        latest = evidence.latest_result(test)
        if not cited.isdisjoint(latest.exercised if latest.green else recorded):
            return None
        # The source does not show a call through an interface, but the footprint has the method.
        if not test.observed and _has_any(graph, latest.footprint, functions):
            return None
    return next(iter(functions), None)


def _has_any(graph: Graph, parts: Iterable[str], ids: Iterable[str]) -> bool:
    """Whether one of these parts is the definition of one of these code items."""
    names = {(path, (name or "").rpartition(".")[2]) for path, name in map(split_part, parts)}
    return any((graph.scan.code[id].file, id.rpartition(".")[2]) in names for id in ids)


def code_checked_by(graph: Graph, verifies: Logged) -> list[str]:
    """The code that the validated version of a test checked, even if today's does not run it."""
    test, unit = (end.id for end in verifies.ends)
    tested = {link.target for link in graph.out_of("tests", test) if link.state != "retired"}
    links = [
        link for each in graph.with_enclosing([unit]) for link in graph.into("implements", each.id)
    ]
    own = {
        link.source
        for link in links
        if link.ends_exist and (link.source in tested or test in link.tests)
    }
    return sorted(own or tested & graph.scan.code.keys())


def uncited_code(
    graph: Graph, test: Test, latest: LatestResult, changed: Collection[str] = ()
) -> list[str]:
    """What changed between the red and the green, or else the test's entry points."""
    called = latest.exercised.intersection(graph.scan.called_by(test))
    entry_points = set(latest.entry_points) or called
    set_up = called - entry_points
    worked = {id for id in latest.exercised.intersection(changed) if _does_work(graph, id)}
    return sorted(worked & entry_points or worked - set_up or entry_points)


def runs_any(graph: Graph, latest: LatestResult, changed: Collection[str]) -> bool:
    """Whether a green ran any of these ids and parts, apart from a module's list of names."""
    if any(_does_work(graph, id) for id in latest.exercised.intersection(changed)):
        return True
    return any(
        not part.endswith(NAMES_IN_MODULE) for part in set(changed).intersection(latest.footprint)
    )


def reads_only_values(
    graph: Graph, test: Test, latest: LatestResult, changed: Collection[str]
) -> bool:
    """Whether a green used some of these parts, and no function, not even one that it mocks."""
    if any(graph.scan.code[id].role in FUNCTION_ROLES for id in graph.scan.called_by(test)):
        return False
    parts = set(changed).intersection(latest.footprint)
    used = [part for part in parts if not part.endswith((NAMES_IN_MODULE, "::"))]
    functions = (id for id, code in graph.scan.code.items() if code.role in FUNCTION_ROLES)
    return bool(used) and not _has_any(graph, used, functions)


def _does_work(graph: Graph, code: str) -> bool:
    return graph.scan.code[code].role != "module"


def is_described(graph: Graph, unit: Unit) -> bool:
    """Whether the spec names this unit's code, here or nearby, even if that is still to come."""
    scan = graph.scan
    inside = [scan.units[id] for id in graph.claims.get(unit.id, ())]
    for each in (*graph.with_enclosing([unit.id]), *inside):
        cited = scan.cited_by(each)
        for link in graph.into("implements", each.id):
            is_stated = link.source in cited or not validates(link.basis)
            if is_stated and link.state != "retired":
                return True
    return False
