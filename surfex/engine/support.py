"""What a relation rests on: the tests behind an `implements`, and whether they count."""

from surfex.engine.graph import Graph, Link
from surfex.model.basis import Basis, can_lapse, needs_green, validates
from surfex.model.entries import Logged
from surfex.model.items import Test


def on_lapsed_trust(graph: Graph, link: Link) -> bool:
    """Whether it rests on the baseline of tests that `adoption` no longer trusts."""
    if not can_lapse(link.basis) or graph.trusts_all_tests:
        return False
    tests = [link.source] if link.type == "verifies" else supporters(graph, link)
    files = {graph.scan.tests[test].file for test in tests}
    return bool(files) and files.isdisjoint(graph.trusted_files)


def validated(graph: Graph, link: Link) -> bool:
    return link.state == "current" and link.trusted and not on_lapsed_trust(graph, link)


def validated_tags(graph: Graph, unit: str) -> list[Link]:
    """The validated tags of this unit and of its claims. Their tests can validate its code.

    A claim's tag counts only if the unit had today's text when the tag was validated.
    """
    version = graph.scan.units[unit].version
    return [
        link
        for link in graph.into_or_within("verifies", unit)
        if validated(graph, link)
        and link.target in graph.declared.get(link.source, ())
        and (link.target == unit or version in link.tip.around)
    ]


def exercises(graph: Graph, test: str, code: str) -> bool:
    link = graph.links.get(("tests", test, code))
    return link is not None and link.ends_exist


def supporters(graph: Graph, implements: Link) -> list[str]:
    """The tests that were validated against the unit and are known to exercise the code."""
    tests = []
    for link in graph.into_or_within("verifies", implements.target):
        claimed = not validates(link.basis) and link.state != "conflicted"
        if not claimed and _reaches(graph, link.source, implements):
            tests.append(link.source)
    return tests


def is_supported(graph: Graph, implements: Link) -> bool:
    """A status asks this of every relation, so the test that validated it is tried first."""
    for test in implements.tests:
        verifies = graph.links.get(("verifies", test, implements.target))
        if verifies and verifies.state == "current" and exercises(graph, test, implements.source):
            return True
    return bool(supporters(graph, implements))


def _reaches(graph: Graph, test: str, implements: Link) -> bool:
    link = graph.links.get(("tests", test, implements.source))
    if link is None or link.retired_by_hand:
        return test in implements.tests
    return link.ends_exist


def only_spec_changed(graph: Graph, verifies: Link) -> bool:
    """Whether a judgement can renew it: it was validated, and the test is as it was."""
    unit = verifies.tip.ends[1]
    if verifies.state not in ("current", "dangling") or not validates(verifies.tip.basis):
        return False
    if graph.test_changed(verifies.tip) or not verifies.trusted or on_lapsed_trust(graph, verifies):
        return False
    return graph.scan.lineage(graph.scan.units[unit.id]) != (unit.version, *verifies.tip.around)


def is_validated(graph: Graph, test: Test) -> bool:
    """Whether this version of a test was validated for some unit, if only at an earlier text."""
    for link in graph.out_of("verifies", test.id):
        was_validated = link.ends_exist and link.trusted and validates(link.basis)
        if was_validated and (link.state == "current" or not graph.test_changed(link.tip)):
            return True
    return False


def had_passed(graph: Graph, verifies: Logged) -> bool:
    """Whether the version of the test that an entry validated is on record as having passed."""
    if verifies.red is None or needs_green(verifies.basis):
        return True
    test, version = verifies.ends[0].id, verifies.ends[0].version or ""
    if graph.has_fact("red_green", test, version):
        return True
    if graph.footprints.has(test):
        return graph.footprints.table.passed_at[test] == version
    return _reviewed_with_code(graph, verifies)


def _reviewed_with_code(graph: Graph, verifies: Logged) -> bool:
    """0.1 recorded the review of a test that had failed on the code alone."""
    test, unit = (end.id for end in verifies.ends)
    units = graph.with_enclosing([unit]) if unit in graph.scan.units else []
    links = [link for each in units for link in graph.into("implements", each.id)]
    return any(link.basis == "review" and test in link.tests for link in links)


def has_passed(graph: Graph, test: Test) -> bool:
    """Whether this version of a test is on record as having passed."""
    tips = [link.tip for link in graph.out_of("verifies", test.id) if validates(link.basis)]
    own = [tip for tip in tips if tip.op == "relate" and not graph.changed(tip.ends[0])]
    return any(had_passed(graph, tip) for tip in own)


def has_only_failed(graph: Graph, test: Test) -> bool:
    """Whether a red validated it, and its code is still to come."""
    if graph.footprints.table.passed_at.get(test.id) == test.version:
        return False
    return is_validated(graph, test) and not has_passed(graph, test)


def basis_for_code(graph: Graph, verifies: Link) -> Basis | None:
    """The basis that a green run of this validated test gives to the code that it exercises."""
    test = graph.scan.tests[verifies.source]
    proven = graph.proven_by(test)
    if proven == "evidence":
        return proven
    if verifies.basis == "review":
        return "review"
    if proven or graph.has_fact("baseline", test.id, test.version):
        return proven  # none, once the baseline is no longer trusted
    # A judgement keeps the red of the entry before it, and a review has none.
    is_reviewed = verifies.basis == "judgement" and verifies.tip.red is None
    return "review" if is_reviewed or _reviewed_with_code(graph, verifies.tip) else None
