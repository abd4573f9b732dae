"""Compares what a change recorded with what CI's own runs and trials would have recorded."""

from collections.abc import Sequence

from surfex.engine.evidence import Evidence
from surfex.engine.graph import Graph, Link
from surfex.model.basis import is_shown_by_runs, validates
from surfex.model.entries import Logged
from surfex.model.runs import Job


def to_reproduce(signed: Graph, base: Graph) -> list[Link]:
    """The tags that a change validated or retired, unless a listed key gave its word for them."""
    links = []
    for link in signed.of_type("verifies"):
        if link.tip.recording in base.ledger.recordings:
            continue
        if link.state in ("current", "retired") and (rests_on_runs(link, base) or not link.trusted):
            links.append(link)
    return links


def rests_on_runs(verifies: Link, base: Graph) -> bool:
    """Trials also carry a review or the baseline over to an edited test, with its old note."""
    if is_shown_by_runs(verifies.basis):
        return True
    before = base.links.get(verifies.key)
    if before is None or before.state != "current" or verifies.state != "current":
        return False
    was, now = before.tip, verifies.tip
    is_edited = (was.ends[0], was.items) != (now.ends[0], now.items)
    return is_edited and (was.basis, was.note, was.ends[1]) == (now.basis, now.note, now.ends[1])


class Reproduction:
    """`signed` is the change's view. `own` is the base's, plus all that CI found for itself."""

    def __init__(self, signed: Graph, own: Graph, jobs: Sequence[Job]) -> None:
        self._signed, self._own = signed, own
        self._evidence = Evidence(signed.scan, jobs)

    def shows(self, entry: Logged) -> bool:
        if not validates(entry.basis):
            return True  # it claims nothing yet
        if entry.op == "observe":
            return self._shows_observation(entry)
        if len(entry.ends) != 2 or entry.op == "endorse":
            return False
        source, target = (end.id for end in entry.ends)
        own = self._own.links.get((entry.type, source, target))
        if entry.op == "retire":
            return is_shown_by_runs(entry.basis) and (
                own is None or own.state == "retired" or entry.type in ("tests", "implements")
            )
        if entry.type == "tests":
            return True  # nothing passes on it alone, since `--evidence` asks the runs
        if entry.type == "implements":
            # Which code is credited depends on when the red was seen, so `own` may differ.
            return self._is_exercised(source, target)
        return bool(own and own.state == "current" and _meaning(own.tip) == _meaning(entry))

    def _shows_observation(self, entry: Logged) -> bool:
        if entry.type == "footprint":
            return self._drops_nothing_that_ran(entry)
        if entry.type not in ("red_green", "baseline"):
            return False
        [test] = entry.ends
        is_past = self._signed.changed(test)
        return is_past or self._own.has_fact(entry.type, test.id, test.version or "")

    def _is_exercised(self, code: str, unit: str) -> bool:
        links = self._signed.into_or_within("verifies", unit)
        tests = (self._signed.scan.tests[link.source] for link in links)
        return any(code in self._evidence.latest_result(test).exercised for test in tests)

    def _drops_nothing_that_ran(self, entry: Logged) -> bool:
        """A part that is left out of a footprint would no longer make its test due."""
        dropped = {part for part, version, _ in entry.parts if version is None}
        tests = self._signed.scan.tests
        for id, kept in self._signed.footprints.of_each(entry.tests if dropped else ()).items():
            ran = self._evidence.latest_result(tests[id]).footprint if id in tests else ()
            if dropped.intersection(ran) - kept.keys():
                return False
        return True


def _meaning(entry: Logged) -> tuple[object, ...]:
    return entry.basis, entry.ends
