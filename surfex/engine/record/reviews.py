"""Validation by review: of one test against one unit, or of one change that many tests share."""

from collections.abc import Iterable, Sequence

from surfex.engine import support
from surfex.engine.evidence import Evidence
from surfex.engine.graph import Graph, Link
from surfex.engine.implementing import code_behind
from surfex.engine.needed_runs import cannot_run_here
from surfex.engine.record.by_hand import refuse_conflict
from surfex.engine.record.code_prover import CodeProver
from surfex.engine.record.footprints import record_unrun
from surfex.engine.record.tag_prover import carry_over, expectations
from surfex.engine.recorder import Recorder
from surfex.model.basis import after_helper_review, is_final, validates
from surfex.model.commands import command
from surfex.model.errors import SurfexError
from surfex.model.items import Test, Unit


def validate_each(
    recorder: Recorder, evidence: Evidence, tests: Sequence[Test], units: Sequence[Unit]
) -> None:
    """Each test against those of the units that it tags. No test or unit may be left over."""
    declared = recorder.graph.declared
    if bool(tests) != bool(units):
        raise SurfexError("a review needs at least one test and one unit")
    pairs = [
        (test, unit) for unit in units for test in tests if unit.id in declared.get(test.id, ())
    ]
    paired = {item.id for pair in pairs for item in pair}
    # `validate` refuses these, and says why.
    left_over = [(test, units[0]) for test in tests if test.id not in paired]
    left_over += [(tests[0], unit) for unit in units if unit.id not in paired]
    for test, unit in left_over + pairs:
        validate(recorder, evidence, test, unit)


def validate(recorder: Recorder, evidence: Evidence, test: Test, unit: Unit) -> None:
    graph = recorder.graph
    recorder.require_note("which sentence you checked against which assertion")
    if unit.id not in graph.declared.get(test.id, ()):
        raise SurfexError(f"{test.id} does not tag {unit.id}: tag it, and run it again")
    if not _can_be_reviewed(graph, evidence, test):
        raise SurfexError(
            f"a review needs a green run, and {test.id} {evidence.why_not_green(test)}: "
            f"run `{command('test', unit.id)}`"
        )
    link = graph.links.get(("verifies", test.id, unit.id))
    if link:
        refuse_conflict(link)
    if not link or not _needs_no_review(graph, link):
        items = expectations(recorder, evidence, test, link.tip if link else None)
        recorder.relate("verifies", test, unit, "review", items=items)
        _note_if_unrun(recorder, evidence, test)
    _leave_baseline(CodeProver(recorder, evidence), test, unit)


def _can_be_reviewed(graph: Graph, evidence: Evidence, test: Test) -> bool:
    latest = evidence.latest_result(test)
    is_expected_red = test.deviation is not None and latest.red
    return latest.green or is_expected_red or cannot_run_here(graph, evidence, test)


def _note_if_unrun(recorder: Recorder, evidence: Evidence, test: Test) -> None:
    if cannot_run_here(recorder.graph, evidence, test):
        record_unrun(recorder, test)


def _needs_no_review(graph: Graph, link: Link) -> bool:
    holds = support.validated(graph, link) and not support.only_spec_changed(graph, link)
    has_stub = any(
        not validates(each.basis) and each.ends_exist for each in _code_of(graph, link.target)
    )
    basis = support.basis_for_code(graph, link)
    return holds and not has_stub and basis is not None and is_final(basis)


def _code_of(graph: Graph, unit: str) -> list[Link]:
    units = graph.with_enclosing([unit])
    return [link for each in units for link in graph.into("implements", each.id)]


def _leave_baseline(prover: CodeProver, test: Test, unit: Unit) -> None:
    graph = prover.graph
    exercised = code_behind(graph, test, unit, prover.evidence.latest_result(test))
    for link in _code_of(graph, unit.id):
        if link.ends_exist and link.source in exercised and not is_final(link.basis):
            prover.prove(graph.scan.code[link.source], graph.scan.units[link.target])


def validate_helpers(recorder: Recorder, evidence: Evidence, links: Iterable[Link]) -> None:
    """Carry the green tests that differ from their validated versions in reviewed helpers alone."""
    for link in links:
        test = recorder.graph.scan.tests[link.source]
        if _can_be_reviewed(recorder.graph, evidence, test):
            basis = after_helper_review(link.basis)
            carry_over(recorder, evidence, test, link.tip, "its changed helper was reviewed", basis)
            _note_if_unrun(recorder, evidence, test)
        else:
            recorder.hold("verifies", link.key[1:], f"it {evidence.why_not_green(test)}")
