"""Trial faults for Go, TypeScript and Elixir. They are edits to the text of a tree-sitter tree.

No types are known here, so some faults do not compile. No test notices those.
"""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from tree_sitter import Node, Point

from surfex.scan.files import decode_text
from surfex.scan.treesitter.dialect import Dialect
from surfex.scan.treesitter.syntax import named, text

_OPPOSITE = {
    "<": "<=",
    "<=": "<",
    ">": ">=",
    ">=": ">",
    "==": "!=",
    "!=": "==",
    "===": "!==",
    "!==": "===",
    "&&": "||",
    "||": "&&",
    "and": "or",
    "or": "and",
    "+": "-",
    "-": "+",
    "*": "+",
    "/": "*",
}
_OPERATIONS = ("binary_expression", "binary_operator")
_INTEGERS = ("int_literal", "number", "integer")
_STRING_CONTENTS = ("interpreted_string_literal_content", "string_fragment", "quoted_content")
_REMOVABLE = ("expression_statement", "throw_statement", "break_statement", "continue_statement")
# Types and the wording of errors: no test should have to pin them.
_INCIDENTAL = ("type_annotation", "type_arguments", "type_alias_declaration", "throw_statement")
_ELIXIR_INCIDENTAL = ("doc", "moduledoc", "typedoc", "spec", "type", "typep", "impl", "raise")
_GO_FUNCTIONS = ("function_declaration", "method_declaration")
_SCRIPT_FUNCTIONS = (
    *("function_declaration", "function_expression", "arrow_function", "method_definition"),
    *("generator_function_declaration", "generator_function"),
)


@dataclass(frozen=True, eq=False)
class TreeFault:
    name: str
    path: str
    lines: list[bytes]  # of the whole file
    start: Point
    end: Point
    replacement: str

    def source(self) -> bytes:
        """The whole file, with this change alone."""
        start, end, lines = self.start, self.end, self.lines
        before, after = lines[start.row][: start.column], lines[end.row][end.column :]
        changed = before + self.replacement.encode() + after
        return b"\n".join([*lines[: start.row], changed, *lines[end.row + 1 :]])


class TreeFaults:
    """The faults of one language."""

    def __init__(self, dialect: Dialect, read: Callable[[str], bytes]) -> None:
        self._dialect, self._read = dialect, read
        self._lines = cache(lambda path: decode_text(path, read(path)).encode().split(b"\n"))
        self._root = cache(self._parse)

    def emptied(self, path: str, lines: frozenset[int]) -> Iterator[TreeFault]:
        """Each function that starts on these lines, other than those inside another."""
        for node in _on_lines(self._root(path), lines, lambda it: not _empty_body(path, it)):
            if found := _empty_body(path, node):
                head = text(node).partition("\n")[0].rstrip(" {")
                yield self._fault(path, *found, f"`{_short(head)}` emptied")

    def small_changes(self, path: str, lines: frozenset[int]) -> Iterator[TreeFault]:
        for node in _on_lines(self._root(path), lines, lambda it: not _is_incidental(it)):
            for new in _replacements(node):
                how = "removed" if new == ";" else f"changed to `{_short(new)}`"
                yield self._fault(path, node, new, f"`{_short(text(node))}` {how}")

    def _parse(self, path: str) -> Node:
        with self._dialect.parsed(path, self._read(path)) as root:
            return root

    def _fault(self, path: str, node: Node, new: str, description: str) -> TreeFault:
        start = node.start_point
        name = f"{path}:{start.row + 1}:{start.column + 1}: {description}"
        return TreeFault(name, path, self._lines(path), start, node.end_point, new)


def _short(source: str) -> str:
    return textwrap.shorten(source, 60)


def _on_lines(root: Node, lines: frozenset[int], enter: Callable[[Node], bool]) -> Iterator[Node]:
    """The nodes that start on these lines, in order."""
    pending = [root]
    while pending:
        node = pending.pop()
        first, last = node.start_point.row + 1, node.end_point.row + 1
        if first in lines:
            yield node
        if not lines.isdisjoint(range(first, last + 1)) and enter(node):
            pending += reversed(node.named_children)


def _empty_body(path: str, node: Node) -> tuple[Node, str] | None:
    """If the node is a function: its body, and what to put there."""
    if path.endswith((".ex", ".exs")):
        return _empty_elixir_body(node)
    body = node.child_by_field_name("body")
    if body is None:
        return None
    if path.endswith(".go"):
        return (body, _returning(body, _go_zeros(node))) if node.type in _GO_FUNCTIONS else None
    # A constructor that returns before `super()` throws, which any test would seem to notice.
    if (
        node.type not in _SCRIPT_FUNCTIONS
        or text(node.child_by_field_name("name")) == "constructor"
    ):
        return None
    nothing = "undefined as never" if "ts" in path.rpartition(".")[2] else "undefined"
    return body, _returning(body, nothing) if body.type == "statement_block" else nothing


def _returning(block: Node, value: str) -> str:
    """The old body stays, so that the compiler finds every import and variable used."""
    return f"{{ if (1 > 0) {{ return {value} }}; {text(block)[1:]}"


def _go_zeros(function: Node) -> str:
    result = function.child_by_field_name("result")
    if result is None or result.type != "parameter_list":
        return f"*new({text(result)})" if result else ""
    zeros = []
    for each in named(result):
        count = len(each.children_by_field_name("name")) or 1
        zeros += [f"*new({text(each.child_by_field_name('type'))})"] * count
    return ", ".join(zeros)


def _empty_elixir_body(node: Node) -> tuple[Node, str] | None:
    if _elixir_call(node) not in ("def", "defp"):
        return None
    if (last := named(node)[-1]).type == "do_block":
        return last, "do nil end"
    for pair in named(named(last)[-1]):
        if text(pair.child_by_field_name("key")).strip() == "do:":
            return named(pair)[-1], "nil"
    return None


def _elixir_call(node: Node) -> str:
    """What a call calls. Importing Elixir's scanner for this would need its grammar installed."""
    return text(node.child_by_field_name("target")) if node.type == "call" else ""


def _is_incidental(node: Node) -> bool:
    return node.type in _INCIDENTAL or _elixir_call(node) in _ELIXIR_INCIDENTAL


def _replacements(node: Node) -> Iterator[str]:
    source = text(node)
    if _is_condition(node):
        yield from (f"(false && ({source}))", f"(true || ({source}))")
    is_top_level = node.parent is not None and node.parent.parent is None  # `exports.f = ...`
    if node.type in _REMOVABLE and not is_top_level:
        yield ";"
    elif node.type in _OPERATIONS:
        left, sign, right = (
            text(node.child_by_field_name(name)) for name in ("left", "operator", "right")
        )
        if sign in _OPPOSITE:
            yield f"{left} {_OPPOSITE[sign]} {right}"
    elif node.type in ("true", "false", "boolean"):
        yield "false" if source == "true" else "true"
    elif node.type in _INTEGERS and source.isdecimal():
        yield str(int(source) + 1)
    elif node.type in _STRING_CONTENTS and source.count(" ") < 3:  # or it is a message
        yield f"{source}?"


def _is_condition(node: Node) -> bool:
    outer = node.parent
    if outer is None:
        return False
    if outer.type in ("if_statement", "ternary_expression"):
        return outer.child_by_field_name("condition") == node
    is_first_argument = outer.type == "arguments" and named(outer)[:1] == [node]
    return is_first_argument and _elixir_call(outer.parent or outer) in ("if", "unless")
