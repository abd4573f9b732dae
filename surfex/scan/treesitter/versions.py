"""Versions: the digest of a definition and of the helpers and constants that it uses."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from surfex.model.items import Location, Part
from surfex.scan.digest import digest
from surfex.scan.linking.graph import DigestGraph, Node, Vertex
from surfex.scan.linking.tracker import DependencyTracker
from surfex.scan.treesitter.facts import UNIQUE
from surfex.scan.treesitter.namespace import NOTHING, Namespace, Target

# A private function's name is left out of its callers' versions, so it can be renamed freely.
# Variables and types keep their names: two with the same text are still different things.
_NAMELESS = ("function", "macro", "setup", "effect")
_NUMBERED = re.compile(rf"/\d+$|{UNIQUE}\d+")


class Versions:
    """Versions of code. Each covers the constants and private definitions that it uses.

    Another public item goes in only by its id, as it has a version of its own.
    """

    def __init__(self, names: Namespace[Any]) -> None:
        self._names = names
        self._graph = DigestGraph(self._vertex, DependencyTracker({}))

    def of(self, key: str) -> str:
        return self._graph.summary(*self._node(key)).digest

    def keys_in_version(self, key: str) -> list[str]:
        """The keys of a definition and of all that goes into its version."""
        return [node[2] for node in self._graph.reach([self._node(key)])]

    def parts(self, key: str, id: str) -> dict[str, Part]:
        def name_of(node: Node) -> str:
            ids = (id,) if node[2] == key else self._names.items.get(node[2])
            return ids[0] if ids else _NUMBERED.sub("", node[2]).removeprefix(".::")

        namesakes = defaultdict(list)
        for node, vertex in self._graph.reach([self._node(key)]).items():
            namesakes[name_of(node)].append((self._names[node[2]], vertex))
        parts = {}
        for name, found in namesakes.items():
            first, vertices = found[0][0], [vertex for _, vertex in found]
            own = sorted(digest(*each.text, *map(name_of, each.edges)) for each in vertices)
            uses = {name_of(edge): None for each in vertices for edge in each.edges}
            place = Location(first.path, first.line, first.end_line)
            parts[name] = Part(digest(*own), place, tuple(use for use in uses if use != name))
        return parts

    def _node(self, key: str) -> Node:
        return "", self._names[key].name, key

    def _vertex(self, node: Node) -> Vertex:
        names, key = self._names, node[2]
        pieces = names.pieces[key]
        text = [piece.text_digest + piece.variant * (len(pieces) > 1) for piece in pieces]
        edges: list[str] = []
        for target in (*names.targets(key), *self._implied(key)):
            if target == NOTHING:  # such as a group's set-up, where it has none
                continue
            followed = [each for each in target.keys if self._follows(each)]
            followed += [each for name in target.rest for each in self._possible_methods(key, name)]
            text.append(f"{self._label(key, target)} {len(followed)}")
            edges += followed
        return Vertex(text, list(map(self._node, edges)), set())

    def _implied(self, key: str) -> Iterator[Target]:
        for member in self._names.implied_members(key):
            yield Target("", (member,), (self._names[member].name,))
        yield from (Target("", (effect,)) for effect in self._names.effects.get(key, ()))

    def _follows(self, key: str) -> bool:
        return key not in self._names.items or self._names[key].role == "constant"

    def _label(self, user: str, target: Target) -> str:
        if not (target.keys and target.exact):
            return target.written
        return ".".join((*(self._name(user, key) for key in target.keys), *target.rest))

    def _name(self, user: str, key: str) -> str:
        """How one definition is named in another's text. Renaming the user must not change it."""
        used, owner = self._names[key], self._names[user].owner
        if key in (user, owner):
            return "(itself)" if key == user else "(its owner)"
        if key not in self._names.items:
            return "" if used.role in _NAMELESS else used.name
        sibling = used.owner and used.owner in (user, owner)
        return f".{used.name}" if sibling else self._names.items[key][0]

    def _possible_methods(self, user: str, name: str) -> list[str]:
        """The private methods that a member of a value of unknown type could be."""
        return self._methods.get((self._names.privacy_scope(user), name), [])

    def _may_be_called_by_name(self, key: str) -> bool:
        return key in self._names.in_code and key not in self._names.items

    @cached_property
    def _methods(self) -> dict[tuple[str, str], list[str]]:
        names, methods = self._names, defaultdict(list)
        for key in sorted(key for key in names.pieces if names[key].role == "method"):
            if self._may_be_called_by_name(key):
                methods[names.privacy_scope(key), names[key].name].append(key)
        return methods


class TestVersions(Versions):
    """Versions of tests. Code goes in only by the name that the test writes, so may be absent."""

    __test__ = False  # not a class for pytest to collect

    def _follows(self, key: str) -> bool:
        return key not in self._names.in_code

    def _label(self, user: str, target: Target) -> str:
        if target.keys and target.exact and all(map(self._follows, target.keys)):
            return super()._label(user, target)
        return self._written(target)

    def _written(self, target: Target) -> str:
        return target.written

    def _may_be_called_by_name(self, key: str) -> bool:
        """Only methods that tests add to the code's types. Their own types imply all members."""
        return self._follows(key) and self._names[key].owner in self._names.in_code


class VersionsBeforeRename(TestVersions):
    """The versions that tests would have if they called the code `new` by the id `old`."""

    def __init__(self, names: Namespace[Any], old: str, new: str) -> None:
        super().__init__(names)
        self._old, self._new = old, new

    def _written(self, target: Target) -> str:
        if f"{target.written}.".startswith(f"{self._new}."):
            return self._old + target.written.removeprefix(self._new)
        old, new = (id.rpartition(".")[2] for id in (self._old, self._new))
        ids = [id for key in target.keys for id in self._names.items.get(key, ())]
        if new in target.rest or any(f"{id}.".startswith(f"{self._new}.") for id in ids):
            return re.sub(rf"(?<![\w$]){re.escape(new)}(?![\w$])", lambda _: old, target.written)
        return target.written
