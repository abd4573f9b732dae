"""What has happened to a test and its text since they were validated."""

from collections.abc import Iterator
from typing import Literal

from surfex.engine import support
from surfex.engine.graph import Graph, Link
from surfex.model.basis import validates
from surfex.model.config import GATE
from surfex.model.items import Unit

TagChange = Literal[
    "none",
    "new",  # nothing has validated it, or the test had not passed before it was edited
    "edited",  # the test changed
    "reworded",  # the text changed
    "rewritten",  # both changed
    "restored",  # it was retired, and the same test has the tag again
]


def tag_change(graph: Graph, test: str, unit: str) -> TagChange:
    link = graph.links.get(("verifies", test, unit))
    if link is None or not link.trusted:
        return "new"
    if link.state == "retired":
        return "new" if graph.changed(link.tip.ends[0]) else "restored"
    if not validates(link.basis) or link.state == "conflicted":
        return "new"
    if link.state == "current":
        return "reworded" if text_changed(graph, link) else "none"
    if not graph.test_changed(link.tip):
        return "reworded"
    if not support.had_passed(graph, link.tip):
        return "new"
    return "rewritten" if text_changed(graph, link) else "edited"


def open_tags(graph: Graph) -> Iterator[tuple[str, str]]:
    """Each test and unit that are tagged, and not validated as they are today."""
    links, units = graph.links, graph.scan.units
    for test, tagged in graph.declared.items():
        for unit in tagged:
            link = links.get(("verifies", test, unit))
            is_current = link and link.state == "current" and link.trusted
            if not is_current or (units[unit].within and tag_change(graph, test, unit) != "none"):
                yield test, unit


def text_changed(graph: Graph, verifies: Link) -> bool:
    if verifies.state != "current" and graph.changed(verifies.tip.ends[1]):
        return True
    return bool(reworded_around(graph, verifies))


def reworded_around(graph: Graph, verifies: Link) -> list[Unit]:
    """The reworded units around a claim that rely on this test for their proof, innermost first.

    Rewording other text, such as the introduction to a list of rules, asks no question.
    """
    claim = graph.scan.units[verifies.target]
    if not claim.within:
        return []
    unseen = [it for it in graph.scan.enclosing(claim) if it.version not in verifies.tip.around]
    return [outer for outer in unseen if _code_waits(graph, outer) or _proof_waits(graph, outer)]


def _code_waits(graph: Graph, unit: Unit) -> bool:
    return any(
        link.ends_exist and link.state != "current" for link in graph.into("implements", unit.id)
    )


def _proof_waits(graph: Graph, outer: Unit) -> bool:
    """Whether it is a requirement that only its claims' tests prove, and for an earlier text."""
    is_gated = (
        GATE in graph.config.require
        and not outer.is_around_rules
        and outer.id not in graph.overviews
    )
    if outer.role != "rule" and not is_gated:
        return False
    links = graph.into_or_within("verifies", outer.id)
    return not any(link.target == outer.id or outer.version in link.tip.around for link in links)


def dropped_tags(graph: Graph, unit: str) -> list[Link]:
    """The relations of a unit whose test is deleted, or no longer tags it."""
    dropped = []
    for link in graph.into("verifies", unit):
        if link.state in ("retired", "conflicted", "planned"):
            continue
        test = graph.scan.tests.get(link.source)
        declared = graph.declared.get(link.source, ())
        # A broken tag may be this one, misspelt or ambiguous.
        if test is None or (unit not in declared and len(declared) >= len(test.tags)):
            dropped.append(link)
    return dropped
