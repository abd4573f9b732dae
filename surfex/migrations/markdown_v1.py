"""The ids and versions that Surfex 0.1 gave to a page's units. This must never change.

It raises no errors, and skips the markers that 0.1 did not know: today's reader has
already checked the page. Its patterns repeat today's on purpose, as those may change.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.token import Token

from surfex.migrations.versions import OldUnit
from surfex.scan.digest import digest
from surfex.scan.files import decode_text
from surfex.scan.markdown.document import BULLETS, plain_text, span, without_front_matter

_ID = r"\w[\w.-]*"
_ANCHOR = re.compile(rf"\{{:? *#({_ID})(?: [^{{}}]*)?\}}$")
_HINT = re.compile(r"test[ \t:]\s*(\S.*)")
_MARKER = re.compile(r"<!--\s*(?:/\s*surfex|surfex\s*:)")
_OPENS = re.compile(rf"<!--\s*surfex\s*:\s*({_ID})\s*-->")
_CLOSES = re.compile(r"<!--\s*/\s*surfex\s*-->")
_LABEL = re.compile(r"\[([^\[\]]+)\]")
_MYST_LABEL = re.compile(r"\([\w.:-]+\)=")
_UNSPACED = "[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"
_MARKS = {
    "blockquote_open": "\1quote",
    "blockquote_close": "\1end",
    "bullet_list_open": "\1list",
    "bullet_list_close": "\1end",
    "ordered_list_open": "\1steps",
    "ordered_list_close": "\1end",
    "list_item_open": "\1item",
    "heading_open": "\1heading",
    "hr": "\1rule",
}


@cache
def _parser() -> MarkdownIt:
    options = {"maxNesting": 101, "inline_definitions": True}
    return MarkdownIt("commonmark", options).enable("table").disable("inline")


@dataclass
class _Text:
    name: str
    line: int
    within: "_Text | None" = None
    pieces: list[str] = field(default_factory=list)
    labels: set[str] = field(default_factory=set)

    def add_code(self, info: str, code: str) -> None:
        lines = "\n".join(line.rstrip() for line in code.split("\n")).strip("\n")
        self.pieces.append(f"\1code {info.strip()}\n{lines}\n\1end")


def read_old_units(path: str, data: bytes) -> list[OldUnit]:
    return _Reader(unicodedata.normalize("NFC", decode_text(path, data)) + "\n").read(path)


class _Reader:
    def __init__(self, text: str) -> None:
        text = without_front_matter(text)
        self.lines, self.tokens = text.split("\n"), _parser().parse(text)
        self.links: dict[str, str] = {}
        for token in self.tokens:
            if token.type == "definition":
                self.links.setdefault(token.meta["id"], "{url} {title}".format_map(token.meta))
        self.item_lines = {span(each)[0] for each in self.tokens if each.type == "list_item_open"}
        self.used = {label for token in self.tokens for label in self._labels_used(token)}
        self.texts = [_Text("(preamble)", 0)]
        self.current = self.section = self.texts[0]
        self.headings: list[tuple[str, str]] = []
        self.paths: Counter[str] = Counter()
        self.in_row = False

    def read(self, path: str) -> list[OldUnit]:
        tokens = enumerate(self.tokens)
        for index, token in tokens:
            if token.type == "heading_open" and token.level == 0:
                self._heading(token, next(tokens)[1].content)
            elif token.type == "fence" and (hint := _HINT.fullmatch(token.info.strip())):
                self.texts.append(_Text(hint[1], span(token)[0], self.current))
                self.texts[-1].add_code("", token.content.replace("\xa0", " "))
            elif token.type == "html_block" and _MARKER.match(token.content.lstrip()):
                self._marker(index, token.content.strip())
            else:
                self._content(token)
        return [
            OldUnit(
                f"{path}#{text.name}",
                self._version(text),
                text.line,
                f"{path}#{text.within.name}" if text.within else None,
            )
            for text in self.texts
        ]

    def _version(self, text: _Text) -> str:
        links = " ".join(f"\1link {label} {self.links[label]}" for label in sorted(text.labels))
        joined = " ".join([*text.pieces, *links.split()])
        return digest(re.sub(f"(?<={_UNSPACED}) (?={_UNSPACED})", "", joined))

    def _heading(self, heading: Token, text: str) -> None:
        anchor = _ANCHOR.search(text)
        title = plain_text(text[: anchor and anchor.start()]) or "(untitled)"
        while self.headings and self.headings[-1][0] >= heading.tag:
            self.headings.pop()
        path = f"{self.headings[-1][1]}/{title}" if self.headings else title
        self.paths[path] += 1
        if self.paths[path] > 1:
            path += f"~{self.paths[path]}"
        self.headings.append((heading.tag, path))
        self.current = self.section = _Text(anchor[1] if anchor else path, span(heading)[0])
        self.texts.append(self.section)

    def _marker(self, index: int, text: str) -> None:
        if _CLOSES.fullmatch(text):
            self.current = self.section
        elif (opens := _OPENS.fullmatch(text)) and self._is_closed(index):
            self.current = _Text(opens[1], span(self.tokens[index])[0], self.section)
            self.texts.append(self.current)
        else:
            self.current.pieces += text.partition("-->")[2].split()

    def _is_closed(self, index: int) -> bool:
        for at in range(index + 1, len(self.tokens)):
            text = self.tokens[at].content.strip() if self.tokens[at].type == "html_block" else ""
            if _CLOSES.fullmatch(text) or _OPENS.fullmatch(text):
                return not _OPENS.fullmatch(text)
        return False

    def _labels_used(self, token: Token) -> set[str]:
        if token.type != "inline" or not self.links:
            return set()
        return self.links.keys() & map(normalizeReference, _LABEL.findall(token.content))

    def _content(self, token: Token) -> None:
        text = self.current
        text.labels |= self._labels_used(token)
        if token.type == "definition":
            text.labels |= {token.meta["id"]} - self.used
        if token.type in ("tr_open", "tr_close"):
            self.in_row = token.nesting == 1
            text.pieces += self._row(span(token)[0]) if self.in_row else []
        elif self.in_row or (token.type == "inline" and _MYST_LABEL.fullmatch(token.content)):
            return
        elif token.type in ("inline", "html_block"):
            text.pieces += token.content.split()
        elif token.type in ("fence", "code_block"):
            text.add_code(token.info, token.content)
        elif token.type in _MARKS:
            text.pieces.append(f"{_MARKS[token.type]}{token.attrs.get('start', '')}")

    def _row(self, number: int) -> list[str]:
        line = self.lines[number - 1]
        line = (BULLETS.sub("", line, 1) if number in self.item_lines else line).strip(" \t>")
        return f"\1row {line.removeprefix('|').removesuffix('|').replace('|', ' | ')}".split()
