"""Completes tags and citations. It reads only the line being typed, which need not parse."""

import re
from collections.abc import Callable, Iterable
from heapq import nsmallest
from typing import TypeVar

from surfex.model.editor import Candidate, Cursor, Span
from surfex.model.items import Item
from surfex.workflows.editor.analysis import Analysis

ItemT = TypeVar("ItemT", bound=Item)

_MOST = 100
_LOOK_BACK = 5  # lines, for a list of tags that a formatter has wrapped

# Each ends where the tag starts.
_QUOTED_TAG = re.compile(
    r"""\bverifies(?:\(|:\s*\[?)\s*(?:(?:"[^"\n]*"|'[^'\n]*')\s*,\s*)*(["'])(?=(?:(?!\1).)*\Z)"""
)
_COMMENTED_TAG = re.compile(r"\bsurfex:[ \t]*verifies[ \t]+(?=.*\Z)")
_CITATION = re.compile(r"(?:(?<!`)`~?|^::: +)([\w$.?!/-]*)$")
_REST_OF_A_NAME = re.compile(r"[\w$.?!/#-]*")


def complete(analysis: Analysis, cursor: Cursor, lines: list[str]) -> list[Candidate]:
    line = "".join(lines[cursor.line - 1 : cursor.line])
    before = line[: cursor.column]

    def span_of(typed: str) -> Span:
        rest = _REST_OF_A_NAME.match(line, cursor.column)
        end = rest.end() if rest else cursor.column
        return Span(cursor.file, cursor.line, cursor.column - len(typed), end)

    if cursor.file in analysis.spec_files:
        found = _CITATION.search(before)
        if not found or before.count("`", 0, found.start()) % 2:  # that backtick closes a span
            return []
        return _citations(analysis, span_of(found[1]), found[1])
    text = "\n".join([*lines[max(cursor.line - 1 - _LOOK_BACK, 0) : cursor.line - 1], before])
    if found := _QUOTED_TAG.search(text) or _COMMENTED_TAG.search(text):
        typed = text[found.end() :]
        return _tags(analysis, span_of(typed), typed)
    return []


def _citations(analysis: Analysis, span: Span, typed: str) -> list[Candidate]:
    best = _best(analysis.scan.code.values(), typed, lambda code: code.id)
    return [Candidate(span, code.id, f"{code.role}, {code.location}") for code in best]


def _tags(analysis: Analysis, span: Span, typed: str) -> list[Candidate]:
    """Someone who has typed a place gets tags that have one."""
    place, placed, name = typed.rpartition("#")
    scan = analysis.scan
    units = [unit for unit in scan.units.values() if place in unit.file and not unit.replaced_by]
    candidates = []
    for unit in _best(units, name, lambda unit: f"{unit.name} {unit.title} {unit.file}"):
        tag = f"{place}#{unit.name}"
        if not placed or scan.units_tagged(tag) != (unit.id,):
            tag = scan.names.shortest(unit)
        candidates.append(Candidate(span, tag, unit.title or str(unit.location)))
    return candidates


def _best(items: Iterable[ItemT], typed: str, words: Callable[[ItemT], str]) -> list[ItemT]:
    """Those whose words hold what was typed, the earlier the better."""
    wanted = typed.casefold()
    ranked = [(words(item).casefold().find(wanted), item) for item in items]
    matching = [pair for pair in ranked if pair[0] >= 0]
    return [item for _, item in nsmallest(_MOST, matching, key=lambda pair: pair[0])]
