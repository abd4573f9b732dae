"""Splits a document's tokens among its units."""

import re
from collections import Counter
from dataclasses import dataclass, field

from markdown_it.token import Token

from surfex.model import limits
from surfex.model.config import RequirementsTable
from surfex.model.errors import error_at
from surfex.model.items import Citation, Marker, Unit
from surfex.model.pages import Page
from surfex.model.ports import Snapshot
from surfex.scan.markdown import criteria
from surfex.scan.markdown.body import Body, without_section_number
from surfex.scan.markdown.citations import citations, current_module
from surfex.scan.markdown.comments import ID, with_comments
from surfex.scan.markdown.document import Document, plain_text, span
from surfex.scan.markdown.inline import reading
from surfex.scan.markdown.openspec import OpenSpecPage
from surfex.scan.markdown.rules import RuleFinder, RuleStart, is_kiro, neighbours, without_id

# `{#id}` with any other attributes, as it is or escaped for MDX, and MDX's `{/* #id */}`.
ANCHOR = re.compile(
    rf"\{{(?::? *#(?P<id>{ID})(?: [^{{}}]*)?\\?|/\\?[*_] *#(?P<mdx>{ID}) *\\?[*_]/)\}}$"
)
_HINT = re.compile(r"test[ \t:]\s*(\S.*)")
_LABEL = re.compile(r"""\(([\w.:-]+)\)=|<a +(?:id|name)=["']([^"'<>]+)["'] *(?:/>|></a>)""")
_LABEL_IN_HEADING = re.compile(r"""<a +(?:id|name)=["']([^"'<>]+)["']|<!-- *#([\w.-]+) *-->""")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_NO_RULES = RequirementsTable()


@dataclass(slots=True)
class _Open:
    """A unit whose body is still being read."""

    unit: Unit
    body: Body
    citations: list[Citation] = field(default_factory=list)
    end: int = -1  # the index of a rule's last token
    holds_subheadings: bool = False
    path_as_typed: str = ""
    is_aside: bool = False  # it states nothing, whatever its text


def read_units(
    path: str, data: bytes, config: RequirementsTable = _NO_RULES, snapshot: Snapshot | None = None
) -> list[Unit]:
    return read_page(path, data, config, snapshot).units


def read_page(
    path: str,
    data: bytes,
    config: RequirementsTable,
    snapshot: Snapshot | None = None,
    cites_paths: bool = False,
) -> Page:
    """Without a snapshot nothing is included, and `includes` says whether one is needed."""
    document = Document(path, data, snapshot)
    finder, rules, openspec = find_rules(document, config)
    units = _Reader(document, finder, rules, openspec.asides, cites_paths).read()
    return Page(units, sorted(document.includes.tried), openspec.removed, openspec.renamed)


def find_rules(
    document: Document, config: RequirementsTable
) -> tuple[RuleFinder, dict[int, RuleStart], OpenSpecPage]:
    """The document's tokens with its comments read, and the rules among them by first token."""
    path, finder = document.path, RuleFinder(document, with_comments(document), config)
    tokens, rules = finder.tokens, dict[int, RuleStart]()
    openspec = OpenSpecPage(tokens if "openspec" in config.forms and "openspec/" in path else ())
    if is_kiro(path, config):
        rules.update(criteria.kiro_criteria(tokens, finder.closers))
    elif "spec-kit" in config.forms:
        rules.update(criteria.story_scenarios(tokens, finder.closers))
    return finder, rules | finder.find() | openspec.rules, openspec


class _Reader:
    def __init__(
        self,
        document: Document,
        finder: RuleFinder,
        rules: dict[int, RuleStart],
        asides: set[int],
        cites_paths: bool,
    ) -> None:
        self.document, self.finder, self.tokens = document, finder, finder.tokens
        self.rules, self.asides, self.cites_paths = rules, asides, cites_paths
        self.written = {rule.inline: rule.written for rule in rules.values() if rule.written}
        self.is_file_of_rules = not all(rule.only_by_comment for rule in rules.values())
        self.units: dict[str, _Open] = {}
        self.open = [self._start("(preamble)", "section", 1)]  # a heading's unit, then its claims
        self.headings: list[tuple[str, str, _Open]] = []  # tag, path and unit of those above here
        self.paths: Counter[str] = Counter()
        self.footnotes: dict[str, Body] = {}
        self.footnote: Body | None = None
        self.module: str | None = None
        self.labels: list[str] = []  # for the next heading
        self.file_marker: Marker | None = None
        self.next_marker: Marker | None = None  # for the next unit
        self.ended: _Open | None = None  # the claim that ended last
        self.ended_at = -1
        self.broken_includes = document.includes.broken[::-1]

    def read(self) -> list[Unit]:
        index = 0
        while index < len(self.tokens):
            index = self._read_token(index, self.tokens[index])
            while self.open[-1].end != -1 and self.open[-1].end <= index:
                self.ended, self.ended_at = self.open.pop(), index
            index += 1
        units = [self._close(each) for each in self.units.values()]
        preamble = units[0]
        is_needed = preamble.has_text or preamble.broken_includes
        return units if is_needed or any(it.within == preamble.id for it in units) else units[1:]

    def _read_token(self, index: int, token: Token) -> int:
        """Returns the index of the last token that it has read."""
        type, rule = token.type, self.rules.get(index)
        if type == "heading_open" and token.level == 0 and self._heading(index, rule):
            return index + 2
        if rule:
            self._start_claim(rule.name, "rule", token).end = rule.end
            self.open[-1].unit.labels = rule.labels
        if self.broken_includes and token.map and span(token)[0] == self.broken_includes[-1].line:
            self._take_broken_includes(token)
        if rule and type in ("list_item_open", "blockquote_open"):
            return index  # how a rule is set off is no part of it
        if index == self.open[-1].end and type in ("list_item_close", "blockquote_close"):
            return index
        if type == "tr_open":
            return self._row(index)
        if type == "fence" and not token.meta and (hint := _HINT.fullmatch(token.info.strip())):
            self._hint(token, hint[1])
        elif type == "block_open":
            self._start_claim(token.meta["id"], "block", token)
        elif type == "block_close":
            self._close_block(token)
        elif type == "marker":
            self._lone_marker(index, token)
        elif type.startswith("footnote_reference"):
            label = token.meta.get("label")
            self.footnote = self.footnotes.setdefault(label, self._body()) if label else None
        else:
            self._content(index, token)
        return index

    def _body(self) -> Body:
        return Body(self.document.env)

    def _start(self, name: str, role: str, line: int, within: _Open | None = None) -> _Open:
        path = self.document.path
        id = f"{path}#{name}"
        if id in self.units:
            first = self.units[id].unit.line
            raise error_at(path, line, f"the id {name!r} is already used on line {first}")
        unit = Unit(id, "", role, path, line, line, within.unit.id if within else None)
        if self.units:
            unit.marker, self.next_marker = self.next_marker, None
        self.units[id] = _Open(unit, self._body())
        return self.units[id]

    def _start_claim(self, name: str, role: str, token: Token) -> _Open:
        self.open.append(self._start(name, role, span(token)[0], self.open[-1]))
        return self.open[-1]

    def _close_block(self, token: Token) -> None:
        if self.open[-1].unit.role != "block":
            raise self.document.error(token, "this block starts and ends in different rules")
        self.open.pop().unit.end_line = span(token)[0]

    def _close(self, each: _Open) -> Unit:
        unit = each.unit
        unit.version = each.body.version(self.footnotes)
        unit.in_file_of_rules = self.is_file_of_rules
        unit.has_text = each.body.has_text and not each.is_aside
        unit.citations = () if each.is_aside else tuple(each.citations)
        unit.marker = unit.marker or self._inherited_marker(unit) or self.file_marker
        return unit

    def _inherited_marker(self, unit: Unit) -> Marker | None:
        """A `class` marker covers a section's own text and rules. Others cover subsections too."""
        around = unit.within or unit.parent
        outer = self.units[around].unit if around else None
        if not outer or not outer.marker:
            return None
        is_covered = unit.role == "rule" and (not unit.title or outer.role == "rule")
        return outer.marker if is_covered or outer.marker.kind != "class" else None

    def _heading(self, index: int, rule: RuleStart | None) -> bool:
        """Whether it starts a unit. A subheading in a rule is only its text."""
        heading, inline = self.tokens[index : index + 2]
        text = inline.content.strip()
        if len(text) > limits.HEADING_CHARACTERS:
            cause = f"this heading is longer than {limits.HEADING_CHARACTERS:,} characters"
            raise self.document.error(heading, f"{cause} (a line of --- under text makes one)")
        while self.headings and self.headings[-1][0] >= heading.tag:
            self.headings.pop()
        _, above, parent = self.headings[-1] if self.headings else ("", "", None)
        if parent and parent.holds_subheadings and not rule:
            self.open = [parent]
            return False
        anchor = ANCHOR.search(text)
        text = text[: anchor and anchor.start()]
        title = plain_text(text) or "(untitled)"
        path = f"{above}/{title}" if above else title
        self.paths[path] += 1
        if self.paths[path] > 1:
            path += f"~{self.paths[path]}"
        name = (anchor["id"] or anchor["mdx"]) if anchor else path
        labels = [*self.labels, *map("".join, _LABEL_IN_HEADING.findall(text))]
        as_typed = self._path_as_typed(inline, anchor, parent, title)
        labels += [as_typed] if as_typed.count("{") > path.count("{") else []
        first, last = span(heading)
        if rule:
            opened = self._start(rule.name, "rule", first, parent)
            opened.holds_subheadings = rule.holds_subheadings
            labels += [*rule.labels, name]
        else:
            opened = self._start(name, "section", first)
        if rule and rule.written:  # such a heading is often the requirement itself
            opened.body.add_words(without_id(reading(text, self.document.env), rule.written))
        else:
            opened.body.add_heading_numbers(title)
        if (unnumbered := without_section_number(title)) != title:
            labels.append(unnumbered)
        unit = opened.unit
        unit.title, unit.labels, unit.end_line = title, tuple(labels), last
        unit.parent, opened.is_aside = parent.unit.id if parent else None, index in self.asides
        self.open, self.labels, opened.path_as_typed = [opened], [], as_typed
        self.headings.append((heading.tag, path, opened))
        self._note_text(inline, first)
        return True

    @staticmethod
    def _path_as_typed(
        inline: Token, anchor: re.Match[str] | None, parent: _Open | None, title: str
    ) -> str:
        """Outside MDX, its anchors show as part of their headings, so a tag may have them too."""
        if anchor and (anchor["mdx"] or anchor[0].endswith("\\}")):
            title = plain_text(inline.content)
        return f"{parent.path_as_typed}/{title}" if parent else title

    def _hint(self, fence: Token, name: str) -> None:
        if not re.fullmatch(ID, name):
            cause = f"{name!r} is not a valid id for a test hint: use letters, digits and -"
            raise self.document.error(fence, cause)
        first, last = span(fence)
        hint = self._start(name, "test_hint", first, self.open[-1])
        hint.unit.end_line = last
        hint.body.add_hint(fence)

    def _row(self, index: int) -> int:
        row, cells = self.tokens[index], self.finder.cells(index)
        texts = []
        for at in cells:
            text = self.tokens[at].content
            if written := self.written.get(at):
                text = without_id(reading(text, self.document.env), written)
            texts.append(text)
            self._note_text(self.tokens[at], span(row)[0])
        line = "" if "included" in row.meta else self.document.row_text(row)
        if line.count("|") >= len(cells):
            texts += _CELL_BORDER.split(line.removeprefix("|"))[len(cells) :]
        self.open[-1].body.add_row(texts)
        self.open[-1].unit.end_line = span(row)[1]
        return self.finder.closers[index]

    def _content(self, index: int, token: Token) -> None:
        current = self.open[-1]
        body = self.footnote or current.body
        if index in self.written:
            text = reading(token.content, self.document.env)
            body.add_words(without_id(text, self.written[index]))
        elif token.type == "inline" and (label := _LABEL.fullmatch(token.content)):
            self.labels.append(label[1] or label[2])
            return
        else:
            body.add(token)
        if token.type == "container_open":
            current.unit.end_line = span(token)[0]
        elif token.type == "inline" or (token.type == "html_block" and "markdown" in token.meta):
            self._note_text(token, span(token)[0])
        elif token.type == "fence" and token.info.startswith("{"):
            self.module = current_module(f"{token.info}\n{token.content}") or self.module
        if token.content or token.type in ("fence", "include_open"):
            current.unit.end_line = span(token)[1]

    def _note_text(self, inline: Token, line: int) -> None:
        """Its citations and markers belong to the unit that is open."""
        found = citations(inline.content, line, self.module, self.cites_paths)
        if "included" in inline.meta:
            found = (Citation(each.name, line, each.guessed) for each in found)
        self.open[-1].citations += found
        for _, marker in inline.meta.get("markers", ()):
            self._set_marker(self.open[-1], marker)

    def _take_broken_includes(self, token: Token) -> None:
        while self.broken_includes and self.broken_includes[-1].line == span(token)[0]:
            self.open[-1].unit.broken_includes += (self.broken_includes.pop(),)

    def _lone_marker(self, index: int, token: Token) -> None:
        """A marker on its own line is for the unit that it touches, or else for the one below."""
        marker, (before, after) = token.meta["marker"], neighbours(self.tokens, index)
        if not self.headings and len(self.open) == 1:
            self.file_marker = self._only(self.file_marker, marker)
            return
        first, last = span(self.tokens[before + 1])[0], span(self.tokens[after - 1])[1]
        lines = self.document.lines
        touches_above, touches_below = (bool(lines[at].strip("> \t")) for at in (first - 2, last))
        is_first = self.tokens[before].type in ("heading_close", "block_open")
        ended = self.ended if self._only_closers_since(self.ended_at, before) else None
        starts = self._starts_claim(after)
        if after < len(self.tokens) and self.tokens[after].type == "heading_open":
            starts = touches_below and not touches_above
        if (len(self.open) > 1 and token.level and not (starts and touches_below)) or (
            is_first and (touches_above or not (starts and touches_below))
        ):
            self._set_marker(self.open[-1], marker)
        elif ended and (not starts or (touches_above and not touches_below)):
            self._set_marker(ended, marker)
        elif starts:
            self.next_marker = self._only(self.next_marker, marker)
        else:
            self._set_marker(self.open[-1], marker)

    def _only_closers_since(self, start: int, end: int) -> bool:
        return start >= 0 and all(self.tokens[at].nesting == -1 for at in range(start + 1, end + 1))

    def _starts_claim(self, index: int) -> bool:
        if index == len(self.tokens):
            return False
        token = self.tokens[index]
        if token.type.endswith("_list_open"):
            index += 1
        is_hint = token.type == "fence" and _HINT.fullmatch(token.info.strip())
        return bool(index in self.rules or token.type == "block_open" or is_hint)

    def _set_marker(self, opened: _Open, marker: Marker) -> None:
        opened.unit.marker = self._only(opened.unit.marker, marker)

    def _only(self, earlier: Marker | None, marker: Marker) -> Marker:
        if earlier:
            cause = f"this text has a marker already, on line {earlier.line}: keep one"
            raise error_at(self.document.path, marker.line, cause)
        return marker
