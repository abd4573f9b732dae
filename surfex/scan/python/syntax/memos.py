"""Finding the lines of a function that a hand-written memo lets it skip."""

import ast
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from surfex.scan.python.facts import Fragment, owner_of
from surfex.scan.python.syntax.shapes import Function, ShapeWriter
from surfex.scan.python.syntax.values import dotted, is_literal, root_name, text_of

_STORING_METHODS = ("setdefault", "update", "add", "append", "extend")
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


class Conditional(NamedTuple):
    lines: list[ast.stmt]  # a statement with a condition, and those that an early return skips
    reads: set[str]  # the dotted names that the condition reads


def conditional(function: Function) -> list[Conditional]:
    """The lines of a function that call something, and that a test for presence can skip."""
    statements = [node for node in ast.walk(function) if isinstance(node, ast.stmt)][1:]
    found = []
    for statement in statements:
        if not (reads := _read_by(_condition_of(statement), statements)):
            continue
        lines = [statement]
        if any(isinstance(node, ast.Return) for node in ast.walk(statement)):
            lines += [each for each in statements if each.lineno > (statement.end_lineno or 0)]
        if any(isinstance(node, ast.Call) for line in lines for node in ast.walk(line)):
            found.append(Conditional(lines, reads))
    return found


def skippable(function: Function, neighbours: Collection[Function] = ()) -> list[Conditional]:
    """The lines that run only until they have stored what their condition reads.

    They may store it by a call of one of the `neighbours`, the functions of the same file.
    """
    stores = {node: {name} for node, name in _lasting_stores(function).items()}
    for node in ast.walk(function):
        for callee in _called_by(node, neighbours):
            stores.setdefault(node, set()).update(_lasting_stores(callee).values())
    if not stores or function.name == "__init__":
        return []
    found = []
    for lines, reads in conditional(function):
        nodes = (node for line in lines for node in ast.walk(line))
        if stored := reads.intersection(name for node in nodes for name in stores.get(node, ())):
            found.append(Conditional(lines, stored))
    return found


def fresh_attributes(constructor: Function) -> set[str]:
    """The attributes that it always sets to a literal, such as None or `{}`, and never again."""
    fresh, others = set[str](), set[str]()
    for statement in constructor.body:
        match statement:
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value) if (
                is_literal(value)
            ):
                fresh.add(dotted(target))
            case _:
                others.update(_stored_by(node, set()) for node in ast.walk(statement))
    return {name for name in fresh - others if owner_of(name) == "self"}


def wraps_in_memo(function: Function) -> bool:
    """Whether, as a decorator, it gives a function a memo."""
    inner = (node for node in ast.walk(function) if isinstance(node, Function))
    return any(skippable(node) for node in inner if node is not function)


def names_in(nodes: Iterable[ast.AST]) -> set[str]:
    """The attributes that these lines take from any object, and the names that they call."""
    names = set()
    for node in (inner for each in nodes for inner in ast.walk(each)):
        match node:
            case ast.Attribute(_, name) | ast.Call(ast.Name(name)):
                names.add(name)
    return names


def fragment_of(statements: list[ast.stmt]) -> Fragment:
    """Out of its function, a local reads as a global that nothing binds."""
    writer = ShapeWriter()
    writer.write(*statements)
    refs = writer.finish().refs
    return Fragment(refs={_as_member(ref): how for ref, how in refs.items()})


def _lasting_stores(function: Function) -> dict[ast.AST, str]:
    """The name that each node stores into, where that may outlive a test."""
    nodes = list(ast.walk(function))
    outer = {name for n in nodes if isinstance(n, ast.Global | ast.Nonlocal) for name in n.names}
    stores = {}
    for node in set(nodes).difference(*map(_reset_by, nodes)):
        if (name := _stored_by(node, outer)) and _lasts(name, function, outer):
            stores[node] = name
    return stores


def _called_by(node: ast.AST, functions: Collection[Function]) -> list[Function]:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("self" | "cls"), name)):
            return [function for function in functions if function.name == name]
    return []


def _as_member(ref: str) -> str:
    owner, dot, rest = ref.partition(".")
    return f"@{rest}" if dot and owner in ("self", "cls") else ref


def _condition_of(statement: ast.stmt) -> list[ast.AST]:
    match statement:
        case ast.If(test) | ast.Assign(_, ast.IfExp(test) | ast.BoolOp(_, [test, *_])):
            # A memo asks whether something is there, not how large it is.
            return [] if any(isinstance(node, _ORDERINGS) for node in ast.walk(test)) else [test]
        case ast.Try([ast.Return() | ast.Assign() as first, *_]) | ast.With(
            _, [ast.Return() as first]
        ):
            return [first]
    return []


def _read_by(condition: list[ast.AST], statements: list[ast.stmt]) -> set[str]:
    """The dotted names in a condition, and those in what its locals were assigned."""
    read = set(_dotted_names(condition))
    for statement in statements if read else ():
        match statement:
            case ast.Assign([ast.Name(name)], value) if name in read:
                read.update(_dotted_names([value]))
    return read - {""}  # which stands for an attribute of something that has no name


def _dotted_names(nodes: list[ast.AST]) -> Iterator[str]:
    for node in (inner for each in nodes for inner in ast.walk(each)):
        match node:
            case ast.Call(ast.Name("hasattr" | "getattr"), [owner, name, *_]):
                yield f"{dotted(owner)}.{text_of(name) or ''}"
            case ast.Name(ctx=ast.Load()) | ast.Attribute(ctx=ast.Load()):
                yield dotted(node)


def _stored_by(node: ast.AST, outer: set[str]) -> str:
    match node:
        case ast.Name(name, ast.Store()) if name in outer:
            return name
        case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
            return root_name(node)
        case ast.Expr(ast.Call(ast.Attribute(table, method))) if method in _STORING_METHODS:
            return root_name(table)
        case ast.Call(ast.Name("setattr") | ast.Attribute(_, "__setattr__"), [owner, name, _]):
            return f"{dotted(owner)}.{text_of(name) or ''}"
    return ""


def _reset_by(node: ast.AST) -> list[ast.expr]:
    """The targets that a statement empties, which is to forget and not to remember."""
    match node:
        case ast.Assign(targets, ast.Constant(None | False | 0) | ast.List([])):
            return targets
    return []


def _lasts(stored: str, function: Function, outer: set[str]) -> bool:
    """Whether what it stores into may outlive a test: not a new object, nor the caller's data."""
    head = stored.partition(".")[0]
    if head in ("self", "cls", *outer):
        return True
    args = function.args
    required = args.posonlyargs + args.args[: len(args.args) - len(args.defaults)]
    if head in [arg.arg for arg in (*required, args.kwarg) if arg]:
        return "._" in stored
    return head not in map(_made_afresh, ast.walk(function))


def _made_afresh(node: ast.AST) -> str:
    """The local that a statement gives a new object."""
    match node:
        case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
            made = isinstance(value, ast.Call) and isinstance(value.func, ast.Name)
            return name if made or (value and is_literal(value)) else ""
    return ""
