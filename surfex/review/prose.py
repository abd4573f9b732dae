"""A spec's statements: its sentences, list items and table rows, each with its line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from markdown_it.token import Token

from surfex.model.config import RequirementsTable
from surfex.model.items import Location
from surfex.scan.markdown.document import Document, span
from surfex.scan.markdown.inline import COMMENT
from surfex.scan.markdown.rules import without_id
from surfex.scan.markdown.units import find_rules

CODE_SPAN = re.compile(r"(?<!`)(`++)(?P<code>.+?)(?<!`)\1(?!`)", re.DOTALL)

_NO_RULES = RequirementsTable()
_CAPTION_WORDS = 5
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?][\"')*_]*\s+(?=[^a-z])")
# Comments, link targets, bold marks, MyST roles and labels, and `:::` lines.
_MARKUP = re.compile(
    rf"{COMMENT.pattern}|\]\([^()\s]*\)|\]\[[^\[\]\s]*\]|\*\*"
    r"|\{(?:ref|doc|term|kbd|pep|rfc)\}\0+|\{[\w:-]+\}(?=\0)"
    r"|^\([\w.:-]+\)=$|^:::.*?$",
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True)
class Statement:
    text: str
    location: Location
    intro: str = ""  # in a list or a table, the sentence that opens it
    list_line: int = 0  # the line on which that list or table starts
    cells: tuple[tuple[str, str], ...] = ()  # for a table row, each cell under its header

    @property
    def with_intro(self) -> str:
        return f"{self.intro} {self.text}".strip()


def statements(document: Document, config: RequirementsTable = _NO_RULES) -> Iterator[Statement]:
    tokens = _without_ids(document, config)
    open_lists, last_text = [("", 0)], ""
    for token in tokens:
        if token.type == "table_open":
            table = list(takewhile(lambda each: each.type != "table_close", tokens))
            yield from _rows(document.path, table, last_text, span(token)[0])
        elif token.type.endswith("_list_open"):
            open_lists.append((last_text, span(token)[0]))
        elif token.type.endswith("_list_close"):
            open_lists.pop()
        elif token.type == "paragraph_open":
            for statement in _sentences(document.path, next(tokens), *open_lists[-1]):
                last_text = statement.text if statement.text.endswith(":") else ""
                yield statement
        elif token.type in ("heading_open", "fence"):
            last_text = ""


def _without_ids(document: Document, config: RequirementsTable) -> Iterator[Token]:
    """The page's tokens without rules' ids, so that the 1 of FR-1 is not read as a number."""
    finder, rules, _ = find_rules(document, config)
    written = {rule.inline: rule.written for rule in rules.values() if rule.written}
    for index, token in enumerate(finder.tokens):
        if index in written:
            text = without_id(token.content.replace("**", ""), written[index])
            token = token.copy(content=text.lstrip(" "))
        yield token


def behaviors_in(sentences: Sequence[Statement]) -> list[str]:
    """The statements that require something. A list's intro is joined to each of its items."""
    openings = {each.intro for each in sentences}
    return [
        each.with_intro
        for each in sentences
        if each.text not in openings and not _states_nothing(each)
    ]


def _states_nothing(statement: Statement) -> bool:
    """A question, a pointer to another page, a lone word, or a caption such as "For example:"."""
    text = statement.text
    if text.endswith(":"):
        return len(text.split()) <= _CAPTION_WORDS and not CODE_SPAN.search(text)
    is_word = " " not in text and not statement.intro
    return is_word or text.endswith("?") or bool(re.match(r"\(?See\b", text))


def blank_code_spans(text: str) -> str:
    """The text with its code spans blanked, and every other character in its place."""
    return CODE_SPAN.sub(lambda found: "\0" * len(found[0]), text)


def _sentences(path: str, inline: Token, intro: str, list_line: int) -> Iterator[Statement]:
    text, line, start = inline.content, span(inline)[0], 0
    for end in (
        *(found.end() for found in _SENTENCE_END.finditer(blank_code_spans(text))),
        len(text),
    ):
        sentence = text[start:end]
        if cleaned := _without_markup(sentence):
            last_text = line + sentence.rstrip().count("\n")
            yield Statement(cleaned, Location(path, line, last_text), intro, list_line)
        line, start = line + sentence.count("\n"), end


def _rows(path: str, table: list[Token], intro: str, list_line: int) -> Iterator[Statement]:
    rows: list[tuple[int, list[str]]] = []
    for token in table:
        if token.type == "tr_open":
            rows.append((span(token)[0], []))
        elif token.type == "inline":
            rows[-1][1].append(_without_markup(token.content))
    for line, row in rows[1:]:
        cells = tuple(zip(rows[0][1], row, strict=False))
        text = "; ".join(f"{header}: {cell}" for header, cell in cells if cell)
        yield Statement(text, Location(path, line, line), intro, list_line, cells)


def _without_markup(text: str) -> str:
    kept, start = [], 0
    for found in _MARKUP.finditer(blank_code_spans(text)):
        kept.append(text[start : found.start()])
        if found[0].startswith("]"):  # a link loses only its target
            kept.append("]")
        elif found[0].endswith("\0"):  # a role such as {ref}`limits` keeps its words
            kept.append(text[found.start() : found.end()].split("`")[1])
        start = found.end()
    return " ".join("".join([*kept, text[start:]]).split())
