"""How well current relations stand: their signers, their tests and the baseline."""

from collections.abc import Iterator

from surfex.engine import support
from surfex.engine.advice import Advisor
from surfex.engine.graph import Graph, Link
from surfex.model.basis import can_lapse
from surfex.model.commands import NOTE, PROVE, command, word
from surfex.model.entries import Logged
from surfex.model.status import Checks, Finding, Flag


def findings(graph: Graph, advisor: Advisor, checks: Checks) -> Iterator[Finding]:
    if graph.untrusted:
        yield from (_untrusted(graph, entry) for entry in _in_force(graph))
    code, tests = (
        [link for link in graph.of_type(type) if link.state == "current"]
        for type in ("implements", "verifies")
    )
    for link in code:
        if not support.is_supported(graph, link):
            message = f"no validated test of {link.target} is left that exercises it"
            yield about(
                graph, link, "unsupported", True, message, advisor.for_code(*link.key[1:])[1]
            )
    baselined = [link for link in (*code, *tests) if can_lapse(link.basis)]
    for link in () if graph.trusts_all_tests else baselined:
        if support.on_lapsed_trust(graph, link):
            message = f"it {link.type} {link.target} by a baseline that is no longer trusted"
            fix = _review(advisor, link)
            yield about(graph, link, "unvalidated", checks.validated, message, fix)
    yield from _baseline(graph, advisor, baselined, checks)


def about(graph: Graph, link: Link, flag: Flag, fails: bool, message: str, fix: str) -> Finding:
    """A finding about a relation, placed at its first end."""
    place = graph.location(link.tip.ends[0])
    return Finding(flag, link.source, fails, message, fix, place, link.target)


def _in_force(graph: Graph) -> Iterator[Logged]:
    """The entries of unlisted keys that the status would otherwise rest on."""
    yield from (link.tip for link in graph.links.values() if not link.trusted)
    yield from (mark for mark in graph.marks() if not graph.trusts(mark))
    for (type, test, version), fact in graph.facts.items():
        if type == "upgrade":
            yield from (tip for tip in fact.tips if not graph.trusts(tip))
        elif fact.tips[0].op == "observe" and not graph.changed(fact.tips[0].ends[0]):
            renewed = any(graph.observed(kind, test, version) for kind in (type, "red_green"))
            if not renewed and not _reviewed(graph, test):
                yield min(fact.tips, key=lambda tip: tip.recording)


def _reviewed(graph: Graph, test: str) -> bool:
    """Whether a listed signer has reviewed this test, so that nothing rests on its past."""
    links = [link for link in graph.out_of("verifies", test) if link.ends_exist]
    return bool(links) and all(link.basis == "review" and link.trusted for link in links)


def _untrusted(graph: Graph, entry: Logged) -> Finding:
    key = graph.ledger.recordings[entry.recording].key
    message = f"recorded by {entry.by} with a key that is not among the allowed signers"
    fix = command("log", options=f"--endorse {word(key)} {NOTE}")
    if not entry.ends:
        return Finding("untrusted", entry.type, True, message, fix, None, entry.id)
    first, *rest = entry.ends
    other = rest[0].id if rest else entry.type
    what = f"{entry.type} {other}" if rest else entry.type
    return Finding(
        "untrusted", first.id, True, f"{what}: {message}", fix, graph.location(first), other
    )


def _review(advisor: Advisor, link: Link) -> str:
    if link.type == "verifies":
        return advisor.review(link.source, link.target)
    supporters = support.supporters(advisor.graph, link)
    for verifies in advisor.graph.into_or_within("verifies", link.target):
        if verifies.source in supporters:
            return advisor.review(verifies.source, verifies.target)
    return PROVE


def _baseline(
    graph: Graph, advisor: Advisor, links: list[Link], checks: Checks
) -> Iterator[Finding]:
    if checks.no_baseline or graph.config.baseline == "fail":
        for link in links:
            message = f"it {link.type} {link.target} only by the baseline"
            yield about(graph, link, "baseline", True, message, _review(advisor, link))
    elif links:
        mode = graph.config.adoption if isinstance(graph.config.adoption, str) else "by area"
        message = (
            f"relations that rest on trust, not on evidence: {len(links):,} (adoption: {mode})"
        )
        yield Finding(
            "baseline", "adoption", False, message, "git surfex status --no-baseline", None
        )
