"""Which items must be judged together.

A finding that reads anything else, about an item that it is not tied to here, could go stale.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from surfex.engine.graph import Graph
from surfex.engine.ledger import Link, TipSet
from surfex.model.items import Item, Test, Unit
from surfex.model.requirements import Standing
from surfex.model.scan import Scan
from surfex.workspace.reach.last_verdict import ItemTies

# These are looked up by their item. Marks, inspections and the like are searched through.
FACTS_BY_ITEM = ("red_green", "baseline", "backlog")
# Many items may have these relations to one end, so judging one item does not pull in the rest.
_ONE_WAY = ("implements", "tests", "excuses")


def in_source(scan: Scan, item: Item) -> Iterator[str]:
    """What an item's own text ties it to, both ways."""
    if isinstance(item, Test):
        for tag in item.tags:
            yield from units_named(scan, tag)
    elif isinstance(item, Unit):
        yield f"{item.file}#"  # which units are requirements depends on the rest of their file
        for name in checked_citations(item):
            if name not in scan.code and scan.lookup(name).missing:
                yield name  # the advice depends on any relation that the name has had


def checked_citations(unit: Unit) -> list[str]:
    """A name that was completed from the page's current module is never broken."""
    return [citation.name for citation in unit.citations if not citation.guessed]


def units_named(scan: Scan, tag: str) -> tuple[str, ...]:
    sole = scan.names.by_unique_name.get(tag)
    return (sole,) if sole else scan.names.find(tag)


def all_ties(graph: Graph, standings: Mapping[str, Standing]) -> dict[str, ItemTies]:
    ties: dict[str, ItemTies] = defaultdict(ItemTies)

    def tie(first: str, second: str) -> None:
        ties[first].others.append(second)
        ties[second].others.append(first)

    scan = graph.scan
    for item in (*scan.units.values(), *scan.tests.values()):
        for other in in_source(scan, item):
            tie(item.id, other)
    for unit in scan.units.values():
        ties[unit.id].standing = standings.get(unit.id)
        for citation in unit.citations:
            ties[citation.name].others.append(unit.id)
    depended_on = {link.target for link in graph.of_type("depends_on")}
    for link in graph.links.values():
        owner, other = _owner_and_other(link)
        ties[owner].links.append(link)
        ties[other].others.append(owner)
        if link.type not in _ONE_WAY or other in depended_on:
            ties[owner].others.append(other)
    for part, link in expected_parts(graph):
        ties[part].others.append(link.source)
    for fact in graph.facts.values():
        if fact.type in FACTS_BY_ITEM:
            ties[fact.source].facts.append(fact)
    for first, *rest in backlog_by_version(graph).values():
        for other in rest:
            tie(first, other)
    return ties


def _owner_and_other(link: Link) -> tuple[str, str]:
    """A relation is judged with its unit, else with its test, else with its excused code."""
    return (link.source, link.target) if link.type == "tests" else (link.target, link.source)


def expected_parts(graph: Graph) -> Iterator[tuple[str, Link]]:
    """The files of expected values, and the like, that each relation rests on."""
    for link in graph.links.values():
        if link.holds_at is None and link.state != "retired":
            for tip in link.tips:
                for part in tip.items:
                    yield part, link


def backlog_by_version(graph: Graph) -> dict[str, list[str]]:
    """A text stays in the backlog under another id, so all ids that have had one text are tied."""
    ids: dict[str, list[str]] = {}
    for type, id, version in graph.facts:
        if type == "backlog":
            ids.setdefault(version, []).append(id)
    for unit in graph.scan.units.values() if ids else ():
        if unit.version in ids and unit.id not in ids[unit.version][:1]:
            ids[unit.version].append(unit.id)
    return ids


def named_by(tip_sets: Iterable[TipSet]) -> Iterator[str]:
    """The items that marks and inspections are about."""
    for tip_set in tip_sets:
        if tip_set.type in ("needs_update", "inspection"):
            yield tip_set.source
            for tip in tip_set.tips:
                yield from tip.items
