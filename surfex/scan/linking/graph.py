"""Digests over definitions that use each other, in chains of any length and in cycles."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from surfex.scan.digest import digest
from surfex.scan.linking.tracker import DependencyTracker

Node = tuple[str, str, str]  # a path, a qualified name, and which view of it ("" for the usual)
Note = tuple[str, str]


class Vertex(NamedTuple):
    text: list[str]  # the definition's own text, without that of the definitions that it uses
    edges: list[Node]
    notes: set[Note]  # passed on to every definition that reaches this one


class Summary(NamedTuple):
    """The digest and the notes of a definition, with all that it reaches."""

    digest: str
    notes: frozenset[Note]


class DigestGraph:
    def __init__(self, link: Callable[[Node], Vertex], tracker: DependencyTracker) -> None:
        self._link = link
        self._tracker = tracker
        self._done: dict[Node, Summary] = {}
        self.summary = tracker.query(self._summary, late=True)

    def vertex(self, node: Node) -> Vertex:
        asker, self._tracker.asker = self._tracker.asker, node[0]
        try:
            return self._link(node)
        finally:
            self._tracker.asker = asker

    def reach(self, roots: Iterable[Node]) -> dict[Node, Vertex]:
        reached: dict[Node, Vertex] = {}
        pending = list(roots)
        for node in pending:
            if node not in reached:
                reached[node] = self.vertex(node)
                pending += reached[node].edges
        return reached

    def _summary(self, path: str, name: str, view: str) -> Summary:
        node = path, name, view
        if node not in self._done:
            vertex = self._link(node)
            if vertex.edges:
                for component in self._components(node, vertex):
                    self._summarise(component)
            else:
                self._done[node] = Summary(digest(*vertex.text), frozenset(vertex.notes))
        return self._done[node]

    def _components(self, root: Node, vertex: Vertex) -> Iterator[dict[Node, Vertex]]:
        """Strongly connected components, each after those it uses (Gabow's, with no recursion)."""
        opened = {root: (0, vertex)}  # the nodes in no component yet, each with its position
        starts = [0]
        path = [(root, iter(vertex.edges))]
        while path:
            node, edges = path[-1]
            for used in edges:
                if used in opened:
                    while starts[-1] > opened[used][0]:
                        starts.pop()
                elif used not in self._done:
                    starts.append(len(opened))
                    opened[used] = len(opened), self.vertex(used)
                    path.append((used, iter(opened[used][1].edges)))
                    break
            else:
                path.pop()
                if starts[-1] == opened[node][0]:
                    members = [opened.popitem() for _ in range(len(opened) - starts.pop())]
                    yield {member: vertex for member, (_, vertex) in members}

    def _summarise(self, component: dict[Node, Vertex]) -> None:
        digests = {}
        notes: set[Note] = set()
        for node, vertex in component.items():
            used = [self._done.get(edge, _IN_CYCLE) for edge in vertex.edges]
            digests[node] = digest(*vertex.text, *[summary.digest for summary in used])
            notes.update(vertex.notes, *[summary.notes for summary in used])
        if len(component) > 1:
            digests = _in_cycle(component, digests)
        shared = frozenset(notes)
        self._done.update({node: Summary(own, shared) for node, own in digests.items()})
        for node, vertex in component.items():
            if foreign := [edge for edge in vertex.edges if edge[0] != node[0]]:
                with self._tracker.working_on(node[0]):
                    for edge in foreign:
                        self.summary(*edge)  # already known, but the tracker must see the use


_IN_CYCLE = Summary("", frozenset())


def _in_cycle(component: dict[Node, Vertex], digests: dict[Node, str]) -> dict[Node, str]:
    """Each member's digest covers the whole cycle. Names count only to tell twins apart."""
    count = Counter(digests.values())
    labels = {node: own + node[1] * (count[own] > 1) for node, own in digests.items()}
    wired = {
        node: digest(labels[node], *[labels.get(edge, "") for edge in vertex.edges])
        for node, vertex in component.items()
    }
    whole = digest(*sorted(wired.values()))
    return {node: digest(own, whole) for node, own in wired.items()}
