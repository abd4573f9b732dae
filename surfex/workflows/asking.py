"""Puts to each question the change that it is about."""

import re
from collections import Counter
from contextlib import suppress

from surfex.engine.graph import Graph
from surfex.engine.questions import joined_judgement, questions
from surfex.model.basis import validates
from surfex.model.changes import Edit
from surfex.model.entries import End
from surfex.model.errors import SurfexError
from surfex.model.footprints import split_part
from surfex.model.items import Item, Location
from surfex.model.proving import Doubt, Question
from surfex.workflows.earlier import EarlierVersions
from surfex.workflows.edits import change_since
from surfex.workflows.helpers import ChangedHelpers
from surfex.workflows.texts import Numbered, Texts, diff
from surfex.workspace.project_snapshot import ProjectSnapshot

_SHOWN = 10  # doubts of one question, and questions, whose text is looked up
_WORD = re.compile(r"\w+|\S")


def ask(earlier: EarlierVersions, graph: Graph, doubts: list[Doubt]) -> list[Question]:
    helpers = ChangedHelpers(earlier, graph)
    asked = questions(graph, doubts, lambda doubt: helpers.behind(doubt.source, doubt.unit))
    texts = Texts(earlier.state)
    shown: dict[object, Question] = {}
    while asked and len(shown) < _SHOWN:
        question = asked.pop(0)
        if question.kind != "baseline":
            edits, items = _to_read(earlier, graph, question)
            question.edits = list({(edit.name, *_changed(edit)): edit for edit in edits}.values())
            question.texts = [texts.excerpt(item) for item in {it.id: it for it in items}.values()]
        key = _replacement(question) or len(shown)
        shown[key] = joined_judgement(shown[key], question) if key in shown else question
    return [*shown.values(), *asked]


def _changed(edit: Edit) -> list[str]:
    return [line for line in edit.diff if line.startswith(("-", "+"))]


def _replacement(question: Question) -> tuple[frozenset[str], frozenset[str]] | None:
    """The words that a rewording took out and put in. The same in many units are one change."""
    if question.kind != "judgement" or question.texts:
        return None
    words = {"-": Counter[str](), "+": Counter[str]()}
    for line in (line for edit in question.edits for line in _changed(edit)):
        words[line[0]].update(_WORD.findall(line[1:]))
    removed, added = frozenset(words["-"] - words["+"]), frozenset(words["+"] - words["-"])
    return (removed, added) if removed or added else None


def _to_read(
    earlier: EarlierVersions, graph: Graph, question: Question
) -> tuple[list[Edit], list[Item]]:
    """The differences, and the whole text of what has no earlier version to differ from."""
    edits: list[Edit] = []
    items: list[Item] = []
    for doubt in question.doubts[:_SHOWN]:
        link, unit = graph.live("verifies", doubt.source, doubt.unit), graph.scan.units[doubt.unit]
        of_text, of_test = [], []
        if link and validates(link.basis):
            around = zip(graph.scan.enclosing(unit), link.tip.around, strict=False)
            for end in (link.tip.ends[1], *(End("spec", it.id, then) for it, then in around)):
                if graph.changed(end):
                    of_text += change_since(earlier.state, earlier.history, end, link.tip).edits
            if graph.changed(link.tip.ends[0]):
                of_test += change_since(
                    earlier.state, earlier.history, link.tip.ends[0], link.tip
                ).edits
            if old := graph.changed_expectations(link.tip) and earlier.old_test(link.tip):
                for part in graph.changed_expectations(link.tip):
                    of_test.append(_file_edit(split_part(part)[0], old[0], earlier.state))
        edits += of_text + of_test
        if not of_text and question.kind != "helper":
            # A hint says only how to test the text around it.
            items.append(graph.scan.enclosing(unit)[0] if unit.role == "test_hint" else unit)
        if not of_test and question.kind == "review":
            items.append(graph.scan.tests[doubt.source])
    return edits, items


def _file_edit(path: str, then: ProjectSnapshot, now: ProjectSnapshot) -> Edit:
    return Edit(path, Location(path, 1, 1), "changed", diff(_lines(then, path), _lines(now, path)))


def _lines(state: ProjectSnapshot, path: str) -> Numbered:
    with suppress(SurfexError):
        if path in state.snapshot and b"\0" not in (data := state.snapshot.read(path)):
            return list(enumerate(data.decode(errors="replace").splitlines(), 1))
    return []
