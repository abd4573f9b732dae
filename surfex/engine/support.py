"""What a relation rests on: the tests behind an `implements`, and whether they count."""

from surfex.engine.graph import Graph, Link


def on_lapsed_trust(graph: Graph, link: Link) -> bool:
    """Whether it rests on the baseline of tests that `adoption` no longer trusts."""
    if link.basis != "baseline" or graph.trusts_all_tests:
        return False
    tests = [link.source] if link.type == "verifies" else supporters(graph, link)
    files = {graph.scan.tests[test].file for test in tests}
    return bool(files) and files.isdisjoint(graph.trusted_files)


def validated(graph: Graph, link: Link) -> bool:
    return link.state == "current" and link.trusted and not on_lapsed_trust(graph, link)


def saw_today(graph: Graph, verifies: Link) -> bool:
    """Whether a claim's test was validated with the units around the claim as they are now."""
    unit = graph.scan.units[verifies.target]
    return not unit.within or verifies.tip.around == graph.scan.lineage(unit)[1:]


def carriers(graph: Graph, code: str, unit: str) -> list[Link]:
    """The `verifies` relations whose tests can speak for this code against this unit.

    A claim's test speaks for the section only at the text that it saw. Nor can it take on new
    code before it has seen that text, or a reworded section could shed its code unread.
    """
    implements = graph.live("implements", code, unit)
    established = implements is not None and implements.basis != "proposed"
    version = graph.scan.units[unit].version
    return [
        link
        for link in graph.into_or_within("verifies", unit)
        if validated(graph, link)
        and link.target in graph.declared.get(link.source, ())
        and (link.target == unit or version in link.tip.around)
        and (established or saw_today(graph, link))
    ]


def exercises(graph: Graph, test: str, code: str) -> bool:
    link = graph.links.get(("tests", test, code))
    return link is not None and link.joined


def supporters(graph: Graph, implements: Link) -> list[str]:
    """The tests that were validated against the unit and are known to exercise the code."""
    tests = []
    for link in graph.into_or_within("verifies", implements.target):
        claimed = link.basis == "proposed" and link.state != "conflicted"
        if not claimed and _reaches(graph, link.source, implements):
            tests.append(link.source)
    return tests


def _reaches(graph: Graph, test: str, implements: Link) -> bool:
    link = graph.links.get(("tests", test, implements.source))
    if link is None or link.retired_by_hand:
        return test in implements.tests
    return link.joined


def only_spec_changed(graph: Graph, verifies: Link) -> bool:
    """Whether a judgement can renew it: it was validated, and the test is as it was."""
    test, unit = verifies.tip.ends
    if verifies.state not in ("current", "dangling") or verifies.tip.basis == "proposed":
        return False
    if graph.changed(test) or not verifies.trusted or on_lapsed_trust(graph, verifies):
        return False
    return graph.scan.lineage(graph.scan.units[unit.id]) != (unit.version, *verifies.tip.around)
