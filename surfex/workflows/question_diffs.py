"""Gives each question the diff behind it, and joins the questions about one change."""

import re
from collections import Counter
from contextlib import suppress

from surfex.engine.graph import Graph
from surfex.engine.questions import joined, questions
from surfex.model.basis import validates
from surfex.model.changes import Edit
from surfex.model.entries import End, Logged
from surfex.model.errors import SurfexError
from surfex.model.footprints import split_part
from surfex.model.items import Item, Location
from surfex.model.proving import Doubt, Question
from surfex.model.trials import FAILS_IN_COPY, TOO_LONG
from surfex.workflows.earlier_versions import EarlierVersions
from surfex.workflows.edits import change_since
from surfex.workflows.helpers import ChangedHelpers
from surfex.workflows.texts import Numbered, Texts, diff
from surfex.workspace.project_snapshot import ProjectSnapshot

_SHOWN = 10  # doubts of one question, and questions, whose text is looked up
_WORD = re.compile(r"\w+|\S")


def ask(earlier: EarlierVersions, graph: Graph, doubts: list[Doubt]) -> list[Question]:
    """Only the first few get their diffs. The others get theirs once those are answered."""
    helpers = ChangedHelpers(earlier, graph)
    waiting = questions(graph, doubts, lambda doubt: helpers.behind(doubt.source, doubt.unit))
    by_change: dict[object, Question] = {}
    while waiting and len(by_change) < _SHOWN:
        question = waiting.pop(0)
        if question.kind != "baseline":
            _add_what_to_read(earlier, graph, question)
        key = _lack_of_trials(question) or _replacement(question) or len(by_change)
        by_change[key] = joined(by_change[key], question) if key in by_change else question
    # Rewordings are quick to read, so one answer covers all that are shown.
    shown: list[Question] = []
    for question in by_change.values():
        if shown and shown[-1].kind == question.kind == "judgement":
            question = joined(shown.pop(), question)
        shown.append(question)
    return shown + waiting


def _lack_of_trials(question: Question) -> str | None:
    """One review replaces all the trials that could not be made, as after a change of runner."""
    reasons = [doubt.why for doubt in question.doubts if doubt.kind == "review"]
    for cause in (FAILS_IN_COPY, TOO_LONG):
        if question.kind == "review" and all(cause in why for why in reasons):
            return cause
    return None


def _replacement(question: Question) -> tuple[str, frozenset[str], frozenset[str]] | None:
    """The words that an edit took out and put in. The same in many places are one change."""
    tests_read_whole = [text for text in question.texts if text.kind == "test"]
    if question.kind not in ("judgement", "review") or tests_read_whole:
        return None
    words = {"-": Counter[str](), "+": Counter[str]()}
    for edit in question.edits:
        for line in _changed_lines(edit):
            words[line[0]].update(_WORD.findall(line[1:]))
    removed, added = frozenset(words["-"] - words["+"]), frozenset(words["+"] - words["-"])
    return (question.kind, removed, added) if removed or added else None


def _changed_lines(edit: Edit) -> list[str]:
    return [line for line in edit.diff if line.startswith(("-", "+"))]


def _add_what_to_read(earlier: EarlierVersions, graph: Graph, question: Question) -> None:
    """The differences, and the whole text of what has no earlier version to differ from."""
    edits: list[Edit] = []
    whole: dict[str, Item] = {}
    for doubt in _worth_reading(question):
        link, unit = graph.live("verifies", doubt.source, doubt.unit), graph.scan.units[doubt.unit]
        tip = link.tip if link and validates(link.basis) else None
        of_text = _text_edits(earlier, graph, tip) if tip else []
        of_test = _test_edits(earlier, graph, tip) if tip else []
        edits += of_text + of_test
        is_named = question.kind != "helper" or doubt.source in question.tests
        if is_named and not of_text:
            # A hint says only how to test the text around it.
            text = graph.scan.enclosing(unit)[0] if unit.role == "test_hint" else unit
            whole[text.id] = text
        if is_named and not of_test and doubt.kind == "review":
            whole[doubt.source] = graph.scan.tests[doubt.source]
    question.edits = _without_repeats(edits)
    texts, edited = Texts(earlier.snapshot), {edit.name for edit in edits}
    question.texts = [texts.excerpt(item) for id, item in whole.items() if id not in edited]


def _worth_reading(question: Question) -> list[Doubt]:
    """Edited and new tests come before those whose text alone has changed."""
    return sorted(question.doubts, key=lambda doubt: doubt.kind == "judgement")[:_SHOWN]


def _text_edits(earlier: EarlierVersions, graph: Graph, verifies: Logged) -> list[Edit]:
    """Of the unit, and of the units around it."""
    ends = [verifies.ends[1]]
    enclosing = graph.scan.enclosing(graph.scan.units[ends[0].id])
    for outer, version in zip(enclosing, verifies.around, strict=False):
        ends.append(End("spec", outer.id, version))
    edits = []
    for end in filter(graph.changed, ends):
        edits += change_since(earlier.snapshot, earlier.history, end, verifies).edits
    return edits


def _test_edits(earlier: EarlierVersions, graph: Graph, verifies: Logged) -> list[Edit]:
    """Of the test, its helpers and its files of expected values."""
    edits, test = [], verifies.ends[0]
    if graph.changed(test):
        edits += change_since(earlier.snapshot, earlier.history, test, verifies).edits
    parts = graph.changed_expectations(verifies)
    if old := parts and earlier.old_test(verifies):
        edits += [_file_edit(split_part(part)[0], old[0], earlier.snapshot) for part in parts]
    return edits


def _without_repeats(edits: list[Edit]) -> list[Edit]:
    """Tests may have seen one text at different times, and a class's diff has its members'."""
    longest: dict[str, Edit] = {}
    for edit in edits:
        if edit.name not in longest or len(edit.diff) > len(longest[edit.name].diff):
            longest[edit.name] = edit
    kept = []
    for name, edit in longest.items():
        outer = longest.get(name.rpartition(".")[0])
        if not (outer and set(_changed_lines(edit)) <= set(_changed_lines(outer))):
            kept.append(edit)
    return kept


def _file_edit(path: str, then: ProjectSnapshot, now: ProjectSnapshot) -> Edit:
    return Edit(path, Location(path, 1, 1), "changed", diff(_lines(then, path), _lines(now, path)))


def _lines(snapshot: ProjectSnapshot, path: str) -> Numbered:
    with suppress(SurfexError):
        if path in snapshot.contents and b"\0" not in (data := snapshot.contents.read(path)):
            return list(enumerate(data.decode(errors="replace").splitlines(), 1))
    return []
