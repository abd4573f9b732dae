"""Matches trial faults to a spec's behaviors, by the words that code and sentence share."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from math import log

from surfex.review.prose import CODE_SPAN
from surfex.review.stems import Stems, stems, stems_of_code, stems_of_prose
from surfex.runs.trials.faults import Fault
from surfex.runs.trials.syntax import Function, assignments, defaults, is_logging, owners

_FAILING = stems("raise error fail reject refuse invalid")
_RETRYING = stems("retry attempt again")

Scores = dict[Fault, float]


class FaultMatcher:
    def __init__(self, faults: Sequence[Fault]) -> None:
        self._faults = faults
        self._values = cache(_constant_values)
        self._stems = {fault: self._stems_of(fault) for fault in faults}
        self._uses = Counter(word for own, around in self._stems.values() for word in own | around)
        self._functions = {name for fault in faults for name in owners(fault.trail)}

    def of(self, behaviors: Sequence[str]) -> Iterator[list[Fault]]:
        """For each behavior, the faults that bear on it, the best match first.

        A behavior that shares no word with any fault gets those of the functions that it is the
        first to name. If it is the unit's only behavior, it gets those of their private helpers
        too.
        """
        near = self._faults_beside(set().union(*map(self._functions_named, behaviors)))
        scored = [self._best_scores(behavior, near) for behavior in behaviors]
        introduced: set[str] = set()
        for behavior, scores in zip(behaviors, scored, strict=True):
            named = self._functions_named(behavior)
            new, introduced = named - introduced, introduced | named
            if scores:
                yield _without_others_guards(scores, scored)
            elif len(behaviors) == 1:
                yield [each for each in self._faults if each in near and _may_be_about(each, named)]
            else:
                yield self._faults_in(new)

    def _functions_named(self, behavior: str) -> set[str]:
        spans = (found["code"].partition("(")[0] for found in CODE_SPAN.finditer(behavior))
        return {span.rpartition(".")[2] for span in spans} & self._functions

    def _faults_in(self, functions: set[str]) -> list[Fault]:
        return [fault for fault in self._faults if functions & {*owners(fault.trail)}]

    def _faults_beside(self, functions: set[str]) -> set[Fault]:
        """The faults in these functions' files, or all faults if no function is named."""
        files = {fault.path for fault in self._faults_in(functions) or self._faults}
        return {fault for fault in self._faults if fault.path in files}

    def _best_scores(self, behavior: str, near: set[Fault]) -> Scores:
        """The faults whose score is more than half of the best."""
        named = self._functions_named(behavior)
        behavior_stems = stems_of_prose(behavior) - stems(" ".join(sorted(named)))
        scores: Scores = {}
        for fault in self._faults:
            if _may_be_about(fault, named):
                # In large code almost any word is in some helper, so other files count for half.
                is_far = fault.function and fault not in near
                scores[fault] = self._score(fault, behavior_stems) / (2 if is_far else 1)
        best = max(scores.values(), default=0)
        return {fault: score for fault, score in scores.items() if score > best / 2}

    def _score(self, fault: Fault, behavior_stems: Stems) -> float:
        """A shared word weighs more the fewer faults have it, and double in the changed line."""
        own, around = self._stems[fault]
        shared = sorted((own | around) & behavior_stems)
        return sum(
            (1 + (word in own)) * log(1 + len(self._stems) / self._uses[word]) for word in shared
        )

    def _stems_of(self, fault: Fault) -> tuple[Stems, Stems]:
        """The stems of the changed statement, and of the conditions and names around it."""
        *outer, statement = _clauses_around(fault)
        if isinstance(statement, Function):  # the fault changes a parameter's default
            outer.append(statement)
            own = stems("default") | _parameter_stems(statement, fault)
        else:
            own = _clause_stems(statement)
        # A spec says "512" where the statement says `MAX_LEN`, so a constant's value counts too.
        constants = self._values(fault.trail[0])
        for expression in _header(statement):
            for node in ast.walk(expression):
                if isinstance(node, ast.Name):
                    own |= constants.get(node.id, frozenset())
        return own, stems(" ".join(owners((*outer,)))).union(*map(_clause_stems, outer))


def area_of(fault: Fault) -> str:
    """The kind of code that a fault is in, as `weakest_area` reports it."""
    *outer, statement = _clauses_around(fault)
    if isinstance(statement, ast.Expr) and is_logging(statement.value):
        return "logging"
    if any(map(_is_retry_loop, (*outer, statement))):
        return "retry"
    if any(isinstance(node, ast.ExceptHandler) for node in (*outer, statement)):
        return "error_mapping"
    if _raises(statement):
        return "validation"
    return "results" if fault.function else "defaults"


def _without_others_guards(scores: Scores, all_scores: Sequence[Scores]) -> list[Fault]:
    """One behavior's faults, the best first.

    Every `if ...: raise` matches "raises an error", so a guard that another behavior matches
    better is dropped, unless it is this one's best match.
    """
    best, kept = max(scores.values()), []
    for fault, score in scores.items():
        fits_another = any(other.get(fault, 0) > score for other in all_scores)
        if not (fits_another and score < best and area_of(fault) == "validation"):
            kept.append(fault)
    return sorted(kept, key=lambda fault: -scores[fault])


def _may_be_about(fault: Fault, named: set[str]) -> bool:
    """A behavior that names a function is not about another public one."""
    around = owners(fault.trail)
    return not (named and around) or around[-1].startswith("_") or not named.isdisjoint(around)


def _clauses_around(fault: Fault) -> list[ast.AST]:
    """The statements and `except` clauses that hold a fault, the outermost first."""
    nodes = (*fault.trail, fault.node)
    return [node for node in nodes if isinstance(node, ast.stmt | ast.ExceptHandler)]


def _header(node: ast.AST) -> Iterator[ast.AST]:
    """A statement's own expressions, without the statements inside it."""
    if not isinstance(node, Function):
        yield from (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))


def _clause_stems(node: ast.AST) -> Stems:
    found = stems_of_code(*_header(node))
    if isinstance(node, ast.If) and isinstance(exit := node.body[-1], ast.Raise | ast.Return):
        found |= stems_of_code(exit)
    if _raises(node) or isinstance(node, ast.ExceptHandler):
        found |= _FAILING
    return found | _RETRYING if _is_retry_loop(node) else found


def _raises(node: ast.AST) -> bool:
    return isinstance(node.body[-1] if isinstance(node, ast.If) else node, ast.Raise)


def _is_retry_loop(node: ast.AST) -> bool:
    return isinstance(node, ast.For | ast.While) and any(type(n) is ast.Try for n in node.body)


def _parameter_stems(function: Function, fault: Fault) -> Stems:
    for name, default in defaults(function.args):
        if default in (*fault.trail, fault.node):
            return stems(name) | stems_of_code(default)
    return stems_of_code(fault.node)


def _constant_values(module: ast.Module) -> dict[str, Stems]:
    return {name: stems_of_code(value) for each in module.body for name, value in assignments(each)}
