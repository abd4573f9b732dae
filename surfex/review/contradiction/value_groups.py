"""The groups of values or names in a unit's code: enums, collections, fields and parameters."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from surfex.model.review import Conflict
from surfex.review.contradiction.code_facts import CodeFacts
from surfex.review.contradiction.constants import is_number
from surfex.review.contradiction.parsed_code import NodeInFile
from surfex.review.contradiction.spec_terms import SpecTerm
from surfex.review.stems import Stems, stems
from surfex.runs.trials.syntax import assignments, is_enum, name_of, parameters

GroupKind = Literal["values", "fields", "parameters"]

_TAKES_A_KEY = {"get", "getenv", "pop", "setdefault", "add_header", "set_cookie", "set"}
_ADDS_NO_FIELD = re.compile(r"NamedTuple|TypedDict|BaseModel|Exception|[A-Z]\w+Error")


@dataclass(frozen=True)
class ValueGroup:
    kind: GroupKind
    members: tuple[str, ...]
    label: str  # its name in a message
    site: NodeInFile
    name_stems: Stems
    is_closed: bool = True  # false if a base class, `**kwargs` or the like may add members

    @property
    def keys(self) -> list[str]:
        return [normalized(member) for member in self.members]

    @property
    def is_ordered(self) -> bool:
        return not isinstance(self.site.node, ast.Set)

    def conflict_with(self, says: str, term: SpecTerm) -> Conflict:
        shown = ", ".join(self.members[:12]) + ", ..." * (len(self.members) > 12)
        return Conflict(says, term.location, f"{self.label} has {shown}", self.site.location)


def normalized(member: str) -> str:
    """A form that two spellings of one value share: `.PNG` and `png` both give "png"."""
    return member.lower().strip(".:/").replace("-", "_").replace(" ", "_") or member


def value_groups(code: CodeFacts) -> list[ValueGroup]:
    groups, finder = [], _Finder(code)
    for site in code.parsed.reached:
        for kind, values, name, is_closed in finder.at(site):
            if members := _as_members(values):
                label = f"`{'.'.join(filter(None, (code.qualified(site), name)))}`"
                name_stems = stems(" ".join((name, *site.owners[-1:])))
                groups.append(ValueGroup(kind, members, label, site, name_stems, is_closed))
    return groups


def _as_members(values: Iterable[Any]) -> tuple[str, ...]:
    """The strings and numbers, each once, as a spec would write them."""
    members = []
    for value in values:
        if isinstance(value, str) or is_number(value):
            members.append(f"{value:g}" if isinstance(value, float) else str(value))
    return tuple(dict.fromkeys(members))


class _Found(NamedTuple):
    kind: GroupKind
    values: Iterable[Any]
    name: str = ""
    is_closed: bool = True


class _Finder:
    def __init__(self, code: CodeFacts) -> None:
        self._constants, self._values = code.constants, code.constants.values_of

    def at(self, site: NodeInFile) -> Iterator[_Found]:
        match site.node:
            case ast.ClassDef() as cls if is_enum(cls):
                members = dict(pair for each in cls.body for pair in assignments(each))
                yield _Found("values", self._values(map(site.at, members.values())))
                yield _Found("values", members)
            case ast.ClassDef(bases=bases):
                is_whole = all(_ADDS_NO_FIELD.fullmatch(name_of(base)) for base in bases)
                yield _Found("fields", _attributes(site), is_closed=is_whole)
            case ast.FunctionDef() | ast.AsyncFunctionDef() as function:
                yield _Found("parameters", parameters(function), is_closed=not function.args.kwarg)
                yield _Found("fields", (k for k in self._values(_keys(site)) if type(k) is str))
                yield from (_Found("values", self._values(each)) for each in _alternatives(site))
            case ast.Call(args=[_, fields]) if name_of(site.node).endswith(("namedtuple", "Enum")):
                yield _Found(
                    "fields", re.findall(r"\w+", ast.unparse(fields)), _assigned_name(site)
                )
            case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[letters]):
                # `flag in "rwx"` lists single letters.
                texts = (each for each in self._values([site.at(letters)]) if type(each) is str)
                yield from (_Found("values", each, name_of(letters)) for each in texts)
            case ast.Constant(value=str(text)):
                yield from _in_text(text, _assigned_name(site))
            case ast.Tuple() | ast.List() | ast.Set() | ast.Dict() | ast.BinOp() | ast.Call():
                yield from self._collection(site)

    def _collection(self, site: NodeInFile) -> Iterator[_Found]:
        constant = self._constants.of(site)
        is_part = isinstance(site.trail[-1], ast.BinOp) or name_of(site.node) == "range"
        if constant and isinstance(constant.value, tuple) and not is_part:
            yield _Found("values", constant.value, _assigned_name(site))
        if isinstance(site.node, ast.Dict):
            yield _Found(
                "values", self._values(map(site.at, site.node.values)), _assigned_name(site), False
            )


def _in_text(text: str, name: str) -> Iterator[_Found]:
    """Names in SQL, a CSV header, a template or a pattern, and a pattern's choices."""
    if re.fullmatch(r"\w++(?>(?:[,;\t]\w++)+)\s*", text):
        yield _Found("fields", re.findall(r"\w+", text), name)
    if re.search(r"create table", text, re.IGNORECASE):
        yield _Found("fields", re.findall(r"[(,]\s*([a-z_]\w*) +\w", text), name)
    yield _Found("fields", re.findall(r"(?:\(\?P<|\$?\{|[?&])([a-z_]\w*)[>}=]", text), name)
    for choices in re.findall(r"[(:>](\w++(?>(?:\|\w++)+))\)", text):
        yield _Found("values", choices.split("|"), name)


def _assigned_name(site: NodeInFile) -> str:
    """The variable that the statement around a node assigns to."""
    return next((name for name, _ in assignments(site.statement)), "")


def _attributes(cls: NodeInFile) -> list[str]:
    found = []
    for site in cls.inside():
        match site.node:
            case ast.Name(id=name, ctx=ast.Store()) if site.trail[-2] is cls.node:
                found.append(name)
            case ast.Attribute(value=ast.Name(id="self"), attr=name, ctx=ast.Store()):
                found.append(name)
            case ast.FunctionDef(name=name, decorator_list=[first, *_]):
                found += [name] if name_of(first).endswith("property") else []
    return [name for name in found if not name.startswith("_")]


def _keys(function: NodeInFile) -> Iterator[NodeInFile]:
    """The keys that a function writes or reads, and the options that it defines."""
    for site in function.inside():
        match site.node, name_of(site.node):
            case ast.Dict(keys=keys), _:
                yield from (site.at(each) for each in keys if each)
            case ast.Subscript(slice=index), _:
                yield site.at(index)
            case ast.Call(keywords=keywords), "dict" | "update" | "SimpleNamespace" | "Element":
                yield from (site.at(ast.Constant(each.arg)) for each in keywords)
            case ast.Call(args=names), "add_argument" | "option":
                yield from map(site.at, names)
            case ast.Call(args=[first, *_]), called if called in _TAKES_A_KEY:
                yield site.at(first)


def _alternatives(function: NodeInFile) -> list[list[NodeInFile]]:
    """The constants that one expression is compared with, and the strings that are returned."""
    found: dict[str, list[NodeInFile]] = {}
    for site in function.inside():
        match site.node:
            case ast.Compare(left=subject, ops=[ast.Eq() | ast.NotEq()], comparators=[value]):
                found.setdefault(ast.unparse(subject), []).append(site.at(value))
            case ast.MatchValue(value=value):
                found.setdefault("match", []).append(site.at(value))
            case ast.Return(value=ast.Constant(value=str()) as value):
                found.setdefault("return", []).append(site.at(value))
    return [values for values in found.values() if len(values) > 1]
