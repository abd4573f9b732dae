"""For each relation that needs attention: what is wrong, and the command that comes next."""

from functools import cached_property

from surfex.engine import class_rules, support, tags
from surfex.engine.graph import Graph, Link
from surfex.engine.moves import find_moves
from surfex.model.commands import NOTE, PROVE, command, on_relation
from surfex.model.footprints import describe_part
from surfex.model.items import Item

NextStep = tuple[str, str]  # what to know, and the command


class Advisor:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def review(self, test: str, unit: str) -> str:
        return f"{command('test', unit)} && {command('validate', test, unit, options=NOTE)}"

    def adoption(self, test: str) -> str | None:
        """The command for a trusted test, while the baseline is still to be taken."""
        trusted = self.graph.scan.tests[test].file in self.graph.trusted_files
        if trusted and self._baseline_is_open:
            return f"git surfex test && git surfex baseline {NOTE}"
        return None

    @cached_property
    def _baseline_is_open(self) -> bool:
        return self.graph.baseline() is None

    def advise(self, link: Link) -> NextStep:
        if link.state == "conflicted":
            return "two branches judged it differently", self._settle(link)
        if link.state == "orphaned":
            return self._orphaned(link)
        if link.state == "planned":
            absent = [end.id for end in link.tip.ends if self.graph.item(end) is None]
            return f"{' and '.join(absent)} is not there yet: write it, as a public name", PROVE
        is_reworded = link.target in self.graph.scan.units and self.graph.changed(link.tip.ends[1])
        if is_reworded and (new := self.moves.get(link.target)):
            return f"its text is now at {new.id}", PROVE
        remedy, fix = self.renewal(link)
        cause = self._cause(link)
        return f"{cause}; {remedy}" if remedy else cause, fix

    def _cause(self, link: Link) -> str:
        kinds = dict.fromkeys(end.kind for end in link.tip.ends if self.graph.changed(end))
        changed = [f"the {kind}" for kind in kinds]
        changed += map(describe_part, self.graph.changed_expectations(link.tip))
        return f"{' and '.join(changed)} changed" if changed else "nothing has validated it"

    def renewal(self, link: Link) -> NextStep:
        """How a relation between two items that exist becomes current."""
        if link.type == "implements":
            return self.for_code(link.source, link.target)
        if link.type == "verifies":
            return self._for_test(link)
        if link.type == "excuses" and class_rules.why_stale(self.graph, link):
            return "the config's `class_rules` no longer excuse it", PROVE
        is_claim = link.type == "refines" and self.graph.scan.units[link.source].within
        if link.type == "tests" or is_claim:
            return "", PROVE
        return "check that it still holds", on_relation("confirm", link.key)

    def for_code(self, code: str, unit: str) -> NextStep:
        graph = self.graph
        inside = (unit, *graph.claims.get(unit, ()))
        tagged = [(test.id, id) for id in inside for test in graph.tagging.get(id, ())]
        if not tagged and not any(tags.dropped_tags(graph, id) for id in inside):
            remedy = "tag a test with the unit, or retire this if the code does not implement it"
            return remedy, on_relation("retire", ("implements", code, unit))
        if tagged and all(tags.tag_change(graph, *tag) == "reworded" for tag in tagged):
            return "", command("confirm", unit, options=NOTE)
        return "", PROVE

    def _for_test(self, link: Link) -> NextStep:
        if link.target not in self.graph.declared.get(link.source, ()):
            return "the test does not tag the unit", PROVE
        if support.only_spec_changed(self.graph, link):
            remedy = "confirm it if its tests still check it (`prove` shows the diff)"
            return remedy, self.for_text(link.target)
        return "", PROVE

    def for_text(self, unit: str) -> str:
        """`confirm`, unless a test changed too. Then `prove` goes first, for one answer in all."""
        tests = self.graph.tagging.get(unit, ())
        if any(tags.tag_change(self.graph, test.id, unit) == "rewritten" for test in tests):
            return PROVE
        return command("confirm", unit, options=NOTE)

    def _settle(self, link: Link) -> str:
        relates = link.ends_exist and all(tip.op == "relate" for tip in link.tips)
        if relates and link.type in ("implements", "tests"):
            return PROVE
        return on_relation("resolve", link.key, "")

    @cached_property
    def moves(self) -> dict[str, Item]:
        return find_moves(self.graph)

    def _orphaned(self, link: Link) -> NextStep:
        gone = next(end for end in link.tip.ends if end.version and not self.graph.item(end))
        if new := self.moves.get(gone.id):
            return f"{gone.id} is now {new.id}", PROVE
        if not self.graph.scan.by_kind[gone.kind] and gone.kind != "class":
            message = (
                f"{gone.id} is gone, like all of its kind: check the config's globs, or retire it"
            )
            return message, on_relation("retire", link.key)
        return f"{gone.id} is gone", PROVE
