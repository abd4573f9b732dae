"""Guesses the renames that came with an edit, where the version changed along with the id.

A wrong guess does no harm, since a move validates nothing.
"""

from collections import Counter
from collections.abc import Collection

from surfex.engine.graph import Graph
from surfex.model.items import Item


def retagged_units(graph: Graph, taken: Collection[str]) -> dict[str, Item]:
    """Units that are gone, and whose tests now all tag one unit that is new."""
    candidates: dict[str, set[str]] = {}
    for link in graph.of_type("verifies"):
        is_gone = link.state == "orphaned" and link.target not in graph.scan.units
        if is_gone and link.source in graph.scan.tests and link.target not in taken:
            new = {id for id in graph.declared.get(link.source, ()) if _is_new(graph, id)}
            candidates[link.target] = candidates.get(link.target, new) & new
    found = {old: new.pop() for old, new in candidates.items() if len(new) == 1}
    wanted = Counter(found.values())
    return {
        old: graph.scan.units[new]
        for old, new in found.items()
        if wanted[new] == 1 and new not in taken
    }


def _is_new(graph: Graph, unit: str) -> bool:
    return all(link.state == "retired" for link in graph.into("verifies", unit))


def replaced_calls(graph: Graph, taken: Collection[str]) -> list[tuple[str, Item]]:
    """Pairs of code that is gone and code that is new, where a test calls one for the other."""
    pairs = set()
    for link in graph.of_type("tests"):
        test = graph.scan.tests.get(link.source)
        if link.state == "orphaned" and test and link.target not in graph.scan.code:
            for id in graph.scan.called_by(test):
                is_new = all(each.state == "retired" for each in graph.into("tests", id))
                if is_new and id not in taken and link.target not in taken:
                    pairs.add((link.target, id))
    return [(old, graph.scan.code[new]) for old, new in sorted(pairs)]
