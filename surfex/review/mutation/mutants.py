"""The small ways in which a piece of Python can be broken."""

import ast
import copy
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from surfex.model.items import Location
from surfex.model.review import Change
from surfex.review.sources import parse
from surfex.review.subject import Excerpt
from surfex.review.syntax import Function, Trail, assignments, is_logging, name_of, overlaps, walk

_OPPOSITE: dict[type[ast.AST], type[ast.AST]] = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Pow: ast.Mult,
}
_OPPOSITE_CALL = {"min": "max", "max": "min", "any": "all", "all": "any"}
_TYPING = {"TYPE_CHECKING", "TypeVar", "ParamSpec", "NewType", "Literal", "overload"}


@dataclass(frozen=True, eq=False)
class Mutant:
    excerpt: Excerpt
    node: ast.expr | ast.stmt
    trail: Trail
    replacement: str

    @property
    def probe(self) -> tuple[str, int]:
        """The file, and the line of the statement that must run for this to matter. 0 is import."""
        nodes = (*self.trail, self.node)
        statement = next(node for node in reversed(nodes) if isinstance(node, ast.stmt))
        in_function = any(isinstance(node, Function) for node in nodes[: nodes.index(statement)])
        return self.excerpt.path, statement.lineno if in_function else 0

    def source(self) -> str:
        """The whole file, with this change alone."""
        node, lines = self.node, self.excerpt.text.encode().split(b"\n")
        last = node.end_lineno or node.lineno
        new = f"({self.replacement})" if isinstance(node, ast.expr) else self.replacement
        before, after = lines[node.lineno - 1][: node.col_offset], lines[last - 1]
        lines[node.lineno - 1 : last] = [before + new.encode() + after[node.end_col_offset :]]
        return b"\n".join(lines).decode()

    def change(self, reached: bool) -> Change:
        old, new = (textwrap.shorten(t, 60) for t in (ast.unparse(self.node), self.replacement))
        what = f"`{old}` removed" if new == "pass" else f"`{old}` changed to `{new}`"
        line = self.node.lineno
        return Change(Location(self.excerpt.path, line, line), what, reached)


def mutants(excerpt: Excerpt, logging: bool) -> Iterator[Mutant]:
    """With `logging`, calls that log are removed too."""
    module = parse(excerpt.path, excerpt.text)
    for node, trail in walk(module, enter=lambda node: overlaps(node, excerpt.lines)):
        if not isinstance(node, ast.expr | ast.stmt) or node.lineno not in excerpt.lines:
            continue
        if _is_incidental((*trail, node)):
            continue
        if logging or not (isinstance(node, ast.Expr) and is_logging(node.value)):
            for replacement in _replacements(node, trail[-1]):
                yield Mutant(excerpt, node, trail, replacement)


def _is_incidental(nodes: Trail) -> bool:
    """Types, the wording of messages and the like: no test should have to pin them."""
    for outer, inner in pairwise(nodes):
        if isinstance(outer, ast.Raise | ast.Assert | ast.JoinedStr | ast.pattern):
            return True
        if inner in (getattr(outer, "annotation", None), getattr(outer, "returns", None)):
            return True
        if is_logging(outer) or name_of(outer) in _TYPING or _is_scaffolding(outer):
            return True
    return False


def _is_scaffolding(node: ast.AST) -> bool:
    if isinstance(node, ast.If):
        return name_of(node.test) in _TYPING or "__name__" in ast.unparse(node.test)
    if isinstance(node, Function):
        return node.name == "__repr__" or any(name_of(d) in _TYPING for d in node.decorator_list)
    return any(name.endswith("__") for name, _ in assignments(node))


def _replacements(node: ast.expr | ast.stmt, parent: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.stmt):
        yield from _for_statement(node)
    elif isinstance(parent, ast.If | ast.IfExp) and node is parent.test:
        yield from ("False",) if _is_guard(parent) else ("False", "True")
        if not isinstance(node, ast.Compare) or _is_ordering(node):
            yield from _for_expression(node)
    elif isinstance(parent, ast.ExceptHandler):
        yield "()"
    else:
        yield from _for_expression(node)


def _is_guard(node: ast.If | ast.IfExp) -> bool:
    """Any test at all notices one that always fires, which says nothing of the guard's purpose."""
    return isinstance(node, ast.If) and isinstance(node.body[-1], ast.Raise | ast.Return)


def _is_ordering(node: ast.Compare) -> bool:
    return isinstance(node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE)


def _for_statement(node: ast.stmt) -> Iterator[str]:
    match node:
        case ast.Return(value=ast.Constant(value=bool() | None) | None):
            return
        case ast.Return():
            yield "return None"
        case ast.Raise() | ast.Expr() | ast.Delete() | ast.Break() | ast.Continue():
            yield "pass"
        case ast.AugAssign() | ast.Assign(targets=[ast.Attribute() | ast.Subscript()]):
            yield "pass"


def _for_expression(node: ast.expr) -> Iterator[str]:
    match node:
        case ast.Constant(value=bool(truth)):
            yield repr(not truth)
        case ast.Constant(value=int(number) | float(number)):
            yield repr(number + 1)
        case ast.Constant(value=str(text)) if text.count(" ") < 3:  # or it is a message
            yield repr(f"{text}?")
        case ast.Compare(ops=ops):
            for at, op in enumerate(ops):
                yield _with(node, ops=[*ops[:at], _OPPOSITE[type(op)](), *ops[at + 1 :]])
        case ast.BinOp(op=op) | ast.BoolOp(op=op) if type(op) in _OPPOSITE:
            yield _with(node, op=_OPPOSITE[type(op)]())
        case ast.Call(func=ast.Name(id=name)) if name in _OPPOSITE_CALL:
            yield _with(node, func=ast.Name(_OPPOSITE_CALL[name]))
        case ast.Call(func=ast.Name(id="sorted"), args=[unsorted]):
            yield f"list({ast.unparse(unsorted)})"


def _with(node: ast.expr, **fields: Any) -> str:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return ast.unparse(changed)
