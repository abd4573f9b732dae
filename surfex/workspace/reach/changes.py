"""How a snapshot's scan differs from the one that had the last whole verdict."""

from collections.abc import Iterator, Mapping

from msgspec import msgpack
from msgspec.structs import replace

from surfex.model.footprints import definition_part
from surfex.model.items import Code, CodeClass, Item, Test, Unit
from surfex.model.scan import Scan
from surfex.scan.parts import PartVersions
from surfex.workspace.reach import ties
from surfex.workspace.reach.last_verdict import StoredVerdict, packed_items

_DECODERS: Mapping[str, msgpack.Decoder[list[Item]]] = {
    shape.kind: msgpack.Decoder(list[shape])  # type: ignore[valid-type]
    for shape in (Unit, Code, Test, CodeClass)
}


class ScanChanges:
    def __init__(self, stored: StoredVerdict, scan: Scan, parts: PartVersions) -> None:
        self.stored, self._scan = stored, scan
        last = stored.verdict
        # The ids, and other names with ties, whose verdict may differ now.
        self.touched: set[str] = set(last.unsettled)
        # How each part's name starts, in the files where a definition has changed.
        self.part_prefixes = tuple(
            definition_part(path, "")
            for path, version in last.files.items()
            if parts.of_file(path) != version
        )
        for kind, packed in packed_items(scan).items():
            self._compare(kind, last.items[kind], packed)
        for name, answer in last.citations.items():
            if name in scan.code or scan.lookup(name) != answer:
                self.touched.add(name)
        for part, version in last.expected.items():
            if scan.part_version(part) != version:
                self.touched.add(part)

    def _compare(self, kind: str, then: Mapping[str, bytes], now: Mapping[str, bytes]) -> None:
        files = [file for file in then.keys() | now.keys() if then.get(file) != now.get(file)]
        if not files:
            return
        old, new = (_unpacked(kind, packed, files) for packed in (then, now))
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


def _unpacked(kind: str, packed: Mapping[str, bytes], files: list[str]) -> dict[str, Item]:
    decode = _DECODERS[kind].decode
    return {item.id: item for file in files if file in packed for item in decode(packed[file])}


def _only_moved(old: Item | None, new: Item) -> bool:
    """A line that is added above a function or a test changes nothing about it."""
    if old is None or isinstance(new, Unit):
        return False
    return replace(old, line=new.line, end_line=new.end_line) == new
