"""Reads Elixir's calls, keyword lists and literals, whichever way they are written."""

import re
from typing import NamedTuple

from tree_sitter import Node

from surfex.scan.treesitter.syntax import field, named, text

DOCUMENTATION = {
    *("doc", "moduledoc", "typedoc", "shortdoc", "deprecated", "impl", "dialyzer"),
    *("spec", "type", "typep", "opaque"),
}

_BLOCKS = ("else_block", "rescue_block", "catch_block", "after_block")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)

Pair = tuple[str | Node, list[Node]]  # a key, as a node if it is computed, and its expressions


def bare(node: Node) -> Node:
    """Without parentheses."""
    while node.type == "block" and len(inner := named(node)) == 1:
        node = inner[0]
    return node


def called(node: Node) -> str:
    """The name that a local call calls."""
    target = node.child_by_field_name("target") if node.type == "call" else None
    return text(target) if target and target.type == "identifier" else ""


def operator(node: Node) -> str:
    return " ".join(text(node.child_by_field_name("operator")).split())


def attribute(node: Node) -> tuple[str, list[Node]]:
    """The name and the value in `@name value`."""
    if node.type != "unary_operator" or operator(node) != "@":
        return "", []
    operand = bare(named(node)[0])
    return called(operand), arguments(operand)


def arguments(call: Node) -> list[Node]:
    """A call's arguments, with its `do` block, which is a keyword list like any other."""
    after = named(call)[1:] if call.type == "call" else []
    return [
        each for node in after for each in (named(node) if node.type == "arguments" else [node])
    ]


def pairs(node: Node) -> list[Pair] | None:
    """The entries of a keyword list, with or without brackets, or of a `do` block."""
    inner = named(node := bare(node))
    if node.type == "list" and [each.type for each in inner] == ["keywords"]:
        return pairs(inner[0])
    if node.type == "keywords":
        return [(_key(field(pair, "key")), _expressions(field(pair, "value"))) for pair in inner]
    if node.type != "do_block":
        return None
    sections = [each for each in inner if each.type in _BLOCKS]
    first: Pair = "do", [each for each in inner if each.type not in _BLOCKS]
    return [first, *((each.type.removesuffix("_block"), named(each)) for each in sections)]


def split(call: Node) -> tuple[list[Node], list[Pair]]:
    """A call's positional arguments, and its keywords and blocks."""
    positional, options = arguments(call), list[Pair]()
    while positional and (found := pairs(positional[-1])) is not None:
        options = found + options
        if positional.pop().type != "do_block":
            break
    return positional, options


def option(call: Node, key: str) -> list[Node]:
    return next((value for name, value in split(call)[1] if name == key), [])


def elements(node: Node) -> list[Node]:
    """The elements of a list, or else the node itself."""
    return named(bare(node)) if bare(node).type == "list" else [bare(node)]


def content(node: Node, gap: str = "\0") -> str:
    """What is between a literal's quotes, with a gap for each interpolation."""
    start, end = field(node, "quoted_start"), field(node, "quoted_end")
    inside = [each for each in node.children if start.end_byte <= each.start_byte < end.start_byte]
    raw = "".join(gap if each.type == "interpolation" else text(each) for each in inside)
    if len(text(start)) == 3:
        margin = len(raw.rpartition("\n")[2])
        raw = re.sub(rf"\n[ \t]{{0,{margin}}}", "\n", raw).partition("\n")[2]
    return raw


def without_escaped_quotes(raw: str) -> str:
    """Which quotes need a backslash depends on those around them."""
    return _ESCAPE.sub(lambda match: match[1] if match[1] in "\"'" else match[0], raw)


def value_of(node: Node, gap: str = "\0") -> str | None:
    """The text of a string or an atom."""
    if node.type == "atom":
        return text(node)[1:]
    if node.type not in ("string", "sigil", "quoted_atom"):
        return None
    raw, plain = content(node, gap), {"n": "\n", "t": "\t", "r": "\r", "s": " ", "\n": ""}
    is_raw = node.type == "sigil" and text(node)[1].isupper()
    return raw if is_raw else _ESCAPE.sub(lambda match: plain.get(match[1], match[1]), raw)


class Head(NamedTuple):
    """The name, parameters and guards of a function's clause."""

    name: str  # empty if it is computed
    parameters: list[Node]
    guards: list[Node]

    @classmethod
    def of(cls, definition: Node) -> "Head":
        head, guards = bare(arguments(definition)[0]), []
        if operator(head) == "when":
            head, guards = bare(named(head)[0]), named(head)[1:]
        if sign := operator(head):
            return cls(sign, named(head), guards)
        name = text(head) if head.type == "identifier" else called(head)
        return cls("" if name == "unquote" else name, arguments(head), guards)

    @property
    def arities(self) -> range:
        defaults = sum(operator(parameter) == "\\\\" for parameter in self.parameters)
        return range(len(self.parameters) - defaults, len(self.parameters) + 1)


def _key(node: Node) -> str | Node:
    if node.type == "keyword":
        return text(node).rstrip()[:-1]
    return node if "\0" in (raw := content(node)) else without_escaped_quotes(raw)


def _expressions(node: Node) -> list[Node]:
    return named(node) if node.type == "block" else [node]
