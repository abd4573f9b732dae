"""What a reader reads in a paragraph: the same however a formatter spells it."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from surfex.scan.markdown.containers import TAG

COMMENT = re.compile(r"<!--(?>(?:(?!<!--|-->).)*)-->", re.DOTALL)

_MARKUP = re.compile(r"[*_`<&\\~]|\]")
# What most requirements have, and what can be read without the parser: a code span, an emphasis
# around plain words, and an underscore inside a word.
_SIMPLE = re.compile(
    r"(?=[`*_])(?:"  # only for speed
    r"(?P<code>(?<!`)`[^`\s](?:[^`]*[^`\s])?`(?!`))"
    r"|(?<![^\s(])(?P<stars>\*\*?)(?P<words>[^\W_](?:[^*_`<&\\~\]]*[^\W_])?)(?P=stars)(?![^\s.,:;)])"
    r"|(?<=[^\W_])_(?=[^\W_]))"
)
_EMPHASIS_TAG = re.compile(r"</?(?:b|i|em|strong)>")
_SPACE_TAG = re.compile(r"<br/?>|</?p>")
_TAG_STYLE = re.compile(r"""[\s"']|[,;](?=\s*[\]})])""")
_MARKS = {"s_open": " \1struck ", "s_close": " \1end ", "softbreak": " ", "hardbreak": " "}


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("strikethrough")


def reading(inline: str, env: dict[str, Any]) -> str:
    """`env` has the page's link definitions."""
    if not _MARKUP.search(inline):
        return inline
    if not _MARKUP.search(_SIMPLE.sub("", inline)):
        return _SIMPLE.sub(lambda found: found["words"] or found[0], inline)
    return parsed_reading(inline, env)


def parsed_reading(inline: str, env: dict[str, Any]) -> str:
    return "".join(_pieces(_parser().parseInline(inline, env)[0].children or ()))


def html_reading(html: str, env: dict[str, Any] | None) -> str:
    """With `env`, the text between the tags is markdown."""
    pieces, start = [], 0
    html = COMMENT.sub("", html).replace('{" "}', " ").replace("{' '}", " ")
    for tag in (*TAG.finditer(html), None):
        text = html[start : tag.start() if tag else None]
        pieces.append(text if env is None else reading(text, env))
        if tag:
            pieces.append(_tag(tag[0]))
            start = tag.end()
    return "".join(pieces)


def _pieces(tokens: Sequence[Token]) -> Iterator[str]:
    for token in tokens:
        if token.type == "code_inline":
            yield f"`{token.content.strip()}`"
        elif token.type == "html_inline":
            yield "" if token.content.startswith("<!--") else _tag(token.content)
        elif token.type in ("link_open", "image"):
            target = token.attrs.get("href", token.attrs.get("src"))
            yield f" \1{token.tag} {target} {token.attrs.get('title', '')} \1text "
            yield from _pieces(token.children or ())
        elif token.type == "link_close":
            yield " \1end "
        else:
            yield _MARKS.get(token.type, token.content)


def _tag(tag: str) -> str:
    """Without the spacing, quotes and last commas that a formatter chooses."""
    tag = _TAG_STYLE.sub("", tag)
    if _EMPHASIS_TAG.fullmatch(tag):
        return ""
    return " " if _SPACE_TAG.fullmatch(tag) else f" \1{tag.removesuffix('>').rstrip('/')} "
