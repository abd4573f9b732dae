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


def carries(graph: Graph, verifies: Link, unit: str) -> bool:
    """Whether a test's word counts for a unit: a claim's test must have seen today's section."""
    seen = verifies.target == unit or graph.scan.units[unit].version in verifies.tip.around
    return seen and validated(graph, verifies)


def exercises(graph: Graph, test: str, code: str) -> bool:
    link = graph.links.get(("tests", test, code))
    return link is not None and link.joined


def supporters(graph: Graph, implements: Link) -> list[str]:
    """The tests that were validated against the unit and are known to exercise the code."""
    tests = []
    for link in graph.into_or_within("verifies", implements.target):
        test, claimed = link.source, link.basis == "proposed" and link.state != "conflicted"
        if not claimed and (test in implements.tests or exercises(graph, test, implements.source)):
            tests.append(test)
    return tests


def only_spec_changed(graph: Graph, verifies: Link) -> bool:
    """Whether a judgement can renew it: it was validated, and the test is as it was."""
    test, unit = verifies.tip.ends
    if verifies.state not in ("current", "dangling") or verifies.tip.basis == "proposed":
        return False
    if graph.changed(test) or not verifies.trusted or on_lapsed_trust(graph, verifies):
        return False
    return graph.scan.lineage(graph.scan.units[unit.id]) != (unit.version, *verifies.tip.around)
