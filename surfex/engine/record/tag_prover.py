"""Validates a `verifies` on a red run, and observes the tests that then went green."""

from surfex.engine import support
from surfex.engine.graph import Link
from surfex.engine.record.prover import Prover
from surfex.engine.recorder import end_of
from surfex.model.commands import on_relation
from surfex.model.items import Test, Unit


class TagProver(Prover):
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

    def prove_tags(self) -> None:
        for test, unit in self.open_tags():
            if not self.prove_tag(test, unit):
                self._hold_tag(test, unit)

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

    def _can_leave_baseline(self, link: Link) -> bool:
        return link.source in self._proven
