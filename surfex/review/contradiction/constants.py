"""The value of an expression, where the source alone settles it."""

import ast
import operator
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import timedelta
from http import HTTPStatus
from typing import Any, NamedTuple

from surfex.review.contradiction.parsed_code import NodeInFile, ParsedCode
from surfex.runs.trials.syntax import assignments, name_of

STATUSES = {status.value for status in HTTPStatus}

_LARGEST = 2**128
_MOST_MEMBERS = 1000
_ARITHMETIC: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: lambda base, power: base ** min(power, 256),
    ast.LShift: lambda number, bits: number << min(bits, 256),
}
_WRAPPERS = {"frozenset", "set", "tuple", "list", "sorted", "str", "Path", "MappingProxyType"}


class Constant(NamedTuple):
    value: Any  # a collection is a tuple, of its keys if it is a dict
    origin: NodeInFile  # the expression that gives the value
    names: tuple[str, ...] = ()  # of the constants that were followed to reach `origin`


class ConstantEvaluator:
    def __init__(self, parsed: ParsedCode) -> None:
        self._parsed = parsed
        self._results: dict[ast.AST, Constant | None] = {}

    def of(self, site: NodeInFile) -> Constant | None:
        """The value of an expression, or None if only a run could tell."""
        if site.node not in self._results:
            self._results[site.node] = None  # so that a cycle ends
            with suppress(ArithmeticError, LookupError, TypeError, ValueError):
                self._results[site.node] = self._follow(site) or Constant(
                    self._evaluate(site), site
                )
        return self._results[site.node]

    def values_of(self, sites: Iterable[NodeInFile]) -> list[Any]:
        """The values of those expressions that have one."""
        return [constant.value for constant in map(self.of, sites) if constant]

    def _follow(self, site: NodeInFile) -> Constant | None:
        """The value of the constant that a name refers to, or of an enum member's `.value`."""
        if isinstance(site.node, ast.Attribute) and site.node.attr == "value":
            return self.of(site.at(site.node.value))
        definition, name = self._parsed.definition(site), name_of(site.node)
        values = dict(assignments(definition.node)) if definition else {}
        name = next(iter(values)) if len(values) == 1 else name  # it may be imported as another
        if definition and name in values and (constant := self.of(definition.at(values[name]))):
            return constant._replace(names=(name, *constant.names))
        return None

    def _value(self, site: NodeInFile, child: ast.AST) -> Any:
        if constant := self.of(site.at(child)):
            return constant.value
        raise ValueError

    def _evaluate(self, site: NodeInFile) -> Any:
        match site.node:
            case ast.Constant(value=bytes(data)):
                return data.decode("latin-1")
            case ast.Constant(value=str() | int() | float() | None as value):
                return _checked_size(value)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -self._value(site, operand)
            case ast.BinOp(left=left, op=op, right=right):
                return _combine(self._value(site, left), op, self._value(site, right))
            case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
                return self._collection(site, items)
            case ast.Dict(keys=keys, values=values):
                # `**other` has no key, and adds the keys of `other`.
                items = [key or ast.Starred(value) for key, value in zip(keys, values, strict=True)]
                return self._collection(site, items)
            case ast.Attribute(value=holder, attr=name) if name_of(holder) == "HTTPStatus":
                return HTTPStatus[name].value
            case ast.Call() as call:
                return self._call(site, call)
        raise ValueError

    def _collection(self, site: NodeInFile, items: list[ast.expr]) -> Any:
        members = []
        for item in items:
            if isinstance(item, ast.Starred):
                members.extend(self._value(site, item.value))
            else:
                members.append(self._value(site, item))
        return _checked_size(tuple(members))

    def _call(self, site: NodeInFile, call: ast.Call) -> Any:
        keywords = {each.arg or "": each.value for each in call.keywords}
        match name_of(call), call.args:
            case "timedelta", []:
                lengths = {unit: self._value(site, each) for unit, each in keywords.items()}
                return timedelta(**lengths).total_seconds()
            case "range", ends:
                numbers = range(*(self._value(site, end) for end in ends))
                return _checked_size(tuple(numbers[: _MOST_MEMBERS + 1]))
            case "int" | "float" | "Decimal", [number]:
                return _checked_size(float(self._value(site, number)))
            case "getenv" | "get", [_, fallback] if "env" in ast.unparse(call.func):
                return self._value(site, fallback)
            case "field" | "Field", _ if "default" in keywords:
                return self._value(site, keywords["default"])
            case "split", separators if isinstance(call.func, ast.Attribute):
                text = self._value(site, call.func.value)
                return tuple(str.split(text, *(self._value(site, each) for each in separators)))
            case name, [wrapped] if name in _WRAPPERS:
                return self._value(site, wrapped)
        raise ValueError


def is_number(value: object) -> bool:
    return type(value) in (int, float)


def _combine(left: Any, op: ast.operator, right: Any) -> Any:
    if is_number(left) and is_number(right):
        return _checked_size(_ARITHMETIC[type(op)](left, right))
    if isinstance(op, ast.Add | ast.BitOr) and type(left) is type(right):
        return _checked_size(left + right)
    raise ValueError


def _checked_size(value: Any) -> Any:
    """Refuses a value as large as `9 ** 9 ** 9`, which would make a review hang."""
    if isinstance(value, complex) or (is_number(value) and not abs(value) <= _LARGEST):
        raise ValueError
    if isinstance(value, str | tuple) and len(value) > _MOST_MEMBERS:
        raise ValueError
    return value
