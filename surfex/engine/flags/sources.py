"""Where the source and the log disagree: tags, citations, claims and excuses."""

import re
from collections.abc import Iterator

from surfex.engine import class_rules
from surfex.engine.graph import Graph, Link
from surfex.model.basis import validates
from surfex.model.commands import PROVE, on_relation
from surfex.model.entries import RelationType
from surfex.model.items import Citation, Location, Test
from surfex.model.status import Finding, Flag

_LOOKS_LIKE_ID = re.compile(r"(?P<prefix>[A-Z][A-Z-]*)\d[\w.-]*")
_CONTRADICTED: dict[RelationType, Flag] = {
    "verifies": "undeclared",
    "refines": "moved",
    "excuses": "stale_excuse",
}


def findings(graph: Graph) -> Iterator[Finding]:
    tests, links = graph.scan.tests, graph.links
    for id, units in graph.declared.items():
        test = tests[id]
        if len(units) < len(test.tags):
            yield from _broken_tags(graph, test)
        for unit in units:
            link = links.get(("verifies", id, unit))
            if link is None or link.state == "retired":
                yield _unrecorded(graph, test, unit)
    yield from broken_citations(graph)
    for path, (line, message) in graph.scan.unreadable.items():
        yield Finding("unreadable", path, True, message, None, Location(path, line, line))
    for type, flag in _CONTRADICTED.items():
        for link in graph.of_type(type):
            if why := contradiction(graph, link):
                end, other = link.tip.ends[::-1] if type == "excuses" else link.tip.ends
                yield Finding(flag, end.id, True, why, PROVE, graph.location(end), other.id)


def contradiction(graph: Graph, link: Link) -> str | None:
    """How the source contradicts a relation between two items that exist."""
    if link.type == "verifies":
        tagged = link.target in graph.declared.get(link.source, ())
        if not tagged and link.ends_exist:
            return f"it does not tag {link.target} any more"
    elif link.type == "refines":
        claim = graph.scan.units.get(link.source)
        if link.ends_exist and claim and claim.within not in (None, link.target):
            return f"it now sits in {claim.within}, not in {link.target}"
    elif link.type == "excuses" and (objection := class_rules.why_stale(graph, link)):
        return f"{link.source} no longer excuses it: {objection}"
    return None


def _broken_tags(graph: Graph, test: Test) -> Iterator[Finding]:
    for tag in test.tags:
        meant = graph.scan.units_tagged(tag, test)
        if len(meant) == 1:
            continue
        names = [graph.scan.names.shortest(graph.scan.units[id]) for id in meant]
        why = (
            f"could be {' or '.join(names)}: write one of those"
            if meant
            else f"names no unit: {_remedy_for_tag(graph, test, tag)}"
        )
        gone = any(link.state == "orphaned" for link in graph.out_of("verifies", test.id))
        fix = PROVE if gone and not meant else None  # it rewrites the tags of what was renamed
        yield Finding("broken", test.id, True, f"its tag {tag!r} {why}", fix, test.location, tag)


def _remedy_for_tag(graph: Graph, test: Test, tag: str) -> str:
    for link in graph.out_of("verifies", test.id):
        if contradiction(graph, link):  # as when a heading is reworded, and keeps its anchor
            name = graph.scan.names.shortest(graph.scan.units[link.target])
            return f"write {name!r} if it still verifies {link.target}, or else remove it"
    place, _, name = tag.partition("#")
    if place and name and not graph.scan.names.files_at(place):
        return f"no file in the config's `sources` matches {place}. Add it, or correct the tag"
    if (id := _LOOKS_LIKE_ID.fullmatch(tag)) and not graph.config.requirements.ids:
        return (
            "correct or remove it. If the spec has this id, "
            f"set `ids = ['{id['prefix']}\\d+']` under `[requirements]` in the config"
        )
    return "correct or remove it"


def _unrecorded(graph: Graph, test: Test, unit: str) -> Finding:
    link = graph.links.get(("verifies", test.id, unit))
    if link and link.retired_by_hand:
        message = f"it tags {unit}, but that was retired: remove the tag, or relate them again"
        fix = on_relation("relate", link.key, "")
    else:
        message = f"it tags {unit}, and the log has no record of that"
        fix = PROVE
    return Finding("unrecorded", test.id, True, message, fix, test.location, unit)


def broken_citations(graph: Graph) -> Iterator[Finding]:
    for unit in graph.scan.units.values():
        for citation in unit.citations:
            if citation.name not in graph.scan.code and _is_broken(graph, citation):
                place = Location(unit.file, citation.line, citation.line)
                message, fix = _citation_advice(graph, citation.name, unit.id)
                yield Finding("broken_citation", citation.name, True, message, fix, place, unit.id)


def _citation_advice(graph: Graph, name: str, unit: str) -> tuple[str, str | None]:
    if any(validates(link.basis) for link in graph.out_of("implements", name)):
        return f"{unit} cites it, and it is gone: correct the citation", None
    message = (
        f"{unit} cites it, and there is no such code: correct it, list it in the config's "
        "`known_external`, or plan it if it is yet to be written"
    )
    return message, on_relation("relate", ("implements", name, unit), "--planned")


def _is_broken(graph: Graph, citation: Citation) -> bool:
    name = citation.name
    if citation.guessed or not graph.scan.lookup(name).missing:
        return False
    if any(name == known or name.startswith(f"{known}.") for known in graph.config.known_external):
        return False
    return not any(link.state == "planned" for link in graph.out_of("implements", name))
