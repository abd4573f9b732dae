"""Finds the tests that changed only through fixtures, helpers or files that they share."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache

from surfex.engine.graph import Graph, Link
from surfex.model.basis import validates
from surfex.model.errors import SurfexError
from surfex.model.footprints import describe_part
from surfex.model.items import Part
from surfex.workflows.earlier_versions import EarlierVersions


class ChangedHelpers:
    def __init__(self, earlier: EarlierVersions, graph: Graph) -> None:
        self._earlier, self._graph = earlier, graph
        self._parts = cache(self._parts_of)

    def behind(self, test: str, unit: str) -> list[str]:
        """The fewest helpers that account for a test's change. None, if the test itself changed."""
        changed = self._changed(test, unit)
        if test in changed:
            return []
        old, new = self._parts(test, unit)
        roots = sorted(changed)
        for name in sorted(changed):
            if name in _reached([each for each in roots if each != name], old, new):
                roots.remove(name)
        return roots

    def links_through(self, typed: Sequence[str]) -> tuple[list[Link], list[Link]]:
        """The dangling tags that these helpers account for: wholly, and only in part."""
        whole, partly = [], []
        meant: dict[str, set[str]] = {name: set() for name in typed}
        for link in self._graph.of_type("verifies"):
            if link.state != "dangling" or not (changed := self._changed(*link.key[1:])):
                continue
            old, new = self._parts(*link.key[1:])
            helpers = []
            for each in typed:
                named = _named(each, {**old, **new}, link.source)
                meant[each].update(changed.intersection(_reached(named, old, new)) and named)
                helpers += named
            if changed <= _reached(helpers, old, new):
                whole.append(link)
            elif not changed.isdisjoint(_reached(helpers, old, new)):
                partly.append(link)
        for each, names in meant.items():
            if len(names) > 1:
                raise SurfexError(f"{each} could be {' or '.join(sorted(names))}: name it in full")
            if not names:
                raise SurfexError(
                    f"no validated test has changed through a helper called {each}: "
                    "`git surfex prove` names the helpers that have"
                )
        return whole, partly

    def _changed(self, test: str, unit: str) -> set[str]:
        old, new = self._parts(test, unit)
        digests = [{(name, part.digest) for name, part in parts.items()} for parts in (old, new)]
        return {name for name, _ in digests[0] ^ digests[1]}

    def _parts_of(self, id: str, unit: str) -> tuple[dict[str, Part], dict[str, Part]]:
        """What went into the validated version, and what goes into today's."""
        graph, snapshot = self._graph, self._earlier.snapshot
        link = graph.live("verifies", id, unit)
        if not link or link.state != "dangling" or not validates(link.basis) or not link.trusted:
            return {}, {}
        found = self._earlier.old_test(link.tip) if graph.test_changed(link.tip) else None
        if found is None:
            return {}, {}
        (then, was), test = found, snapshot.scan.tests[id]
        old, new = (
            dict(then.scanner_of(was).parts(was)),
            dict(snapshot.scanner_of(test).parts(test)),
        )
        old[id] = old.pop(was.id)
        for part, version in link.tip.items.items():
            name = describe_part(part)
            old[name] = Part(version, test.location)
            new[name] = Part(snapshot.scan.part_version(part) or "", test.location)
        return old, new


def _named(typed: str, parts: Mapping[str, Part], test: str) -> list[str]:
    """By the full name, the end of it, or the name that pytest knows a fixture by."""
    endings = (f"::{typed}", f".{typed}", f"/{typed}")
    return [
        name
        for name, part in parts.items()
        if name != test and (name == typed or name.endswith(endings) or typed in part.aliases)
    ]


def _reached(helpers: Collection[str], *versions: Mapping[str, Part]) -> set[str]:
    reached = list(dict.fromkeys(helpers))
    for name in reached:
        uses = {used for parts in versions if name in parts for used in parts[name].uses}
        reached += uses.difference(reached)
    return set(reached)
