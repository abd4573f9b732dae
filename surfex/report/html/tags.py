"""The HTML that a spec's author wrote. A plain tag is written afresh; all else is shown as text."""

import re
from collections import Counter
from collections.abc import Callable
from html import escape, unescape
from html.parser import HTMLParser

from markdown_it.common.html_re import close_tag, comment, open_tag

Attributes = dict[str, str]

_PIECES = re.compile(f"(?P<comment>{comment})|(?P<open>{open_tag})|(?P<close>{close_tag})")
# `section` is left out: it holds a unit, and no author's tag may close one.
_TAGS = frozenset(
    """a abbr b bdi blockquote br caption center cite code dd del details div dl dt em
    figcaption figure h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p picture pre q s samp small
    source span strike strong sub summary sup table tbody td tfoot th thead tr tt u ul var
    wbr""".split()  # noqa: SIM905
)
_KEPT = frozenset(("colspan", "dir", "lang", "rowspan", "start", "title"))
_NOT_KEPT = frozenset(
    """align alt border class height href id loading markdown media name open rel src srcset style
    target valign width""".split()  # noqa: SIM905
)
ALIGNMENTS = ("center", "right")


class _OpeningTag(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.name = ""
        self.attributes: Attributes = {}
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.name, self.attributes = tag, {name: value or "" for name, value in attrs}


def opening(tag: str, attributes: Attributes) -> str:
    written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    return f"<{tag}{written}>"


def as_text(source: str) -> str:
    return f'<span class="raw">{escape(source)}</span>'


class AuthorHtml:
    """Rewrites one file's HTML. It counts open tags, as one may close many lines later."""

    def __init__(
        self, link: Callable[[str], Attributes], image: Callable[[Attributes], str]
    ) -> None:
        self._link, self._image = link, image
        self._open: Counter[str] = Counter()

    def rewritten(self, source: str) -> str:
        pieces, position = [], 0
        for match in _PIECES.finditer(source):
            pieces.append(escape(unescape(source[position : match.start()])))
            if match["open"]:
                pieces.append(self._opening(match[0]))
            elif match["close"]:
                pieces.append(self._closing(match[0]))
            position = match.end()
        return "".join([*pieces, escape(unescape(source[position:]))])

    def _opening(self, source: str) -> str:
        tag = _OpeningTag(source)
        given = tag.attributes
        if tag.name not in _TAGS or not given.keys() <= _KEPT | _NOT_KEPT:
            return as_text(source)
        if tag.name == "source":  # the `img` beside it is shown
            return ""
        if tag.name == "img":
            return self._image(given)
        kept = {name: value for name, value in given.items() if name in _KEPT}
        if anchors := [given[name] for name in ("id", "name") if name in given]:
            kept["data-anchors"] = "\n".join(anchors)
        if given.get("align") in ALIGNMENTS:
            kept["class"] = given["align"]
        if tag.name == "a" and "href" in given:
            kept |= self._link(given["href"])
        if tag.name == "details":
            kept["open"] = ""
        self._open[tag.name] += 1
        return opening(tag.name, kept)

    def _closing(self, source: str) -> str:
        name = source[2:-1].strip().lower()
        if not self._open[name]:
            return as_text(source)
        self._open[name] -= 1
        return f"</{name}>"
