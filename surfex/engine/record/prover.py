"""What it takes to turn test runs into validated relations, of either type."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from functools import cached_property

from surfex.engine import support
from surfex.engine.advice import Advisor
from surfex.engine.evidence import Evidence
from surfex.engine.graph import Link
from surfex.engine.recorder import Recorder


class Prover(ABC):
    def __init__(
        self, recorder: Recorder, evidence: Evidence, moving: Collection[str] = ()
    ) -> None:
        self.recorder, self.graph, self.evidence = recorder, recorder.graph, evidence
        self.advisor = Advisor(recorder.graph)
        self.moving = moving  # ids that a move is waiting to take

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

    @abstractmethod
    def _can_leave_baseline(self, link: Link) -> bool: ...

    @cached_property
    def _proven(self) -> set[str]:
        """The tagged tests that have gone from red to green, when this is first asked."""
        graph = self.graph
        ids = {fact.source for fact in graph.facts.values() if fact.type == "red_green"}
        tests = (graph.scan.tests[id] for id in ids & graph.declared.keys())
        return {test.id for test in tests if graph.proven_by(test) == "evidence"}

    def _waits(self, *ids: str) -> bool:
        return bool(self.moving) and any(id in self.moving for id in ids)
