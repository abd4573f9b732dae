"""Finds a field, a key or a parameter that the spec names, where the code has another name."""

import ast
import re
import sys
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from surfex.model.errors import SurfexError
from surfex.model.review import Conflict
from surfex.review.contradiction.code_facts import CodeFacts
from surfex.review.contradiction.spec_terms import SpecTerm, SpecText
from surfex.review.contradiction.value_groups import GroupKind, ValueGroup
from surfex.review.stems import stems
from surfex.runs.trials.syntax import Function, defaults, parameters, parse

_FEW = 8  # among more names that the spec leaves out than this, one will be alike by chance
_NOUNS: dict[GroupKind, str] = {
    "fields": "field|key|attribute|property|column|header|variable|option|flag|claim|cookie|label",
    "parameters": "parameter|argument|keyword|kwarg|option|flag",
    "values": "field|key|column|header",
}
_NAME = re.compile(r"-{0,2}[A-Za-z_][\w-]+")
_NO_NAMES = re.compile("none|true|false|null|str|int|dict|list|bool|float|bytes|tuple|(frozen)?set")
# The forms of an option, a header, an environment variable and so on. A name is compared only
# with those of its own form.
_SHAPES = ("--.*", r"[A-Z]\w*(?:-\w+)*(?<![A-Z])|.*-[A-Z].*", r"[A-Z\d_]+", ".*-.*", "_.*", ".*")


def check(
    spec: SpecText, code: CodeFacts, groups: Sequence[ValueGroup]
) -> Iterator[Conflict | None]:
    names = _NameChecker(spec, code, groups)
    for term in spec.asserted_terms():
        if not term.is_delimited or _is_denied(term):
            continue
        if term.name in code.definitions and term.text.endswith(")"):
            yield from _check_signature(term, code)
        elif dotted := re.fullmatch(r"(?:\w+\.)*(\w+)\.([a-zA-Z]\w*)", term.text):
            yield from names.check_member(term, dotted[1], dotted[2])
        elif _NAME.fullmatch(term.literal) and not _NO_NAMES.fullmatch(term.literal.lower()):
            yield from names.check_bare_name(term)


class _NameChecker:
    def __init__(self, spec: SpecText, code: CodeFacts, groups: Sequence[ValueGroup]) -> None:
        self._spec, self._code, self._groups = spec, code, groups
        self._vocabulary = code.vocabulary

    def check_member(self, term: SpecTerm, owner: str, name: str) -> Iterator[Conflict | None]:
        """Checks `Level.HIGH` against the members of the class."""
        is_there = name in self._vocabulary or name in ("name", "value")
        for group in self._groups:
            if group.site.node is self._vocabulary.classes.get(owner) and group.is_closed:
                yield None if is_there else group.conflict_with(f"there is a `{name}`", term)

    def check_bare_name(self, term: SpecTerm) -> Iterator[Conflict | None]:
        name, stated_kinds = term.literal, _kinds_stated(term)
        if any(
            _has(group, name) for group in self._groups if group.kind in (stated_kinds or _NOUNS)
        ):
            yield None
        elif group := self._group_with_other_name(term, stated_kinds):
            yield group.conflict_with(f"there is a `{name}`", term)

    def _group_with_other_name(
        self, term: SpecTerm, stated_kinds: list[GroupKind]
    ) -> ValueGroup | None:
        """The group that has a like name, or that the spec plainly says this name is in."""
        name = term.literal
        is_known = name in self._vocabulary or name.strip("-").replace("-", "_") in self._vocabulary
        is_other = is_known or name in sys.stdlib_module_names
        if name in self._vocabulary.external_names or (is_other and not stated_kinds):
            return None
        rivals = list(self._rivals(term, stated_kinds or ["fields", "parameters"]))
        is_few = len({member for member, _ in rivals}) <= _FEW
        for member, group in rivals:
            is_meant = stated_kinds or any(map(self._spec.has_name, group.members))
            if is_meant and _likeness(name, member) > (0.6 if is_few else 0.8):
                return group
        placed = (
            group for _, group in rivals if self._is_said_to_be_in(term, group, bool(stated_kinds))
        )
        return next(placed, None) if is_few and not is_known else None

    def _rivals(self, term: SpecTerm, kinds: list[GroupKind]) -> Iterator[tuple[str, ValueGroup]]:
        """The names in the code that have this term's form, and that the spec does not name."""
        scope, shape = self._code.scope(term.sentence.topics), _shape(term.literal)
        for group in self._groups:
            if group.site.node not in scope or group.kind not in kinds:
                continue
            for member in group.members:
                is_alike = _NAME.fullmatch(member) and _shape(member) == shape
                if is_alike and not self._spec.has_name(member):
                    yield member, group

    def _is_said_to_be_in(
        self, term: SpecTerm, group: ValueGroup, is_default_or_limit: bool
    ) -> bool:
        """Whether the words around a name, or the names beside it, point to this group."""
        named = sum(map(self._spec.has_name, group.members))
        if is_default_or_limit:
            is_meant = bool(named or term.sentence.topics) or len(group.members) <= 2
        else:
            is_stored = term.follows(r"\b(?:under|in|as|its|the|has|with|named|called|and) ")
            is_meant = is_stored and group.kind == "fields" and 2 * named >= len(group.members)
        return is_meant and group.is_closed


def _is_denied(term: SpecTerm) -> bool:
    is_dropped = term.precedes(r"(?: \w+)? (?:is|are) (?:not|never|ignored|dropped)")
    return is_dropped or term.follows(r"\b(?:no|never|not|without)\b[\w ]{0,20}")


def _kinds_stated(term: SpecTerm) -> list[GroupKind]:
    """The kinds of name that the spec calls it, as in "the `id` field", or by a column's header."""
    is_variable = term.text.isupper() and term.sentence.matches("environ")
    if term.literal.startswith("--") or is_variable:
        return ["fields"]
    cells, is_first = term.sentence.statement.cells, term is term.sentence.terms[0]
    header = cells[0][0].lower() if cells and is_first else ""
    kinds: list[GroupKind] = []
    for kind, noun in _NOUNS.items():
        if (
            re.fullmatch(f"(?:{noun})s?", header)
            or term.precedes(rf" (?:\w+ )?(?:{noun})s?\b")
            or term.follows(rf"\b(?:{noun})s?,?(?: named| called)? ")
        ):
            kinds.append(kind)
    return kinds


def _has(group: ValueGroup, name: str) -> bool:
    """Whether a group has a name. Case is ignored only in one with a hyphen, such as a header."""
    return name in group.members or ("-" in name and name.lower() in map(str.lower, group.members))


def _shape(name: str) -> str:
    return next(shape for shape in _SHAPES if re.fullmatch(shape, name))


def _likeness(one: str, other: str) -> float:
    shared = stems(one) & stems(other)
    return max(SequenceMatcher(None, one.lower(), other.lower()).ratio(), 0.7 * bool(shared))


def _check_signature(term: SpecTerm, code: CodeFacts) -> Iterator[Conflict | None]:
    """Checks the keywords of `send(queue, retries=3)` against the function's parameters.

    If the call has every parameter it is a signature, so its values are checked as defaults too.
    """
    (site, *others), call = code.definitions[term.name], _parsed_call(term.text)
    if others or not call or not isinstance(site.node, Function) or site.node.decorator_list:
        return
    arguments, names, label = site.node.args, parameters(site.node), code.qualified(site)
    given = {each.arg: each.value for each in call.keywords if each.arg}
    for name in given:
        if name not in names and not arguments.kwarg:
            holds = f"`{label}` takes {', '.join(names)}"
            yield Conflict(f"there is a `{name}`", term.location, holds, site.location)
    if call.args and {*given, *map(ast.unparse, call.args)} == {*names}:
        for name, default in defaults(arguments):
            constant, in_spec = code.constants.of(site.at(arguments).at(default)), given.get(name)
            if constant and constant.value is not None and isinstance(in_spec, ast.Constant):
                says, holds = (
                    f"default {in_spec.value!r}",
                    f"`{label}` has {name}={constant.value!r}",
                )
                conflict = Conflict(says, term.location, holds, constant.origin.location)
                yield None if constant.value == in_spec.value else conflict


def _parsed_call(text: str) -> ast.Call | None:
    try:
        module = parse("", text.replace(" *,", ""))
    except SurfexError:
        return None
    return next((node for node in ast.walk(module) if isinstance(node, ast.Call)), None)
