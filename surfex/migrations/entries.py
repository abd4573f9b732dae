"""Rewrites the spec versions in a ledger's tips. The log itself stays as it was signed."""

from collections.abc import Iterator

from msgspec.structs import replace

from surfex.engine.ledger import Ledger, rewritten
from surfex.migrations.versions import VersionMap, is_old, key, translate
from surfex.model.entries import End, Logged


def recorded_table(ledger: Ledger) -> VersionMap:
    """The table that the log holds. Where two branches disagree, the earlier row wins."""
    tips: list[Logged] = []
    for fact in ledger.facts():
        if fact.type == "upgrade":
            tips += fact.tips
    table: VersionMap = {}
    for tip in sorted(tips, key=lambda tip: (tip.at, tip.id), reverse=True):
        table |= tip.items
    return table


def need_translating(entries: list[Logged]) -> bool:
    """Whether entries have an old version, or a table that may change what others mean."""
    return bool(old_versions(entries)) or any(entry.type == "upgrade" for entry in entries)


def old_versions(tips: list[Logged]) -> dict[str, bool]:
    """The table's key for each old version in force, and whether a relation's state rests on it."""
    found: dict[str, bool] = {}
    for tip in tips:
        if tip.op != "retire" or tip.type == "needs_update":
            for each, is_end in _keys(tip):
                found[each] = found.get(each, False) or (is_end and tip.op == "relate")
    return found


def _keys(tip: Logged) -> Iterator[tuple[str, bool]]:
    for end in tip.ends:
        if end.kind == "spec" and is_old(end.version):
            yield key(0, end.version, end.id), True
    for depth, version in enumerate(tip.around, 1):
        if is_old(version):
            yield key(depth, version, tip.ends[1].id), False


def translated(ledger: Ledger, table: VersionMap) -> Ledger:
    return rewritten(ledger, lambda tip: _translated(tip, table))


def _translated(tip: Logged, table: VersionMap) -> Logged:
    ends = []
    for end in tip.ends:
        if end.kind == "spec" and end.version:
            version, id = translate(table, 0, end.version, end.id)
            end = End("spec", id, version)
        ends.append(end)
    around = [
        translate(table, depth, version, tip.ends[1].id)[0]
        for depth, version in enumerate(tip.around, 1)
    ]
    return replace(tip, ends=tuple(ends), around=tuple(around))
