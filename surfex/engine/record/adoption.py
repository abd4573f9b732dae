"""Adopting an established suite: the one-shot baseline, and the later move to claims."""

from surfex.engine import support
from surfex.engine.advice import Advisor
from surfex.engine.evidence import Evidence
from surfex.engine.graph import Graph, Link
from surfex.engine.record import derived, implied
from surfex.engine.record.code_prover import CodeProver
from surfex.engine.record.tag_prover import expectations
from surfex.engine.recorder import Recorder, end_of
from surfex.model.basis import can_lapse
from surfex.model.commands import on_relation
from surfex.model.entries import RelationType
from surfex.model.errors import SurfexError
from surfex.model.items import Test, Unit

_NAMED_AT_MOST = 5


def baseline(recorder: Recorder, evidence: Evidence, no_tags: bool, partial: bool) -> None:
    graph = recorder.graph
    recorder.require_note("why this suite deserves trust")
    tests = _adoptable(recorder, evidence, _trusted_tests(graph), partial)
    if not no_tags and not any(test.tags for test in tests):
        raise SurfexError(
            "no trusted test has a `verifies` tag, and the baseline is taken only once. Tag the "
            "tests first, or pass --no-tags to adopt test versions alone and review each tag later"
        )
    adopted = 0
    for test in tests:
        recorder.add("observe", "baseline", [end_of(test)], "baseline", None)
        for unit in graph.declared.get(test.id, ()):
            if _needs_trust(graph.links.get(("verifies", test.id, unit))):
                items = expectations(recorder, evidence, test)
                recorder.relate(
                    "verifies", test, graph.scan.units[unit], "baseline", None, items=items
                )
                adopted += 1
    bare = [
        unit.id
        for unit in graph.scan.units.values()
        if unit.has_text and not graph.into_or_within("verifies", unit.id)
    ]
    recorder.result.remarks += [
        f"Trusted test versions: {len(tests):,}",
        f"Adopted verifies relations: {adopted:,}",
        f"Units that no trusted test verifies: {len(bare):,}{_listed(bare)}",
    ]


def _trusted_tests(graph: Graph) -> list[Test]:
    if taken := graph.baseline():
        raise SurfexError(f"the baseline is taken only once, and was on {taken.at[:10]}")
    if not graph.trusted_files:
        raise SurfexError('the config trusts no test: add `adoption = "trust"` above `sources`')
    return [test for test in graph.scan.tests.values() if test.file in graph.trusted_files]


def _adoptable(
    recorder: Recorder, evidence: Evidence, trusted: list[Test], partial: bool
) -> list[Test]:
    graph, green, faults = recorder.graph, [], []
    for test in trusted:
        latest = evidence.latest_result(test)
        if len(graph.declared.get(test.id, ())) < len(test.tags):
            faults.append(f"{test.id} has a tag that names no unit: `git surfex status` says why")
        elif test.deviation is not None:
            recorder.hold("baseline", (test.id,), f"left out: a deviation ({test.deviation})")
        elif latest.outcome == "skipped":
            recorder.hold("baseline", (test.id,), "left out: it was skipped")
        elif latest.outcome == "absent" and partial:
            recorder.hold("baseline", (test.id,), "left out: it has not run")
        elif latest.green:
            green.append(test)
        else:
            faults.append(f"{test.id} {evidence.why_not_green(test)}")
    if faults or not green:
        cause = _listed(faults) or " None has passed."
        if (
            any(evidence.latest_result(test).outcome == "absent" for test in trusted)
            and not partial
        ):
            cause += "\nTo leave out for good the tests that do not run here, add --partial."
        raise SurfexError(f"the baseline needs a green run of every trusted test.{cause}")
    return green


def _needs_trust(link: Link | None) -> bool:
    if link is None or link.state == "conflicted":
        return link is None
    return not derived.is_settled(link)


def _listed(lines: list[str]) -> str:
    more = [f"and {len(lines) - _NAMED_AT_MOST:,} more"] if len(lines) > _NAMED_AT_MOST else []
    return "".join(f"\n  {line}" for line in (*lines[:_NAMED_AT_MOST], *more))


def migrate(recorder: Recorder, evidence: Evidence, section: Unit | None) -> None:
    """Move each section's `implements` to the claims that the code belongs to."""
    graph = recorder.graph
    if section and section.role != "section":
        raise SurfexError(f"{section.id} is a claim: name the section around it")
    prover = CodeProver(recorder, evidence)
    for id in [section.id] if section else graph.claims:
        if graph.scan.units[id].role == "section":
            for link in list(graph.into("implements", id)):
                if link.ends_exist and link.state != "conflicted" and link.trusted:
                    _migrate(prover, link)


def _migrate(prover: CodeProver, link: Link) -> None:
    recorder = prover.recorder
    homes = _claims_for(prover, link)
    if homes and prover.graph.changed(link.tip.ends[1]):
        fix = Advisor(prover.graph).for_code(link.source, link.target)[1]
        recorder.hold(
            "implements", link.key[1:], "the section changed, and must be proven first", fix
        )
        return
    waiting = [claim for claim in homes if not _settle_claim(prover, link, claim)]
    for claim in waiting:
        key: tuple[RelationType, str, str] = ("implements", link.source, claim.id)
        why = f"not validated yet, so {link.target} keeps its own relation"
        fix = Advisor(prover.graph).for_code(link.source, claim.id)[1]
        if link.source not in prover.graph.scan.cited_by(claim) and not prover.graph.live(*key):
            fix = f"{on_relation('relate', key, '')} && {fix}"
        recorder.hold("implements", key[1:], why, fix)
    if homes and not waiting:
        # By judgement, so that a citation left in the section does not propose it again.
        recorder.retire(link, "judgement", f"migrated to {', '.join(claim.id for claim in homes)}")


def _claims_for(prover: CodeProver, link: Link) -> list[Unit]:
    """The claims that cite the code or, if none does, whose own tests exercise it."""
    graph, code = prover.graph, link.source
    inside = [
        graph.scan.units[id]
        for id in graph.claims.get(link.target, ())
        if graph.live("implements", code, id) or implied.is_open(graph, "implements", code, id)
    ]
    citing = [claim for claim in inside if code in graph.scan.cited_by(claim)]
    return citing or [claim for claim in inside if _is_exercised_for(prover, code, claim)]


def _is_exercised_for(prover: CodeProver, code: str, claim: Unit) -> bool:
    return any(
        support.exercises(prover.graph, test.id, code)
        or code in prover.evidence.latest_result(test).exercised
        for test in prover.graph.tagging.get(claim.id, ())
    )


def _settle_claim(prover: CodeProver, link: Link, claim: Unit) -> bool:
    graph, code = prover.graph, prover.graph.scan.code[link.source]
    there = graph.live("implements", code.id, claim.id)
    if there and (support.validated(graph, there) or there.state == "conflicted"):
        return there.state == "current"
    shared = tuple(
        verifies.source
        for verifies in support.validated_tags(graph, claim.id)
        if verifies.source in link.tests and graph.proven_by(graph.scan.tests[verifies.source])
    )
    if shared and can_lapse(link.basis) and support.validated(graph, link):
        why = "the same baselined test verifies the claim"
        prover.recorder.relate("implements", code, claim, "baseline", why, tests=shared)
        return True
    return prover.prove(code, claim)
