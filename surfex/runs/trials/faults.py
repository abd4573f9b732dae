"""Trial faults: the ways in which a piece of Python is broken on purpose."""

import ast
import copy
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.util import decode_source
from itertools import pairwise
from typing import Any

from surfex.runs.trials.syntax import (
    Function,
    Trail,
    assignments,
    first_statement,
    insert_before,
    is_docstring,
    is_logging,
    name_of,
    overlaps,
    parse,
    source_lines,
    walk,
)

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
class Fault:
    """One node replaced. If the node is a function, its body is emptied."""

    path: str
    text: str  # of the whole file
    node: ast.expr | ast.stmt
    trail: Trail
    replacement: str

    @cached_property
    def description(self) -> str:
        if isinstance(self.node, Function):
            how = "emptied" if self.replacement == "return" else f"replaced by `{self.replacement}`"
            return f"`{self.node.name}` {how}"
        old, new = (textwrap.shorten(t, 60) for t in (ast.unparse(self.node), self.replacement))
        return f"`{old}` removed" if new == "pass" else f"`{old}` changed to `{new}`"

    @property
    def name(self) -> str:
        return f"{self.path}:{self.node.lineno}:{self.node.col_offset + 1}: {self.description}"

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """The statements that hold the change, outermost first."""
        around = [node for node in (*self.trail, self.node) if isinstance(node, ast.stmt)]
        return [*around, first_statement(self.node)] if isinstance(self.node, Function) else around

    @cached_property
    def function(self) -> Function | None:
        """The outermost function whose body holds the change. With none, it acts at import."""
        return next((each for each in self.statements[:-1] if isinstance(each, Function)), None)

    def source(self) -> str:
        """The whole file, with this change alone."""
        node, lines = self.node, source_lines(self.text)
        if isinstance(node, Function):
            # The old body stays, unreachable, so a generator is still a generator.
            insert_before(lines, first_statement(node), self.replacement)
        else:
            last = node.end_lineno or node.lineno
            new = f"({self.replacement})" if isinstance(node, ast.expr) else self.replacement
            before = lines[node.lineno - 1][: node.col_offset]
            after = lines[last - 1][node.end_col_offset :]
            lines[node.lineno - 1 : last] = [before + new.encode() + after]
        return b"\n".join(lines).decode()

    def source_of(self, function: Function) -> str:
        """The changed function alone, on its own lines: far quicker to compile than its file."""
        lines = self.source().split("\n")
        added = len(lines) - len(self.text.split("\n"))
        own = lines[function.lineno - 1 : (function.end_lineno or 0) + added]
        above = [""] * (function.lineno - 1)
        if function.col_offset:
            outer = self.statements[: self.statements.index(function)]
            classes = [each.name for each in outer if isinstance(each, ast.ClassDef)]
            # `super()` and private names compile differently inside a class.
            above[0] = f"class {classes[-1]}:" if classes else "if True:"
        return "\n".join([*above, *own, ""])


class PythonFaults:
    def __init__(self, read: Callable[[str], bytes]) -> None:
        self._text = cache(lambda path: decode_source(read(path)))

    def emptied(self, path: str, lines: frozenset[int]) -> Iterator[Fault]:
        return emptied(path, self._text(path), lines)

    def small_changes(self, path: str, lines: frozenset[int]) -> Iterator[Fault]:
        return small_changes(path, self._text(path), lines)


def emptied(path: str, text: str, lines: frozenset[int]) -> Iterator[Fault]:
    """Each function that starts on these lines, other than those inside another."""

    def may_hold_one(node: ast.AST) -> bool:
        return overlaps(node, lines) and not isinstance(node, Function)

    for node, trail in walk(parse(path, text), enter=may_hold_one):
        if isinstance(node, Function) and node.lineno in lines:
            has_body = not all(map(is_docstring, node.body))
            if has_body and "overload" not in map(name_of, node.decorator_list):
                yield Fault(path, text, node, trail, "return")


def returning_an_object(fault: Fault) -> Fault | None:
    """For a test that expects `None`, which an emptied function gives too.

    Only for a function that can return something else. Where Python itself refuses an object, as
    from `__len__`, any test would seem to notice.
    """
    function = fault.node
    if not isinstance(function, Function) or function.name.endswith("__"):
        return None
    own = [
        node
        for node, _ in walk(function, enter=lambda n: n is function or not isinstance(n, Function))
    ]
    values = [node.value for node in own if isinstance(node, ast.Return) and node.value]
    is_generator = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own)
    if is_generator or all(ast.unparse(value) == "None" for value in values):
        return None
    # The same object each time, or `assert f(1) == f(1)` would notice.
    return replace(fault, replacement="return ...")


def small_changes(
    path: str, text: str, lines: frozenset[int], logging: bool = False
) -> Iterator[Fault]:
    """With `logging`, calls that log are removed too."""
    for node, trail in walk(parse(path, text), enter=lambda node: overlaps(node, lines)):
        if not isinstance(node, ast.expr | ast.stmt) or node.lineno not in lines:
            continue
        if _is_incidental((*trail, node)):
            continue
        if logging or not (isinstance(node, ast.Expr) and is_logging(node.value)):
            for replacement in _replacements(node, trail[-1]):
                yield Fault(path, text, node, trail, replacement)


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
    return any(name.endswith("__") or name in _TYPING for name, _ in assignments(node))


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
