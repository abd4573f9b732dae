"""Current relations that rest on too little: an unlisted key, no test, or only the baseline."""

from collections.abc import Iterator

from surfex.engine import support, totals
from surfex.engine.advice import Advisor
from surfex.engine.graph import Graph, Link
from surfex.model.commands import NOTE, PROVE, command, word
from surfex.model.entries import Logged
from surfex.model.status import Checks, Finding, Flag


def findings(graph: Graph, advisor: Advisor, checks: Checks) -> Iterator[Finding]:
    if graph.untrusted:
        yield from (_untrusted(graph, entry) for entry in _in_force(graph))
    code = graph.of_type("implements")
    for link in code:
        if link.state == "current" and not support.is_supported(graph, link):
            message = f"no validated test of {link.target} exercises this code any more"
            _, fix = advisor.for_code(link.source, link.target)
            yield about(graph, link, "unsupported", True, message, fix)
    is_refused = totals.refuses_baseline(graph.config, checks)
    if graph.trusts_all_tests and not is_refused:
        return
    for link in totals.on_baseline([*code, *graph.of_type("verifies")]):
        if support.on_lapsed_trust(graph, link):
            message = f"it {link.type} {link.target} by a baseline that is no longer trusted"
            fix = _review(advisor, link)
            yield about(graph, link, "unvalidated", checks.validated, message, fix)
        if is_refused:
            message = f"it {link.type} {link.target} only by the baseline"
            yield about(graph, link, "baseline", True, message, _review(advisor, link))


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
            renewed = any(graph.has_fact(kind, test, version) for kind in (type, "red_green"))
            if not renewed and not _reviewed(graph, test):
                yield min(fact.tips, key=lambda tip: tip.recording)


def _reviewed(graph: Graph, test: str) -> bool:
    """Whether a listed signer has reviewed this test, so that its past runs do not matter."""
    links = [link for link in graph.out_of("verifies", test) if link.ends_exist]
    return bool(links) and all(link.basis == "review" and link.trusted for link in links)


def _untrusted(graph: Graph, entry: Logged) -> Finding:
    key = graph.ledger.recordings[entry.recording].signer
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
