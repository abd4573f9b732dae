"""The test-side definitions behind each test, for queries about many tests at once."""

from functools import cache
from typing import TYPE_CHECKING

from surfex.scan.linking.graph import Node
from surfex.scan.python.garbage import without_gc
from surfex.scan.python.suite.collection import CollectedTest

if TYPE_CHECKING:
    from surfex.scan.python.linker import Linker


class SuiteReach:
    def __init__(self, linker: "Linker") -> None:
        self.linker = linker
        self.cases = cache(self._cases_in)
        self._edges = cache(self._edges_of)
        self.sites = cache(self._sites_from)

    def case(self, test_id: str) -> CollectedTest | None:
        return self.cases(test_id.partition("::")[0]).get(test_id)

    def nodes(self, test_id: str) -> list[Node]:
        """A test, and what it rests on without naming it."""
        case = self.case(test_id)
        return [case.node, *(node for _, node in case.roots)] if case else []

    def _cases_in(self, path: str) -> dict[str, CollectedTest]:
        if path not in self.linker.program.layout.tests:
            return {}
        with without_gc():
            return {case.id: case for case in self.linker.collection.cases(path)}

    def _edges_of(self, node: Node) -> list[Node]:
        return self.linker.graph.vertex(node).edges

    def _sites_from(self, node: Node) -> frozenset[tuple[str, str]]:
        """The path and name of a definition, and of all that its version covers."""
        found, pending = {node}, [node]
        for each in pending:
            further = set(self._edges(each)) - found
            found |= further
            pending += further
        return frozenset((path, name) for path, name, _ in found)
