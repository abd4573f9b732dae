"""Finds the rules among a document's tokens: what has an id, in its text or in a comment."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from operator import attrgetter
from typing import TYPE_CHECKING

from markdown_it.token import Token

from surfex.model import limits
from surfex.model.config import RequirementsTable
from surfex.model.errors import error_at
from surfex.scan.markdown.body import without_section_number
from surfex.scan.markdown.document import Document, span

if TYPE_CHECKING:
    import regex

# Language models often write an id with a non-breaking hyphen.
PLAIN_HYPHENS = str.maketrans("\u2010\u2011", "--")
# An emoji, or a label such as `[NEW]` or `[P1]`.
_LABEL = r"\[[A-Za-z][A-Za-z ]{0,14}[A-Za-z\d]\]"
BADGE = rf"[*_]*(?:[\u2190-\u2bff\U0001f300-\U0001faff][\ufe0f\u200d]?|{_LABEL})[*_]* *"
_BEFORE_ID = r"(?:\[[ xX]\] +)?{}(?>(?:<(?:a|b|strong|span)\b[^<>]*>|</a>|[*_`\[ ])*)"
_BEFORE_PLAIN_ID = re.compile(_BEFORE_ID.format(""))
_BEFORE_BADGED_ID = re.compile(_BEFORE_ID.format(f"(?:{BADGE})+"))
_ID_ENDS = r"(?![A-Za-z0-9]|[-_.][A-Za-z0-9]|[*_`]*\][(\[])"  # a link only refers to a rule
_AFTER_ID = re.compile(r"(?P<markup>[*_`\]]*)\s*(?P<stop>[:\uff1a]|[-\u2013\u2014.)](?=[\s*_]))?")
# "FR-001 and FR-002 are ..." is about rules, and is none itself.
_MENTION = re.compile(r"[a-z,/~&'\u2019\u3001\u301c]|\.\.")
_TRACEY = re.compile(r"r\[(?P<id>\w[\w.-]*)(?:\+\d+)?\](?![(\[])")
_KIRO_NUMBER = r"\d{1,3}(?:\.\d{1,3})+"
_ID_HEADER = re.compile(r"\bids?\b|identifier", re.IGNORECASE)
_LISTS = ("bullet_list_open", "ordered_list_open")
_LONGEST_START = 300


class Precedence(IntEnum):
    """How a rule's id is written. Where an id repeats, the lowest is the rule."""

    HEADING = 0
    SET_OFF = 1  # by emphasis, a colon or the like
    BARE = 2
    TABLE_ROW = 3
    AFTER_BADGE = 4  # a list of statuses is written this way too


@dataclass(slots=True)
class RuleStart:
    """A rule as found among a file's tokens. Rules are kept by the index of their first token."""

    name: str
    end: int  # the index of its last token. A heading's rule ends at a later heading instead
    inline: int = -1  # the index of the inline token that starts with its id, if one does
    written: str = ""  # the id as it stands there
    precedence: Precedence = Precedence.SET_OFF
    header: tuple[str, ...] = ()  # of its table, if it is a row
    labels: tuple[str, ...] = ()
    holds_subheadings: bool = False
    only_by_comment: bool = False  # no form or pattern of the config finds it


def is_kiro(path: str, config: RequirementsTable) -> bool:
    return "kiro" in config.forms and (".kiro/" in path or path.endswith("requirements.md"))


def without_id(text: str, written: str) -> str:
    """Renumbering a rule, or ticking its box, changes no version."""
    before, _, rest = text.partition(written) if written and written in text else ("", "", text)
    labels = re.findall(_LABEL, before) if "[" in before else []
    rest = re.sub(r"\A[`\]]*\s*(?:[:\uff1a]|[-\u2013\u2014.)](?=\s|$))?", "", rest)
    return " ".join([*labels, rest])


def closing_indexes(tokens: Sequence[Token]) -> dict[int, int]:
    closers, opened = {}, []
    for index, token in enumerate(tokens):
        if token.nesting == 1:
            opened.append(index)
        elif token.nesting == -1:
            closers[opened.pop()] = index
    return closers


class RuleFinder:
    def __init__(self, document: Document, tokens: list[Token], config: RequirementsTable) -> None:
        self._document, self._is_tracey = document, "tracey" in config.forms
        self._patterns = config.ids
        self._numbers = (_KIRO_NUMBER,) if is_kiro(document.path, config) else ()
        self._has_ids = bool(self._patterns or self._numbers or self._is_tracey)
        self.tokens = list(self._with_lines_split(tokens)) if self._has_ids else tokens

    @cached_property
    def closers(self) -> dict[int, int]:
        return closing_indexes(self.tokens)

    def find(self) -> dict[int, RuleStart]:
        found = _without_references(dict(self._by_pattern())) if self._has_ids else {}
        for index, rule in self._by_comment():
            if other := found.get(index):
                rule.inline, rule.written, rule.labels = other.inline, other.written, (other.name,)
            rule.only_by_comment = other is None
            found[index] = rule
        for index, rule in found.items():
            if self.tokens[index].type == "paragraph_open":
                rule.end = self._end_of_paragraph(index, rule, found)
        return found

    def _id_at_start(self, text: str, patterns: Sequence[str]) -> RuleStart | None:
        start = text[:_LONGEST_START].replace("\\", "")
        if self._is_tracey and (marker := _TRACEY.match(start)):
            return RuleStart(marker["id"], 0, written=marker[0])
        if rule := self._id_after(_BEFORE_PLAIN_ID, start, patterns):
            return rule
        if rule := self._id_after(_BEFORE_BADGED_ID, start, patterns):
            rule.precedence = Precedence.AFTER_BADGE
        return rule

    def _id_after(
        self, lead: re.Pattern[str], start: str, patterns: Sequence[str]
    ) -> RuleStart | None:
        if not (before := lead.match(start)):
            return None
        at, plain = before.end(), start if start.isascii() else start.translate(PLAIN_HYPHENS)
        id = max((self._match(pattern, plain, at) for pattern in patterns), key=len, default="")
        after = id and _AFTER_ID.match(start, at + len(id))
        if not after:
            return None
        is_set_off = bool(after["stop"] or after["markup"] or "**" in start[:at])
        if not after["stop"] and _MENTION.match(start, after.end()) and "*" not in start[:at]:
            return None
        precedence = Precedence.SET_OFF if is_set_off else Precedence.BARE
        return RuleStart(id, 0, written=start[at : at + len(id)], precedence=precedence)

    def _match(self, pattern: str, text: str, at: int) -> str:
        try:
            found = _compiled(pattern).match(text[at:], timeout=limits.RULE_SECONDS)
        except TimeoutError:
            cause = f"the id pattern {pattern!r} takes too long on {text[:60]!r}"
            raise error_at(self._document.path, None, cause) from None
        return found[0] if found else ""

    def _with_lines_split(self, tokens: list[Token]) -> Iterator[Token]:
        """Rules are often written one to a line, which markdown joins into one paragraph."""
        for index, token in enumerate(tokens):
            is_text = token.type == "inline" and tokens[index - 1].type == "paragraph_open"
            if not is_text or "\n" not in token.content or "included" in token.meta:
                yield token
                continue
            lines = token.content.split("\n")
            starts = [0, *self._lines_that_start_rules(lines)]
            for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
                part = _lines_of(token, lines, start, end)
                if start:
                    yield tokens[index + 1]
                    yield tokens[index - 1].copy(map=part.map)
                yield part

    def _lines_that_start_rules(self, lines: list[str]) -> Iterator[int]:
        """Wrapping can bring a mention of an id to the start of a line, so an id is not enough."""
        patterns = (*self._patterns, *self._numbers)
        first = self._id_at_start(lines[0], patterns)
        for number, line in enumerate(lines[1:], 1):
            if rule := self._id_at_start(line.lstrip(), patterns):
                is_set_off = rule.precedence == Precedence.SET_OFF
                follows_stop = lines[number - 1].rstrip(" \\*_").endswith((".", ":", "\u3002"))
                is_number = bool(first and self._numbers and rule.name[0].isdigit())
                if is_number or (first and is_set_off) or ((first or is_set_off) and follows_stop):
                    yield number

    def _by_pattern(self) -> Iterator[tuple[int, RuleStart]]:
        tokens = self.tokens
        header: tuple[str, ...] = ()
        for index, token in enumerate(tokens):
            if token.nesting != 1 or "included" in token.meta:
                continue
            rule = None
            if token.type == "paragraph_open":
                text = tokens[index + 1].content
                if rule := self._id_at_start(text, (*self._patterns, *self._numbers)):
                    rule.inline = index + 1
                    index = self._holder(index, quotes=rule.written.startswith("r["))
            elif token.type == "heading_open" and token.level == 0:
                text = tokens[index + 1].content
                rule = self._id_at_start(text, self._patterns)
                if rule := rule or self._id_at_start(without_section_number(text), self._patterns):
                    rule.inline, rule.holds_subheadings = index + 1, True
                    rule.precedence = Precedence.HEADING
            elif token.type == "thead_open":
                header = tuple(tokens[at].content for at in self.cells(index + 1))
            elif token.type == "tr_open" and tokens[index - 1].type != "thead_open":
                rule = self._row(index, header)
            if rule:
                rule.end = self.closers[index]
                yield index, rule

    def cells(self, row: int) -> range:
        """The indexes of a row's inline tokens."""
        return range(row + 2, self.closers[row], 3)

    def _row(self, index: int, header: tuple[str, ...]) -> RuleStart | None:
        cells = self.cells(index)
        column = _id_column(header)
        rule = self._id_at_start(self.tokens[cells[column]].content, self._patterns)
        if rule:
            rule.inline, rule.precedence, rule.header = cells[column], Precedence.TABLE_ROW, header
        return rule

    def _holder(self, paragraph: int, quotes: bool = False) -> int:
        """The list item that a paragraph starts, or else the paragraph itself."""
        before = paragraph - 1
        while before > 0 and self.tokens[before].type in ("id", "marker"):
            before -= 1
        type = self.tokens[before].type if before >= 0 else ""
        is_holder = type == "list_item_open" or (quotes and type == "blockquote_open")
        return before if is_holder else paragraph

    def _by_comment(self) -> Iterator[tuple[int, RuleStart]]:
        named: set[int] = set()
        for index, token in enumerate(self.tokens):
            if token.type in ("id", "inline") and "id" in token.meta:
                start = self._named_by(index)
                if start in named:
                    cause = "this heading, paragraph or item already has an id: keep one"
                    raise self._document.error(token, cause)
                named.add(start)
                yield start, RuleStart(token.meta["id"], self.closers.get(start, start))

    def _named_by(self, index: int) -> int:
        tokens, comment = self.tokens, self.tokens[index]
        if comment.type == "inline":
            if tokens[index - 1].type == "td_open":
                return next(at for at in range(index, 0, -1) if tokens[at].type == "tr_open")
            return self._holder(index - 1)
        before, after = neighbours(tokens, index)
        follows = tokens[after].type if after < len(tokens) else ""
        if before >= 0 and tokens[before].type == "heading_close" and tokens[before].level == 0:
            is_below = bool(self._document.lines[span(tokens[before + 1])[0] - 2].strip())
            if is_below or follows not in ("paragraph_open", *_LISTS):
                return before - 2
        if follows in _LISTS:
            return after + 1
        if follows == "paragraph_open":
            return self._holder(after)
        if follows == "list_item_close" and tokens[after + 1].type == "list_item_open":
            return after + 1
        if follows in ("blockquote_open", "table_open", "fence", "container_open"):
            return after
        cause = (
            "this id names nothing: put it under a heading, or before a paragraph or a list item. "
            "If it opens a block, put `<!-- /surfex -->` before the next heading or id"
        )
        raise self._document.error(comment, cause)

    def _end_of_paragraph(self, index: int, rule: RuleStart, rules: dict[int, RuleStart]) -> int:
        """A rule takes in the list after it, and whatever a colon or a lone id leads into."""
        tokens, end = self.tokens, rule.end
        text = without_id(tokens[index + 1].content.replace("\\", ""), rule.written).strip("*_: \n")
        leads_on = not text or tokens[index + 1].content.rstrip("*_ ").endswith((":", "\uff1a"))
        while end + 1 < len(tokens) and end + 1 not in rules:
            type = tokens[end + 1].type
            takes = ("fence", "table_open", "paragraph_open") if leads_on else ()
            if type not in (*_LISTS, *takes):
                break
            end, leads_on = self.closers.get(end + 1, end + 1), False
        return end


def neighbours(tokens: Sequence[Token], comment: int) -> tuple[int, int]:
    """The indexes of the tokens before and after a run of comments."""
    before = after = comment
    while before >= 0 and tokens[before].type in ("id", "marker"):
        before -= 1
    while after < len(tokens) and tokens[after].type in ("id", "marker"):
        after += 1
    return before, after


def _lines_of(inline: Token, lines: list[str], start: int, end: int) -> Token:
    if end - start == len(lines):
        return inline
    first = span(inline)[0] - 1
    markers = [each for each in inline.meta.get("markers", ()) if start <= each[0] < end]
    meta = {**({} if start else inline.meta), "markers": markers}
    text = "\n".join(lines[start:end]).strip().removesuffix("\\")
    return inline.copy(content=text, map=[first + start, first + end], meta=meta)


def _without_references(rules: dict[int, RuleStart]) -> dict[int, RuleStart]:
    """A summary or a traceability table repeats ids, and is only text.

    Of several tables, the first holds the rule. A repeat that is written in the same way as the
    rule stays, and is an error.
    """
    best: dict[str, RuleStart] = {}
    for rule in rules.values():
        if rule.name not in best or rule.precedence < best[rule.name].precedence:
            best[rule.name] = rule
    way = attrgetter("precedence", "header")
    return {index: rule for index, rule in rules.items() if way(rule) == way(best[rule.name])}


@cache
def _id_column(header: tuple[str, ...]) -> int:
    return next((column for column, text in enumerate(header) if _ID_HEADER.search(text)), 0)


@cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    import regex  # unlike `re`, it can be given a time limit

    return regex.compile(f"(?:{pattern}){_ID_ENDS}")
