"""The relations that follow from the source and the runs alone: `refines` and `tests`."""

from surfex.engine import tags
from surfex.engine.evidence import Evidence
from surfex.engine.graph import Link
from surfex.engine.record import implied
from surfex.engine.recorder import Recorder
from surfex.model.items import Test

_EDITED = ("edited", "rewritten")


def is_settled(link: Link) -> bool:
    """Whether runs must leave it alone: it is current, or a person retired it."""
    if link.state == "conflicted":
        return any(tip.op == "retire" and tip.basis == "judgement" for tip in link.tips)
    return link.retired_by_hand or (link.state == "current" and link.trusted)


def record_refines(recorder: Recorder) -> None:
    graph = recorder.graph
    for link in graph.of_type("refines"):
        claim = graph.scan.units.get(link.source)
        elsewhere = claim is not None and claim.within not in (None, link.target)
        if (elsewhere and link.ends_exist) or link.state == "orphaned":
            _retire(recorder, link, "the claim no longer sits there")
    for claim in graph.scan.units.values():
        if claim.within and claim.role != "rule":  # a rule stands by itself
            there = graph.links.get(("refines", claim.id, claim.within))
            if there is None or not is_settled(there):
                outer = graph.scan.units[claim.within]
                recorder.relate("refines", claim, outer, "evidence", "it sits in that unit")


def record_tests(recorder: Recorder, evidence: Evidence) -> None:
    graph = recorder.graph
    for link in graph.of_type("tests"):
        if link.state == "orphaned":
            _retire(recorder, link, "one of its ends is gone")
        elif link.ends_exist and link.source not in graph.declared:
            _renew_for_untagged(recorder, link)
    dangling = {link.source for link in graph.of_type("tests") if not is_settled(link)}
    for id in sorted((evidence.tests_run() | dangling) & graph.declared.keys()):
        record_tests_of(recorder, evidence, graph.scan.tests[id])


def record_tests_of(recorder: Recorder, evidence: Evidence, test: Test) -> None:
    graph = recorder.graph
    if any(tags.tag_change(graph, test.id, id) in _EDITED for id in graph.declared[test.id]):
        return  # trial faults go into the code that the old version tested, so keep that list
    tested, observed = implied.tested_code(graph, evidence, test)
    latest = evidence.latest_result(test)
    for link in graph.out_of("tests", test.id) if latest.fresh else ():
        if not link.ends_exist or link.target in tested or latest.outcome in ("error", "partial"):
            continue
        if link.target in latest.exercised:
            tested.add(link.target)
        elif latest.green or link.state != "current":  # a later run can bring it back
            _retire(recorder, link, "its run does not exercise that code")
    for id in sorted(tested):
        there = graph.links.get(("tests", test.id, id))
        if there and (is_settled(there) or (not observed and _ruled_out(recorder, there))):
            continue
        seen = observed and test.observed
        why = "its run exercised that code" if seen else "its source reaches that code"
        recorder.relate("tests", test, graph.scan.code[id], "evidence", why)


def _ruled_out(recorder: Recorder, link: Link) -> bool:
    """Whether a run showed, at these very versions, that the call is never made."""
    unchanged = not any(map(recorder.graph.changed, link.tip.ends))
    return link.state == "retired" and link.trusted and unchanged


def _renew_for_untagged(recorder: Recorder, link: Link) -> None:
    """An untagged test's runs are not observed, so go by what its source calls."""
    scan = recorder.graph.scan
    test, code = scan.tests[link.source], scan.code[link.target]
    if code.id not in scan.called_by(test):
        _retire(recorder, link, "the test is untagged and does not call that code")
    elif not is_settled(link):
        recorder.relate("tests", test, code, "evidence", "its source reaches that code")


def _retire(recorder: Recorder, link: Link, why: str) -> None:
    disputed = link.state == "conflicted" and is_settled(link)
    if not disputed:
        recorder.retire(link, "evidence", why)
