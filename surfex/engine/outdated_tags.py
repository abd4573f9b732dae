"""Finds the tags that still name a moved unit's old id, and the tag to write in their place."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from surfex.engine.graph import Graph
from surfex.engine.moves import has_left
from surfex.model.items import Item, Test, Unit
from surfex.model.names import slug
from surfex.model.scan import Scan


class OutdatedTag(NamedTuple):
    test: Test
    tag: str
    old: str  # the id that it meant
    new_tag: str


def outdated_tags(graph: Graph, moves: Mapping[str, Item]) -> list[OutdatedTag]:
    """For moves that are not yet recorded. Once the tags are rewritten there are none."""
    followed: dict[str, dict[str, Unit]] = {}  # by test: each old id, and its unit now
    for old, new in moves.items():
        for link in graph.into("verifies", old) if isinstance(new, Unit) else ():
            test = moves[link.source].id if link.source in moves else link.source
            moving = link.state != "retired" and has_left(graph, link.tip.ends[1])
            if moving and test in graph.scan.tests:
                followed.setdefault(test, {})[old] = graph.scan.units[new.id]
    return [
        outdated
        for test, units in followed.items()
        for outdated in _of_test(graph.scan, graph.scan.tests[test], units)
    ]


def _of_test(scan: Scan, test: Test, moved: dict[str, Unit]) -> Iterator[OutdatedTag]:
    declared = set(scan.declared(test))
    if declared.issuperset(unit.id for unit in moved.values()):
        return
    meant = {tag: scan.units_tagged(tag, test) for tag in test.tags}
    tags = {old: _tag_for(old, meant) for old in moved}
    if not all(tags.values()):  # some have been put right by hand
        moved = {old: unit for old, unit in moved.items() if unit.id not in declared}
    broken = [tag for tag, ids in meant.items() if len(ids) != 1 and tag not in tags.values()]
    for old, unit in moved.items():
        tag = tags[old] or (broken.pop() if len(broken) == 1 else None)
        if tag and meant[tag] != (unit.id,):
            yield OutdatedTag(test, tag, old, respelled(scan, tag, old, unit))


def _tag_for(id: str, meant: Mapping[str, tuple[str, ...]]) -> str | None:
    """The tag that names this id or, as the id is gone, did."""
    exact = (tag for tag, ids in meant.items() if ids == (id,))
    name = slug(id.partition("#")[2].replace("/", " "))
    alike = (tag for tag in meant if f"-{name}".endswith(f"-{_own_words(tag)}"))
    return next(exact, None) or next(alike, None)


def _own_words(tag: str) -> str:
    words = slug(tag.split("#", 1)[-1].replace("/", " "))
    return re.sub("^(?:requirement|scenario)-", "", words)


def respelled(scan: Scan, tag: str, old: str, new: Unit) -> str:
    """The new tag, in the old one's form: a full id, `PLACE#NAME`, a slug or a title."""
    if tag.removeprefix("spec:") == old:
        return new.id
    place, _, name = tag.removeprefix("#").rpartition("#")
    own = new.labels[0] if new.role == "rule" and new.title and new.labels else new.title
    names = [name, new.name]
    if new.title and name != old.partition("#")[2]:
        names.insert(1, slug(own) if name == slug(name) else own)
    for each in names:
        if place and scan.units_tagged(f"{place}#{each}") == (new.id,):
            return f"{place}#{each}"
        if (shortest := scan.names.shortest(new, each, placed=bool(place))) != new.id:
            return shortest
    return new.id
