"""Folds a view's recordings into the entries in force. The order of entries never matters.

A large project has tens of thousands of tips, and a status needs only a few of them whole. So they
stay packed, beside the two versions that show whether a relation is current.
"""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable

from msgspec import Raw, Struct, msgpack
from msgspec.structs import replace

from surfex.engine.footprint_table import NO_FOOTPRINTS, FootprintTable, pack
from surfex.model.basis import Basis, validates
from surfex.model.entries import RELATION_TYPES, Entry, Logged, Recording, RelationType
from surfex.model.status import RelationState

Key = tuple[str, str, str]

_pack = msgpack.Encoder().encode
_unpack = msgpack.Decoder(list[Logged]).decode


class TipSet(Struct, array_like=True, omit_defaults=True, gc=False):
    """The tips of one relation or fact. An entry can supersede only entries of its own set.

    A fact is whatever the log holds that is no relation: a mark on a unit, an observation (that a
    test went from red to green, say) or the endorsement of a key.
    """

    type: str
    source: str
    target: str  # for a mark or an observation, the version of its one end
    packed: bytes
    unpacked: list[Logged] | None

    @property
    def key(self) -> Key:
        return self.type, self.source, self.target

    @property
    def tips(self) -> list[Logged]:
        if self.unpacked is None:
            self.unpacked = _unpack(self.packed)
        return self.unpacked


_open = msgpack.Decoder(TipSet).decode


class Link(TipSet):
    """A relation. The graph sets its state, and puts the tip in force first."""

    type: RelationType
    basis: Basis
    tests: tuple[str, ...]
    holds_at: tuple[str, str] | None = None  # it is current if its ends have these versions
    state: RelationState = "current"
    ends_exist: bool = True  # both ends are items of today's scan
    trusted: bool = True

    @property
    def tip(self) -> Logged:
        return self.tips[0]

    @property
    def retired_by_hand(self) -> bool:
        return self.state == "retired" and self.basis == "judgement" and self.trusted


class RecordingHeader(Struct, array_like=True, gc=False):
    signer: str  # the public key
    parents: tuple[str, ...]
    format: int


class Ledger(Struct, gc=False):
    """The entries in force in a view. Each reader gets objects of its own, and may change them."""

    recordings: dict[str, RecordingHeader]
    _links: memoryview  # both lists are in the order of their keys
    _facts: memoryview
    _footprints: memoryview
    _superseded: bytes  # the first 64 bits of every id named as a parent

    def links(self) -> list[Link]:
        return msgpack.decode(self._links, type=list[Link])

    def facts(self) -> list[TipSet]:
        """The marks, observations and endorsements."""
        return msgpack.decode(self._facts, type=list[TipSet])

    def footprints(self) -> FootprintTable:
        return FootprintTable(self._footprints)

    def with_relations_of(self, ids: Collection[str]) -> "Ledger":
        """A copy that has only these items' relations."""
        links = [link for link in self.links() if link.source in ids or link.target in ids]
        return replace(self, _links=pack(links))

    def with_only(self, tip_sets: Iterable[TipSet]) -> "Ledger":
        """A copy that has only these relations and facts, with their states reset."""
        by_key = {each.key: tip_set_of(each.key, each.tips) for each in tip_sets}
        ordered = [by_key[key] for key in sorted(by_key)]
        links = [each for each in ordered if isinstance(each, Link)]
        facts = [each for each in ordered if not isinstance(each, Link)]
        return replace(self, _links=pack(links), _facts=pack(facts))

    @property
    def tips(self) -> list[Logged]:
        """Every entry that no entry supersedes, unpacked."""
        return [tip for tip_set in (*self.links(), *self.facts()) for tip in tip_set.tips]


def key_of(entry: Entry) -> Key:
    if not entry.ends:
        return entry.type, "", ""
    first = entry.ends[0]
    if entry.type in RELATION_TYPES or entry.op == "endorse":
        return entry.type, first.id, entry.ends[1].id
    return entry.type, first.id, first.version or ""


def tip_set_of(key: Key, tips: list[Logged]) -> TipSet:
    packed, tip = _pack(tips), tips[0]
    if tip.type not in RELATION_TYPES:
        return TipSet(*key, packed, None)
    source, target = tip.ends
    validated = len(tips) == 1 and tip.op == "relate" and validates(tip.basis) and not tip.items
    holds_at = (source.version or "", target.version or "") if validated else None
    return Link(tip.type, *key[1:], packed, None, tip.basis, tip.tests, holds_at)


def fold(recordings: Iterable[Recording], onto: Ledger | None = None) -> Ledger:
    """`onto` must be a ledger that `can_extend` by these recordings."""
    ledger = onto or Ledger({}, pack([]), pack([]), NO_FOOTPRINTS, b"")
    signed = dict(ledger.recordings)
    arrived: dict[Key, list[Logged]] = {}
    superseded = array("Q", ledger._superseded)
    for recording in recordings:
        signed[recording.id] = RecordingHeader(recording.key, recording.parents, recording.format)
        for entry in recording.entries:
            arrived.setdefault(key_of(entry), []).append(entry)
            superseded.extend(map(_short, entry.parents))
    footprints = ledger._footprints
    if entries := arrived.pop(("footprint", "", ""), None):
        table = ledger.footprints()
        table.add(entries)
        footprints = table.packed()
    links = {key: arrived.pop(key) for key in list(arrived) if key[0] in RELATION_TYPES}
    return Ledger(
        signed,
        _merged(ledger._links, links),
        _merged(ledger._facts, arrived),
        footprints,
        superseded.tobytes(),
    )


def can_extend(ledger: Ledger, new: list[Recording], pins: Collection[str]) -> bool:
    """Whether the ledger of `pins` is this one with the new recordings folded onto it.

    It is not if `pins` no longer lead to one of its recordings, or if a new entry is the parent of
    an old one: the ledger has dropped the old entry's list of parents.
    """
    unreached = {*ledger.recordings, *(recording.id for recording in new)}.difference(pins)
    # No recording is its own ancestor. So if each is pinned or is a parent, pins lead to them all.
    unreached.difference_update(*[recording.parents for recording in new])
    if unreached:
        unreached.difference_update(*[signed.parents for signed in ledger.recordings.values()])
    arriving = {_short(entry.id) for recording in new for entry in recording.entries}
    return not unreached and arriving.isdisjoint(array("Q", ledger._superseded))


def extend(ledger: Ledger, new: list[Recording], pins: Collection[str]) -> Ledger | None:
    return fold(new, ledger) if can_extend(ledger, new, pins) else None


def rewritten(ledger: Ledger, rewrite: Callable[[Logged], Logged]) -> Ledger:
    """A copy with each tip rewritten, which may change the tip's key."""
    superseded = set(array("Q", ledger._superseded))
    return replace(
        ledger,
        _links=_rewritten(ledger.links(), rewrite, superseded),
        _facts=_rewritten(ledger.facts(), rewrite, superseded),
    )


def _rewritten(
    tip_sets: Iterable[TipSet], rewrite: Callable[[Logged], Logged], superseded: set[int]
) -> memoryview:
    kept: dict[Key, TipSet] = {}
    changed: dict[Key, list[Logged]] = {}
    for tip_set in tip_sets:
        old = _unpack(tip_set.packed)
        tips = list(map(rewrite, old))
        if tips == old:
            kept[tip_set.key] = tip_set
            continue
        for tip in tips:
            # Under its new key, an entry may have been superseded without the ledger seeing it.
            if key_of(tip) == tip_set.key or _short(tip.id) not in superseded:
                changed.setdefault(key_of(tip), []).append(tip)
    for key, tips in changed.items():
        kept[key] = tip_set_of(key, tips + (kept[key].tips if key in kept else []))
    return pack([kept[key] for key in sorted(kept)])


def _merged(packed: memoryview, arrived: dict[Key, list[Logged]]) -> memoryview:
    """Tip sets stay in the order of their keys, so only those that get an entry are opened."""
    if not arrived:
        return packed
    old, position = msgpack.decode(packed, type=list[Raw]), 0
    merged: list[Raw | TipSet] = []
    for key in sorted(arrived):
        entries, start = arrived[key], position
        position = bisect_left(old, key, start, key=lambda tip_set: _open(tip_set).key)
        merged += old[start:position]
        if position < len(old) and (tip_set := _open(old[position])).key == key:
            entries, position = tip_set.tips + entries, position + 1
        parents = {parent for entry in entries for parent in entry.parents}
        merged.append(tip_set_of(key, [entry for entry in entries if entry.id not in parents]))
    return pack(merged + old[position:])


def _short(id: str) -> int:
    return int(id[:16], 16)
