"""Compares defaults, limits and other single values.

Each value in the spec gets a score, its *fit*, against each value in the code, by the words and the
role that they share. A *rival* is a value in the code that differs from it. The spec is
contradicted if a rival fits clearly better than any equal value, and is not itself stated elsewhere
in the spec. The weights were tuned on `tests/review/pairs`.
"""

import ast
import re
from collections.abc import Iterator
from math import inf, log2

from surfex.model.review import Conflict
from surfex.review.contradiction.code_facts import CodeFacts
from surfex.review.contradiction.code_values import CodeValue
from surfex.review.contradiction.constants import STATUSES, is_number
from surfex.review.contradiction.quantities import Quantity
from surfex.review.contradiction.spec_terms import SpecText
from surfex.review.contradiction.stated_values import StatedValue, stated_values
from surfex.review.stems import stems

_ENOUGH = 2  # the fit that a rival needs, and its lead over an equal value
_FEW = 3  # among more rivals than this, one will fit by chance
_GENERIC = stems("max min limit default len size num value time total")

_Fits = list[tuple[float, CodeValue]]
# For each expression in the code: the equal value in the spec that fits it best, and that fit.
_BestStatements = dict[ast.AST, tuple[float, StatedValue | None]]
_UNSTATED = (-inf, None)


def check(spec: SpecText, code: CodeFacts) -> Iterator[Conflict | None]:
    fits = {stated: _fits(stated, code) for stated in stated_values(spec, code)}
    best_statements: _BestStatements = {}
    for stated in fits:
        for fit, actual in fits[stated]:
            if _agrees(stated, actual) and fit >= best_statements.get(actual.origin, _UNSTATED)[0]:
                best_statements[actual.origin] = fit, stated
    for stated in fits:
        if not stated.term.is_example_or_history:
            yield from _check_value(stated, fits[stated], best_statements, code)


def _check_value(
    stated: StatedValue, fits: _Fits, best_statements: _BestStatements, code: CodeFacts
) -> Iterator[Conflict | None]:
    equal = [(fit, actual) for fit, actual in fits if _agrees(stated, actual)]
    occurs = _occurs(stated, code)
    agreement = [
        fit + _agreement_bonus(stated, best_statements[actual.origin][1]) for fit, actual in equal
    ]
    rivals = []
    for fit, actual in fits:
        # A value that the spec states correctly elsewhere is a rival only if it fits far better.
        fit_elsewhere, _ = best_statements.get(actual.origin, _UNSTATED)
        if fit >= fit_elsewhere + _ENOUGH and _can_rival(stated, actual):
            rivals.append((fit, actual))
    rival = _best_rival(rivals, max(0, *agreement, occurs and not equal) + _ENOUGH)
    if rival and not _is_derived(stated, rival, code):
        holds = f"{code.label(rival)} is {rival.value!r}"
        yield Conflict(str(stated), stated.term.location, holds, rival.constant.origin.location)
    elif equal or occurs:
        yield _check_boundary(stated, [actual for _, actual in equal if actual.cut], code)


def _agreement_bonus(stated: StatedValue, best: StatedValue | None) -> float:
    """An equal number is seldom chance, unless another value in the spec fits it better."""
    return -1.5 if best is not stated else 1.5 * isinstance(stated.value, Quantity)


def _best_rival(rivals: _Fits, to_beat: float) -> CodeValue | None:
    """The best fit, if it reaches `to_beat`. A clear lead adds to it, and many rivals subtract."""
    if not rivals:
        return None
    fit, rival = max(rivals, key=lambda pair: pair[0])
    peers = {actual.origin for each, actual in rivals if each > fit - 1}
    crowd = max(0, log2(len({actual.value for _, actual in rivals}) / _FEW))
    return rival if fit + 0.5 * (len(peers) == 1) - crowd >= to_beat else None


def _fits(stated: StatedValue, code: CodeFacts) -> _Fits:
    """The code's values of the stated value's type, and how well each fits it."""
    scope = code.scope(stated.term.sentence.topics)

    def remoteness(actual: CodeValue) -> int:
        return 2 * (actual.site.node not in scope) + (actual.site.node not in code.own)

    is_numeric = isinstance(stated.value, Quantity)
    return [
        (_word_fit(stated, actual) + _role_fit(stated, actual) - remoteness(actual), actual)
        for actual in code.single_values
        if (is_number(actual.value) if is_numeric else type(actual.value) is type(stated.value))
    ]


def _word_fit(stated: StatedValue, actual: CodeValue) -> float:
    spec_stems = stated.term.sentence.stems
    near = actual.stems & stated.near
    far = (actual.stems & spec_stems) - near - _GENERIC
    is_named = actual.name.strip("-") in (each.name.strip("-") for each in stated.term.neighbours)
    names_its_function = not spec_stems.isdisjoint(stems(" ".join(actual.site.owners)))
    return len(near) + len(near - _GENERIC) + is_named + (min(2, len(far)) + names_its_function) / 2


def _role_fit(stated: StatedValue, actual: CodeValue) -> float:
    fit = 0.0
    if (stated.is_default and actual.is_default) or (stated.is_limit and actual.is_limit):
        fit = 1.5
    elif stated.is_default_or_limit and (actual.is_default or actual.is_limit):
        fit = -1
    if isinstance(stated.value, Quantity):
        are_statuses = actual.name == "status" and stated.value.number in STATUSES
        fit += stated.value.fit(actual.stems) + 1.5 * are_statuses
    return fit


def _agrees(stated: StatedValue, actual: CodeValue) -> bool:
    if isinstance(stated.value, bool):
        return stated.value is actual.value
    if isinstance(stated.value, str):
        spellings = (
            actual.value,
            actual.value.strip(),
            repr(actual.value)[1:-1],
            *actual.constant.names,
        )
        return _letters_and_digits(stated.value) in map(_letters_and_digits, spellings)
    beyond = stated.value.number - actual.value
    step = {"above": 1, "below": -1, None: 0}[actual.cut]  # `x > 4` is "at least 5"
    is_same_cut = (
        abs(beyond) == 1 if actual.name == "range" else stated.cut != actual.cut and beyond == step
    )
    return is_same_cut or stated.value.equals(actual.value, actual.stems)


def _letters_and_digits(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower()) or text


def _can_rival(stated: StatedValue, actual: CodeValue) -> bool:
    """Whether the two could be about the same thing, and differ."""
    if _agrees(stated, actual):
        return False
    if isinstance(stated.value, Quantity):
        return _can_rival_number(stated, stated.value, actual)
    if isinstance(stated.value, str):
        return bool(actual.value) and _can_rival_text(stated, actual)
    is_inverted = re.match(r"-*(?:no|dis|skip|un|ignore)", actual.name)
    named = stems(actual.name) - stems("enable use allow is")
    return not is_inverted and bool(named) and named <= stated.term.clause_stems


def _can_rival_text(stated: StatedValue, actual: CodeValue) -> bool:
    is_named = bool(actual.stems & stated.term.clause_stems - _GENERIC)
    if stated.is_plain_word:
        is_word = actual.value.isalpha() and len(actual.value) > 3
        return is_named and is_word and stems(actual.value).isdisjoint(stated.term.sentence.stems)
    if is_named:
        return actual.is_default or stated.is_the_default or not stated.is_default
    return actual.is_default and stated.is_default and not actual.is_local


def _can_rival_number(stated: StatedValue, quantity: Quantity, actual: CodeValue) -> bool:
    has_meaning = bool(quantity.unit) or stated.is_default_or_limit
    if actual.role == "unnamed" and not (quantity.number and has_meaning):
        return False
    if _is_status(stated, quantity):
        is_status = actual.value in STATUSES and not actual.is_limit
        return is_status and not stated.term.precedes(r"(?: \w+){0,2} (?:never|not)")
    is_zero_or_one = type(actual.value) is int and min(abs(actual.value), quantity.number) <= 1
    if is_zero_or_one and not quantity.unit:
        # Code and prose are both full of these, so only a lower limit or a default counts.
        is_floor = actual.cut is not None and stated.is_floor and quantity.number > 0
        return is_floor or (stated.is_the_default and actual.role == "default")
    if quantity.fit(actual.stems) > 0 or stated.is_the_default:
        return True
    # The less that ties the two numbers together, the nearer they must be.
    if actual.stems & stated.near - _GENERIC:
        return quantity.is_within(100, actual.value)
    return (has_meaning or actual.name == "status") and quantity.is_within(12, actual.value)


def _is_status(stated: StatedValue, quantity: Quantity) -> bool:
    is_bare = not (quantity.unit or stated.cut or stated.is_floor or stated.is_the_default)
    is_noun = stated.term.follows(r"(?:\b(?:a|on|or|and|status|code)|\0,?|^) ?")
    return quantity.number in STATUSES and is_bare and is_noun


def _occurs(stated: StatedValue, code: CodeFacts) -> bool:
    """Whether the code has the value anywhere, even with no name."""
    if isinstance(stated.value, Quantity):
        return any(map(stated.value.equals, code.numbers))
    return isinstance(stated.value, str) and stated.value in code.vocabulary


def _is_derived(stated: StatedValue, rival: CodeValue, code: CodeFacts) -> bool:
    """Whether the number follows from the code: 3 retries make 4 attempts, or a list has 4."""
    if not isinstance(stated.value, Quantity):
        return False
    number, tries = stated.value.number, stems("attempt retry")
    if abs(number - rival.value) == 1 and rival.stems & tries:
        counted = stated.term.counted_noun & tries or stated.near & tries
        return "total" in stated.near or (bool(counted) and counted.isdisjoint(rival.stems))
    sizes = {len(value) for value in code.values if isinstance(value, tuple)}
    is_tied = (
        stated.is_default_or_limit or stated.value.unit or rival.stems & stated.term.counted_noun
    )
    return number in sizes and not is_tied


def _check_boundary(stated: StatedValue, cuts: list[CodeValue], code: CodeFacts) -> Conflict | None:
    """Finds "more than 500" in the spec over `>= 500` in the code: the number itself differs."""
    quantity = stated.value
    if not (isinstance(quantity, Quantity) and stated.cut and cuts):
        return None
    for actual in cuts:
        is_exact = quantity.equals(actual.value, actual.stems)
        if actual.cut == stated.cut or not (is_exact and actual.checks_argument):
            return None
    says = f"the limit falls just {stated.cut} {stated.term.text}"
    holds = f"`{code.qualified(cuts[0].site)}` tests `{cuts[0].site.source}`"
    return Conflict(says, stated.term.location, holds, cuts[0].site.location)
