"""Compares lists of values or names: "retried on 408, 429 and 503", or a bullet for each field."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from surfex.model.review import Conflict
from surfex.review.contradiction.code_facts import CodeFacts
from surfex.review.contradiction.spec_terms import PLACEHOLDER, Sentence, SpecTerm, SpecText
from surfex.review.contradiction.value_groups import ValueGroup, normalized

_JOINS = re.compile(r"(?: \([^()]*\))?(?:,? (?:and|or|and/or|then) |, | ?[/|] ?)(?:an? |the )?")
_PLAIN_LIST = re.compile(r"\b(?:[\w.+-]++, ){1,30}[\w.+-]++,? (?:and|or) [\w+-]+")
_CLOSED = r"\b(?:only|exactly|must be one of|(?:no|nothing) (?:other|else))\b"
_THE_REST = (
    r"^\W*(?:any|every|all|no|nothing)(?:thing)? (?:other|else)|[;,] any(?:thing)? (?:other|else)"
)
_REFUSED = r"\b(?:reject|refus|ignor|unsupported|invalid|forbid|dropp|remov|raises?\b)"


@dataclass
class _SpecList:
    """Items that the prose lists together."""

    items: list[str]
    first: SpecTerm
    places: list[SpecTerm]  # the term of each item
    is_plain_word: bool = False  # ordinary words, which may be no list of values at all

    @cached_property
    def keys(self) -> list[str]:
        return [*dict.fromkeys(map(normalized, self.items))]

    def shared(self, group: ValueGroup) -> int:
        return len({*self.keys} & {*group.keys})


def check(
    spec: SpecText, code: CodeFacts, groups: Sequence[ValueGroup]
) -> Iterator[Conflict | None]:
    lists = [each for each in _lists(spec) if not each.first.is_example_or_history]
    spec_lists = [{*each.keys} for each in lists]
    for listed in lists:
        if group := _matching_group(listed, groups, spec_lists, code):
            disagreement = (
                _extra_item(listed, group, spec, code)
                or _missing_member(listed, group, spec)
                or _wrong_order(listed, group)
                or _denied_member(listed, group, spec)
            )
            yield group.conflict_with(*disagreement) if disagreement else None
    for term in spec.asserted_terms():
        yield from _check_count(term, groups, code)


def _check_count(
    term: SpecTerm, groups: Sequence[ValueGroup], code: CodeFacts
) -> Iterator[Conflict | None]:
    """Compares the size of a group: "there are four levels"."""
    if not (term.quantity and term.follows(r"(?:there are|has|exactly|one of|defines) ")):
        return
    noun, number = term.counted_noun, term.quantity.number
    meant = [group for group in groups if group.kind == "values" and group.name_stems & noun]
    if meant and meant[0].is_closed and number not in code.numbers - {*range(10)}:
        agrees = any(len(group.members) == number for group in meant)
        yield None if agrees else meant[0].conflict_with(f"there are {term.text}", term)


def _lists(spec: SpecText) -> Iterator[_SpecList]:
    """The lists inside sentences, then those made of the starts of bullets or of table rows."""
    for sentence in spec.sentences:
        yield from _in_sentence(sentence)
    for list_line, sentences in groupby(spec.sentences, lambda each: each.statement.list_line):
        heads = list(filter(None, map(_first_term, sentences))) if list_line else []
        if len(heads) > 1:
            yield _SpecList([_item(head) for head in heads], heads[0], heads)


def _in_sentence(sentence: Sentence) -> Iterator[_SpecList]:
    runs: list[list[SpecTerm]] = []
    for term, gap in zip(sentence.terms, sentence.gaps, strict=False):
        if runs and _JOINS.fullmatch(gap) and _is_alike(term, runs[-1][-1]):
            runs[-1].append(term)
        else:
            runs.append([term])
    yield from (_SpecList([*map(_item, run)], run[0], run) for run in runs if len(run) > 1)
    for place in sentence.find(_PLAIN_LIST):
        items = re.split(r",? (?:and|or) |, ", place.text)
        yield _SpecList(items, place, [place] * len(items), is_plain_word=True)
    for place in sentence.terms:
        items = re.findall(r"[\"'](\w+)[\"']:", place.text)
        if place.text.startswith("{") and len(items) > 1:
            yield _SpecList(items, place, [place] * len(items))


def _is_alike(one: SpecTerm, other: SpecTerm) -> bool:
    return one.is_delimited == other.is_delimited and (
        one.is_delimited or one.text.isalpha() == other.text.isalpha()
    )


def _first_term(sentence: Sentence) -> SpecTerm | None:
    """The term or the lone word that a bullet or a table row starts with."""
    cells = sentence.statement.cells
    opening = f"{cells[0][0]}: " if cells else ""
    if sentence.terms and sentence.gaps[0] == opening:
        return sentence.terms[0]
    alone = re.match(rf"{re.escape(opening)}([\w.+-]*\w)(?:$|[:;] | \()", sentence.gaps[0])
    return alone and sentence.word(0, *alone.span(1))


def _item(term: SpecTerm) -> str:
    if term.quantity and (not term.is_delimited or not term.quantity.unit):
        return f"{term.quantity.number:.15g}"
    return term.name if re.fullmatch(r"[A-Z]\w+\.[A-Z_]+", term.text) else term.literal


def _matching_group(
    listed: _SpecList, groups: Sequence[ValueGroup], spec_lists: list[set[str]], code: CodeFacts
) -> ValueGroup | None:
    """The group in the code that a list is about: it must have half of the list's items.

    An equal group is preferred. So is one of the same size, for a list that claims to be complete,
    unless another list in the spec spells that group out.
    """
    scope = code.scope(listed.first.sentence.topics)

    def rank(group: ValueGroup) -> tuple[bool, int, int]:
        is_named = bool(group.name_stems & listed.first.sentence.stems) or group.site.node in scope
        is_unlisted = {*group.keys} not in spec_lists and len(group.keys) == len(listed.keys)
        is_same = {*group.keys} == {*listed.keys} or (
            is_named and is_unlisted and _claims_to_be_complete(listed)
        )
        return is_same, listed.shared(group), -abs(len(group.keys) - len(listed.keys))

    least = max(1 + listed.is_plain_word, len(listed.keys) // 2)
    return max((g for g in groups if listed.shared(g) >= least), key=rank, default=None)


_Disagreement = tuple[str, SpecTerm] | None  # what the spec says, and where


def _extra_item(
    listed: _SpecList, group: ValueGroup, spec: SpecText, code: CodeFacts
) -> _Disagreement:
    """An item that the group lacks, if it replaces a member or is nowhere in the code."""
    if _is_negative(listed, group):
        return None
    absent = [member for member in group.members if normalized(member) not in listed.keys]
    is_swapped = len(absent) == 1 and len(group.keys) == len(listed.keys)
    is_swapped &= len(listed.keys) > 2 or (
        _claims_to_be_complete(listed) and group.kind == "values"
    )
    has_unnamed_member = any(not spec.has_name(member) for member in absent)
    if not (is_swapped or has_unnamed_member) and (
        listed.is_plain_word or listed.shared(group) < 2
    ):
        return None
    if not (group.is_closed or has_unnamed_member):
        return None
    for item, place in zip(listed.items, listed.places, strict=True):
        is_extra = normalized(item) not in group.keys and not re.fullmatch(
            r"\dxx|None|.*\(.*", item
        )
        if is_extra and (is_swapped or not _occurs_in_code(item, code)):
            return f"{item} is one of {', '.join(listed.items)}", place
    return None


def _is_negative(listed: _SpecList, group: ValueGroup) -> bool:
    """Whether the list may be of things that the code refuses or leaves out."""
    left, right = listed.first.text_around()
    if listed.first.follows(r"(?:\bnot|never|\bno|except|other than|neither|without)\b[\w ]{0,20}"):
        return True
    is_bad = re.search(rf"{_REFUSED}|\bnot\b|never", f"{left} {right}".split(PLACEHOLDER)[-1], re.I)
    return (
        bool(is_bad)
        and 2 * listed.shared(group) <= len(listed.keys)
        and not _claims_to_be_complete(listed)
    )


def _occurs_in_code(item: str, code: CodeFacts) -> bool:
    """Whether the code has an item anywhere. `status >= 500` counts as having 503."""
    if re.fullmatch(r"[\d.]+", item) and item.count(".") < 2 and item != ".":
        number = float(item)
        limits = (actual.value for actual in code.single_values if actual.cut)
        ranges = (value for value in code.values if isinstance(value, tuple))
        if number in code.numbers or any(number in each for each in ranges):
            return True
        return any(number // 100 == n // 100 > 0 for n in limits)
    spellings = (item, item.rpartition(".")[2], normalized(item), normalized(item).upper())
    return any(each in code.vocabulary for each in spellings)


def _missing_member(listed: _SpecList, group: ValueGroup, spec: SpecText) -> _Disagreement:
    """A member that the list lacks. That contradicts only a list that claims to be complete."""
    following = spec.sentences[spec.sentences.index(listed.places[-1].sentence) :][:2]
    is_whole = _claims_to_be_complete(listed) or any(each.matches(_THE_REST) for each in following)
    if not is_whole or group.kind == "parameters" or listed.shared(group) < len(listed.keys):
        return None
    if group.kind == "fields" and not listed.first.sentence.matches(r"exactly|only the|no other"):
        return None
    if all(not m or spec.has_word(m) or normalized(m) in listed.keys for m in group.members):
        return None
    is_range = len(group.members) > 12 or spec.has_word("5xx")
    return None if is_range else (f"only {', '.join(listed.items)}", listed.first)


def _claims_to_be_complete(listed: _SpecList) -> bool:
    left, _ = listed.first.text_around()
    before = f"{listed.first.sentence.statement.intro} {left}"
    return bool(re.search(_CLOSED, before, re.I)) or listed.places[-1].precedes(r"(?: \w+)? only\b")


def _wrong_order(listed: _SpecList, group: ValueGroup) -> _Disagreement:
    is_ordered = listed.first.sentence.matches(r"in (?:that|this|the following) order|, in order")
    ours = [each for each in group.keys if each in listed.keys]
    if is_ordered and group.is_ordered and len(ours) == len(listed.keys) and ours != listed.keys:
        return f"the order is {', '.join(listed.items)}", listed.first
    return None


def _denied_member(listed: _SpecList, group: ValueGroup, spec: SpecText) -> _Disagreement:
    """A member that the spec says is not one: "a 422 is never retried"."""
    if listed.first.is_negated or group.kind != "values":
        return None
    for term in spec.asserted_terms():
        item = normalized(_item(term))
        is_denied = term.precedes(r"(?: \w+)? (?:is|are) (?:never|not) ")
        is_same_rule = group.name_stems & term.clause_stems & listed.first.clause_stems
        if is_denied and is_same_rule and item in group.keys and item not in listed.keys:
            return f"{term.text} is left out", term
    return None
