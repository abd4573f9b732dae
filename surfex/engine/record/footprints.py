"""Records what green runs ran: only the parts that are new to a test, or have changed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from surfex.engine import support
from surfex.engine.evidence import Evidence
from surfex.engine.footprint_table import bits_at, positions_in, ranges_text
from surfex.engine.graph import Graph
from surfex.engine.recorder import Recorder
from surfex.model.entries import TestOutcome
from surfex.model.footprints import ALL_CODE, missing_part
from surfex.model.items import Item, Test
from surfex.model.work import Step


class _Draft:
    """One footprint entry."""

    def __init__(self, graph: Graph) -> None:
        self._table = graph.footprints.table
        self._parts: dict[tuple[str, str | None], int] = defaultdict(int)
        self._outcomes: dict[str, TestOutcome] = {}
        self._parents: set[str] = set()

    def set_part(self, part: str, version: str | None, tests: int) -> None:
        if tests:
            self._parts[part, version] |= tests
            records = self._table.records(part)
            self._parents.update(each.entry for each in records if each.tests & tests)

    def set_outcome(self, test: str, outcome: TestOutcome) -> None:
        self._outcomes[test] = outcome
        self._parents.update(each.entry for each in self._table.outcomes(test))

    def record(self, recorder: Recorder) -> list[str]:
        """Returns the tests that it is about."""
        everyone = 0
        for tests in self._parts.values():
            everyone |= tests
        ids = sorted(self._table.members(everyone))
        places = {self._table.positions[id]: place for place, id in enumerate(ids)}
        ranges = {
            tests: ranges_text(sorted([places[position] for position in positions_in(tests)]))
            for tests in set(self._parts.values())
        }
        parts = [(part, version, ranges[tests]) for (part, version), tests in self._parts.items()]
        parts.sort(key=lambda each: (each[0], each[1] or ""))
        if parts or self._outcomes:
            details: dict[str, Any] = {
                "tests": tuple(ids),
                "parts": tuple(parts),
                "outcomes": self._outcomes,
            }
            parents = sorted(self._parents)
            recorder.add("observe", "footprint", (), "evidence", None, parents=parents, **details)
        return sorted({*ids, *self._outcomes})


def record_footprints(recorder: Recorder, evidence: Evidence) -> None:
    graph, draft = recorder.graph, _Draft(recorder.graph)
    table = graph.footprints.table
    ran: dict[str, Iterable[str]] = {}
    afresh = []  # the tests whose footprint starts again from this run
    for id in evidence.tests_run() & graph.declared.keys():
        test = graph.scan.tests[id]
        if outcome := _outcome_to_record(graph, evidence, test):
            ran[id] = _parts_run(graph, evidence, test)
            said = [each.said for each in table.outcomes(id)]
            if said != [outcome] or (id in graph.footprints.outdated and _untrusted(graph, id)):
                draft.set_outcome(id, outcome)
            if said and (outcome.outcome != "passed" or table.passed_at[id] != test.version):
                afresh.append(id)
    _renew_parts(graph, draft, ran, table.set_of(sorted(afresh)))
    _drop_unused(graph, draft)
    renewed = [id for id in draft.record(recorder) if id in ran]
    recorder.result.steps += [Step("observe", "footprint", (id,), "evidence", "") for id in renewed]


def _untrusted(graph: Graph, test: str) -> bool:
    return any(each.recording in graph.untrusted for each in graph.footprints.table.outcomes(test))


def _outcome_to_record(graph: Graph, evidence: Evidence, test: Test) -> TestOutcome | None:
    footprints, latest = graph.footprints, evidence.latest_result(test)
    if not latest.fresh or test.deviation is not None or not support.is_validated(graph, test):
        return None
    if latest.outcome == "failed" and support.has_only_failed(graph, test):
        return TestOutcome(test.version, "lacked" if latest.lacked_code else "failed", test.skip)
    if not latest.green or not evidence.ran_with(test, footprints.changed.get(test.id, ())):
        return None
    if footprints.gained_skip(test) and test.skips == "always":
        return None  # it passed under an xfail, which would hide its next failure
    was_red = any(
        each.said.outcome in ("failed", "lacked") for each in footprints.table.outcomes(test.id)
    )
    if was_red and support.has_only_failed(graph, test):
        return None  # nothing shows yet that the code is why it passes
    return TestOutcome(test.version, "passed", test.skip)


def _parts_run(graph: Graph, evidence: Evidence, test: Test) -> Iterable[str]:
    latest = evidence.latest_result(test)
    missing = [missing_part(name) for name in latest.named if not graph.scan.code_named(name)]
    return (*latest.footprint, *missing) if missing else latest.footprint


def _renew_parts(
    graph: Graph, draft: _Draft, ran: Mapping[str, Iterable[str]], afresh: int
) -> None:
    """Parts accumulate, so a run also renews those that only an earlier run of the test had."""
    footprints, table = graph.footprints, graph.footprints.table
    runners: dict[str, list[int]] = defaultdict(list)
    for id in sorted(ran):
        position = table.position(id)
        for part in ran[id]:
            runners[part].append(position)
    renewed = table.set_of(ran)
    for part in {*runners, *footprints.stale_parts, *(table.versions if afresh else ())}:
        now, stale = footprints.now(part), footprints.stale_parts.get(part, 0) & renewed
        held = 0
        for record in table.records(part):
            held |= record.tests if record.version is not None else 0
        wanted = bits_at(runners[part]) if now else 0
        if now and part != ALL_CODE:  # which stands only for what one run could not observe
            wanted |= stale & held & ~afresh
        draft.set_part(part, now, wanted & (stale | ~held))
        draft.set_part(part, None, ~wanted & (stale | held & afresh))


def _drop_unused(graph: Graph, draft: _Draft) -> None:
    """Drop the changed parts of tests that verify nothing any more, so that they are not due."""
    footprints = graph.footprints
    unused = [id for id in footprints.changed if not _verifies_anything(graph, id)]
    tests = footprints.table.set_of(unused)
    for part, stale in footprints.stale_parts.items() if unused else ():
        draft.set_part(part, None, stale & tests)
    for id in unused:
        if any(each.said.outcome != "dropped" for each in footprints.table.outcomes(id)):
            draft.set_outcome(id, TestOutcome("", "dropped", ""))


def _verifies_anything(graph: Graph, test: str) -> bool:
    return any(link.state != "retired" for link in graph.out_of("verifies", test))


def renew_parts(recorder: Recorder, test: str) -> None:
    """For a deleted test whose old version has just passed on today's code."""
    footprints, draft = recorder.graph.footprints, _Draft(recorder.graph)
    for part in footprints.changed.get(test, ()):
        draft.set_part(part, footprints.now(part), footprints.table.set_of([test]))
    draft.record(recorder)


def record_unrun(recorder: Recorder, test: Test) -> None:
    """A test that was reviewed without a run is `unchecked` until some machine has run it."""
    draft, outcome = _Draft(recorder.graph), TestOutcome(test.version, "unrun", test.skip)
    if [each.said for each in recorder.graph.footprints.table.outcomes(test.id)] != [outcome]:
        draft.set_outcome(test.id, outcome)
        draft.record(recorder)


def copy_footprints(recorder: Recorder, moves: Mapping[str, Item]) -> None:
    """A renamed test keeps its footprint, at the recorded versions, so it is as due as it was."""
    graph, draft = recorder.graph, _Draft(recorder.graph)
    footprints, table = graph.footprints, graph.footprints.table
    renamed = {old: new.id for old, new in moves.items() if new.kind == "test"}
    for old, parts in footprints.of_each(renamed).items():
        new, due = table.set_of([renamed[old]]), footprints.changed.get(old, ())
        for part, version in parts.items():
            # After a merge a part has several versions, and the one that is not today's counts.
            is_hidden = part in due and version == footprints.now(part)
            draft.set_part(part, "unknown" if is_hidden else version, new)
        said = table.outcomes(old)[0].said
        trusted = not _untrusted(graph, old)
        draft.set_outcome(renamed[old], said if trusted else TestOutcome("", "dropped", said.skip))
    draft.record(recorder)
