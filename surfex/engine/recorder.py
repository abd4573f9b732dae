"""Collects the entries that one command will append. Each takes effect on the graph at once."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from surfex.engine.graph import Graph, Link
from surfex.engine.ledger import key_of
from surfex.model.basis import Basis, validates
from surfex.model.entries import (
    End,
    Entry,
    Logged,
    Op,
    RelationType,
    Stamp,
    line_id,
    logged,
    to_line,
)
from surfex.model.errors import SurfexError
from surfex.model.grammar import fault
from surfex.model.items import Item
from surfex.model.work import HeldBack, Recorded, Step

_DETAILS = ("around", "red", "tests", "cited", "items")


def end_of(item: Item) -> End:
    return End(item.kind, item.id, item.version)


class Recorder:
    def __init__(self, graph: Graph, stamp: Stamp, note: str | None = None) -> None:
        self.graph, self.stamp = graph, stamp
        # Reports print "…" where a note belongs, and a pasted placeholder says nothing.
        self.note = note.strip() if note and note.strip(". …\t\n") else None
        self.entries: list[Entry] = []
        self.logged: list[Logged] = []  # the same, as the graph has them
        self.moving: set[str] = set()  # ids whose move is held back, so they get no entries
        self.result = Recorded([], [], [])

    def require_note(self, saying: str) -> None:
        if self.note is None:
            raise SurfexError(f"this needs a --note that says {saying}")

    def add(
        self,
        op: Op,
        type: str,
        ends: Sequence[End],
        basis: Basis,
        why: str | None = "",
        *,
        note: str | None = None,
        parents: Sequence[str] | None = None,
        **details: Any,
    ) -> None:
        """Append an entry, by default superseding its relation's tips.

        `note` is used if the user gave none. With `why=None` the entry is not listed as a step.
        """
        if self.moving and any(end.id in self.moving for end in ends):
            return
        stamp = self.stamp
        link = self.graph.links.get((type, ends[0].id, ends[-1].id)) if ends else None
        is_renewal = op == "relate" and bool(link and link.ends_exist and validates(link.basis))
        if parents is None:
            parents = [tip.id for tip in link.tips] if link else ()
        about = (op, type, tuple(ends), basis, tuple(sorted(set(parents))))
        note = self.note or note if ends else None  # a footprint has no ends, and needs no note
        entry = Entry(*about, stamp.by, stamp.at, stamp.commit, note, **details)
        if problem := fault(entry):
            raise SurfexError(f"cannot record {' '.join(key_of(entry))}: {problem}")
        try:
            id = line_id(to_line(entry))
        except UnicodeError:
            raise SurfexError(f"cannot record {key_of(entry)!a}: it is not valid text") from None
        self.entries.append(entry)
        self.logged.append(logged(entry, id, recording=""))
        self.graph.add(self.logged[-1])
        if why is not None:
            ids = tuple([end.id for end in ends])
            self.result.steps.append(Step(op, type, ids, basis, why, is_renewal))

    def relate(
        self,
        type: RelationType,
        source: Item,
        target: Item,
        basis: Basis,
        why: str | None = "",
        **details: Any,
    ) -> None:
        """Relate two items at today's versions."""
        scan = self.graph.scan
        if type == "verifies":
            details["around"] = scan.lineage(scan.units[target.id])[1:]
        elif type == "implements":
            details["cited"] = source.id in scan.cited_by(scan.units[target.id])
        self.add("relate", type, (end_of(source), end_of(target)), basis, why, **details)

    def retire(
        self, link: Link, basis: Basis, why: str | None = "", note: str | None = None
    ) -> None:
        if basis == "evidence" and self.graph.scan.unreadable:
            return  # what seems gone may be in a file that could not be read
        ends = [end_of(item) if (item := self.graph.item(end)) else end for end in link.tip.ends]
        self.add("retire", link.type, ends, basis, why, note=note or why or None)

    def repeat(self, tip: Logged, why: str | None = "", **changes: Any) -> None:
        """Record an earlier entry again, with the same basis, note and details."""
        again = replace(tip, **changes)
        details = {name: getattr(again, name) for name in _DETAILS}
        self.add(again.op, again.type, again.ends, again.basis, why, note=again.note, **details)

    def hold(self, type: str, ids: Sequence[str], why: str, fix: str | None = None) -> None:
        self.result.held.append(HeldBack(type, tuple(ids), why, fix))
