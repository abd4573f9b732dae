"""The tests of a file, by the rules of pytest's collection."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from surfex.model.items import Test
from surfex.scan.digest import digest
from surfex.scan.linking.graph import DigestGraph, Node
from surfex.scan.python.imports import Referent, Referents
from surfex.scan.python.names import is_class
from surfex.scan.python.program import PythonProgram
from surfex.scan.python.settings import matches
from surfex.scan.python.suite.draft import seen_from
from surfex.scan.python.suite.groups import CollectedGroup, GroupCollector
from surfex.scan.python.suite.implicit import Root
from surfex.scan.python.suite.marks import MarkTraits, PytestMarks
from surfex.scan.python.suite.namespaces import Namespaces, ReferentsByName, is_unittest
from surfex.scan.python.suite.skips import Skip, combined


class CollectedTest(NamedTuple):
    id: str
    node: Node
    traits: MarkTraits
    roots: list[Root]
    shown_at: str  # the nearest definition in the test's own file
    requested: Callable[[], list[Root]]  # the roots that it would have if no fixture were autouse
    skips: list[Skip]
    lineage: Referents  # of its class, if it is in one


class Collection:
    def __init__(
        self, program: PythonProgram, graph: DigestGraph, marks: PytestMarks, spaces: Namespaces
    ) -> None:
        self._program = program
        self._graph = graph
        self._marks = marks
        self._spaces = spaces
        self._groups = GroupCollector(program, graph, marks, spaces)
        self.files, self.acting_files = self._groups.files, self._groups.acting_files

    def tests(self, path: str) -> list[Test]:
        return [self.test(path, case) for case in self.cases(path)]

    def test(self, path: str, case: CollectedTest) -> Test:
        own = self._graph.summary(*case.node)
        rests_on, notes = [], own.notes
        for way, node in case.roots:
            summary = self._graph.summary(*node)
            rests_on.append(f"{way} {summary.digest}")
            # A hook that skips some tests reaches them all, so it says nothing of this one.
            left_out = ("call", "skip") if way.startswith("pytest_") else ("call",)
            notes |= {note for note in summary.notes if note[0] not in left_out}
        noted: dict[str, list[str]] = defaultdict(list)
        for kind, text in sorted(notes):
            noted[kind].append(text)
        spans = self._program.files.definition(path, case.shown_at).spans
        in_code: list[Skip] = [("sometimes", "in its code")] if noted["skip"] else []
        skip, skips = combined(case.skips + in_code)
        return Test(
            *(case.id, digest(own.digest, *sorted(rests_on)), "test"),
            *(path, spans[0][0], spans[-1][1]),
            tags=tuple(dict.fromkeys((*case.traits.tags, *noted["tag"]))),
            deviation=next(iter((*case.traits.deviations, *noted["deviation"])), None),
            calls=tuple(noted["call"]),
            skip=skip,
            skips=skips,
        )

    def cases(self, path: str) -> Iterator[CollectedTest]:
        members = self._spaces.own(path, "")
        if self._spaces.wanted(members.get("__test__")) is not False:
            module = self._groups.of_module(path)
            functions = self._groups.of_functions(module, path)
            names = self._program.names
            members = {name: names.entered(target) for name, target in members.items()}
            for name, target in members.items():
                if is_class(target):
                    yield from self._in_class(path, f"{path}::{name}", module, (target,))
                elif self._is_test(name, target, self._program.layout.settings().python_functions):
                    yield self._case(path, f"{path}::{name}", functions, (), target)

    def _in_class(
        self, path: str, id: str, around: CollectedGroup, classes: Referents
    ) -> Iterator[CollectedTest]:
        cls = classes[-1]
        lineage = self._program.names.lineage(cls.path, cls.name)
        members = self._collected(id.rpartition("::")[2], lineage)
        if not members:
            return
        group = self._groups.of_class(around, cls)
        for name, target in members.items():
            if not is_class(target):
                yield self._case(path, f"{id}::{name}", group, classes, target)
            elif target not in classes:
                yield from self._in_class(path, f"{id}::{name}", group, (*classes, target))

    def _collected(self, name: str, lineage: Referents) -> ReferentsByName:
        """The tests and the nested classes that pytest takes from a class."""
        wanted = self._spaces.wanted(self._program.names.member(lineage, "__test__"))
        if wanted is False or not (wanted or self._spaces.is_test_class(name, lineage)):
            return {}
        members = self._spaces.inherited(lineage)
        if self._spaces.is_abstract(lineage, members):
            return {}
        if is_unittest(lineage):
            tests = {n: t for n, t in members.items() if self._is_test(n, t, ("test",))}
            return tests or {n: t for n, t in members.items() if n == "runTest"}
        if "__init__" in members or "__new__" in members:
            return {}
        patterns = self._program.layout.settings().python_functions
        return {n: t for n, t in members.items() if is_class(t) or self._is_test(n, t, patterns)}

    def _is_test(self, name: str, target: Referent, patterns: tuple[str, ...]) -> bool:
        named = matches(name, patterns)
        if target.role not in ("function", "constant") or not (named or "." not in target.name):
            return False
        wanted = self._spaces.wanted(self._program.names.own_member(target, "__test__"))
        return (named if wanted is None else wanted) and self._spaces.is_function(target)

    def _case(
        self, path: str, id: str, group: CollectedGroup, classes: Referents, test: Referent
    ) -> CollectedTest:
        inherited = classes and test.path not in self._program.layout.code
        node = seen_from(classes[-1], test) if inherited else (test.path, test.name, "")
        traits = self._marks.traits(test.path, test.name)
        requests = (*traits.requests, *self._groups.lookups(node))
        own = MarkTraits(requests=requests, given=traits.given)
        roots = self._groups.roots(group, own)
        requested = partial(self._groups.requested, group, own)
        skips = group.skips + self._groups.skips.marked(test.path, test.name)
        shown_at = next((each.name for each in (test, *classes[::-1]) if each.path == path), "")
        return CollectedTest(
            id, node, traits.join(group.traits), roots, shown_at, requested, skips, group.lineage
        )
