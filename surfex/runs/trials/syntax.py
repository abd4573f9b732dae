"""Reading Python syntax trees, for trial faults and for `review`."""

import ast
import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache

from surfex.model.errors import error_at

Function = ast.FunctionDef | ast.AsyncFunctionDef
DefinitionNode = Function | ast.ClassDef
Trail = tuple[ast.AST, ...]  # the nodes around one, outermost first

_LOGGING = {"debug", "info", "warn", "warning", "error", "exception", "critical", "log"}


@lru_cache(64)
def parse(path: str, text: str) -> ast.Module:
    """The tree is shared between callers, so none may change it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        raise error_at(path, error.lineno or 1, f"{error.msg}") from None


def walk(
    node: ast.AST, trail: Trail = (), enter: Callable[[ast.AST], bool] = bool
) -> Iterator[tuple[ast.AST, Trail]]:
    """Every node in source order, docstrings aside. `enter` says which to look inside."""
    pending = [(node, trail)]
    while pending:
        node, trail = pending.pop()
        if not is_docstring(node):
            yield node, trail
            inner, children = (*trail, node), ast.iter_child_nodes(node) if enter(node) else ()
            pending += [(child, inner) for child in reversed([*children])]


def overlaps(node: ast.AST, lines: frozenset[int]) -> bool:
    first, last = getattr(node, "lineno", 0), getattr(node, "end_lineno", 0)
    return not first or not lines.isdisjoint(range(first, last + 1))


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def name_of(node: ast.AST | None) -> str:
    """The last name in `a.b`, `a.b()` or `a.b[0]`."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return name_of(inner)
    return ""


def assignments(node: ast.AST) -> list[tuple[str, ast.expr]]:
    """The last name of each target of an assignment, and its value."""
    match node:
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            return [(name_of(each), value) for each, value in zip(targets, values, strict=False)]
        case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=str(key)))], value=value):
            return [(key, value)]
        case ast.Assign(targets=[target, *_], value=value):
            return [(name_of(target), value)]
        case ast.AnnAssign(target=target, value=ast.expr() as value):
            return [(name_of(target), value)]
    return []


def parameters(function: Function) -> list[str]:
    names = (each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg))
    return [name for name in names if name not in ("self", "cls")]


def is_enum(node: ast.AST) -> bool:
    return any(name_of(base).endswith(("Enum", "Flag")) for base in getattr(node, "bases", ()))


def defaults(arguments: ast.arguments) -> Iterator[tuple[str, ast.expr]]:
    positional = reversed([*arguments.posonlyargs, *arguments.args])
    pairs = (
        *zip(positional, reversed(arguments.defaults), strict=False),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    )
    return ((parameter.arg, default) for parameter, default in pairs if default)


def is_logging(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and name_of(node) in _LOGGING


def owners(trail: Trail) -> tuple[str, ...]:
    """The names of the classes and functions around a node."""
    return tuple(node.name for node in trail if isinstance(node, DefinitionNode))


def first_statement(function: Function) -> ast.stmt:
    return next(each for each in function.body if not is_docstring(each))


def source_lines(text: str) -> list[bytes]:
    """As bytes, since a node's columns count the bytes of UTF-8."""
    return text.encode().split(b"\n")


def insert_before(lines: list[bytes], statement: ast.stmt, simple_statement: str) -> None:
    """Edits the text, as `ast.unparse` may write what the project's older Python can't read."""
    new = simple_statement.encode()
    if hasattr(statement, "body") or isinstance(statement, ast.Match):  # it starts its line
        indent = lines[statement.lineno - 1][: statement.col_offset]
        first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
        lines.insert(first - 1, indent + new)
    else:
        line, column = lines[statement.lineno - 1], statement.col_offset
        lines[statement.lineno - 1] = line[:column] + new + b"; " + line[column:]
