"""For each relation that needs attention: what is wrong, and the command that comes next."""

from functools import cached_property

from surfex.engine import rules, support
from surfex.engine.graph import Graph, Link
from surfex.engine.moves import find_moves
from surfex.model.commands import CONFIRM, NOTE, SUGGEST, command, on_relation
from surfex.model.items import Item

Advice = tuple[str, str]


class Advisor:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @cached_property
    def run(self) -> str:
        """The command that runs the tests."""
        items = self.graph.scan.tests or self.graph.scan.code
        python_only = all(item.file.endswith(".py") for item in items.values())
        return "pytest" if python_only else "git surfex test"

    @cached_property
    def loop(self) -> str:
        return f"{self.run} && {CONFIRM}"

    @cached_property
    def red_loop(self) -> str:
        """The loop for a test that is expected to fail."""
        return f"{self.run}; {CONFIRM}"

    def review(self, test: str, unit: str) -> str:
        return f"{self.run} && {command('validate', test, unit, options=NOTE)}"

    def adoption(self, test: str) -> str | None:
        """The command for a trusted test, while the baseline is still to be taken."""
        trusted = self.graph.scan.tests[test].file in self.graph.trusted_files
        if trusted and self._baseline_is_open:
            return f"{self.run} && git surfex baseline {NOTE} && {CONFIRM}"
        return None

    @cached_property
    def _baseline_is_open(self) -> bool:
        return self.graph.baseline() is None

    def advise(self, link: Link) -> Advice:
        if link.state == "conflicted":
            return "parallel branches judged it differently", self._settle(link)
        if link.state == "orphaned":
            return self._orphaned(link)
        if link.state == "planned":
            absent = [end.id for end in link.tip.ends if self.graph.item(end) is None]
            return f"{' and '.join(absent)} is not there yet: write it, as a public name", self.loop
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
            return "it needs a test that is tagged with the unit and fails first", self.red_loop
        exercising = {link.source for link in links if support.exercises(graph, link.source, code)}
        links, carriers = (
            [link for link in each if link.source in exercising or not exercising]
            for each in (links, support.carriers(graph, code, unit))
        )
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
        remedy = f"record a failing run with `{self.red_loop}`, or review the passing test"
        fix = self.adoption(link.source) or self.review(link.source, link.target)
        return remedy + self.shared_change(link), fix

    def shared_change(self, link: Link) -> str:
        """The cheaper way, when several validated tests have changed at once."""
        if link.basis == "proposed" or self._changed_tests < 2:
            return ""
        return f" (if a shared fixture changed: `git surfex validate --helper NAME {NOTE}`)"

    @cached_property
    def _changed_tests(self) -> int:
        dangling = [link for link in self.graph.of_type("verifies") if link.state == "dangling"]
        return len({link.source for link in dangling if self.graph.changed(link.tip.ends[0])})

    def _settle(self, link: Link) -> str:
        relates = link.joined and all(tip.op == "relate" for tip in link.tips)
        if relates and link.type in ("implements", "tests"):
            return self.loop
        return on_relation("resolve", link.key, "")

    @cached_property
    def moves(self) -> dict[str, Item]:
        return find_moves(self.graph)

    def follow(self, old: str, new: Item) -> str:
        """The command that follows a rename. For code, it carries the tests as well."""
        if new.kind != "code":
            return SUGGEST
        return f"{self.run} && {command('move', old, new.id, options=NOTE)} && {CONFIRM}"

    def _orphaned(self, link: Link) -> Advice:
        gone = next(end.id for end in link.tip.ends if end.version and not self.graph.item(end))
        if new := self.moves.get(gone):
            return f"{gone} is now {new.id}", self.follow(gone, new)
        if not any(self.graph.scan.by_kind[end.kind] for end in link.tip.ends if end.id == gone):
            return (
                f"{gone} is gone, with all of its kind: check the config's globs",
                "git surfex scan",
            )
        move = command("move", gone, "NEW")
        return f"{gone} is gone: retire its relations, or if it was renamed, `{move}`", SUGGEST
