"""Which changes to the code bear on which behavior, by the words that they share."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from math import log

from surfex.review.mutation.mutants import Mutant
from surfex.review.prose import CODE_SPAN
from surfex.review.syntax import Function, assignments, defaults, is_logging, owners
from surfex.review.words import Words, words, words_in, words_of_prose

_FAILING = words("raise error fail reject refuse invalid")
_RETRYING = words("retry attempt again")


class Ties:
    def __init__(self, mutants: Sequence[Mutant]) -> None:
        self._mutants = mutants
        self._values = cache(_constant_values)
        self._words = {mutant: self._words_of(mutant) for mutant in mutants}
        self._uses = Counter(word for own, around in self._words.values() for word in own | around)
        self._functions = {name for mutant in mutants for name in owners(mutant.trail)}

    def of(self, behaviors: Sequence[str]) -> Iterator[list[Mutant]]:
        """Each one's changes, the closest first.

        Sharing no word, a behavior still stands for a function if it is the first to name it. If
        it is the only one, it stands for the helpers in that function's file too.
        """
        introduced: set[str] = set()
        for behavior in behaviors:
            spans = (found["code"].partition("(")[0] for found in CODE_SPAN.finditer(behavior))
            named = {span.rpartition(".")[2] for span in spans} & self._functions
            candidates = [mutant for mutant in self._mutants if _may_serve(mutant, named)]
            new, introduced = named - introduced, introduced | named
            whole = [mutant for mutant in candidates if new & {*owners(mutant.trail)}]
            if len(behaviors) == 1:
                files = {mutant.excerpt.path for mutant in whole or candidates}
                whole = [mutant for mutant in candidates if mutant.excerpt.path in files]
            said = words_of_prose(behavior) - words(" ".join(sorted(named)))
            yield self._closest(candidates, said) or whole

    def _closest(self, candidates: list[Mutant], said: Words) -> list[Mutant]:
        scores = {mutant: self._score(mutant, said) for mutant in candidates}
        best = max(scores.values(), default=0)
        close = [mutant for mutant in candidates if scores[mutant] > best / 2]
        return sorted(close, key=lambda mutant: -scores[mutant])

    def _score(self, mutant: Mutant, said: Words) -> float:
        """A word counts for more the fewer changes have it, and double in the changed statement."""
        own, around = self._words[mutant]
        shared = sorted((own | around) & said)
        return sum(
            (1 + (word in own)) * log(1 + len(self._words) / self._uses[word]) for word in shared
        )

    def _words_of(self, mutant: Mutant) -> tuple[Words, Words]:
        """Those of the changed statement, and those of the conditions and definitions around it."""
        *outer, statement = (n for n in (*mutant.trail, mutant.node) if _is_clause(n))
        if isinstance(statement, Function):
            outer.append(statement)
            own = words("default") | _parameter(statement, mutant)
        else:
            own = _clause_words(statement)
        values = self._values(mutant.trail[0])
        used = (n.id for part in _header(statement) for n in ast.walk(part) if type(n) is ast.Name)
        own = own.union(*(values.get(name, ()) for name in used))
        return own, words(" ".join(owners((*outer,)))).union(*map(_clause_words, outer))


def area(mutant: Mutant) -> str:
    """The sort of code that a change is in."""
    *outer, statement = (node for node in (*mutant.trail, mutant.node) if _is_clause(node))
    if isinstance(statement, ast.Expr) and is_logging(statement.value):
        return "logging"
    if any(map(_is_retry_loop, (*outer, statement))):
        return "retry"
    if any(isinstance(node, ast.ExceptHandler) for node in (*outer, statement)):
        return "error_mapping"
    if _raises(statement):
        return "validation"
    return "results" if mutant.probe[1] else "defaults"


def _may_serve(mutant: Mutant, named: set[str]) -> bool:
    """A behavior that names a function is not about another public one."""
    around = owners(mutant.trail)
    return not (named and around) or around[-1].startswith("_") or not named.isdisjoint(around)


def _is_clause(node: ast.AST) -> bool:
    return isinstance(node, ast.stmt | ast.ExceptHandler)


def _header(node: ast.AST) -> Iterator[ast.AST]:
    """A statement without the statements inside it."""
    if not isinstance(node, Function):
        yield from (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))


def _clause_words(node: ast.AST) -> Words:
    found = words_in(*_header(node))
    if isinstance(node, ast.If) and isinstance(exit := node.body[-1], ast.Raise | ast.Return):
        found |= words_in(exit)
    if _raises(node) or isinstance(node, ast.ExceptHandler):
        found |= _FAILING
    return found | _RETRYING if _is_retry_loop(node) else found


def _raises(node: ast.AST) -> bool:
    return isinstance(node.body[-1] if isinstance(node, ast.If) else node, ast.Raise)


def _is_retry_loop(node: ast.AST) -> bool:
    return isinstance(node, ast.For | ast.While) and any(type(n) is ast.Try for n in node.body)


def _parameter(function: Function, mutant: Mutant) -> Words:
    nodes = (*mutant.trail, mutant.node)
    ours = ((name, default) for name, default in defaults(function.args) if default in nodes)
    return next((words(name) | words_in(default) for name, default in ours), words_in(mutant.node))


def _constant_values(module: ast.Module) -> dict[str, Words]:
    return {name: words_in(value) for each in module.body for name, value in assignments(each)}
