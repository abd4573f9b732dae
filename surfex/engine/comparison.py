"""How two snapshots differ, in their requirements and in what the log says of them."""

from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import astuple

from surfex.engine import support
from surfex.engine.graph import Graph, Link
from surfex.engine.ledger import Ledger
from surfex.engine.moves import match_moves
from surfex.engine.recorder import end_of
from surfex.engine.requirements import requirements_in
from surfex.model.basis import is_shown_by_runs
from surfex.model.changes import Judged
from surfex.model.comparison import Inspection, UnitChange
from surfex.model.config import GATE
from surfex.model.entries import Logged
from surfex.model.items import Unit
from surfex.model.status import Relation
from surfex.model.work import Event

Differ = Callable[[Unit | None, Unit | None], list[str]]


def judged(relation: Relation, link: Link, commit: str | None = None) -> Judged:
    tip = link.tip
    return Judged(
        *astuple(relation),
        by=tip.by,
        at=tip.at,
        note=tip.note,
        trusted=link.trusted,
        tests=tip.tests,
        recording=tip.recording,
        commit=commit,
    )


def event(entry: Logged, in_force: bool, commit: str | None = None) -> Event:
    said = (entry.id, entry.op, entry.type, entry.ends, entry.basis, entry.by, entry.at, entry.note)
    return Event(*said, in_force=in_force, recording=entry.recording, commit=commit)


def unit_changes(old: dict[str, Unit], new: dict[str, Unit], diff: Differ) -> Iterator[UnitChange]:
    """The units that were added, reworded, moved or removed, apart from bare headings."""
    old, new = ({id: unit for id, unit in each.items() if unit.has_text} for each in (old, new))
    gone = {end_of(unit) for id, unit in old.items() if id not in new}
    moves = match_moves(gone, [unit for id, unit in new.items() if id not in old])
    origins = {unit.id: id for id, unit in moves.items()}
    for id, unit in new.items():
        if id in origins:
            yield UnitChange("moved", id, unit.location, [], origins[id])
        elif id not in old:
            yield UnitChange("added", id, unit.location, diff(None, unit))
        elif unit.version != old[id].version:
            yield UnitChange("reworded", id, unit.location, diff(old[id], unit))
        if id in old and origins.get(unit.within or "", unit.within) != old[id].within:
            yield UnitChange("moved", id, unit.location, [], old[id].within)
    for id, unit in old.items():
        if id not in new and id not in moves:
            yield UnitChange("removed", id, unit.location, diff(unit, None))


def link_changes(old: Graph, new: Graph) -> dict[str, list[Link]]:
    """The relations that were validated, retired or left open, and the judgements undone."""
    found: dict[str, list[Link]] = {"validated": [], "retired": [], "open": [], "undone": []}
    for key, link in new.links.items():
        before = old.links.get(key)
        recorded = any(_is_absent_from(tip, old.ledger) for tip in link.tips)
        if link.state not in ("current", "retired"):
            if recorded or not before or before.state != link.state:
                found["open"].append(link)
        elif recorded:
            found["validated" if link.state == "current" else "retired"].append(link)
    # A move retires a relation and records it again, at the same versions, under another id.
    arrived = {_versions(link) for link in found["validated"]}
    found["retired"] = [
        link
        for link in found["retired"]
        if not is_shown_by_runs(link.basis) or _versions(link) not in arrived
    ]
    found["undone"] = [link for link in old.links.values() if _is_absent_from(link.tip, new.ledger)]
    return found


def _versions(link: Link) -> tuple[str | None, ...]:
    return link.type, *(end.version for end in link.tip.ends)


def edited_tests(old: Graph, validated: Iterable[Link]) -> list[tuple[str, str, list[str]]]:
    """The tests that were edited and then validated again.

    Each comes with its unit if that was reworded too (else ""), and its changed helpers and files.
    """
    found = {}
    for link in validated:
        before = old.links.get(link.key)
        if link.type != "verifies" or not before or before.state != "current":
            continue
        was, now = before.tip, link.tip
        parts = [part for part, version in was.items.items() if now.items.get(part) != version]
        if parts or was.ends[0] != now.ends[0]:
            found[link.source, "" if was.ends[1] == now.ends[1] else link.target] = sorted(parts)
    return [(test, unit, parts) for (test, unit), parts in sorted(found.items())]


def withdrawn(old: Graph, changes: Iterable[UnitChange]) -> list[str]:
    """The removed units that had a validated test."""
    removed = [each.id for each in changes if each.change == "removed"]
    return [
        id
        for id in removed
        if any(support.validated(old, link) for link in old.into_or_within("verifies", id))
    ]


def ungated(new: Graph, changes: Iterable[UnitChange]) -> list[str]:
    """Such as a bullet with no id among rules, or the text of a section with subsections."""
    if GATE not in new.config.require:
        return []
    units = new.scan.units
    covered = {*new.tagging, *(unit.id for unit in requirements_in(units))}
    written = [each.id for each in changes if each.change in ("added", "reworded")]
    return [id for id in written if id not in covered and not units[id].marker]


def retitled(old: Graph, new: Graph, changes: Iterable[UnitChange]) -> dict[str, str]:
    """A heading's words are not in its unit's version, so new ones count as a move."""
    origins = {each.id: each.was for each in changes if each.change == "moved"}
    found = {}
    for id in new.tagging:
        was = old.scan.units.get(id) or old.scan.units.get(origins.get(id) or "")
        now = new.scan.units[id]
        if was and was.version == now.version and was.title != now.title:
            found[id] = was.title
    return found


def new_remarks(old: Graph, new: Graph) -> list[Logged]:
    """What people recorded that is no relation: marks, withdrawals and endorsements."""
    tips = (tip for fact in new.facts.values() for tip in fact.tips)
    remarks = [tip for tip in tips if tip.op != "observe" and _is_absent_from(tip, old.ledger)]
    return sorted(remarks, key=lambda tip: (tip.at, tip.id))


def new_inspections(old: Graph, new: Graph) -> Iterator[Inspection]:
    for tip in new.tips_of("inspection"):
        [unit] = tip.ends
        if _is_absent_from(tip, old.ledger) and not new.changed(unit):
            yield Inspection(
                unit.id, sorted(tip.items), tip.by, tip.at, tip.note, new.location(unit)
            )


def new_backlog(old: Graph, new: Graph) -> list[str]:
    return sorted(
        {tip.ends[0].id for tip in new.tips_of("backlog") if _is_absent_from(tip, old.ledger)}
    )


def new_conflicts(merged: Graph, *sides: Ledger) -> list[Link]:
    """The conflicts of the merged view that no side had by itself."""
    conflicts = []
    for link in merged.links.values():
        if link.state == "conflicted" and not any(_has_every_tip(side, link) for side in sides):
            conflicts.append(link)
    return conflicts


def _has_every_tip(ledger: Ledger, link: Link) -> bool:
    return not any(_is_absent_from(tip, ledger) for tip in link.tips)


def _is_absent_from(entry: Logged, ledger: Ledger) -> bool:
    return entry.recording not in ledger.recordings
