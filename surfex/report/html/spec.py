"""A spec file as HTML, in which the spec's own HTML is only text and nothing is loaded."""

import posixpath
import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from html import escape
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from surfex.model import limits
from surfex.model.errors import SurfexError
from surfex.model.items import Unit
from surfex.model.ports import Snapshot
from surfex.scan.markdown.document import Document, span

_EXTERNAL = ("http://", "https://", "mailto:")
_IMAGE_TYPES = {
    **{name: f"image/{name}" for name in ("png", "gif", "jpeg", "webp")},
    "jpg": "image/jpeg",
    "svg": "image/svg+xml",
}
_IMAGE_BYTES = 16 * 2**20  # in the whole report; later images are shown by name


class SpecPages:
    def __init__(self, snapshot: Snapshot, units: Sequence[Unit]) -> None:
        self._snapshot, self._room = snapshot, _IMAGE_BYTES
        self._ids = {unit.id for unit in units}
        self._slugs = {_slug(unit): unit.id for unit in reversed(units)}
        self._first = {unit.file: unit.id for unit in reversed(units)}
        self._starts = {(u.file, u.line): u for u in units if not u.id.endswith("#(preamble)")}
        self._ends = {(u.file, u.end_line) for u in units if u.role == "block"}
        options = {"maxNesting": limits.MARKDOWN_NESTING + 1}
        self._markdown = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])

    def html(self, path: str) -> str:
        """Each unit is an element that holds its id, for the script to put its state beside."""
        tokens = self._markdown.parse("\n".join(Document(path, self._snapshot.read(path)).lines))
        marked = [each for token in tokens for each in self._block(path, token)]
        body = self._markdown.renderer.render(marked, self._markdown.options, {})
        preamble = f"{path}#(preamble)"
        opening = _opening("section", preamble) if preamble in self._ids else "<section>"
        return f"{opening}{body}</section>"

    def _block(self, path: str, token: Token) -> Iterator[Token]:
        place = path, span(token)[0]
        unit = self._starts.get(place)
        if token.type == "html_block":
            text = f'<pre class="raw">{escape(token.content)}</pre>'
            yield _raw(
                _opening("div", unit.id) if unit else "</div>" if place in self._ends else text
            )
        elif token.type == "heading_open" and unit:
            yield from (_raw("</section>" + _opening("section", unit.id)), token)
        elif token.type == "fence" and unit:
            yield from (_raw(_opening("div", unit.id)), token, _raw("</div>"))
        else:
            if token.children:
                token.children = [self._inline(path, child) for child in token.children]
                if unit and unit.role == "section":
                    _drop_anchor(token.children[-1])
            if style := token.attrs.pop("style", None):  # the page's policy allows no inline style
                token.attrSet("class", str(style).removeprefix("text-align:"))
            yield token

    def _inline(self, path: str, token: Token) -> Token:
        if token.type == "html_inline":
            return _raw(escape(token.content))
        if token.type == "image":
            return _raw(self._image(path, str(token.attrs["src"]), token.content))
        if token.type == "link_open":
            token.attrs = self._link(path, str(token.attrs["href"]))
        return token

    def _link(self, path: str, target: str) -> dict[str, str | int | float]:
        if target.lower().startswith(_EXTERNAL):
            return {"href": target, "rel": "noreferrer"}
        file, _, anchor = target.partition("#")
        file = _resolved(path, file) if file else path
        id = f"{file}#{unquote(anchor)}"
        found = id if id in self._ids else self._slugs.get(id) or self._first.get(file)
        return {"href": f"#/spec/{quote(found, safe='')}"} if found else {"title": unquote(target)}

    def _image(self, path: str, source: str, text: str) -> str:
        file = _resolved(path, source)
        type = _IMAGE_TYPES.get(file.rpartition(".")[2].lower())
        if type and file in self._snapshot.files:
            with suppress(SurfexError):  # one that is too large to read is shown by name
                if len(data := self._snapshot.read(file)) <= self._room:
                    self._room -= len(data)
                    encoded = b64encode(data).decode()
                    return f'<img src="data:{type};base64,{encoded}" alt="{escape(text)}">'
        return f'<span class="raw">{escape(f"![{text}]({source[:200]})")}</span>'


def _resolved(page: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(target))).lstrip("/")


def _slug(unit: Unit) -> str:
    """The address that forges give a heading with no anchor of its own."""
    title = unit.id.removeprefix(f"{unit.file}#").rpartition("/")[2]
    words = re.sub(r"[^\w -]", "", title.lower())
    return f"{unit.file}#{words.replace(' ', '-')}"


def _opening(tag: str, id: str) -> str:
    return f'<{tag} data-unit="{escape(id)}">'


def _raw(html: str) -> Token:
    return Token("html_inline", "", 0, content=html)


def _drop_anchor(last: Token) -> None:
    if last.type == "text":
        last.content = re.sub(r"\s?\{:? *#[\w.-]+ *\}$", "", last.content)
