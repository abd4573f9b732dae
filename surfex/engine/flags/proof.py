"""Under `--evidence`: the relations that the test runs contradict, or do not show."""

from collections.abc import Iterator

from surfex.engine import support
from surfex.engine.evidence import Evidence
from surfex.engine.flags.standing import about
from surfex.engine.graph import Graph, Link
from surfex.model.commands import PROVE, command
from surfex.model.items import Test
from surfex.model.status import Finding

_RUN = command("test")


class RunCheck:
    def __init__(self, graph: Graph, evidence: Evidence, partial: bool) -> None:
        self.graph, self.evidence = graph, evidence
        self.partial = partial and not evidence.void

    def findings(self) -> Iterator[Finding]:
        for link in self.graph.links.values():
            if link.type == "verifies" and link.ends_exist:
                yield from self._of_test(link, self.graph.scan.tests[link.source])
            elif link.type == "implements" and link.state == "current":
                yield from self._of_code(link)

    def _of_test(self, link: Link, test: Test) -> Iterator[Finding]:
        latest, run = self.evidence.latest_result(test), _RUN
        deviates = test.deviation is not None
        if deviates and latest.green:
            message = f"it passes, so {link.target} no longer deviates: remove `deviation`"
            yield about(self.graph, link, "stale_deviation", True, message, PROVE)
        elif latest.failing and latest.fresh:
            if not deviates or latest.outcome == "error":
                message = f"it verifies {link.target}, and {self.evidence.why_not_green(test)}"
                yield about(self.graph, link, "failed", True, message, run)
        elif not latest.green and (link.state == "current" or deviates):
            message = f"it verifies {link.target}, and {self.evidence.why_not_green(test)}"
            yield self._unproven(link, message, checked=latest.failing)

    def _of_code(self, link: Link) -> Iterator[Finding]:
        graph = self.graph
        verifying = graph.into_or_within("verifies", link.target)
        tests = [graph.scan.tests[each.source] for each in verifying if each.state == "current"]
        results = {test.id: self.evidence.latest_result(test) for test in tests}
        if any(latest.green and link.source in latest.exercised for latest in results.values()):
            return
        # A deviation's red is expected, and is all that its code can show until the fix.
        if any(
            results[test.id].fresh and link.source in results[test.id].exercised
            for test in tests
            if test.deviation is not None
        ):
            return
        known = [results[test] for test in support.supporters(graph, link) if test in results]
        checked = all(latest.green or latest.failing for latest in known)
        yield self._unproven(link, f"no passing test of {link.target} exercised it", checked)

    def _unproven(self, link: Link, message: str, checked: bool) -> Finding:
        fails = checked or not self.partial
        return about(self.graph, link, "unproven" if fails else "unchecked", fails, message, _RUN)
