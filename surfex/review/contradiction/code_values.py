"""The single values in a unit's code: its defaults, its limits and its other constants."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

from surfex.review.contradiction.constants import STATUSES, Constant, ConstantEvaluator, is_number
from surfex.review.contradiction.parsed_code import NodeInFile
from surfex.review.stems import Stems, names_and_literals, stems, stems_of_code
from surfex.runs.trials.syntax import (
    Function,
    assignments,
    defaults,
    is_docstring,
    is_enum,
    name_of,
    parameters,
)

ValueUse = Literal["default", "limit", "named", "unnamed"]
# Where a limit falls beside its number: `x > 5` cuts just above 5, and `x >= 5` just below.
Cut = Literal["above", "below"]

_CUTS: dict[type[ast.AST], tuple[Cut, Cut]] = {  # with the number on the right, and on the left
    **dict.fromkeys((ast.Gt, ast.LtE), ("above", "below")),
    **dict.fromkeys((ast.GtE, ast.Lt), ("below", "above")),
}
# Such numbers are mostly arithmetic or a change of unit, and no fact that a spec would state.
_COMMON_NUMBERS = (0, 1, 2, 12, 24, 60, 100, 1000, 1024)
_AMOUNTS = {"round": "decimal places", "sleep": "delay in seconds", "read": "bytes read"}
_Named = Iterator[tuple[str, ValueUse, ast.expr]]


@dataclass(frozen=True)
class CodeValue:
    """A value, and what the code calls it."""

    constant: Constant
    name: str
    role: ValueUse
    site: NodeInFile  # where it is used
    context: Stems = frozenset()  # of the error message or the expression around it
    cut: Cut | None = None

    @property
    def value(self) -> Any:
        return self.constant.value

    @property
    def origin(self) -> ast.AST:
        return self.constant.origin.node

    @cached_property
    def stems(self) -> Stems:
        return stems(" ".join((self.name, *self.constant.names))) | self.context

    @property
    def is_default(self) -> bool:
        return self.role == "default" or "default" in self.stems

    @property
    def is_limit(self) -> bool:
        return self.role == "limit" or bool(self.stems & stems("max min limit capacity"))

    @property
    def is_local(self) -> bool:
        """Whether it is a literal in a function's body, where it may be only a detail."""
        is_argument = isinstance(self.site.node, ast.Call)
        return bool(self.site.function) and not (self.constant.names or is_argument)

    @property
    def checks_argument(self) -> bool:
        """Whether the limit is on an argument, as in `len(batch) > 500`.

        `len(queue) >= 500` before an append also allows 500, so for a counter or a growing
        collection the operator does not show whether the number itself is allowed.
        """
        function, operand = self.site.function, self.name.removeprefix("len(").removesuffix(")")
        if not function or stems(operand) & stems("attempt retry count failure"):
            return False
        grows = re.search(rf"\b{re.escape(operand)}\.(?:append|add)\(", ast.unparse(function))
        return operand in parameters(function) and not grows


def code_values(sites: list[NodeInFile], constants: ConstantEvaluator) -> list[CodeValue]:
    """The values that the code gives a name or a role, then the other literal numbers."""
    values: list[CodeValue] = []
    for site in sites:
        values += _values_at(site, constants)
    explained: set[ast.AST] = set()
    for value in values:
        explained.update(ast.walk(value.origin))
    for site in sites:
        if isinstance(site.node, ast.Constant) and site.node not in explained:
            values += _unnamed_number(site)
    return values


def _values_at(site: NodeInFile, constants: ConstantEvaluator) -> Iterator[CodeValue]:
    yield from _implied_values(site)
    if isinstance(site.node, ast.Compare):
        yield from _compared_values(site, site.node, constants)
    holder = site.at(site.node.args) if isinstance(site.node, Function) else site
    for name, role, node in _named_expressions(site):
        if constant := constants.of(holder.at(node)):
            yield CodeValue(constant, name, role, site)
            # A default for an environment variable is a string, and the spec states a number.
            if isinstance(constant.value, str) and re.fullmatch(r"[0-9]{1,15}", constant.value):
                yield CodeValue(constant._replace(value=int(constant.value)), name, role, site)


def _compared_values(
    site: NodeInFile, compare: ast.Compare, constants: ConstantEvaluator
) -> Iterator[CodeValue]:
    operands = pairwise((compare.left, *compare.comparators))
    for op, pair in zip(compare.ops, operands, strict=True):
        cuts = _CUTS.get(type(op), (None, None))
        for (operand, bound), cut in zip((pair, pair[::-1]), cuts, strict=True):
            if (constant := constants.of(site.at(bound))) and is_number(constant.value):
                role: ValueUse = "limit" if cut else "named"
                yield CodeValue(
                    constant, ast.unparse(operand), role, site, _error_message_stems(site), cut
                )


def _error_message_stems(comparison: NodeInFile) -> Stems:
    """The words of the error that a failed check raises."""
    match comparison.statement:
        case ast.If(body=[*_, ast.Raise() as last]):
            texts = (node for node in ast.walk(last) if isinstance(node, ast.Constant))
            return frozenset(word for word in stems_of_code(*texts) if not word.isdigit())
    return frozenset()


def _implied_values(site: NodeInFile) -> Iterator[CodeValue]:
    """The False of a `store_true` option, and the counts in a pattern such as `[a-z]{3,8}`."""
    match site.node:
        case ast.Call(args=[*_, ast.Constant(value=str(option))], keywords=keywords):
            if "store_true" in (getattr(each.value, "value", None) for each in keywords):
                yield CodeValue(Constant(False, site), option, "default", site)
        case ast.Constant(value=str(pattern)):
            for counts in re.findall(r"[\])dwS.]\{(\d{1,6}),?(\d{0,6})\}", pattern):
                for end, count in zip(("min", "max"), filter(None, counts), strict=False):
                    origin = site.at(ast.copy_location(ast.Constant(count), site.node))
                    yield CodeValue(Constant(int(count), origin), f"{end} length", "limit", site)


def _unnamed_number(site: NodeInFile) -> Iterator[CodeValue]:
    """A number in a calculation or a call, which only the names around it can explain."""
    value = getattr(site.node, "value", None)
    is_used = site.function or isinstance(site.trail[-1], ast.Call)
    if is_used and is_number(value) and value not in _COMMON_NUMBERS:
        parent, grandparent = site.trail[-1], site.trail[-2]
        name_stems = stems_of_code(parent if hasattr(grandparent, "body") else grandparent)
        yield CodeValue(Constant(value, site), site.at(parent).source, "unnamed", site, name_stems)


def _named_expressions(site: NodeInFile) -> _Named:
    """The expressions that a node gives a name to."""
    for name, value in assignments(site.node):
        parent = site.trail[-1]
        is_default = isinstance(parent, ast.ClassDef | ast.If) and not is_enum(parent)
        yield name, "default" if is_default else "named", value
    match site.node:
        case ast.FunctionDef(args=arguments) | ast.AsyncFunctionDef(args=arguments):
            yield from ((name, "default", value) for name, value in defaults(arguments))
        case ast.BoolOp(op=ast.Or(), values=[first, *_, fallback]):
            yield _name_or_text(first), "default", fallback
        case ast.IfExp(body=one, orelse=other):
            yield from ((name_of(one), "default", other), (name_of(other), "default", one))
        case ast.Dict(keys=keys, values=values):
            pairs = zip(keys, values, strict=True)
            yield from ((_name_or_text(key), "named", value) for key, value in pairs if key)
        case ast.Subscript(value=whole, slice=ast.Slice(upper=ast.expr() as end)):
            yield f"len({name_of(whole)})", "limit", end
        case ast.Return(value=ast.expr() as result):
            yield from _returned(site, result)
        case ast.Call() as call:
            yield from _arguments(call)


def _returned(site: NodeInFile, result: ast.expr) -> _Named:
    """An HTTP status in a `return`, and the result of a function that does nothing else."""
    for part in getattr(result, "elts", [result]):
        if isinstance(part, ast.Constant) and part.value in STATUSES:
            yield "status", "named", part
    function = site.function
    if function and all(each is site.node or is_docstring(each) for each in function.body):
        yield function.name, "named", result


def _arguments(call: ast.Call) -> _Named:
    match name_of(call), call.args:
        case "get" | "getenv" | "getattr" | "getint" | "pop" | "setdefault", [*_, key, fallback]:
            yield _name_or_text(key), "default", fallback
        case "range", [*_, end]:
            yield "range", "limit", end
        case "round" | "sleep" | "read", [*_, amount]:
            yield _AMOUNTS[name_of(call)], "named", amount
        case "islice" | "Semaphore" | "BoundedSemaphore" | "Queue" | "most_common", [*_, most]:
            yield name_of(call), "limit", most
        case "exit" | "SystemExit", [code]:
            yield "exit status code", "named", code
        case "min" | "max", [one, other]:
            yield from ((name_of(one), "limit", other), (name_of(other), "limit", one))
    for keyword in call.keywords:
        if keyword.arg in ("default", "fallback") and call.args:
            yield " ".join(map(_name_or_text, call.args)), "default", keyword.value
        elif keyword.arg:
            yield keyword.arg, "named", keyword.value


def _name_or_text(node: ast.expr) -> str:
    return name_of(node) or " ".join(names_and_literals(node))
