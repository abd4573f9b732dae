"""Validates code by the green run of a validated test, and retires code that no such test runs."""

from collections.abc import Callable, Collection, Mapping

from surfex.engine import support, tags
from surfex.engine.evidence import Evidence
from surfex.engine.flags.open_work import deviation_text
from surfex.engine.graph import Link
from surfex.engine.implementing import is_described, uncited_code
from surfex.engine.record import implied
from surfex.engine.recorder import Recorder
from surfex.model.basis import Basis, can_lapse, strongest, validates
from surfex.model.commands import PROVE
from surfex.model.items import Code, Test, Unit
from surfex.model.proving import Doubt


class CodeProver:
    def __init__(
        self, recorder: Recorder, evidence: Evidence, is_stub: Callable[[str], bool] | None = None
    ) -> None:
        self.recorder, self.graph, self.evidence = recorder, recorder.graph, evidence
        self._is_stub = is_stub
        self.doubts: list[Doubt] = []

    def prove_code(self, changed: Mapping[str, Collection[str]]) -> None:
        """`changed` has the code behind each test that has just gone from red to green."""
        graph = self.graph
        ran = sorted(self.evidence.tests_run() & graph.declared.keys())
        green = [id for id in ran if self.evidence.latest_result(graph.scan.tests[id]).green]
        units = graph.with_enclosing([unit for id in green for unit in graph.declared[id]])
        tested = {unit.id for unit in units}
        for link in graph.of_type("implements"):
            if link.state != "current" or not link.trusted or link.target in tested:
                self._renew(link)
        for unit in units:
            self._add_cited(unit)
        for unit in units:
            if unit.id in graph.tagging and not is_described(graph, unit):
                self._add_uncited(unit, changed)

    def _renew(self, link: Link) -> None:
        graph, scan = self.graph, self.graph.scan
        if link.state in ("retired", "planned") or link.target not in scan.units:
            return
        if link.state == "conflicted" and any(tip.op == "retire" for tip in link.tips):
            return
        code, unit = scan.code.get(link.source), scan.units[link.target]
        if code and self._is_no_longer_cited(link, unit):
            self.recorder.retire(link, "evidence", "the unit no longer cites it")
        elif code and support.validated(graph, link) and self._is_still_run(link):
            if can_lapse(link.basis) and "evidence" in self.tests_by_basis(code, unit):
                self.prove(code, unit)
        elif not (code and self.prove(code, unit)):
            self._retire_or_hold(link, unit)

    def _is_no_longer_cited(self, link: Link, unit: Unit) -> bool:
        """Whether the unit has dropped its citation of the code, and its new text is confirmed.

        Without the second condition, deleting a citation would skip the question about the text.
        """
        if link.state != "dangling" or not link.tip.cited:
            return False
        if link.source in self.graph.scan.cited_by(unit) or not (tests := self._tests_of(unit)):
            return False
        return self._waiting_for(link, tests) is None and not self.why_held_back(unit)

    def _is_still_run(self, link: Link) -> bool:
        """Whether one of its tests still runs the code, as far as the runs can tell."""
        for id in support.supporters(self.graph, link):
            latest = self.evidence.latest_result(self.graph.scan.tests[id])
            if not latest.green or link.source in latest.exercised:
                return True
        return False

    def _add_cited(self, unit: Unit) -> None:
        for id in dict.fromkeys(self.graph.scan.cited_by(unit)):
            if implied.is_open(self.graph, "implements", id, unit.id):
                self.prove(self.graph.scan.code[id], unit)

    def _add_uncited(self, unit: Unit, changed: Mapping[str, Collection[str]]) -> None:
        graph, home = self.graph, unit
        if unit.role == "test_hint" and graph.scan.enclosing(unit)[0].has_text:
            home = graph.scan.enclosing(unit)[0]  # a hint only says how to test the text around it
        links = [*graph.into("implements", unit.id), *graph.into("implements", home.id)]
        known = {link.source for link in links if link.ends_exist}
        found: set[str] = set()
        for test in graph.tagging[unit.id]:
            latest = self.evidence.latest_result(test)
            if latest.green and (test.id in changed or known.isdisjoint(latest.exercised)):
                found.update(uncited_code(graph, test, latest, changed.get(test.id, ())))
        for id in sorted(found - known):
            if implied.is_open(graph, "implements", id, home.id):
                self.prove(graph.scan.code[id], home)

    def prove(self, code: Code, unit: Unit) -> bool:
        tests_by_basis = self.tests_by_basis(code, unit)
        if not tests_by_basis or self.why_held_back(unit):
            return False
        link = self.graph.live("implements", code.id, unit.id)
        is_new = link is None or not validates(link.basis)
        if (
            is_new
            and tests_by_basis.keys() == {"evidence"}
            and self._is_stub
            and self._is_stub(code.id)
        ):
            return False  # only a person can say that doing nothing is what the text asks for
        basis = strongest(tests_by_basis)
        tests = tuple(sorted(set(tests_by_basis[basis])))
        why = self.graph.scan.tests[tests[0]].exercised_it
        note = f"by the review of {tests[0]}" if basis == "review" else None
        self.recorder.relate("implements", code, unit, basis, why, tests=tests, note=note)
        return True

    def tests_by_basis(self, code: Code, unit: Unit) -> dict[Basis, list[str]]:
        """The tests that show this code to implement the unit, by the basis that they give."""
        graph, found = self.graph, dict[Basis, list[str]]()
        for link in support.validated_tags(graph, unit.id):
            latest = self.evidence.latest_result(graph.scan.tests[link.source])
            runs_it = latest.green and code.id in latest.exercised
            runs_it = runs_it or (
                not latest.fresh and self._ran_it_on_record(link.source, code, unit)
            )
            if runs_it and (basis := support.basis_for_code(graph, link)):
                found.setdefault(basis, []).append(link.source)
        return found

    def _ran_it_on_record(self, test: str, code: Code, unit: Unit) -> bool:
        """Whether the log has this test passing on this code. A rewording then needs no new run."""
        graph, link = self.graph, self.graph.live("implements", code.id, unit.id)
        if not link or link.state != "dangling" or not link.trusted or not validates(link.basis):
            return False
        is_same = not graph.changed(link.tip.ends[0]) and graph.footprints.is_green(test)
        return is_same and test in link.tests

    def why_held_back(self, unit: Unit) -> str | None:
        """What keeps any code from being validated against this unit."""
        if unit.id in self.graph.deviations:
            return f"held back: the code {deviation_text(self.graph, unit.id)}"
        for test in self._tests_of(unit):
            if self.evidence.latest_result(test).failing:
                return f"{test.id} {self.evidence.why_not_green(test)}"
        return None

    def _tests_of(self, unit: Unit) -> list[Test]:
        inside = (unit.id, *self.graph.claims.get(unit.id, ()))
        return [test for id in inside for test in self.graph.tagging.get(id, ())]

    def _retire_or_hold(self, link: Link, unit: Unit) -> None:
        graph, key = self.graph, link.key[1:]
        tests = self._tests_of(unit)
        if why_held_back := self.why_held_back(unit):
            self.recorder.hold("implements", key, why_held_back)
        elif any(tags.dropped_tags(graph, id) for id in (unit.id, *graph.claims.get(unit.id, ()))):
            return  # settled with the test that was dropped
        elif not tests:
            self.doubts.append(Doubt("code", *key, "the unit has no test left"))
        elif waiting := self._waiting_for(link, tests):
            if waiting[1]:
                self.recorder.hold("implements", key, " ".join(waiting), PROVE)
        elif running := [
            t for t in tests if link.source in self.evidence.latest_result(t).exercised
        ]:
            why = f"no run shows that the test needs {link.source} to pass"
            self.doubts.append(Doubt("review", running[0].id, self._tag_in(running[0], unit), why))
        elif not validates(link.basis) and not link.tip.cited:
            self.doubts.append(Doubt("code", *key, "no test of the unit runs it"))
        elif graph.scan.code:  # or else the config's globs are at fault
            self.recorder.retire(link, "evidence", "no test of the unit runs it")

    def _waiting_for(self, link: Link, tests: list[Test]) -> tuple[str, str] | None:
        """A test of the unit that is not yet validated and green, and why.

        The reason is empty where the test has a question of its own, which says it.
        """
        graph, supporters = self.graph, support.supporters(self.graph, link)
        for test in tests:
            latest = self.evidence.latest_result(test)
            if latest.outcome == "skipped" and test.id not in supporters and len(tests) > 1:
                continue
            if any(tags.tag_change(graph, test.id, id) != "none" for id in graph.declared[test.id]):
                return test.id, ""
            if not latest.green:
                return test.id, self.evidence.why_not_green(test)
            if graph.footprints.awaits_code(test):
                return test.id, ""
        return None

    def _tag_in(self, test: Test, unit: Unit) -> str:
        inside = {unit.id, *self.graph.claims.get(unit.id, ())}
        return next(id for id in self.graph.declared[test.id] if id in inside)
