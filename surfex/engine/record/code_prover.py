"""Validates an `implements` on the green run of a test that has proved itself."""

from functools import cached_property

from surfex.engine import support
from surfex.engine.flags.open_work import deviation_text
from surfex.engine.graph import Link
from surfex.engine.record import claims
from surfex.engine.record.prover import Prover
from surfex.model.commands import on_relation
from surfex.model.entries import Basis
from surfex.model.items import Code, Unit


class CodeProver(Prover):
    def prove_code(self) -> None:
        graph, scan = self.graph, self.graph.scan
        for link in graph.of_type("implements"):
            if link.joined and (self._is_open(link) or not support.supporters(graph, link)):
                self._prove_or_hold(scan.code[link.source], scan.units[link.target], link)
        for unit in graph.with_enclosing(list(graph.tagging)):
            for id, _ in claims.unrelated_code(graph, unit):
                if not self._waits(id, unit.id):
                    self._prove_or_hold(scan.code[id], unit, None)

    def prove(self, code: Code, unit: Unit) -> bool:
        witnesses = {} if self.obstacle(unit) else self.witnesses(code, unit)
        if not witnesses:
            return False
        basis: Basis = "evidence" if "evidence" in witnesses else "baseline"
        tests = tuple(sorted(set(witnesses[basis])))
        why = self.graph.scan.tests[tests[0]].exercised_it
        self.recorder.relate("implements", code, unit, basis, why, tests=tests)
        return True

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

    def _is_declared(self, link: Link) -> bool:
        return link.target in self.graph.declared.get(link.source, ())

    def _can_leave_baseline(self, link: Link) -> bool:
        return link.target in self._proven_units

    @cached_property
    def _proven_units(self) -> set[str]:
        tagged = [unit for test in self._proven for unit in self.graph.declared[test]]
        return {unit.id for unit in self.graph.with_enclosing(tagged)}
