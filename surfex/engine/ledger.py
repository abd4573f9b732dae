"""Folds a view's recordings into the entries in force. The order of entries never matters."""

from array import array
from collections.abc import Iterable

from msgspec import Struct

from surfex.model.entries import RELATION_TYPES, Entry, Logged, Recording

Key = tuple[str, str, str]


class Signed(Struct, array_like=True, gc=False):
    key: str
    parents: tuple[str, ...]


class Ledger(Struct, gc=False):
    recordings: dict[str, Signed]
    tips: list[Logged]  # the entries that no entry supersedes
    superseded: bytes  # the first 64 bits of every id named as a parent


def key_of(entry: Entry) -> Key:
    """What an entry is about. It can supersede only entries about the same thing."""
    first = entry.ends[0]
    if entry.type in RELATION_TYPES or entry.op == "endorse":
        return entry.type, first.id, entry.ends[1].id
    return entry.type, first.id, first.version or ""


def fold(recordings: Iterable[Recording]) -> Ledger:
    return _folded(Ledger({}, [], b""), recordings)


def extend(ledger: Ledger, new: list[Recording], pins: Iterable[str]) -> Ledger | None:
    """The ledger of `pins`, if it is this one plus the new recordings, and that is safe to say."""
    parents = {id: signed.parents for id, signed in ledger.recordings.items()}
    parents |= {recording.id: recording.parents for recording in new}
    unreached, stack = set(parents), list(pins)
    while stack:
        if (id := stack.pop()) in unreached:
            unreached.remove(id)
            stack += parents[id]
    arriving = {_short(entry.id) for recording in new for entry in recording.entries}
    if unreached or not arriving.isdisjoint(array("Q", ledger.superseded)):
        return None
    return _folded(ledger, new)


def _folded(ledger: Ledger, recordings: Iterable[Recording]) -> Ledger:
    signed, entries = dict(ledger.recordings), list(ledger.tips)
    superseders: dict[str, list[Logged]] = {}
    for recording in recordings:
        signed[recording.id] = Signed(recording.key, recording.parents)
        entries += recording.entries
        for entry in recording.entries:
            for parent in entry.parents:
                superseders.setdefault(parent, []).append(entry)
    tips = [
        entry
        for entry in entries
        if entry.id not in superseders or key_of(entry) not in map(key_of, superseders[entry.id])
    ]
    return Ledger(signed, tips, ledger.superseded + array("Q", map(_short, superseders)).tobytes())


def _short(id: str) -> int:
    return int(id[:16], 16)
