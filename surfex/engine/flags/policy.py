"""Items with too few relations: the `require` policy, and what is new."""

from collections.abc import Iterator, Sequence

from surfex.engine import class_rules
from surfex.engine.advice import Advisor
from surfex.engine.flags import untested
from surfex.engine.graph import Graph
from surfex.engine.requirements import Requirements
from surfex.model.commands import SUGGEST, word
from surfex.model.config import GATE
from surfex.model.entries import RELATION_TYPES, RelationType
from surfex.model.items import Code, Item, Unit
from surfex.model.status import Finding


def findings(graph: Graph, advisor: Advisor, requirements: Requirements) -> Iterator[Finding]:
    reported = set()
    for finding in untested.findings(graph, advisor, requirements):
        reported.add(finding.id)
        yield finding
    for key, names in graph.config.require.items():
        types = [type for type in RELATION_TYPES if type in names]
        if key == GATE:
            continue
        for item in _lacking(graph, key, types):
            if item.id not in reported and not _is_excused(graph, requirements, item, types):
                reported.add(item.id)
                yield _unmet(graph, item, types)
    accounted_for = graph.related_ids(but="refines") | reported
    for items in graph.scan.by_kind.values():
        for id in items.keys() - accounted_for:
            if _is_worth_a_note(graph, requirements, items[id]):
                refines = graph.out_of("refines", id) or graph.into("refines", id)
                message = f"it is in no relation{' but refines' if refines else ''}"
                yield Finding("new", id, False, message, None, items[id].location)


def _lacking(graph: Graph, key: str, types: Sequence[RelationType]) -> list[Item]:
    met = set().union(*(_having(graph, type) for type in types))
    items = graph.scan.by_kind.get(key, graph.scan.units)
    return [items[id] for id in items.keys() - met if key in (items[id].kind, items[id].role)]


def _having(graph: Graph, type: RelationType) -> set[str]:
    """The items whose need for this type of relation is met."""
    links = graph.of_type(type)
    existing = [link for link in links if link.ends_exist]
    ids = {link.source for link in existing} | {link.target for link in existing}
    if type == "implements":
        ids.update(link.target for link in links if link.state == "planned")
    if type == "verifies":  # a tag that the log lacks is a failure of its own
        ids.update(graph.tagging)
    if type in ("implements", "verifies"):
        ids.update([unit for unit, claims in graph.claims.items() if not ids.isdisjoint(claims)])
    return ids


def _is_excused(
    graph: Graph, requirements: Requirements, item: Item, types: Sequence[RelationType]
) -> bool:
    if not isinstance(item, Unit):
        return item.id in requirements.inspected_items and "implements" in types
    is_backlog = "verifies" in types and requirements.standing(item) == "backlog"
    return _says_nothing(item) or item.marker is not None or is_backlog


def _says_nothing(unit: Unit) -> bool:
    return not unit.has_text and unit.role != "block"


def _is_worth_a_note(graph: Graph, requirements: Requirements, item: Item) -> bool:
    """Under the gate no unit is noted as new, since the summary line counts them all."""
    if not isinstance(item, Unit):
        return item.id not in requirements.inspected_items
    return not (GATE in graph.config.require or _says_nothing(item) or item.marker)


def _unmet(graph: Graph, item: Item, types: Sequence[RelationType]) -> Finding:
    fix = SUGGEST
    if isinstance(item, Unit) and "verifies" in types:
        return untested.needs_test(graph, item)
    if isinstance(item, Code) and "excuses" in types and class_rules.class_of(graph.config, item):
        message, fix = (
            "one of the config's `rules` matches it, and its excuse is not recorded yet",
            f"{fix} {word(item.id)}",
        )
    elif item.kind == "code" and "implements" in types:
        excused = ", or excuse it by a class" if "excuses" in types else ""
        message = f"the spec does not describe it: cite it where it is described{excused}"
    elif item.kind == "test" and "verifies" in types:
        message = "it verifies nothing: tag it with the unit that it checks"
    elif item.kind == "spec" and "implements" in types:
        message = "no code implements it: cite the code in it, or plan that code"
    else:
        message = f"`require` asks for a relation of type {' or '.join(types)}"
    return Finding("unmet", item.id, True, message, fix, item.location)
