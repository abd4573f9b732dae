"""Markdown as block tokens, refusing whatever would make requirements vanish."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache, cached_property

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.token import Token

from surfex.model import limits
from surfex.model.errors import SurfexError
from surfex.scan.files import decode_text

# A first line of `key:` tells front matter from a page that opens with a rule.
_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?:(?:#.*\n|\n)*+[\w\"'.$ -]+:.*\n(?:.*\n)*?)?(?:---|\.\.\.)[ \t]*\n"
    r"|\+\+\+[ \t]*\n(?:.*\n)*?\+\+\+[ \t]*\n"
)
_RAW_HTML = re.compile(r"\s*<(!--|(?:pre|script|style|textarea)\b)", re.IGNORECASE)
_LOST_IN_FENCE = re.compile(r"^(?:#{1,6} |(?:```+|~~~+) *test[ :])", re.MULTILINE)
_HINT_IN_HTML = re.compile(r"^[ \t]*(?:```+|~~~+) *test[ :]", re.MULTILINE)
_BULLETS = re.compile(r"(?:[ \t>]*(?:[-*+]|\d+[.)])[ \t])*")
_LABEL = re.compile(r"\[([^\[\]]+)\]")
_MARKUP = re.compile(r"[`*_\[<&\\]")


@cache
def _parser() -> MarkdownIt:
    options = {"maxNesting": limits.MARKDOWN_NESTING + 1, "inline_definitions": True}
    # The inline pass would double the time, and only headings need it.
    return MarkdownIt("commonmark", options).enable("table").disable("inline")


@cache
def _inline_parser() -> MarkdownIt:
    return MarkdownIt("commonmark")


def span(token: Token) -> tuple[int, int]:
    """A token's first and last line, counted from 1."""
    start, end = token.map or (0, 0)
    return start + 1, end


def plain_text(inline: str) -> str:
    """The words of a heading, without their markup."""
    if _MARKUP.search(inline):
        parts = _inline_parser().parseInline(inline)[0].children or ()
        inline = "".join(
            " " if part.type.endswith("break") else part.content
            for part in parts
            if part.type != "html_inline"
        )
    return " ".join(inline.split())


class Document:
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        text = unicodedata.normalize("NFC", decode_text(path, data)) + "\n"
        if front := _FRONT_MATTER.match(text):
            text = "\n" * front[0].count("\n") + text[front.end() :]
        self.lines = text.split("\n")
        self.tokens = _parser().parse(text)
        self.links: dict[str, str] = {}  # the target of each link definition, by its label
        self._item_lines: set[int] = set()
        for token in self.tokens:
            if token.type == "definition":
                self.links.setdefault(token.meta["id"], "{url} {title}".format_map(token.meta))
            elif token.type == "list_item_open":
                self._item_lines.add(span(token)[0])
            if token.type == "fence":
                self._check_fence(token)
            elif token.type == "html_block":
                self._check_html(token)
            elif token.level >= limits.MARKDOWN_NESTING and token.map:
                raise self.error(token, f"nested more than {limits.MARKDOWN_NESTING} deep")

    def error(self, token: Token, cause: str) -> SurfexError:
        return SurfexError(f"{self.path}:{span(token)[0]}: {cause}")

    def labels_of(self, token: Token) -> Collection[str]:
        """A link definition counts where it is used or, if it is not, where it stands."""
        if token.type == "definition":
            return {token.meta["id"]} - self._used_labels
        if token.type == "inline" and self.links:
            return self.links.keys() & map(normalizeReference, _LABEL.findall(token.content))
        return ()

    @cached_property
    def _used_labels(self) -> set[str]:
        inlines = (token for token in self.tokens if token.type == "inline")
        return {label for token in inlines for label in self.labels_of(token)}

    def row_text(self, row: Token) -> str:
        """From its line, as the parser drops the cells past the header's."""
        number = span(row)[0]
        line = self.lines[number - 1]
        return (_BULLETS.sub("", line, 1) if number in self._item_lines else line).strip(" \t>")

    def _check_fence(self, fence: Token) -> None:
        first, last = span(fence)
        if fence.content.count("\n") != last - first - 1:
            raise self.error(fence, f"this fence is never closed: end it with {fence.markup}")
        if fence.markup not in fence.content:
            return
        # The end of a later fence can close this one, and hide all that lies between.
        inner = re.search(rf"^{fence.markup}{fence.markup[0]}* *\w.*", fence.content, re.MULTILINE)
        if inner and _LOST_IN_FENCE.search(fence.content, 0, inner.end()):
            line = first + 1 + fence.content.count("\n", 0, inner.start())
            raise self.error(
                fence,
                f"this fence is not closed before the one on line {line}: "
                "close it, or make it longer than the fence it holds",
            )

    def _check_html(self, block: Token) -> None:
        if opened := _RAW_HTML.match(block.content):
            closer = "-->" if opened[1] == "!--" else f"</{opened[1].lower()}>"
            if closer not in block.content.lower():
                raise self.error(block, f"<{opened[1]} is never closed: end it with {closer}")
        elif _HINT_IN_HTML.search(block.content):
            raise self.error(block, "this HTML hides a test hint: put a blank line between them")
