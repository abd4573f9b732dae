"""The table from 0.1's spec versions to today's.

A key is `DEPTH VERSION ID`. At depth 0 that is the unit's own version, and at 1 and 2 it is that
of a unit around it. A value is today's version, then the unit's id if that has changed too.
"""

from collections.abc import Collection, Iterable, Mapping

from msgspec import Struct

from surfex.model.items import Unit

VersionMap = dict[str, str]

_FIRST_LETTER = "s"  # of today's spec versions; 0.1's were all hex digits


class OldUnit(Struct, array_like=True, gc=False):
    id: str
    version: str
    line: int
    within: str | None


def is_old(version: str | None) -> bool:
    return bool(version and version[0] != _FIRST_LETTER)


def key(depth: int, version: str | None, id: str) -> str:
    return f"{depth} {version} {id}"


def translate(table: VersionMap, depth: int, version: str, id: str) -> tuple[str, str]:
    """Today's version and id, where the table has them."""
    new_version, _, new_id = table.get(key(depth, version, id), "").partition(" ")
    return new_version or version, new_id or id


def table_for(
    wanted: Collection[str], pages: Mapping[str, Iterable[OldUnit]], units: Mapping[str, Unit]
) -> VersionMap:
    """The rows that one snapshot can supply, given its pages as each of the readers sees them."""
    table = _whole_table(pages, units)
    ids = {each.split(" ", 2)[2] for each in table}
    by_version: dict[str, set[str]] = {}
    for each, value in table.items():
        depth, version, _ = each.split(" ", 2)
        by_version.setdefault(f"{depth} {version}", set()).add(value.partition(" ")[0])
    found: VersionMap = {}
    for each in wanted:
        depth, version, id = each.split(" ", 2)
        alike = by_version.get(f"{depth} {version}", ())
        if each in table:
            found[each] = table[each]
        elif id not in ids and len(alike) == 1:  # renamed: the old id stays, so `move` finds it
            [found[each]] = alike
    return found


def _whole_table(pages: Mapping[str, Iterable[OldUnit]], units: Mapping[str, Unit]) -> VersionMap:
    by_line = {(unit.file, unit.line): unit for unit in units.values() if unit.title}
    table: VersionMap = {}
    for path, page in pages.items():
        old_units = {old.id: old for old in page}
        today = {
            old.id: by_line.get((path, old.line)) or units.get(old.id) for old in old_units.values()
        }
        for id, unit in today.items():
            outer, depth = old_units.get(id), 0
            while unit and outer and (now := today[outer.id]) and depth < 3:
                new_id = f" {unit.id}" if depth == 0 and unit.id != id else ""
                table[key(depth, outer.version, id)] = now.version + new_id
                outer, depth = old_units.get(outer.within or ""), depth + 1
    return table
