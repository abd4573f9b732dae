"""How a snapshot's scan differs from the one that had the last whole verdict."""

from collections.abc import Iterator, Mapping

from msgspec import msgpack
from msgspec.structs import replace

from surfex.model.items import Code, Item, Kind, Test, Unit
from surfex.model.scan import Scan
from surfex.scan.tree import TreeScanner
from surfex.workspace.reach import ties
from surfex.workspace.reach.last_verdict import StoredVerdict, items_name

_SHAPES: Mapping[Kind, type[Item]] = {"spec": Unit, "code": Code, "test": Test}


class ScanChanges:
    def __init__(self, stored: StoredVerdict, scan: Scan, tree: TreeScanner) -> None:
        self.stored, self._scan = stored, scan
        last = stored.verdict
        # The ids, and other names with ties, whose verdict may differ now.
        self.touched: set[str] = {*last.unsettled}
        # The files in which a definition has another version.
        self.edited = [
            path for path, then in last.files.items() if tree.parts.of_file(path) != then
        ]
        now = tree.items_by_file()
        stamps = {key: each.stamp for key, each in now.items()}
        differing = {key for key, _ in stamps.items() ^ last.stamps.items()}
        for kind in {kind for kind, _ in differing}:
            keys = [key for key in differing if key[0] == kind]
            old = {item.id: item for key in keys for item in self._old_items(*key)}
            new = {item.id: item for key in keys if key in now for item in now[key].items}
            self._compare(kind, old, new)
        self.touched.update(
            note.id for note in last.notes if note.id in scan.classes
        )  # may have moved
        for name, answer in last.citations.items():
            if name in scan.code or scan.lookup(name) != answer:
                self.touched.add(name)
        for part, version in last.expected.items():
            if scan.part_version(part) != version:
                self.touched.add(part)

    def _old_items(self, kind: Kind, file: str) -> list[Item]:
        packed = self.stored.ties(items_name(kind, file)).items
        return msgpack.decode(packed, type=list[_SHAPES[kind]]) if packed else []  # type: ignore

    def _compare(self, kind: Kind, old: Mapping[str, Item], new: Mapping[str, Item]) -> None:
        for id in old.keys() ^ new.keys():
            self.touched.add(id)
            # The other end of each of its relations may be left without one, or have one again.
            for link in self.stored.ties(id).links:
                self.touched.update((link.source, link.target))
        noted = {note.id for note in self.stored.verdict.notes}  # a note gives its item's line
        for id, item in new.items():
            if item != old.get(id) and (id in noted or not _only_moved(old.get(id), item)):
                self.touched.update((id, *ties.in_source(self._scan, item)))
        if kind == "spec":
            self.touched.update(self._displaced_by(new))

    def _displaced_by(self, units: Mapping[str, Item]) -> Iterator[str]:
        """The units that these could take a tag from, or a place in the backlog."""
        index = self.stored.unit_index()
        for tag, id in index.by_tag.items():
            if (named := ties.units_named(self._scan, tag)) != (id,):
                yield from (id, *named)
        for unit in units.values():
            if other := index.by_backlog_version.get(unit.version):
                yield from (unit.id, other)


def _only_moved(old: Item | None, new: Item) -> bool:
    """A line that is added above a function or a test changes nothing about it."""
    if old is None or isinstance(new, Unit):
        return False
    return replace(old, line=new.line, end_line=new.end_line) == new
