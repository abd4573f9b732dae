"""The traceability matrix: each item, what it is tied to, and how it stands."""

from collections.abc import Iterator

from surfex.engine.graph import Graph
from surfex.model.items import Item, Unit
from surfex.model.status import Completeness, Status
from surfex.model.trace import Row, Tone

_WORST_FIRST = ("conflicted", "orphaned", "dangling", "proposed", "planned")

Standing = tuple[str, Tone]


def corners(graph: Graph, unit: str) -> tuple[list[str], list[str]]:
    """The ids of a unit's tests and of its code, even those that are planned or gone.

    A claim's count for the units around it. A claim with no code has that of the nearest of them.
    """
    inside = [unit, *graph.claims.get(unit, ())]
    code = _sources(graph, "implements", inside)
    for outer in graph.scan.enclosing(graph.scan.units[unit]):
        code = code or _sources(graph, "implements", [outer.id])
    return _sources(graph, "verifies", inside), code


def _sources(graph: Graph, type: str, targets: list[str]) -> list[str]:
    links = [link for target in targets for link in graph.into(type, target)]
    return sorted({link.source for link in links if link.state != "retired"})


def matrix(graph: Graph, status: Status, completeness: Completeness) -> list[Row]:
    troubles, lacks = _troubles(status), {each.id: each.lacks for each in completeness.incomplete}
    rows = []
    for item in graph.scan.items():
        touched = [item.id, *graph.claims.get(item.id, ())]
        found = [troubles[id] for id in touched if id in troubles]
        standing = min(found)[1] if found else _untroubled(item, item.id in lacks)
        rows.append(Row(item, *standing, lacks.get(item.id, []), *_ties(graph, item)))
    return rows


def _troubles(status: Status) -> dict[str, tuple[int, Standing]]:
    """The worst thing said of each item, with its rank."""
    ranked = sorted(_said(status), key=lambda said: said[2] != "fail")
    worst: dict[str, tuple[int, Standing]] = {}
    for rank, (id, word, tone) in enumerate(ranked):
        worst.setdefault(id, (rank, (word, tone)))
    return worst


def _said(status: Status) -> Iterator[tuple[str, str, Tone]]:
    unsettled = [each for each in status.relations if each.state in _WORST_FIRST]
    for relation in sorted(unsettled, key=lambda each: _WORST_FIRST.index(each.state)):
        for end in relation.ends:
            yield end.id, relation.state, "fail" if relation.fails else "open"
    for finding in status.findings:
        if finding.flag != "new":  # "incomplete" says more
            for id in filter(None, (finding.id, finding.other)):
                yield id, finding.flag, "fail" if finding.fails else "open"


def _untroubled(item: Item, incomplete: bool) -> Standing:
    if isinstance(item, Unit) and not item.has_text:
        return "heading", "none"
    return ("incomplete", "none") if incomplete else ("current", "good")


def _ties(graph: Graph, item: Item) -> tuple[list[str], list[str], list[str]]:
    """The units, the code and the tests that an item is tied to."""
    if item.kind == "spec":
        tests, code = corners(graph, item.id)
        return [], code, tests
    if item.kind == "code":
        return _targets(graph, "implements", item), [], _sources(graph, "tests", [item.id])
    if item.kind == "test":
        return _targets(graph, "verifies", item), _targets(graph, "tests", item), []
    return [], _targets(graph, "excuses", item), []


def _targets(graph: Graph, type: str, item: Item) -> list[str]:
    return sorted(link.target for link in graph.out_of(type, item.id) if link.state != "retired")
