"""What the page's script reads. Long lists are tables, which name their fields only once."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from surfex.engine.footprint_table import ranges_text
from surfex.model.changes import INDEX, Change
from surfex.model.commands import command
from surfex.model.entries import Logged
from surfex.model.footprints import definition_part, describe_part, file_part
from surfex.model.items import Item, Unit
from surfex.model.status import Relation, Side
from surfex.model.trace import TEST_FLAGS, MatrixRow, ReportedChange, Trace
from surfex.report.explanation import edit_caption
from surfex.report.text import side_lines

T = TypeVar("T")
Cells = Sequence[object]

_ITEM = (
    "kind id role file line within text remark state tone lacks bases standing sides "
    "units code tests codeOf inspection footprint changedParts"
)
_RELATION = "type ends state fails message fix tip sides"
_ENTRY = "op type ends basis note tests items inForce stamp"


class PageData:
    """Items, entries, parts and stamps occur many times, so each is referred to by its number."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._items = _numbered(row.item.id for row in trace.rows)
        self._entries = _numbered(entry.id for entry in trace.entries)
        self._stamps = _numbered(dict.fromkeys(map(_stamp, trace.entries)))
        parts = (*trace.footprints.values(), *trace.changed_parts.values())
        self._parts = _numbered(sorted(set().union(*parts)))

    def as_dict(self) -> dict[str, object]:
        trace = self._trace
        return {
            "scores": {"overall": trace.completeness.overall, **trace.completeness.kinds},
            "minimum": trace.completeness.min,
            "items": _table(_ITEM, map(self._item, trace.rows)),
            "relations": _table(_RELATION, map(self._relation, trace.status.relations)),
            "findings": trace.status.findings,
            "testFlags": TEST_FLAGS,
            "changes": [self._change(change) for change in trace.changes],
            "parts": [(_part_name(part), self._code_by_part.get(part)) for part in self._parts],
            "entries": _table(_ENTRY, map(self._entry, trace.entries)),
            "wholeHistory": trace.whole_history,
            "stamps": _table("recording by at", self._stamps),
            "recordings": trace.recordings,
        }

    def _refs(self, ids: Iterable[str]) -> list[int | str]:
        """Each item's number. One that is planned or gone has none, so its id is used."""
        return [self._items.get(id, id) for id in ids]

    def _item(self, row: MatrixRow) -> Cells:
        item, trace = row.item, self._trace
        footprint = [self._parts[part] for part in trace.footprints.get(item.id, ())]
        return (
            *(item.kind, item.id, item.role, item.file, item.line, item.within),
            *(trace.texts.get(item.id), _remark(item), row.state, row.tone, row.lacks),
            *(
                row.bases,
                row.standing,
                row.sides,
                *map(self._refs, (row.units, row.code, row.tests)),
            ),
            self._items[row.code_of] if row.code_of else None,
            self._entries[row.inspection.id] if row.inspection else None,
            ranges_text(sorted(footprint)),
            [self._parts[part] for part in trace.changed_parts.get(item.id, ())],
        )

    def _relation(self, relation: Relation) -> Cells:
        return (
            *(relation.type, self._refs(end.id for end in relation.ends), relation.state),
            *(relation.fails, relation.message, relation.fix, self._entries[relation.tips[0]]),
            [self._side(relation, side) for side in relation.sides],
        )

    def _side(self, relation: Relation, side: Side) -> dict[str, object]:
        versions = side_lines(relation, side)[2]
        return {"entry": self._entries[side.id], "versions": versions, "fix": side.fix}

    def _entry(self, entry: Logged) -> Cells:
        return (
            *(entry.op, entry.type, self._refs(end.id for end in entry.ends)),
            *(entry.basis, entry.note, self._refs(entry.tests)),
            self._refs(map(describe_part, entry.items)),
            *(entry.id in self._trace.in_force, self._stamps[_stamp(entry)]),
        )

    def _change(self, reported: ReportedChange) -> dict[str, object]:
        id, change = reported.id, reported.change
        ref = self._code_by_part.get(id, id)
        common = {
            "subject": ref,
            "name": id if reported.related else _part_name(id),
            "related": self._refs(reported.related) or [ref],
            "due": self._refs(reported.due),
        }
        if change is None:
            fix = command("explain", id if reported.related else reported.due[0])
            return {**common, "summary": "changed", "edits": [], "fix": fix}
        edits = [
            {"place": str(edit.location), "caption": edit_caption(change, edit), "diff": edit.diff}
            for edit in change.edits
        ]
        return {**common, "summary": _summary(change), "edits": edits}

    @cached_property
    def _code_by_part(self) -> dict[str, int]:
        """The number of the code item that each footprint part stands for.

        The part `shop/cart.py::Cart.add` is the item in that file whose id ends with `Cart.add`.
        """
        found: dict[str, int] = {}
        code = [row.item for row in self._trace.rows if row.item.kind == "code"]
        for item in sorted(code, key=lambda item: item.id.count(".")):
            found.setdefault(_part_of(item, self._parts), self._items[item.id])
        return found


def _part_of(code: Item, parts: dict[str, int]) -> str:
    if code.role == "file":
        return file_part(code.file)
    if code.role == "module":
        return definition_part(code.file, "")
    words = code.id.split(".")
    names = (definition_part(code.file, ".".join(words[start:])) for start in range(len(words)))
    return next((name for name in names if name in parts), "")


def _part_name(part: str) -> str:
    is_import = part == definition_part(describe_part(part), "")
    return f"{describe_part(part)}, as it is imported" if is_import else describe_part(part)


def _summary(change: Change) -> str:
    happened = "changed" if change.now else "is gone"
    if change.since is None and change.kind == "part":
        return f"{happened} since the last green run on record"
    if change.since is None:
        return f"{happened}; its old text is not in any commit in this clone"
    since = "the index" if change.since == INDEX else f"commit {change.since[:8]}"
    return f"{happened} since {since}"


def _remark(item: Item) -> str:
    if not isinstance(item, Unit):
        return ""
    if item.replaced_by:
        return f"restated by {item.replaced_by}"
    return f"marked {item.marker}" if item.marker else ""


def _stamp(entry: Logged) -> tuple[str, str, str]:
    """The recording, the signer and the time, which all the entries of one recording share."""
    return entry.recording, entry.by, entry.at


def _numbered(names: Iterable[T]) -> dict[T, int]:
    return {name: number for number, name in enumerate(names)}


def _table(fields: str, rows: Iterable[Cells]) -> dict[str, object]:
    return {"fields": fields.split(), "rows": list(rows)}
