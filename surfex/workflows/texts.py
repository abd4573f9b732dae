"""The text of items in one snapshot, and how two texts differ."""

from difflib import SequenceMatcher
from importlib.util import decode_source

from surfex.model.changes import Excerpt
from surfex.model.items import Item, Location, Unit
from surfex.workspace.project_snapshot import ProjectSnapshot

Numbered = list[tuple[int, str]]

_CONTEXT = 3
_QUICK_LINES = 2_000  # difflib's best match is quadratic, so past this its heuristic is allowed


class Texts:
    def __init__(self, snapshot: ProjectSnapshot) -> None:
        self._snapshot = snapshot
        self._files: dict[str, list[str]] = {}

    def excerpt(self, item: Item) -> Excerpt:
        """An item's text. A unit's includes the claims in it, which may end after it does."""
        claims = self._snapshot.scan.claims.get(item.id, ()) if isinstance(item, Unit) else ()
        ends = [self._snapshot.scan.units[id].end_line for id in claims]
        place = Location(item.file, item.line, max([item.end_line, *ends]))
        text = "\n".join(line for _, line in self.at(place))
        return Excerpt(item.kind, item.id, item.version, place, text)

    def at(self, place: Location) -> Numbered:
        if place.file not in self._files:
            self._files[place.file] = _lines(place.file, self._snapshot.contents.read(place.file))
        lines = self._files[place.file][place.line - 1 : place.end_line]
        return list(enumerate(lines, place.line))

    def own(self, item: Item) -> Numbered:
        own = self._snapshot.scan.own_lines(item)
        return [(number, line) for number, line in self.at(item.location) if number in own]


def _lines(path: str, data: bytes) -> list[str]:
    if path.endswith(".py"):  # it may have a coding line
        return decode_source(data).split("\n")
    return [line.decode("utf-8-sig", errors="replace") for line in data.splitlines()]


def diff(old: Numbered, new: Numbered) -> list[str]:
    """The hunks of a unified diff, each headed by the lines of the files where it starts."""
    before, after = ([line for _, line in side] for side in (old, new))
    matcher = SequenceMatcher(None, before, after, autojunk=len(after) > _QUICK_LINES)
    lines = []
    for hunk in matcher.get_grouped_opcodes(_CONTEXT):
        lines.append(f"@@ -{_number(old, hunk[0][1])} +{_number(new, hunk[0][3])} @@")
        for tag, start, end, new_start, new_end in hunk:
            if tag == "equal":
                lines += [f" {line}" for line in before[start:end]]
            else:
                lines += [f"-{line}" for line in before[start:end]]
                lines += [f"+{line}" for line in after[new_start:new_end]]
    return lines


def _number(side: Numbered, index: int) -> int:
    return side[index][0] if index < len(side) else 0
