"""One version of the project, judged once, and where its items stand in their files."""

import re
from functools import cached_property

from surfex.engine.graph import Graph
from surfex.engine.status import judge
from surfex.engine.trace import Badges
from surfex.model.editor import LINE_END, Span
from surfex.model.footprints import definition_part, split_part
from surfex.model.items import Item, Location, Unit
from surfex.model.status import Checks, Status
from surfex.scan.languages import language_of
from surfex.workflows.editor.overlay import Overlay, encoding_of
from surfex.workflows.texts import Texts
from surfex.workspace.project_snapshot import ProjectSnapshot

# What stands before an id that is written out: an anchor, a marker, a hint, tracey's and MyST's.
_BEFORE_AN_ID = r"\{[:/* ]*#|surfex\s*:\s*|[`~] *test[ \t:]+|\br\[|^\s*\((?=\S+\)=)"
_NEAR_LINES = (0, 1, 2, -1, -2)  # an id's comment may be under its heading or above its paragraph
# A test's file and groups, a definition's module and class, and an arity.
_AROUND_A_NAME = re.compile(r"^.*(?:::| > |: )|^\S*\.(?=\S+$)|/\d+$|\(\)$")
WORD = re.compile(r"[^\W_]+(?:[._-][^\W_]+)*")  # FR-001 is one word, without a full stop after it


def heading_name(unit: Unit) -> str | None:
    """OpenSpec names a rule by the words that end its heading, as in "Scenario: Bad password"."""
    words = unit.labels[0] if unit.role == "rule" and unit.labels else None
    return words if words and unit.title.endswith(words) and unit.name.endswith(words) else None


class Analysis:
    """The scan is always whole. The graph may hold only the open files and what edits reach."""

    def __init__(
        self,
        overlay: Overlay,
        snapshot: ProjectSnapshot,
        judged: tuple[Graph, Status] | None = None,
    ) -> None:
        self.overlay, self.snapshot = overlay, snapshot
        if judged is None:
            graph = snapshot.graph()
            judged = graph, judge(graph, Checks())
        self.graph, self.status = judged
        self.scan = snapshot.scan
        self.is_whole = self.graph.scan is self.scan
        self.texts = Texts(snapshot)
        self._lines: dict[str, list[str]] = {}
        self._items: dict[str, list[Item]] = {}
        self._parts: dict[str, dict[str, Span]] = {}

    @cached_property
    def spec_files(self) -> frozenset[str]:
        return frozenset(self.snapshot.tree.selection.sources)

    @cached_property
    def test_files(self) -> frozenset[str]:
        return frozenset(self.snapshot.tree.selection.tests)

    @cached_property
    def badges(self) -> Badges:
        return Badges(self.graph, self.status)

    @cached_property
    def rule_ids(self) -> frozenset[str]:
        """Those that prose can only mean as ids, such as FR-001, and not `1.3` or `limits`."""
        names = (unit.name for unit in self.scan.units.values() if unit.role == "rule")
        return frozenset(filter(re.compile(r"[^\W\d].*[\d.]").match, names))

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            data = self.overlay.read(path) if path in self.overlay else b""
            self._lines[path] = LINE_END.split(data.decode(encoding_of(path, data), "replace"))
        return self._lines[path]

    def line(self, path: str, number: int) -> str:
        return "".join(self.lines(path)[number - 1 : number])

    def item(self, id: str) -> Item | None:
        return next((items[id] for items in self.scan.by_kind.values() if id in items), None)

    def items_in(self, path: str) -> list[Item]:
        if path not in self._items:
            self._items[path] = [item for item in self.scan.items() if item.file == path]
        return self._items[path]

    def units_in(self, path: str) -> list[Unit]:
        return [item for item in self.items_in(path) if isinstance(item, Unit)]

    def parts_in(self, path: str) -> dict[str, Span]:
        """The name of each definition in a file, public or not, by the part that it is."""
        if path not in self._parts:
            scanner = self.snapshot.scanners.get(language_of(path) or "")
            locations = getattr(scanner, "part_locations", None)  # another package's may lack it
            found = locations(path) if locations and path in self.overlay else {}
            self._parts[path] = {
                definition_part(path, name): self._name_at(name, place)
                for name, place in found.items()
            }
        return self._parts[path]

    def span_of_part(self, part: str) -> Span:
        """The first line stands for a whole file, its top level, or a definition that is gone."""
        path, _ = split_part(part)
        return self.parts_in(path).get(part) or self.line_span(path, 1)

    def unit_at(self, path: str, line: int) -> Unit | None:
        """The innermost claim on a line, or else the section."""
        started = [unit for unit in self.units_in(path) if unit.line <= line]
        around = [unit for unit in started if line <= unit.end_line or not unit.within]
        return max(reversed(around), key=lambda unit: unit.line, default=None)

    def line_span(self, path: str, number: int) -> Span:
        """A line without its indentation."""
        line = self.line(path, number).rstrip()
        return Span(path, number, len(line) - len(line.lstrip()), len(line))

    def span_of(self, item: Item) -> Span:
        """The item's own name or, if that is not written, its first line."""
        if isinstance(item, Unit):
            return self.written_id(item) or self.line_span(item.file, item.line)
        is_whole_file = item.role in ("module", "file")
        place = Location(item.file, item.line, item.line) if is_whole_file else item.location
        return self._name_at(item.id, place)

    def _name_at(self, full_name: str, place: Location) -> Span:
        """Decorators, tags and comments come before a definition, and may hold its name too."""
        name = _AROUND_A_NAME.sub("", full_name)
        for number in range(place.line, place.end_line + 1):
            line = self.line(place.file, number)
            found = re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", line)
            if found and not line.lstrip().startswith(("@", "#", "//", "/*", "*")):
                return Span(place.file, number, *found.span())
        return self.line_span(place.file, place.line)

    def written_id(self, unit: Unit) -> Span | None:
        """None where the id comes from a heading's text or from the unit's position."""
        pattern = rf"(?:{_BEFORE_AN_ID})({re.escape(unit.name)})(?![\w.]|-(?!->))"
        for number in (unit.line + offset for offset in _NEAR_LINES):
            if found := re.search(pattern, self.line(unit.file, number)):
                return Span(unit.file, number, *found.span(1))
        line = self.line(unit.file, unit.line)
        if words := heading_name(unit):
            start = line.rfind(words)
            return Span(unit.file, unit.line, start, start + len(words)) if start >= 0 else None
        for word in WORD.finditer(line) if unit.role == "rule" else ():
            if word[0] == unit.name:
                return Span(unit.file, unit.line, *word.span())
        return None
