"""The terms in a spec: the numbers, quoted values and names of code that a check can compare."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from surfex.model.items import Location
from surfex.review.contradiction.quantities import QUANTITY, Quantity
from surfex.review.prose import CODE_SPAN, Statement
from surfex.review.stems import Stems, stems, stems_of_prose

PLACEHOLDER = "\0"  # stands for a term in the text around it

_LONGEST = 2000  # characters; past this it is no sentence, and comparing it would be slow
_TERM = re.compile(
    rf"{CODE_SPAN.pattern}|[\"“](?P<quoted>[^\"“”`]{{1,60}})[\"”]"
    r"|(?<![\w.])(?P<bare>(?:\w+\.){0,5}[A-Z]\w*Error|[1-5]xx|[A-Z][A-Z\d_-]+[A-Z\d]"
    r"|[A-Za-z]{2,}-?\d+|(?>(?:[A-Z]+[a-z]+){2,}))\b"
    rf"|(?i:{QUANTITY.pattern})"
)
_PHRASE_END = re.compile(r"[;,] |\b(?:and|but|while|whereas|otherwise)\b| [\u2014\u2013-] ")
_CLAUSE_END = re.compile(
    r"; |, (?:and|but|while|so) | but |\b(?:whereas|otherwise)\b| [\u2014\u2013] "
)
_EXAMPLE_OR_ADVICE = re.compile(
    r"\b(?:(?:for|this) (?:example|instance)|e\.g|such as|like|as in|say|typical(?:ly)?|usually"
    r"|often|roughly|approximately|recommend\w*|consider|rather than|instead of|unlike|so that"
    r"|(?:^|you can )(?:set|pass|use|try)|passing|setting it|with the defaults?|should(?! catch))\b"
    r"|(?:about|around|\bnot|version|section|step|\bsee) (?:an? )?$|, so |^so ",
    re.IGNORECASE,
)
_PAST_OR_FUTURE = re.compile(
    r"\b(?:previous(?:ly| (?:version|release))|formerly|used to be|no longer|it was|originally"
    r"|(?:earlier|older|old|later|future) (?:version|release|default|limit|name|client)s?|legacy"
    r"|planned|deprecated|was (?:removed|dropped|renamed|raised from)|(?:before|until) v?\d+\.\d)",
    re.IGNORECASE,
)
_SUPPOSED = re.compile(
    r"`\w+ ?= ?\d[^`]*`|`\w+\([^`]*\d[^`]*\)` (?:returns|gives|is|yields)"
    r"|\b(?:with|given) (?:an? )?[\w` ]{1,20} of `?\d|\b(?:if|when) `\w+` is (?:set to )?`?[1-9]",
    re.IGNORECASE,
)
_NEGATION = re.compile(
    r"\b(?:not|never|no|neither|nor|cannot|except|without|other|unsupported)\b|n't\b", re.IGNORECASE
)


@dataclass(eq=False)
class SpecTerm:
    text: str  # as written, less its backticks
    quantity: Quantity | None
    is_delimited: bool  # by backticks or quotes
    sentence: "Sentence"
    before: str  # the rest of the sentence, with a PLACEHOLDER for each other term
    after: str

    @property
    def literal(self) -> str:
        quoted = re.fullmatch(r"[bf]?(['\"])(.*)\1", self.text)
        return quoted[2] if quoted else self.text

    @property
    def name(self) -> str:
        """`send`, for `wren.send(queue)`."""
        return self.text.partition("(")[0].rpartition(".")[2]

    @property
    def location(self) -> Location:
        return self.sentence.statement.location

    def text_around(self, boundary: re.Pattern[str] = _CLAUSE_END) -> tuple[str, str]:
        """The text on each side of the term, up to a boundary."""
        # A comma inside open parentheses does not end the phrase.
        before = re.sub(r"\([^()]*$", lambda found: found[0].replace(",", ""), self.before)
        return boundary.split(before)[-1], boundary.split(self.after)[0]

    @cached_property
    def phrase_stems(self) -> Stems:
        """The stems of its phrase or, if the term starts the phrase, of its whole clause."""
        left, right = self.text_around(_PHRASE_END)
        return self._stems(left, right) if left.strip() else self.clause_stems

    @cached_property
    def clause_stems(self) -> Stems:
        return self._stems(*self.text_around())

    @cached_property
    def is_example_or_history(self) -> bool:
        """Whether it is in an example, advice or history, so says nothing of today's code."""
        left, right = self.text_around()
        leading = re.split(r"; |\) ", self.before)[-1]
        if self.quantity and (self.sentence.is_worked_example or self._is_part_of_a_name):
            return True
        return bool(_EXAMPLE_OR_ADVICE.search(leading) or _PAST_OR_FUTURE.search(f"{left} {right}"))

    @property
    def _is_part_of_a_name(self) -> bool:
        """Whether a number belongs to a name, as in "Windows 7" and "ISO 8601"."""
        if self.before.endswith(f"{PLACEHOLDER} "):
            return self.sentence.terms[self.before.count(PLACEHOLDER) - 1].text in (
                "ISO",
                "RFC",
                "PEP",
            )
        return bool(re.search(r"\w [A-Z][a-z]+ $", self.before[-40:]))

    @property
    def is_negated(self) -> bool:
        return bool(_NEGATION.search(" ".join(self.text_around(_PHRASE_END))))

    def follows(self, pattern: str) -> bool:
        return bool(re.search(f"(?:{pattern})$", self.before[-80:], re.IGNORECASE))

    def precedes(self, pattern: str) -> bool:
        return bool(re.match(pattern, self.after, re.IGNORECASE))

    @cached_property
    def neighbours(self) -> list["SpecTerm"]:
        """The other terms in its phrase and, in a table, the first term of its row."""
        is_in_row = self.sentence.statement.cells and PLACEHOLDER in self.before
        row = self.sentence.terms[:1] if is_in_row else []
        return [*self._terms_in(*self.text_around(_PHRASE_END)), *row]

    @property
    def counted_noun(self) -> Stems:
        """The two words after a number, such as "retries" in "3 retries"."""
        return stems(" ".join(self.after.split()[:2]))

    def _terms_in(self, left: str, right: str) -> list["SpecTerm"]:
        index = self.before.count(PLACEHOLDER)
        terms = [each for each in self.sentence.terms if each is not self]
        return terms[index - left.count(PLACEHOLDER) : index + right.count(PLACEHOLDER)]

    def _stems(self, left: str, right: str) -> Stems:
        others = (each for each in self._terms_in(left, right) if not each.quantity)
        names = (each.text if each.text[0] in "-." else each.name for each in others)
        row = self.sentence.statement.cells[0][1] if self.sentence.statement.cells else ""
        return stems(" ".join((left, right, row, *names)))


class Sentence:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.topics: list[str] = []  # the functions and classes that it is about
        text = statement.text[:_LONGEST]
        pieces = [found for found in _TERM.finditer(text) if not _is_idiom(found)]
        edges = [0, *(edge for found in pieces for edge in found.span()), len(text)]
        # The text before, between and after the terms, so one more than there are terms.
        self.gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        self.terms = [self._term(index, found) for index, found in enumerate(pieces)]

    @cached_property
    def stems(self) -> Stems:
        return stems_of_prose(self.statement.with_intro)

    @cached_property
    def is_worked_example(self) -> bool:
        """Whether its numbers follow from supposed values: "with `retries=7` it waits 14 s"."""
        return bool(_SUPPOSED.search(self.statement.text[:_LONGEST])) and not self.matches(
            "default"
        )

    def matches(self, pattern: str) -> bool:
        """Whether a pattern is in the sentence, outside its terms, or in its list's intro."""
        return bool(
            re.search(pattern, f"{self.statement.intro} {PLACEHOLDER.join(self.gaps)}", re.I)
        )

    def find(self, pattern: re.Pattern[str]) -> Iterator[SpecTerm]:
        """Plain words as terms: each match of a pattern, or of its last group."""
        for index, gap in enumerate(self.gaps):
            for found in pattern.finditer(gap):
                yield self.word(index, *found.span(pattern.groups))

    def word(self, gap: int, start: int, end: int) -> SpecTerm:
        """Plain words in one of the gaps, as a term."""
        text = self.gaps[gap]
        before, after = (*self.gaps[:gap], text[:start]), (text[end:], *self.gaps[gap + 1 :])
        return SpecTerm(
            text[start:end], None, False, self, PLACEHOLDER.join(before), PLACEHOLDER.join(after)
        )

    def _term(self, index: int, found: re.Match[str]) -> SpecTerm:
        is_delimited = found["code"] or found["quoted"]
        text = (is_delimited or found[0]).strip()
        number = QUANTITY.fullmatch(text) if text[:1] in "-0123456789" or not is_delimited else None
        before, after = (
            PLACEHOLDER.join(self.gaps[: index + 1]),
            PLACEHOLDER.join(self.gaps[index + 1 :]),
        )
        return SpecTerm(
            text, number and Quantity.of(number), bool(is_delimited), self, before, after
        )


class SpecText:
    def __init__(self, statements: Sequence[Statement], definitions: Collection[str]) -> None:
        self.sentences = [Sentence(statement) for statement in statements]
        topics: list[str] = []
        for sentence in self.sentences:
            cited = [each.name for each in sentence.terms if each.name in definitions]
            # A sentence that names no definition goes on about those of the one before.
            sentence.topics = topics = cited or topics
        self.text = " ".join(statement.text for statement in statements)
        self.terms = [term for each in self.sentences for term in each.terms]
        self._names = {each.literal for each in self.terms}
        self._names.update(re.findall(r"[\w-]+", " ".join(each.text for each in self.terms)))

    def asserted_terms(self) -> Iterator[SpecTerm]:
        return (term for term in self.terms if not term.is_example_or_history)

    def has_name(self, name: str) -> bool:
        """Whether any term in the text has this name in it."""
        return name in self._names

    def has_word(self, word: str) -> bool:
        return bool(re.search(rf"(?<!\w){re.escape(word)}(?:s|ed)?(?!\w)", self.text, re.I))


def _is_idiom(found: re.Match[str]) -> bool:
    """Whether a match is no term: "one" is a number in "at most one", but not in "one of"."""
    if found[0].lower() not in ("one", "once", "half", "a", "an"):
        return not found[0].strip('` "')
    before = found.string[max(0, found.start() - 20) : found.start()]
    return not re.search(r"(?:most|least|only|exactly|to|default is|retried|retries) $", before)
