"""Where tags stand in a test file's text. It needs no parser, so a half-typed file will do."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from surfex.scan.languages import ELIXIR, PYTHON, language_of

_STRING = r""""(?>(?:[^"\\\n]|\\.)*)"|'(?>(?:[^'\\\n]|\\.)*)'"""
_STRINGS = re.compile(rf"#.*|(?P<string>{_STRING})")
_LIST = rf"(?>(?:\s++|#.*+|[,\w.*]|{_STRING})*)"
_PYTHON = re.compile(rf"\bverifies(?:\.with_args)?\((?P<list>{_LIST}[\[(]?{_LIST})")
_CONSTANT = re.compile(
    rf"^[ \t]*\w+(?::[^=\n]+)? *= *(?P<list>[\[(]{_LIST}|{_STRING})", re.MULTILINE
)
_ELIXIR = re.compile(
    rf"\bverifies:\s*(?:~[wW][(\[{{/|](?P<words>[^)\]}}/|]*)|(?P<list>\[{_LIST}|{_STRING}))"
)
_COMMENT = re.compile(
    r"(?://|/\*|^[ \t]*\*)[ \t*]*surfex:[ \t]*verifies[ \t]+(?P<tag>\S.*?)[ \t\r]*(?:\*/|$)",
    re.MULTILINE,
)

# Any other language has its tags in comments.
_IN_STRINGS: dict[str | None, re.Pattern[str]] = {PYTHON.name: _PYTHON, ELIXIR.name: _ELIXIR}


class TagSpan(NamedTuple):
    tag: str
    start: int  # offsets in the text, inside any quotes
    end: int


def tags_in(path: str, text: str) -> list[TagSpan]:
    language = language_of(path)
    if language not in _IN_STRINGS:
        return [TagSpan(found["tag"], *found.span("tag")) for found in _COMMENT.finditer(text)]
    return [span for found in _IN_STRINGS[language].finditer(text) for span in _spans(text, found)]


def constants_in(text: str) -> list[TagSpan]:
    """The strings of Python's constants, since a mark may take its tag from one."""
    return [span for found in _CONSTANT.finditer(text) for span in _spans(text, found)]


def _spans(text: str, found: re.Match[str]) -> Iterator[TagSpan]:
    if found["list"] is None:
        for word in re.compile(r"\S+").finditer(text, *found.span("words")):
            yield TagSpan(word[0], *word.span())
        return
    for string in _STRINGS.finditer(text, *found.span("list")):
        if string["string"]:
            tag = re.sub(r"""\\([\\"'#])""", r"\1", string[0][1:-1])
            yield TagSpan(tag, string.start() + 1, string.end() - 1)


def spelling(path: str, text: str, span: TagSpan, tag: str) -> str:
    """What to put in a span's place, so that it holds another tag and nothing but that."""
    language, quote = language_of(path), text[span.start - 1]
    if language not in _IN_STRINGS:
        return tag if "*/" not in tag else span.tag
    if quote not in "\"'":  # a word of Elixir's `~w`
        return span.tag if re.search(r"[\s)\]}/|\\]|#\{", tag) else tag
    escaped = tag.replace("\\", "\\\\").replace(quote, f"\\{quote}")
    return escaped.replace("#{", "\\#{") if language == ELIXIR.name else escaped
