"""The single values that a spec states, and whether each is stated as a default or a limit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from surfex.review.contradiction.code_facts import CodeFacts
from surfex.review.contradiction.code_values import Cut
from surfex.review.contradiction.quantities import Quantity
from surfex.review.contradiction.spec_terms import Sentence, SpecTerm, SpecText
from surfex.review.stems import Stems, stems

_DEFAULT = (
    r"default|fall(?:s|ing)? ?back|unless|omit|sets? none|assume"
    r"|(?:not|n't) (?:given|set|specified|passed|supplied|provided)"
    r"|missing|unset|absent|out of the box|left out|\b(?:with|given?s?|if|when) no (?!other)"
)
_DEFAULT_BEFORE = (
    r"(?:default(?:s|ing)? to|default(?: [\w\0]+){0,4}(?: is|:)|default(?: of)?|back to|assumes?) "
)
_DEFAULT_AFTER = (
    r"(?: \w+){0,2},? (?:\(?(?:the|by|is the|as the) default|\(default\)|unless|is used"
    r"|(?:if|when) (?:not|omitted|unset))"
)
_STATED = r"\b(?:is|are|always|called|named|uses?|as|with|to|in) "

_LIMIT = r"\b(?:max|min|limit|cap|within|clamp|truncat|cut|exceed|up to|than|most|least)"
_TO = r" ?(?:[-\u2013]|to) ?"
_MORE = "more|greater|larger|longer|bigger|higher|older|heavier"
_LESS = "less|fewer|smaller|shorter|lower|younger"
_CUT_BEFORE: dict[Cut, str] = {
    "above": rf"(?:at most|up to|(?:{_MORE}) than|\bover|above|exceed\w*|beyond|maximum of) ",
    "below": rf"(?:at least|(?:{_LESS}) than|\bunder|below|minimum of) ",
}
_CUT_AFTER: dict[Cut, str] = {
    "above": rf"(?: \w+)? or (?:{_LESS}|below|under)\b",
    "below": rf"(?: \w+)? (?:or (?:{_MORE}|above|over)|and (?:up|over))\b",
}

_PLAIN_VALUE = re.compile(
    r"(?:\b(?:is|are|to|default|by|with)|:)(?: turned| switched| an?)? ([A-Za-z]+)"
    r"(?= by\b| unless| and|[.,;)]|$)"
)
_SPELLED: dict[str, bool | str] = {
    **dict.fromkeys(("true", "on", "enabled", "yes"), True),
    **dict.fromkeys(("false", "off", "disabled", "no"), False),
    "comma": ",",
    "semicolon": ";",
    "colon": ":",
    "tab": "\t",
    "space": " ",
    "pipe": "|",
    "hyphen": "-",
    "dash": "-",
    "underscore": "_",
    "slash": "/",
    "newline": "\n",
}


@dataclass(eq=False)
class StatedValue:
    term: SpecTerm
    value: Quantity | str | bool
    is_plain_word: bool = False  # an ordinary word, which may be no value at all

    def __str__(self) -> str:
        role = "default " if self.is_default else "limit " if self.cut else ""
        return role + self.term.text

    @cached_property
    def is_default(self) -> bool:
        """Whether its clause is about defaults."""
        return self._clause_says(_DEFAULT)

    @cached_property
    def is_the_default(self) -> bool:
        """Whether the words beside it call it the default, as in "defaults to 3"."""
        return self.term.follows(_DEFAULT_BEFORE) or self.term.precedes(_DEFAULT_AFTER)

    @cached_property
    def is_limit(self) -> bool:
        return bool(self.cut) or self.is_floor or self._ends_range or self._clause_says(_LIMIT)

    @property
    def is_floor(self) -> bool:
        return self.cut == "below" or self._starts_range

    @property
    def is_default_or_limit(self) -> bool:
        return self.is_default or self.is_limit

    @cached_property
    def cut(self) -> Cut | None:
        """Where the limit falls: "at most 5" cuts just above 5, and "at least 5" just below."""
        if self.term.sentence.matches("inclusive") and (self._starts_range or self._ends_range):
            return "below" if self._starts_range else "above"
        if self._starts_range:
            return None
        for cut, pattern in _CUT_AFTER.items():
            if self.term.precedes(pattern):
                return cut
        for cut, pattern in _CUT_BEFORE.items():
            if self.term.follows(pattern):
                return cut
        return None

    @cached_property
    def near(self) -> Stems:
        """The stems of its phrase, plus those implied: "at most 5 bytes" adds max and len."""
        implied = {"above": "max", "below": "min", None: ""}[self.cut]
        is_length = self.term.precedes(r"(?: \w+)? (?:char|byte|letter|item|digit)")
        return self.term.phrase_stems | stems(f"{implied} {'len' * is_length}")

    @property
    def _starts_range(self) -> bool:
        return self.term.precedes(rf"{_TO}\0") or self.term.follows("between ")

    @property
    def _ends_range(self) -> bool:
        return self.term.follows(rf"\0{_TO}|between \0 and ")

    def _clause_says(self, pattern: str) -> bool:
        text = " ".join((self.term.sentence.statement.intro, *self.term.text_around()))
        of_others = r"\([^()]*\0[^()]*\)"  # in "(default 2) on 408", 408 is no default
        return bool(re.search(pattern, re.sub(of_others, "", text), re.IGNORECASE))


def stated_values(spec: SpecText, code: CodeFacts) -> Iterator[StatedValue]:
    for sentence in spec.sentences:
        yield from filter(None, (_stated_value(term, code) for term in sentence.terms))
        yield from _plain_defaults(sentence)


def _stated_value(term: SpecTerm, code: CodeFacts) -> StatedValue | None:
    """Any number is a value. Other text is one only if it is said to be some setting's value."""
    if term.quantity:
        return StatedValue(term, term.quantity)
    is_condition = term.follows(r"\b(?:if|when) \0 is ")
    if is_condition or _is_code(term, code):
        return None
    is_boolean = term.text.lower() in ("true", "false")
    stated = StatedValue(term, _SPELLED[term.text.lower()] if is_boolean else term.literal)
    is_stated = term.is_delimited and term.follows(_STATED) and not term.is_negated
    is_string_literal = term.literal != term.text
    if stated.is_the_default or (is_stated and (stated.is_default or is_string_literal)):
        return stated
    return None


def _is_code(term: SpecTerm, code: CodeFacts) -> bool:
    is_name = term.is_delimited and term.name in code.vocabulary.identifiers
    is_call = "(" in term.text
    return is_call or term.text == "None" or (is_name and term.literal not in code.values)


def _plain_defaults(sentence: Sentence) -> Iterator[StatedValue]:
    """Defaults in plain words: "compression is off by default", "a comma unless one is given"."""
    for term in sentence.find(_PLAIN_VALUE) if sentence.matches(_DEFAULT) else ():
        word = term.text.lower()
        stated = StatedValue(term, _SPELLED.get(word, word), is_plain_word=word not in _SPELLED)
        is_adjective = word.endswith(("able", "ed", "st", "empty"))
        if not stated.is_plain_word or (stated.is_the_default and not is_adjective):
            yield stated
