"""Flags that inform by default: marks, deviations, gaps in the triangle, and what they affect."""

from collections.abc import Iterator

from surfex.engine.advice import Advisor
from surfex.engine.graph import Graph
from surfex.model.commands import command
from surfex.model.status import Checks, Finding


def findings(graph: Graph, advisor: Advisor, checks: Checks) -> Iterator[Finding]:
    units = graph.scan.units
    marks = [(mark, units[mark.ends[0].id]) for mark in graph.marks() if mark.op == "mark"]
    for mark in graph.stray_marks():
        if moved := advisor.moves.get(mark.ends[0].id):
            marks.append((mark, units[moved.id]))
    for mark, unit in marks:
        message, fix = f"needs an update, says {mark.by}: {mark.note}", command("draft", unit.id)
        yield Finding("mark", unit.id, checks.no_marks, message, fix, unit.location, mark.id)
    for id, tests in graph.deviations.items():
        if any(id in graph.declared[test.id] for test in tests):
            fix = command("test", id, options="--deviations")
            message = f"the code {deviation_text(graph, id)}"
            yield Finding("deviating", id, checks.no_deviations, message, fix, units[id].location)
    fails = graph.config.triangle == "fail"
    for id, other, message in triangle_gaps(graph):
        yield Finding(
            "triangle", id, fails, message, command("draft", id), units[id].location, other
        )
    yield from _impacted(graph)


def deviation_text(graph: Graph, unit: str) -> str:
    references = sorted({test.deviation or "" for test in graph.deviations[unit]})
    return f"deviates ({', '.join(references)})"


def triangle_gaps(graph: Graph) -> Iterator[tuple[str, str | None, str]]:
    """Where a unit, its tests and its code do not meet: the unit, the other item, and why."""
    code_of: dict[str, list[str]] = {}
    for link in graph.of_type("implements"):
        if link.ends_exist:
            code_of.setdefault(link.target, []).append(link.source)
    tested = {(link.source, link.target) for link in graph.of_type("tests") if link.ends_exist}
    for unit, code in code_of.items():
        verifying = graph.into_or_within("verifies", unit)
        if not verifying:
            yield unit, None, "code implements it, and no test verifies it"
            continue
        untested = set(code)
        for link in verifying:
            exercised = [id for id in code if (link.source, id) in tested]
            untested.difference_update(exercised)
            # The test of a claim that has its own code is checked under that claim.
            if not exercised and (link.target == unit or link.target not in code_of):
                yield (
                    unit,
                    link.source,
                    f"{link.source} verifies it, and exercises none of its code",
                )
        for id in untested:
            yield unit, id, f"{id} implements it, and none of its tests exercises that code"


def _impacted(graph: Graph) -> Iterator[Finding]:
    if not graph.of_type("depends_on"):
        return
    unsettled = [link for link in graph.links.values() if link.state not in ("current", "retired")]
    queue = sorted({id for link in unsettled for id in _troubled_ends(link.key)})
    reached = set(queue)
    for id in queue:
        for link in graph.into("depends_on", id):
            if link.state != "retired" and (item := graph.item(link.tip.ends[0])):
                message = f"it depends on {id}, which is not current"
                yield Finding("impacted", item.id, False, message, None, item.location, id)
                if item.id not in reached:
                    reached.add(item.id)
                    queue.append(item.id)


def _troubled_ends(key: tuple[str, str, str]) -> tuple[str, ...]:
    """A dependency that is not current puts only its target in doubt."""
    return key[2:] if key[0] == "depends_on" else key[1:]
