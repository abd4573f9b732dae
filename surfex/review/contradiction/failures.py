"""Compares what happens on failure: which error is raised, or whether one is raised at all.

A *rival* is an exit in the code that may be there instead of the one that the spec states.
"""

import ast
import builtins
import re
from collections.abc import Iterator

from surfex.model.review import Conflict
from surfex.review.contradiction.code_facts import CodeFacts
from surfex.review.contradiction.exits import (
    UNKNOWN_ERROR,
    Exit,
    ancestry,
    calls_unseen_code,
    exits,
    is_error,
    is_undefined,
    may_raise_implicitly,
)
from surfex.review.contradiction.spec_terms import PLACEHOLDER, SpecTerm, SpecText
from surfex.review.stems import Stems, stems
from surfex.runs.trials.syntax import Function, name_of

_FEW = 5  # among more exits than this, one will be of another type by chance
_RAISING = r"(?:rais(?:e|es|ing)|throws?|(?:fail|abort|reject|refus)\w*(?: \w+)? with) (?:an? )?"
_NOT_RAISED = (
    r"\b(?:catch(?:es|ing)?|wraps?|swallows?|ignores?|converts?|translates?|turns?|handles?|lets|from"
    r"|subclass(?:es)?(?: of)?|extends?|cause is|underlying|original|retr\w+(?: on)?|kind of|also"
    r"|(?:never|not|n't|no|without)(?: \w+){0,2})(?: (?:an?|the|any|only))? (?:\0(?:,| or| and) )*"
    rf"|\b(?:(?:if|when|whenever) (?:[\w\0]+ ){{1,3}}|that |which ){_RAISING}"
)
_HANDLED = (
    r"(?:(?:,| or| and) \0)*(?: (?:from|raised by|in) [\w\0 ]{1,30}?)?"
    r" (?:(?:is|are) (?:caught|wrapped|swallowed|ignored|retried|logged|converted|translated|turned"
    r"|never|not|re-?raised as|treated|chained|kept|reported as|the base|a subclass)|becomes?|never"
    r"|propagates?|inherits|derives|extends|subclasses|carries|has)\b"
)
_RETURNING = r"(?<!not )(?<!never )(?<!n't )\b(?:returns?|gives?|yields?|result is|gets?) "
_NO_ERROR = re.compile(r"never raises|does not raise|silently (?:ignor|skip)\w+|not an error|no-op")


def check(spec: SpecText, code: CodeFacts) -> Iterator[Conflict | None]:
    failures = _FailureChecker(spec, code)
    for term in spec.asserted_terms():
        if term in failures.errors:
            yield from failures.check_error(term)
        elif term.text in ("None", "False") and term.follows(_RETURNING):
            yield from failures.check_return(term)
    for sentence in spec.sentences:
        for term in sentence.find(_NO_ERROR):
            yield from failures.check_no_error(term)


class _FailureChecker:
    def __init__(self, spec: SpecText, code: CodeFacts) -> None:
        self._code, self._exits = code, list(exits(code))
        self.errors = [term for term in spec.terms if self._is_error(term)]

    def check_error(self, term: SpecTerm) -> Iterator[Conflict | None]:
        """Checks what the spec says of an error: its base, that it is raised, or that it exists."""
        if term.follows(r"\0,? (?:is |which is )?(?:a subclass of|a kind of|derives from) "):
            yield from self._check_base(term)
        elif not (term.follows(_NOT_RAISED) or term.precedes(_HANDLED)):
            yield from self._check_raised(term)
        elif term.follows("catch ") and is_undefined(term.name, self._code):
            for rival in self._unnamed_raises(term)[:1]:
                yield self._conflict(f"there is a `{term.name}`", term, rival)

    def check_return(self, term: SpecTerm) -> Iterator[Conflict]:
        """ "Returns `None`" is contradicted if the code cannot return that, and raises."""
        nodes = self._code.scope(term.sentence.topics)
        if not any(_may_return(node, term.text) for node in nodes):
            unnamed = self._unnamed_raises(term)
            if rival := max(unnamed, key=lambda e: len(e.stems & term.clause_stems), default=None):
                yield self._conflict(f"`{term.text}` is returned", term, rival)

    def check_no_error(self, term: SpecTerm) -> Iterator[Conflict]:
        """ "Never raises" is contradicted if the code only raises, and in that very case."""
        is_of_one_type = term.after.startswith(f" {PLACEHOLDER}")
        only_raises = all(each.raises for each in self._exits_for(term))
        if only_raises and not (term.is_example_or_history or is_of_one_type):
            for rival in [e for e in self._unnamed_raises(term) if e.stems & term.clause_stems][:1]:
                yield self._conflict(f'"{term.text}"', term, rival)

    def _check_base(self, base: SpecTerm) -> Iterator[Conflict | None]:
        error = base.sentence.terms[base.before.count(PLACEHOLDER) - 1].name
        for site in self._code.definitions.get(error, [])[:1]:
            bases = list(ancestry(error, self._code))
            if UNKNOWN_ERROR in bases:
                says, holds = f"`{error}` is a `{base.name}`", f"its base is `{bases[1]}`"
                conflict = Conflict(says, base.location, holds, site.location)
                yield None if base.name in bases else conflict

    def _check_raised(self, term: SpecTerm) -> Iterator[Conflict | None]:
        in_scope, condition = self._exits_for(term), _condition(term)
        matching = [each for each in in_scope if each.is_a(term.name)]
        rival = self._best_rival([each for each in in_scope if each not in matching], condition)
        instead: list[Exit] = []
        if matching:
            # The code raises that error, but perhaps another one in the case that the spec means.
            if rival and _fits_better(rival, matching, condition):
                instead.append(rival)
            if self._has_two_causes(term, matching):
                instead += self._unnamed_raises(term)
        else:
            for each in in_scope:
                if term.name in each.catches and _could_be_meant(each, in_scope, condition):
                    instead.append(each)
            if rival and self._replaces(rival, term, in_scope):
                instead.append(rival)
        if instead:
            yield self._conflict(f"`{term.name}` is raised", term, instead[0])
        elif matching:
            yield None

    def _best_rival(self, exits: list[Exit], condition: Stems) -> Exit | None:
        """The unit's own exit with most words of the condition. On a tie, one that raises."""
        own = [each for each in exits if each.site.node in self._code.own]
        rivals = [each for each in own if not self._is_explained_elsewhere(each, condition)]
        return max(
            rivals, key=lambda each: (len(each.stems & condition), bool(each.raises)), default=None
        )

    def _has_two_causes(self, term: SpecTerm, matching: list[Exit]) -> bool:
        """Whether one sentence gives two causes for an error that has only one."""
        twins = [each for each in term.sentence.terms if each.name == term.name]
        return len(twins) > 1 and [each.raises for each in matching] == [term.name]

    def _is_error(self, term: SpecTerm) -> bool:
        is_class = bool(re.fullmatch(r"[A-Z]\w*[a-z]\w*", term.name))
        return is_class and (is_error(term.name, self._code) or term.follows(_RAISING))

    def _exits_for(self, term: SpecTerm) -> list[Exit]:
        scope = self._code.scope(term.sentence.topics)
        return [each for each in self._exits if each.site.node in scope]

    def _unnamed_raises(self, term: SpecTerm) -> list[Exit]:
        """The errors that the unit's own code raises, and its section does not name."""
        named = {error.name for error in self.errors}
        in_scope = (each for each in self._exits_for(term) if each.site.node in self._code.own)
        return [
            each
            for each in in_scope
            if each.raises not in (None, UNKNOWN_ERROR) and not named & each.error_types
        ]

    def _is_explained_elsewhere(self, exit: Exit, spec_stems: Stems) -> bool:
        """Whether the spec names this exit's error too, for a case that fits it as well."""
        others = (_condition(each) for each in self.errors if each.name == exit.raises)
        return any(len(exit.stems & other) >= len(exit.stems & spec_stems) for other in others)

    def _replaces(self, rival: Exit, term: SpecTerm, in_scope: list[Exit]) -> bool:
        """Whether an exit is there instead of an error that the code does not raise itself."""
        code, spec_stems = self._code, _condition(term)
        sites = list(code.scope(term.sentence.topics).values())
        shared = len(rival.stems & spec_stems)
        is_overridden = rival.is_stub and not hasattr(builtins, term.name)
        out_of_sight = code.vocabulary.raised - {each.raises for each in self._exits}
        if is_overridden or term.name in out_of_sight:
            return False
        # Where code that was not parsed may raise the error, more shared words are needed.
        if not rival.raises and calls_unseen_code(sites, code):
            return shared > 2
        if may_raise_implicitly(term.name, sites, code):
            return shared > 0
        return _could_be_meant(rival, in_scope, spec_stems)

    def _conflict(self, says: str, term: SpecTerm, exit: Exit) -> Conflict:
        does = f"raises `{exit.raises}`" if exit.raises else f"has `{exit.site.source}`"
        holds = f"`{self._code.qualified(exit.site)}` {does}"
        return Conflict(says, term.location, holds, exit.site.location)


def _condition(term: SpecTerm) -> Stems:
    """The stems that say when an error is raised. With two in a sentence, each has its phrase."""
    others = (each for each in term.sentence.terms if each is not term)
    has_twin = any(re.fullmatch(r"(?>(?:[A-Z]+[a-z]+){2,})", each.name) for each in others)
    spec_stems = term.phrase_stems if has_twin and len(term.phrase_stems) > 1 else term.clause_stems
    is_missing = re.search(r"not (?:in|found|exist)|no such", " ".join(term.text_around()))
    return spec_stems - stems("exist") | stems("missing") if is_missing else spec_stems


def _could_be_meant(exit: Exit, in_scope: list[Exit], spec_stems: Stems) -> bool:
    """Among few exits any may be the one meant. Among many it must share a word with the spec."""
    return len(in_scope) <= _FEW or bool(exit.stems & spec_stems)


def _fits_better(rival: Exit, matching: list[Exit], spec_stems: Stems) -> bool:
    """Whether the rival has all the spec's words that the matching exits have, and more."""
    theirs = spec_stems & frozenset().union(*(each.stems for each in matching))
    is_known = all(each.raises != UNKNOWN_ERROR for each in matching)
    return bool(rival.raises) and is_known and theirs < spec_stems & rival.stems


def _may_return(node: ast.AST, value: str) -> bool:
    match node, value:
        case ast.Return(), _ if value in ast.unparse(node):
            return True
        case ast.Return(value=returned), "None":
            return not returned or name_of(returned) in ("get", "match", "search")
        case ast.Return(value=returned), "False":
            return isinstance(returned, ast.Compare | ast.BoolOp | ast.UnaryOp | ast.Call)
    falls_off = isinstance(node, Function) and not isinstance(
        node.body[-1], ast.Return | ast.Raise | ast.Try
    )
    return value == "None" and falls_off
