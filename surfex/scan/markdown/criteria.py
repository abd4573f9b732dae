"""Rules that are named by their position: Kiro's criteria and spec-kit's acceptance scenarios."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from markdown_it.token import Token

from surfex.model.names import slug
from surfex.scan.markdown.document import plain_text
from surfex.scan.markdown.rules import RuleStart

# Headings are in any language, so they are known by their shape.
_NUMBERED = re.compile(r"(?P<lead>\D{0,40}?)[ #-]*(?P<number>\d+(?:\.\d+)*[a-zA-Z]?)(?![a-zA-Z])")
_STORY = re.compile(r"(?i:story|^US)\W*\d|[(\uff08][^()]*\bP\d")
_ACCEPTANCE = re.compile(r"[\W\d]*acceptance (?:criteri|scenario)", re.IGNORECASE)


@dataclass
class _Group:
    """A numbered heading, and the lists under it."""

    tag: str
    lead: str
    number: str
    lists: list[int] = field(default_factory=list)
    is_labelled: bool = False  # it has "Acceptance criteria", so earlier lists hold no rules


def kiro_criteria(
    tokens: Sequence[Token], closers: Mapping[int, int]
) -> Iterator[tuple[int, RuleStart]]:
    """`1.3` is the third criterion of "Requirement 1". Under "NFR 1" it is `nfr-1.3`."""
    groups = [group for group in _groups(tokens, stories=False) if group.lists]
    leads = Counter(group.lead for group in groups)
    for group in groups:
        is_usual = group.lead == leads.most_common(1)[0][0] or not group.lead
        prefix = "" if is_usual else f"{slug(group.lead)}-"
        yield from _items(tokens, closers, group, f"{prefix}{group.number}.")


def story_scenarios(
    tokens: Sequence[Token], closers: Mapping[int, int]
) -> Iterator[tuple[int, RuleStart]]:
    """`US1-2` is the second scenario of "User Story 1"."""
    groups = _groups(tokens, stories=True)
    for group in [group for group in groups if group.lead] or groups[:1]:
        yield from _items(tokens, closers, group, f"US{group.number}-")


def _groups(tokens: Sequence[Token], stories: bool) -> list[_Group]:
    groups: list[_Group] = []
    above: list[_Group] = []
    under_label = False
    for index, token in enumerate(tokens):
        if token.level or token.nesting != 1:
            continue
        if token.type == "heading_open":
            under_label = False
            while above and above[-1].tag >= token.tag:
                above.pop()
            title = plain_text(tokens[index + 1].content)
            if group := _group(token.tag, title, stories, is_inner=bool(above)):
                groups.append(group)
                above.append(group)
        if not above:
            continue
        if token.type in ("heading_open", "paragraph_open"):
            under_label = bool(_ACCEPTANCE.match(tokens[index + 1].content.replace("_", "")))
            if under_label and not above[-1].is_labelled:
                above[-1].lists, above[-1].is_labelled = [], True
        elif token.type == "ordered_list_open" or (
            under_label and token.type == "bullet_list_open"
        ):
            above[-1].lists.append(index)
    return groups


def _group(tag: str, title: str, stories: bool, is_inner: bool) -> _Group | None:
    numbered = _NUMBERED.match(title) if tag != "h1" else None
    if numbered and (not stories or _STORY.search(title)):
        return _Group(tag, numbered["lead"].strip() or "story" * stories, numbered["number"])
    if stories and not is_inner and _ACCEPTANCE.match(title):
        return _Group(tag, "", "1")  # spec-kit's first template had one story, with no number
    return None


def _items(
    tokens: Sequence[Token], closers: Mapping[int, int], group: _Group, prefix: str
) -> Iterator[tuple[int, RuleStart]]:
    """They are numbered as a reader sees them, and on through a list that starts again."""
    number = 0
    for start in group.lists:
        number = max(number, int(tokens[start].attrs.get("start", 1)) - 1)
        index = start + 1
        while tokens[index].type == "list_item_open":
            number += 1
            yield index, RuleStart(f"{prefix}{number}", closers[index])
            index = closers[index] + 1
