"""Validates tags by what test runs show. A tag that only a person can validate becomes a doubt."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches

from surfex.engine import support, tags
from surfex.engine.evidence import Evidence, LatestResult
from surfex.engine.graph import Link
from surfex.engine.history_queries import YES, HistoryAnswer, HistoryQueries
from surfex.engine.implementing import (
    code_behind,
    code_checked_by,
    reads_only_values,
    runs_any,
    unrun_citation,
)
from surfex.engine.needed_runs import cannot_run_here
from surfex.engine.recorder import Recorder, end_of
from surfex.engine.reds import RedsOfTest
from surfex.model.basis import Basis, can_lapse, validates
from surfex.model.commands import PROVE
from surfex.model.entries import Logged
from surfex.model.footprints import ABSENT, is_source
from surfex.model.items import Test, Unit
from surfex.model.proving import Doubt, DoubtKind

OBSERVATIONS: Mapping[str, Basis] = {"red_green": "evidence", "baseline": "baseline"}


def expectations(
    recorder: Recorder, evidence: Evidence, test: Test, earlier: Logged | None = None
) -> dict[str, str]:
    """Today's versions of what a run showed to be on the test's side, such as a snapshot file.

    The test's own version does not cover these. With no run, the earlier entry names them.
    """
    latest, now = evidence.latest_result(test), recorder.graph.scan.part_version
    parts = latest.expected if latest.green or latest.red or earlier is None else earlier.items
    return {part: version for part in parts if (version := now(part))}


class TagProver:
    def __init__(self, recorder: Recorder, evidence: Evidence, history: HistoryQueries) -> None:
        self.recorder, self.graph, self.evidence, self.history = (
            recorder,
            recorder.graph,
            evidence,
            history,
        )
        self.doubts: list[Doubt] = []
        self.changed: dict[str, tuple[str, ...]] = {}  # by test: the code that made it pass

    def prove_tags(self) -> None:
        graph = self.graph
        ran = self.evidence.tests_run() & graph.declared.keys()
        pairs = {*tags.open_tags(graph), *((id, unit) for id in ran for unit in graph.declared[id])}
        for id, unit in sorted(pairs):
            self.prove_tag(graph.scan.tests[id], graph.scan.units[unit])

    def prove_tag(self, test: Test, unit: Unit) -> None:
        link = self.graph.links.get(("verifies", test.id, unit.id))
        if link and link.retired_by_hand:
            return
        if link and link.state == "conflicted" and not self._settle(link, test, unit):
            if any(tip.op == "retire" for tip in link.tips) or not self._by_red(test, unit).holds:
                self._doubt("conflict", test, unit, "it is conflicted")
            return
        change = tags.tag_change(self.graph, test.id, unit.id)
        latest = self.evidence.latest_result(test)
        if link and change == "none":
            self._update_validated(link, test, unit)
        elif change == "reworded":
            self._doubt("judgement", test, unit, "the text changed, and the test did not")
        elif latest.green:
            self._prove_green(test, unit, change, link)
        elif cannot_run_here(self.graph, self.evidence, test):
            self._doubt("review", test, unit, "it does not run on this machine, so CI must run it")
        elif not (latest.red and self._prove_red(test, unit, change, link)):
            self._hold(test, unit, f"it {self.evidence.why_not_green(test)}")

    def _update_validated(self, link: Link, test: Test, unit: Unit) -> None:
        """Record a validated test's first green, or the red that takes it off the baseline."""
        graph = self.graph
        if not self.evidence.latest_result(test).green:
            return
        if can_lapse(link.basis):
            self._leave_baseline(test, unit)
        elif not graph.proven_by(test) and support.has_only_failed(graph, test):
            refusal = self._misses_cited_code(test, graph.declared[test.id])
            answer = refusal or self._explain_green(test, unit, None)
            if answer.holds:
                self._observe(test, answer)
            elif graph.footprints.has(test.id):
                self._refuse(test, unit, answer)
        self._add_expectations(link, test, unit)

    def _add_expectations(self, link: Link, test: Test, unit: Unit) -> None:
        """Record the files and helpers that the test has started to use.

        A new helper, such as an autouse fixture, counts as an edit to a test that had passed.
        """
        expected = expectations(self.recorder, self.evidence, test)
        new = {part: version for part, version in expected.items() if part not in link.tip.items}
        if self.graph.footprints.table.passed_at.get(test.id) == test.version:
            new |= {part: ABSENT for part in new if is_source(part)}
        if new:
            self.recorder.repeat(link.tip, None, items=link.tip.items | new)
        if ABSENT in new.values() and link.state != "current":
            self._prove_green(test, unit, "edited", link)

    def _leave_baseline(self, test: Test, unit: Unit) -> None:
        reds = RedsOfTest(self.graph, self.evidence, self.history, test)
        for red in self.evidence.reds(test, unit):
            if not red.lacked_code and reds.changed_since(red):
                self._observe(test, YES)
                self._relate(test, unit, "it left the baseline")
                return

    def _prove_red(self, test: Test, unit: Unit, change: tags.TagChange, link: Link | None) -> bool:
        """Validate a failing test whose code is not written yet. False if it is left open."""
        red = next(self.evidence.reds(test, unit), None)
        if red is None or change == "restored":
            return False
        if link and self._is_committed_red(link) and not self.history.only_adds(test, link.tip):
            if test.deviation is not None:
                self._doubt("review", test, unit, "it is a deviation that expects something else")
            return test.deviation is not None
        if link and change == "edited":
            is_sound = test.deviation is not None and self.history.only_adds(test, link.tip)
        else:
            reds = RedsOfTest(self.graph, self.evidence, self.history, test)
            is_sound = test.deviation is not None or (
                not support.has_passed(self.graph, test)
                and reds.came_before_the_code(red)
                and (change != "rewritten" or reds.ran_on_validated_code(red))
            )
        if is_sound:
            latest = self.evidence.latest_result(test)
            code = {id: red.code.get(id) for id in sorted({*latest.exercised, *latest.named})}
            self._relate(test, unit, "it failed against this text", code)
        elif test.deviation is not None:
            self._doubt("review", test, unit, "it is a deviation that expects something else")
        return is_sound or test.deviation is not None

    def _prove_green(
        self, test: Test, unit: Unit, change: tags.TagChange, link: Link | None
    ) -> None:
        earlier = link.tip if link and change in ("edited", "rewritten") else None
        if change == "restored":
            answer = HistoryAnswer(False, "its tag was retired, and has come back")
        elif (
            link
            and self._is_committed_red(link)
            and not (old := self.history.still_passes(link.tip)).holds
        ):
            answer = old
        elif earlier and change == "edited":
            answer = self._by_added_checks(test, unit, earlier)
        else:
            answer = self._by_red(test, unit, earlier)
            if change == "new" and answer.holds is False:
                earlier = self._replaced(test, unit)
        if earlier and not answer.holds and (change == "edited" or answer.holds is False):
            first, answer = answer, self._by_old_version(test, unit, earlier)
            if answer.holds is False and first.why:
                answer = HistoryAnswer(False, f"{first.why}, and {answer.why}")
        if not answer.holds:
            self._refuse(test, unit, answer)
        elif tags.tag_change(self.graph, test.id, unit.id) == "reworded":
            self._doubt("judgement", test, unit, "the text changed, and the test expects the same")

    def _is_committed_red(self, link: Link) -> bool:
        """Whether the test was committed as failing, and has been edited before it ever passed.

        Such an edit could make it pass without the code, so the committed version must pass too.
        """
        if link.state != "dangling" or not validates(link.basis) or not link.trusted:
            return False
        if support.had_passed(self.graph, link.tip) or tags.text_changed(self.graph, link):
            return False
        return self.history.is_committed(link.tip.recording)

    def _by_red(self, test: Test, unit: Unit, rewritten: Logged | None = None) -> HistoryAnswer:
        if not self.evidence.latest_result(test).green:
            return HistoryAnswer(False)
        refusal = self._misses_cited_code(test, [unit.id])
        answer = refusal or self._explain_green(test, unit, rewritten)
        if answer.holds:
            self._relate(test, unit, "it fails on the code from before the change")
            self._observe(test, answer)
        return answer

    def _misses_cited_code(self, test: Test, units: list[str]) -> HistoryAnswer | None:
        """A refusal, if the test would be the first proof of a text whose code it never runs."""
        graph = self.graph
        for unit in units:
            others = [it for it in support.validated_tags(graph, unit) if it.source != test.id]
            is_first = not any(support.had_passed(graph, link.tip) for link in others)
            if is_first and (id := unrun_citation(graph, self.evidence, graph.scan.units[unit])):
                return HistoryAnswer(False, f"{unit} cites {id}, which none of its tests runs")
        return None

    def _explain_green(self, test: Test, unit: Unit, rewritten: Logged | None) -> HistoryAnswer:
        """Whether the change is what made the test pass: by a stored red, or else by a trial."""
        reds = RedsOfTest(self.graph, self.evidence, self.history, test)
        found = list(reds.fixed_by_the_change(unit, rewritten is not None))
        if found:
            red, changed = min(found, key=lambda each: each[0].lacked_code)
            answer = HistoryAnswer(True, changed=tuple(changed), lacked_code=red.lacked_code)
        else:
            answer = self.history.fails_on_old_code(test, rewritten)
        latest = self.evidence.latest_result(test)
        if not answer.holds or not self._failed_for_missing_code(answer, latest):
            return answer
        if self._lacked_only_renamed_code(latest.exercised):
            return HistoryAnswer(
                False, "it fails on the old code only because that code was renamed"
            )
        if test.id not in self.changed and support.has_passed(self.graph, test):
            return HistoryAnswer(
                False,
                "it was written for other text, and fails on the old code only for a missing name",
            )
        if rewritten and (old := self.history.still_passes(rewritten)).holds is not False:
            # The old test still passes, so no run shows that the code does what the new text says.
            return (
                old
                if old.holds is None
                else HistoryAnswer(False, "it changed only to use a new name")
            )
        code = code_behind(self.graph, test, unit, latest, answer.changed)
        if (
            not code
            and latest.checked
            and reads_only_values(self.graph, test, latest, answer.changed)
        ):
            return answer  # a value or a file has no body to empty
        noticed = self.history.notices_emptying(test, code)
        return answer if noticed.holds else noticed

    def _failed_for_missing_code(self, red: HistoryAnswer, latest: LatestResult) -> bool:
        """Also true for `assert hasattr(...)`: all the changed code that it runs is new."""
        if red.lacked_code or not runs_any(self.graph, latest, red.changed):
            return True
        code = self.graph.scan.code
        worked = [
            id for id in latest.exercised.intersection(red.changed) if code[id].role != "module"
        ]
        bases = self.history.bases
        return bool(worked and bases) and not any(id in bases[0].code for id in worked)

    def _lacked_only_renamed_code(self, exercised: Collection[str]) -> bool:
        code = self.graph.scan.code
        for base in self.history.bases:
            new = [id for id in exercised if id not in base.code and code[id].role != "module"]
            if new:
                gone = {item.version for id, item in base.code.items() if id not in code}
                return all(code[id].version in gone for id in new)
        return False

    def _by_added_checks(self, test: Test, unit: Unit, earlier: Logged) -> HistoryAnswer:
        reds = RedsOfTest(self.graph, self.evidence, self.history, test)
        for red, changed in reds.fixed_by_the_change(unit):
            if not red.lacked_code and self.history.only_adds(test, earlier):
                self._relate(test, unit, "its added checks failed, and now pass")
                self._observe(test, HistoryAnswer(True, changed=tuple(changed)))
                return YES
        return HistoryAnswer(False)

    def _by_old_version(self, test: Test, unit: Unit, earlier: Logged) -> HistoryAnswer:
        answer = self.history.keeps_its_checks(test, earlier, code_checked_by(self.graph, earlier))
        if answer.holds:
            carry_over(self.recorder, self.evidence, test, earlier, "it checks all that it did")
        return answer

    def _replaced(self, test: Test, unit: Unit) -> Logged | None:
        """The entry of this unit's deleted test whose id is most like the new test's."""
        tips = {
            link.source: link.tip
            for link in tags.dropped_tags(self.graph, unit.id)
            if link.trusted and validates(link.basis) and support.had_passed(self.graph, link.tip)
        }
        return next((tips[id] for id in get_close_matches(test.id, tips, 1, 0)), None)

    def _settle(self, link: Link, test: Test, unit: Unit) -> bool:
        """Resolve a conflict by the tip that validated today's versions. Evidence wins a tie."""
        today = (end_of(test), end_of(unit), *self.graph.scan.lineage(unit)[1:])
        tips = {}
        for tip in link.tips:
            if tip.op != "relate":
                return False
            is_today = (*tip.ends, *tip.around) == today and not self.graph.test_changed(tip)
            if is_today and validates(tip.basis) and self.graph.trusts(tip):
                tips[tip.basis] = tip
        if "evidence" not in tips and len(tips) != 1:
            return False
        tip = tips.get("evidence") or tips.popitem()[1]
        self.recorder.repeat(tip, "one of the merged branches validated today's versions")
        return True

    def _relate(
        self, test: Test, unit: Unit, why: str, red: dict[str, str | None] | None = None
    ) -> None:
        items = expectations(self.recorder, self.evidence, test)
        self.recorder.relate("verifies", test, unit, "evidence", why, red=red, items=items)

    def _observe(self, test: Test, answer: HistoryAnswer) -> None:
        self.changed[test.id] = answer.changed
        if not self.graph.has_fact("red_green", test.id, test.version):
            why = "it failed, and passes now that the code has changed"
            self.recorder.add("observe", "red_green", [end_of(test)], "evidence", why)

    def _refuse(self, test: Test, unit: Unit, answer: HistoryAnswer) -> None:
        if answer.holds is None:
            self._hold(test, unit, answer.why or "no stored run shows that it checks this text")
        else:
            self._doubt("review", test, unit, answer.why)

    def _hold(self, test: Test, unit: Unit, why: str) -> None:
        self.recorder.hold("verifies", (test.id, unit.id), why, PROVE)

    def _doubt(self, kind: DoubtKind, test: Test, unit: Unit, why: str) -> None:
        self.doubts.append(Doubt(kind, test.id, unit.id, why))


def carry_over(
    recorder: Recorder,
    evidence: Evidence,
    test: Test,
    earlier: Logged,
    why: str,
    basis: Basis | None = None,
) -> None:
    """Give an edited test the basis of its earlier version, at the text that was validated then."""
    graph, old = recorder.graph, earlier.ends[0]
    for type, observed in OBSERVATIONS.items():
        had = graph.has_fact(type, old.id, old.version or "")
        if had and not graph.has_fact(type, test.id, test.version):
            recorder.add("observe", type, [end_of(test)], observed, None)
    ends, items = (end_of(test), earlier.ends[1]), expectations(recorder, evidence, test, earlier)
    recorder.repeat(earlier, why, ends=ends, items=items, red=None, basis=basis or earlier.basis)
