"""Turns test runs into validated relations: `verifies` on a red, `implements` on red then green."""

from collections.abc import Collection
from functools import cached_property

from surfex.engine import support
from surfex.engine.advice import Advisor
from surfex.engine.evidence import Evidence
from surfex.engine.flags.open_work import deviation_text
from surfex.engine.graph import Link
from surfex.engine.record import claims
from surfex.engine.recorder import Recorder, end_of
from surfex.model.commands import on_relation
from surfex.model.entries import Basis
from surfex.model.items import Code, Test, Unit


class Prover:
    def __init__(
        self, recorder: Recorder, evidence: Evidence, moving: Collection[str] = ()
    ) -> None:
        self.recorder, self.graph, self.evidence = recorder, recorder.graph, evidence
        self.advisor = Advisor(recorder.graph)
        self.moving = moving  # ids that a move is waiting to take

    def observe_red_greens(self) -> None:
        graph = self.graph
        for id in graph.declared:
            test = graph.scan.tests[id]
            if id in self.moving or graph.observed("red_green", id, test.version):
                continue
            reds = [
                tip.red
                for link in graph.out_of("verifies", id)
                if link.basis != "baseline" or link.state == "conflicted"
                for tip in link.tips
                if tip.red is not None and tip.ends[0].version == test.version and graph.trusts(tip)
            ]
            if self.evidence.discriminates(test, reds):
                why = "it failed, and passes now that the code has changed"
                self.recorder.add("observe", "red_green", [end_of(test)], "evidence", why)

    def open_tags(self) -> list[tuple[Test, Unit]]:
        """The tags whose relation is not validated at today's text, or could leave the baseline."""
        graph, found = self.graph, []
        for id, units in graph.declared.items():
            for unit in units:
                link = graph.links.get(("verifies", id, unit))
                if (link is None or self._is_open(link)) and not self._waits(id, unit):
                    found.append((graph.scan.tests[id], graph.scan.units[unit]))
        return found

    def prove_tag(self, test: Test, unit: Unit) -> bool:
        link = self.graph.links.get(("verifies", test.id, unit.id))
        proven = self.graph.proven_by(test) == "evidence"
        if link and support.validated(self.graph, link) and support.saw_today(self.graph, link):
            if proven:  # it is open only for resting on the baseline
                self.recorder.relate("verifies", test, unit, "evidence", "it left the baseline")
            return True
        if (red := self.evidence.red_for(test, unit)) is not None:
            why = "it failed against this text"
            self.recorder.relate(
                "verifies", test, unit, "evidence", why, red=None if proven else red
            )
            return True
        return link is not None and link.state == "conflicted" and self._settle(link, test, unit)

    def _settle(self, link: Link, test: Test, unit: Unit) -> bool:
        """Keep the side that was validated at today's versions, if only one was or a run did it."""
        today = (end_of(test), end_of(unit), *self.graph.scan.lineage(unit)[1:])
        tips = {
            tip.basis: tip
            for tip in link.tips
            if (*tip.ends, *tip.around) == today
            and tip.basis != "proposed"
            and self.graph.trusts(tip)
        }
        if "evidence" not in tips and len(tips) != 1:
            return False
        tip = tips.get("evidence") or tips.popitem()[1]
        self.recorder.repeat(tip, "one side was validated at today's versions")
        return True

    def prove_tags(self) -> None:
        for test, unit in self.open_tags():
            if not self.prove_tag(test, unit):
                self._hold_tag(test, unit)

    def prove_code(self) -> None:
        graph, scan = self.graph, self.graph.scan
        for link in graph.of_type("implements"):
            if link.joined and (self._is_open(link) or not support.supporters(graph, link)):
                self._prove_or_hold(scan.code[link.source], scan.units[link.target], link)
        for unit in graph.with_enclosing(list(graph.tagging)):
            for id, _ in claims.unrelated_code(graph, unit):
                if not self._waits(id, unit.id):
                    self._prove_or_hold(scan.code[id], unit, None)

    def witnesses(self, code: Code, unit: Unit) -> dict[str, list[str]]:
        """The tests that show this code to implement the unit, by the basis that they give."""
        graph, found = self.graph, dict[str, list[str]]()
        for link in support.carriers(graph, code.id, unit.id):
            test = graph.scan.tests[link.source]
            showing, basis = self.evidence.showing(test), graph.proven_by(test)
            if basis and showing.green and code.id in showing.exercised:
                found.setdefault(basis, []).append(test.id)
        return found

    def obstacle(self, unit: Unit) -> str | None:
        """What keeps any code from being validated against this unit."""
        graph = self.graph
        if unit.id in graph.deviations:
            return f"held back: the code {deviation_text(graph, unit.id)}"
        for id in (unit.id, *graph.claims.get(unit.id, ())):
            for test in graph.tagging.get(id, ()):
                if self.evidence.showing(test).failing:
                    return f"{test.id} {self.evidence.shortfall(test)}"
        return None

    def prove(self, code: Code, unit: Unit) -> bool:
        witnesses = {} if self.obstacle(unit) else self.witnesses(code, unit)
        if not witnesses:
            return False
        basis: Basis = "evidence" if "evidence" in witnesses else "baseline"
        tests = tuple(sorted(set(witnesses[basis])))
        self.recorder.relate(
            "implements",
            code,
            unit,
            basis,
            self.graph.scan.tests[tests[0]].exercised_it,
            tests=tests,
        )
        return True

    def _prove_or_hold(self, code: Code, unit: Unit, link: Link | None) -> None:
        standing = (
            link and support.validated(self.graph, link) and support.supporters(self.graph, link)
        )
        if standing:  # it is open only for resting on the baseline
            if "evidence" in self.witnesses(code, unit):
                self.prove(code, unit)
        elif not self.prove(code, unit):
            why, fix = self._why_not(code, unit)
            self.recorder.hold("implements", (code.id, unit.id), why, fix)

    def _why_not(self, code: Code, unit: Unit) -> tuple[str, str | None]:
        if obstacle := self.obstacle(unit):
            return obstacle, None
        links = self.graph.into_or_within("verifies", unit.id)
        tests = [self.graph.scan.tests[link.source] for link in links if self._is_declared(link)]
        greens = [showing for test in tests if (showing := self.evidence.showing(test)).green]
        if tests and not any(code.id in showing.exercised for showing in greens):
            for test in tests:
                if not self.evidence.showing(test).green:
                    return f"{test.id} {self.evidence.shortfall(test)}", self.advisor.loop
            why = "no test of the unit exercised it: test it or, if it is only mentioned, say so"
            return why, on_relation("retire", ("implements", code.id, unit.id))
        for link in support.carriers(self.graph, code.id, unit.id):
            showing = self.evidence.showing(self.graph.scan.tests[link.source])
            if showing.green and code.id in showing.exercised:
                why = "no change to the code has taken its test from red to green, so review it"
                return why, self.advisor.review(link.source, link.target)
        remedy, fix = self.advisor.for_code(code.id, unit.id)
        return remedy or "its validated test has no green run that exercised it", fix

    def _hold_tag(self, test: Test, unit: Unit) -> None:
        key = ("verifies", test.id, unit.id)
        link = self.graph.live(*key)
        if link and link.state == "conflicted":
            why, fix = "it is conflicted", on_relation("resolve", key, "")
        elif link and support.only_spec_changed(self.graph, link):
            if link.state == "current" and not self._carries_code(unit):
                return
            why, fix = "the test has not failed against the new text", on_relation("confirm", key)
        else:
            why = "this version of the test has not failed with this tag"
            why += f" (the last run is void: {self.evidence.void})" if self.evidence.void else ""
            why += self.advisor.shared_change(link) if link else ""
            fix = self.advisor.adoption(test.id) or self.advisor.review(test.id, unit.id)
        self.recorder.hold("verifies", key[1:], why, fix)

    def _carries_code(self, claim: Unit) -> bool:
        """Whether code around this claim is waiting for its tests to be renewed."""
        units = self.graph.scan.enclosing(claim)
        links = [link for unit in units for link in self.graph.into("implements", unit.id)]
        return any(link.joined and link.state != "current" for link in links)

    def _is_open(self, link: Link) -> bool:
        if link.state == "conflicted":
            return all(tip.op == "relate" for tip in link.tips)
        if link.state != "current" or not link.trusted:
            return not link.retired_by_hand
        if link.basis == "baseline" and (
            self._can_leave_baseline(link) or support.on_lapsed_trust(self.graph, link)
        ):
            return True
        return link.type == "verifies" and not support.saw_today(self.graph, link)

    def _can_leave_baseline(self, link: Link) -> bool:
        if link.type == "verifies":
            return link.source in self._proven
        return link.target in self._proven_units

    @cached_property
    def _proven(self) -> set[str]:
        """The tagged tests that have gone from red to green. Asked only once those are observed."""
        graph = self.graph
        ids = {fact.source for fact in graph.facts.values() if fact.type == "red_green"}
        tests = (graph.scan.tests[id] for id in ids & graph.declared.keys())
        return {test.id for test in tests if graph.proven_by(test) == "evidence"}

    @cached_property
    def _proven_units(self) -> set[str]:
        tagged = [unit for test in self._proven for unit in self.graph.declared[test]]
        return {unit.id for unit in self.graph.with_enclosing(tagged)}

    def _is_declared(self, link: Link) -> bool:
        return link.target in self.graph.declared.get(link.source, ())

    def _waits(self, *ids: str) -> bool:
        return bool(self.moving) and any(id in self.moving for id in ids)
