"""Validation by review: of one test against one unit, or of one change that many tests share."""

from collections.abc import Collection, Mapping

from surfex.engine import support
from surfex.engine.evidence import Evidence
from surfex.engine.graph import Graph, Link
from surfex.engine.record import claims, derived
from surfex.engine.record.by_hand import refuse_conflict
from surfex.engine.record.code_prover import CodeProver
from surfex.engine.recorder import Recorder, end_of
from surfex.model.commands import NOTE, command
from surfex.model.entries import Basis
from surfex.model.errors import SurfexError
from surfex.model.items import Part, Test, Unit

Earlier = Mapping[str, Collection[str]]  # by id: versions that differ from today's by one change


def validate(recorder: Recorder, evidence: Evidence, test: Test, unit: Unit) -> None:
    graph = recorder.graph
    recorder.require_note("which claim was checked against which assertion")
    if unit.id not in graph.declared.get(test.id, ()):
        raise SurfexError(f"{test.id} does not tag {unit.id}: tag it, and run it again")
    if not evidence.showing(test).green:
        raise SurfexError(f"a review needs a green run, and {test.id} {evidence.shortfall(test)}")
    link = graph.links.get(("verifies", test.id, unit.id))
    if link:
        refuse_conflict(link)
    if not link or not _earned(graph, link) or support.only_spec_changed(graph, link):
        recorder.relate("verifies", test, unit, "review")
    prover = CodeProver(recorder, evidence)
    for each in graph.with_enclosing([unit.id]):
        _review_code(prover, test, each)
    derived.record_tests_of(recorder, evidence, test)


def _earned(graph: Graph, link: Link) -> bool:
    return support.validated(graph, link) and link.basis != "baseline"


def _review_code(prover: CodeProver, test: Test, unit: Unit) -> None:
    graph, recorder = prover.graph, prover.recorder
    waiting = {
        link.source
        for link in graph.into("implements", unit.id)
        if link.joined
        and all(tip.op == "relate" for tip in link.tips)
        and not (_earned(graph, link) and support.supporters(graph, link))
    }
    waiting.update(id for id, _ in claims.unrelated_code(graph, unit))
    for id in sorted(waiting & prover.evidence.showing(test).exercised):
        if obstacle := prover.obstacle(unit):
            recorder.hold("implements", (id, unit.id), obstacle)
        else:
            code, why = graph.scan.code[id], test.exercised_it
            recorder.relate("implements", code, unit, "review", why, tests=(test.id,))


def outdated_tests(graph: Graph) -> dict[str, dict[str, str]]:
    """The tests that earned something at another version: those versions and their recordings."""
    outdated: dict[str, dict[str, str]] = {}
    for tip in graph.ledger.tips:
        end = tip.ends[0]
        test = graph.scan.tests.get(end.id)
        if test is None or end.version in (None, test.version) or tip.basis == "proposed":
            continue
        unrenewed = tip.op == "observe" and not graph.observed(tip.type, test.id, test.version)
        if unrenewed or (tip.op, tip.type) == ("relate", "verifies"):
            outdated.setdefault(test.id, {})[end.version or ""] = tip.recording
    return outdated


def names_part(typed: str, name: str) -> bool:
    return name == typed or name.endswith((f"::{typed}", f".{typed}"))


def differs_only_in(
    helpers: Collection[str], old: Mapping[str, Part], new: Mapping[str, Part]
) -> bool:
    """Whether all that differs between two versions of a test is these helpers and their own."""
    reached = list(helpers)
    for name in reached:
        uses = {used for parts in (old, new) if name in parts for used in parts[name].uses}
        reached += uses.difference(reached)
    digests = ({(name, part.digest) for name, part in parts.items()} for parts in (old, new))
    changed = {name for name, _ in next(digests) ^ next(digests)}
    return bool(changed) and changed.issubset(reached)


def carry(recorder: Recorder, evidence: Evidence, earlier: Earlier) -> None:
    """Bring what was earned at the earlier versions up to today's, for the tests that are green."""
    graph = recorder.graph
    tests = [test for test in graph.scan.tests.values() if _is_reached(graph, test, earlier)]
    for test in tests:
        showing = evidence.showing(test)
        expected_red = test.deviation is not None and showing.fresh and showing.outcome == "failed"
        if showing.green or expected_red:
            _carry_test(recorder, test, earlier)
            if test.tags:
                derived.record_tests_of(recorder, evidence, test)
        else:
            recorder.hold("verifies", (test.id,), f"it {evidence.shortfall(test)}")
    for link in graph.of_type("implements"):
        if link.target in earlier and _carriable(graph, link, earlier):
            _carry_code(recorder, evidence, link)


def _is_reached(graph: Graph, test: Test, earlier: Earlier) -> bool:
    units = graph.with_enclosing(graph.declared.get(test.id, ()))
    return test.id in earlier or any(unit.id in earlier for unit in units)


def _carry_test(recorder: Recorder, test: Test, earlier: Earlier) -> None:
    graph = recorder.graph
    observations: tuple[tuple[str, Basis], ...] = (
        ("red_green", "evidence"),
        ("baseline", "baseline"),
    )
    for type, basis in observations:
        had = any(graph.observed(type, test.id, version) for version in earlier.get(test.id, ()))
        if had and not graph.observed(type, test.id, test.version):
            recorder.add("observe", type, [end_of(test)], basis, "carried over the change")
    for link in graph.out_of("verifies", test.id):
        if _carriable(graph, link, earlier):
            lineage = graph.scan.lineage(graph.scan.units[link.target])
            today = _brought_forward(graph, link, earlier)
            basis = "baseline" if link.basis == "baseline" else "review"
            if today == lineage:
                unit = graph.scan.units[link.target]
                recorder.relate(
                    "verifies", test, unit, basis, "carried over the change", red=link.tip.red
                )
            elif graph.changed(link.tip.ends[0]):
                # The spec has changed in another way too, and that still needs its own judgement.
                ends = (end_of(test), link.tip.ends[1])
                recorder.repeat(link.tip, "carried, but the spec changed", ends=ends, basis=basis)


def _brought_forward(graph: Graph, verifies: Link, earlier: Earlier) -> tuple[str | None, ...]:
    """The lineage that a `verifies` saw, with this change applied to it."""
    seen = (verifies.tip.ends[1].version, *verifies.tip.around)
    units = graph.with_enclosing([verifies.target])
    if len(seen) != len(units):
        return seen
    pairs = zip(seen, units, strict=True)
    return tuple(unit.version if old in earlier.get(unit.id, ()) else old for old, unit in pairs)


def _carriable(graph: Graph, link: Link, earlier: Earlier) -> bool:
    source, target = link.tip.ends
    if link.state not in ("current", "dangling") or link.basis == "proposed" or not link.trusted:
        return False
    if graph.changed(source) and source.version not in earlier.get(source.id, ()):
        return False
    if link.type == "implements":
        return target.version in earlier[target.id]
    return link.state == "dangling" or support.only_spec_changed(graph, link)


def _carry_code(recorder: Recorder, evidence: Evidence, link: Link) -> None:
    """The unit's text changed only by citing the new name, and the code did not change at all."""
    graph = recorder.graph
    code, unit = graph.scan.code[link.source], graph.scan.units[link.target]
    showings = {
        id: evidence.showing(graph.scan.tests[id]) for id in support.supporters(graph, link)
    }
    tests = tuple(id for id, seen in showings.items() if seen.green and code.id in seen.exercised)
    if tests and not CodeProver(recorder, evidence).obstacle(unit):
        basis: Basis = "baseline" if link.basis == "baseline" else "review"
        recorder.relate("implements", code, unit, basis, "carried over the change", tests=tests)


def carry_rename(
    recorder: Recorder, evidence: Evidence, earlier: Earlier, old: str, new: str
) -> None:
    """What changed only by following a rename needs one review, and the note is that review."""
    if recorder.note:
        carry(recorder, evidence, earlier)
    elif any(id in recorder.graph.scan.tests for id in earlier):
        why = "tests changed only by the new name; one review and a green run carry them all"
        recorder.hold("move", (old, new), why, command("move", old, new, options=NOTE))
