"""What has changed in an item since a version that the log recorded."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from surfex.engine.graph import Graph, Link
from surfex.model.changes import Change, Edit
from surfex.model.entries import End, Logged
from surfex.model.errors import SurfexError
from surfex.model.footprints import ALL_CODE, missing_name, split_part
from surfex.model.items import Item, Location, Part, Unit
from surfex.scan.languages import language_of
from surfex.workflows.history import History
from surfex.workflows.texts import Numbered, Texts, diff
from surfex.workspace.project_snapshot import ProjectSnapshot


class _Version:
    """An item in one snapshot, with the definitions that go into its version."""

    def __init__(self, snapshot: ProjectSnapshot, item: Item) -> None:
        self.item, self._texts = item, Texts(snapshot)
        if item.kind in ("code", "test") and item.role != "file":
            parts = snapshot.scanner_of(item).parts(item)
        else:
            parts = {item.id: Part(item.version, item.location)}
        # The item's own part is named "", since a moved item had another id.
        self.parts = {"": parts[item.id]} | {n: part for n, part in parts.items() if n != item.id}

    def lines(self, name: str) -> Numbered:
        if isinstance(self.item, Unit):
            return self._texts.own(self.item)
        return self._texts.at(self.parts[name].location) if name in self.parts else []


def outdated_ends(graph: Graph, links: list[Link]) -> dict[End, Logged]:
    """Each recorded version that is not today's, with an entry that has it."""
    tips = [tip for link in links if link.state != "current" for tip in link.tips]
    tips = [tip for tip in tips if tip.op == "relate"]
    return {end: tip for tip in tips for end in _seen(graph, tip) if graph.changed(end)}


def _seen(graph: Graph, tip: Logged) -> Iterator[End]:
    """An entry's ends and, for a test of a claim, the units that were around the claim."""
    yield from tip.ends
    if claim := graph.scan.units.get(tip.ends[1].id):
        for outer, version in zip(graph.scan.enclosing(claim), tip.around, strict=False):
            yield End("spec", outer.id, version)


def change_since(snapshot: ProjectSnapshot, history: History, end: End, tip: Logged) -> Change:
    """From `end`, as the entry `tip` recorded it, to the item in `snapshot`."""
    item = snapshot.scan.by_kind[end.kind].get(end.id)
    now = _Version(snapshot, item) if item else None
    files = {part.location.file for part in now.parts.values()} if now else set()
    said = end.kind, end.id, end.version or "", item.version if item else None
    if old := history.as_recorded(end, tip, files):
        return Change(*said, old.revision, _edits(_Version(old.snapshot, old.item), now))
    return Change(*said, None, [])


def edits_between(then: ProjectSnapshot, was: Item, now: ProjectSnapshot, item: Item) -> list[Edit]:
    return _edits(_Version(then, was), _Version(now, item))


def _edits(old: _Version, new: _Version | None) -> list[Edit]:
    if new is None:
        return [Edit(old.item.id, old.item.location, "removed", diff(old.lines(""), []))]
    edits = []
    for name in new.parts | old.parts:
        before, after = old.parts.get(name), new.parts.get(name)
        lines = diff(old.lines(name), new.lines(name))
        if before and after and before.digest != after.digest:
            edits.append(Edit(name or new.item.id, after.location, "changed", lines))
        elif after and not before:
            edits.append(Edit(name, after.location, "added", lines))
        elif before and not after:
            edits.append(Edit(name, before.location, "removed", lines))
    return edits


def part_changes(
    snapshot: ProjectSnapshot, history: History, graph: Graph, tests: Collection[str]
) -> dict[str, Change]:
    """What has changed in each part that makes one of these tests due."""
    footprints, changes = graph.footprints, {}
    due = [test for test in tests if test in footprints.changed]
    wanted = footprints.table.set_of(due)
    for part in sorted({part for test in due for part in footprints.changed[test]}):
        for record in footprints.table.records(part):
            if record.tests & wanted and record.version not in (None, footprints.now(part)):
                recorded = record.version or "", record.recording
                changes[part] = part_change_since(snapshot, history, part, *recorded)
    return changes


def part_change_since(
    snapshot: ProjectSnapshot, history: History, part: str, version: str, recording: str
) -> Change:
    """From a part of a footprint, as a recording saw it, to the part in `snapshot`."""
    now = snapshot.scan.part_version(part)
    said = "part", part, version, now
    has_text = not (part == ALL_CODE or missing_name(part) or part.endswith("/"))
    if not has_text or not (found := history.with_part(part, version, recording)):
        return Change(*said, None, [])
    revision, past = found
    (was_at, before), (is_at, after) = _part_lines(past, part), _part_lines(snapshot, part)
    if now is None:
        return Change(*said, revision, [Edit(part, was_at, "removed", diff(before, []))])
    return Change(*said, revision, [Edit(part, is_at, "changed", diff(before, after))])


def _part_lines(snapshot: ProjectSnapshot, part: str) -> tuple[Location, Numbered]:
    """Those of a definition, or else of its whole file. A binary or huge file has none."""
    path, name = split_part(part)
    whole = Location(path, 1, 1)
    if path not in snapshot.contents:
        return whole, []
    with suppress(SurfexError):
        scanner = snapshot.scanners.get(language_of(path) or "")
        locations = getattr(scanner, "part_locations", None)  # another package's may lack it
        if name and locations and (place := locations(path).get(name)):
            return place, Texts(snapshot).at(place)
        if b"\0" not in (data := snapshot.contents.read(path)):
            return whole, Texts(snapshot).at(Location(path, 1, data.count(b"\n") + 1))
    return whole, []
