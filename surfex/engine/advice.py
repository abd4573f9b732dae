"""For each relation that needs attention: what is wrong, and the command that comes next."""

from functools import cached_property

from surfex.engine import rules, support
from surfex.engine.graph import Graph, Link
from surfex.model.commands import CONFIRM, NOTE, SUGGEST, command, on_relation

Advice = tuple[str, str]


class Advisor:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @cached_property
    def run(self) -> str:
        """The command that runs the tests."""
        python_only = all(test.observed for test in self.graph.scan.tests.values())
        return "pytest" if python_only else "git surfex test"

    @cached_property
    def loop(self) -> str:
        return f"{self.run} && {CONFIRM}"

    def review(self, test: str, unit: str) -> str:
        return f"{self.run} && {command('validate', test, unit, options=NOTE)}"

    def advise(self, link: Link) -> Advice:
        if link.state == "conflicted":
            return "parallel branches judged it differently", self._settle(link)
        if link.state == "orphaned":
            return self._orphaned(link)
        if link.state == "planned":
            absent = [end.id for end in link.tip.ends if self.graph.item(end) is None]
            return f"{' and '.join(absent)} does not exist yet: write it", self.loop
        changed = [end.kind for end in link.tip.ends if self.graph.changed(end)]
        cause = f"the {' and the '.join(dict.fromkeys(changed))} changed"
        remedy, fix = self.renewal(link)
        cause = cause if changed else "nothing has validated it"
        return f"{cause}; {remedy}" if remedy else cause, fix

    def renewal(self, link: Link) -> Advice:
        """How a relation between two items that exist becomes current."""
        if link.type == "implements":
            return self.for_code(link.source, link.target)
        if link.type == "verifies":
            return self._for_test(link)
        if link.type == "tests":
            return "", self.loop
        if link.type == "refines" and self.graph.scan.units[link.source].within:
            return "", CONFIRM
        if link.type == "excuses" and rules.staleness(self.graph, link):
            return "the rules no longer excuse it", SUGGEST
        return "check that it still holds", on_relation("confirm", link.key)

    def for_code(self, code: str, unit: str) -> Advice:
        graph = self.graph
        links = graph.into_or_within("verifies", unit)
        if not links:
            return "it needs a test that is tagged with the unit and fails first", self.loop
        links = [link for link in links if support.exercises(graph, link.source, code)] or links
        carriers = [link for link in links if support.carries(graph, link, unit)]
        for link in carriers:
            if link.tip.red is not None or graph.proven_by(graph.scan.tests[link.source]):
                return "", self.loop
        if carriers:
            remedy = "its test has never gone from red to green, so review it"
            return remedy, self.review(carriers[0].source, carriers[0].target)
        if support.only_spec_changed(graph, links[0]):
            remedy, fix = self._for_test(links[0])
            return remedy, f"{fix} && {self.loop}"
        return f"first validate {links[0].source} against the spec", self.loop

    def _for_test(self, link: Link) -> Advice:
        if link.target not in self.graph.declared.get(link.source, ()):
            return "the test does not tag the unit", SUGGEST
        if support.only_spec_changed(self.graph, link):
            remedy = "for new behaviour, update the test and see it fail; if only reworded, say so"
            return remedy, on_relation("confirm", link.key)
        remedy = f"record a failing run with `{self.loop}`, or review the passing test"
        return remedy, self.review(link.source, link.target)

    def _settle(self, link: Link) -> str:
        if link.type in ("implements", "tests") and all(tip.op == "relate" for tip in link.tips):
            return self.loop
        return on_relation("resolve", link.key, "")

    @cached_property
    def _moves(self) -> dict[str, str]:
        from surfex.engine.moves import find_moves

        return {old: new.id for old, new in find_moves(self.graph).items()}

    def _orphaned(self, link: Link) -> Advice:
        gone = next(end for end in link.tip.ends if end.version and not self.graph.item(end))
        new = self._moves.get(gone.id)
        if new is None:
            move = command("move", gone.id, "NEW")
            return (
                f"{gone.id} is gone: retire its relations, or if it was renamed, `{move}`",
                SUGGEST,
            )
        if gone.kind == "code":
            fix = f"{self.run} && {command('move', gone.id, new, options=NOTE)} && {CONFIRM}"
            return f"{gone.id} is now {new}", fix
        return f"{gone.id} is now {new}", SUGGEST
