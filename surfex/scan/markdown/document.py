"""Markdown as block tokens, refusing whatever would make requirements vanish."""

import re
import unicodedata
from functools import cache

from markdown_it import MarkdownIt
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
        for token in self.tokens:
            if token.type == "fence":
                self._check_fence(token)
            elif token.type == "html_block":
                self._check_html(token)
            elif token.level >= limits.MARKDOWN_NESTING and token.map:
                raise self.error(token, f"nested more than {limits.MARKDOWN_NESTING} deep")

    def error(self, token: Token, cause: str) -> SurfexError:
        return SurfexError(f"{self.path}:{span(token)[0]}: {cause}")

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
