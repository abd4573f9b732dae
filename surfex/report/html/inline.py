"""The text within a paragraph, a heading or a cell, as HTML."""

import re
from collections.abc import Iterator
from functools import cache, partial
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

from surfex.report.html.tags import AuthorHtml, opening
from surfex.report.html.targets import Targets, address

_ROLE = re.compile(r"\{([\w:-]+)\}$")  # MyST's, before a code span
_TITLED = re.compile(r"(?P<title>[^<>]+) <(?P<target>[^<>]+)>")
_ADDRESS = re.compile(r"www\.|://|@")
_FIXED = {"softbreak": "\n", "hardbreak": "<br>"}


@cache
def _parser(links_addresses: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("strikethrough")
    if links_addresses:  # the plugin is slow, so it is used only on text with an address
        parser.use(gfm_autolink_plugin)
    return parser.use(footnote_plugin, inline=False, move_to_end=False)


class InlineText:
    """Renders one file's inline markdown. `env` has its link definitions and footnotes."""

    def __init__(self, path: str, env: dict[str, Any], targets: Targets) -> None:
        self._path, self._env = path, env
        self._link, self._image = partial(targets.link, path), partial(targets.image, path)
        self.author_html = AuthorHtml(self._link, self._image)
        self.footnote_numbers: dict[str, int] = {}  # by label, in the order of first use

    def html(self, markdown: str) -> str:
        parser = _parser(bool(_ADDRESS.search(markdown)))
        tokens = parser.parseInline(markdown, self._env)[0].children or []
        return "".join(map(self._piece, _with_roles(tokens)))

    def _piece(self, token: Token) -> str:
        type, text = token.type, token.content
        if type == "text":
            return escape(text)
        if type == "code_inline":
            return self._code(text, token.meta.get("role"))
        if type == "html_inline":
            return self.author_html.rewritten(text)
        if type == "image":
            return self._image({"src": str(token.attrs["src"]), "alt": text})
        if type == "link_open":
            return opening("a", self._link(str(token.attrs["href"])))
        if type == "footnote_ref":
            return self._footnote_link(token.meta["label"])
        return _FIXED.get(type) or f"<{'/' if token.nesting < 0 else ''}{token.tag}>"

    def _code(self, text: str, role: str | None) -> str:
        titled = _TITLED.fullmatch(text) if role else None
        title, target = (titled["title"], titled["target"]) if titled else (text, text)
        if role in ("ref", "doc"):
            return f"{opening('a', self._link(target))}{escape(title)}</a>"
        return f"<code>{escape(title)}</code>"

    def _footnote_link(self, label: str) -> str:
        number = self.footnote_numbers.setdefault(label, len(self.footnote_numbers) + 1)
        link = {"href": address(self._path, f"fn:{number}"), "data-anchors": f"fnref:{number}"}
        return f"<sup>{opening('a', link)}[{number}]</a></sup>"


def _with_roles(tokens: list[Token]) -> Iterator[Token]:
    """Moves the name of each role from the text before its code span to the span's `meta`."""
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        is_before_span = token.type == "text" and following and following.type == "code_inline"
        if following and is_before_span and (role := _ROLE.search(token.content)):
            token.content, following.meta["role"] = token.content[: role.start()], role[1]
        yield token
