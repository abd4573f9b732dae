"""The children of a JSX element as React would see them, wherever its lines are broken."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from surfex.scan.treesitter.syntax import named, text

_TEXT = ("jsx_text", "html_character_reference")
_LINE_BREAK = re.compile(r"(?<![ \t])[ \t]*+\n[ \t\n]*+")


def children(element: Node) -> Iterator[Node | str]:
    """Text and nodes by turns. `{" "}` is a space, and Prettier makes a run of spaces one."""
    words = ""
    for between, child in _with_text_before(element):
        words += " ".join(filter(None, _LINE_BREAK.split(between)))
        inner = named(child) if child.type == "jsx_expression" else [child]
        if [text(each) for each in inner] in (['" "'], ["' '"]):
            words += " "
        elif inner:
            yield from [re.sub(" +", " ", words)] if words else []
            yield from [child] if child.type != "jsx_closing_element" else []
            words = ""


def _with_text_before(element: Node) -> Iterator[tuple[str, Node]]:
    """Each child with the source before it. The grammar's text nodes lack some spaces."""
    source, start = element.text or b"", element.start_byte
    nodes = [child for child in element.children if child.type not in _TEXT]
    for before, child in pairwise(nodes):
        yield source[before.end_byte - start : child.start_byte - start].decode(), child
