"""Joins doubts into questions, so that each change is asked about once, with one command."""

from collections.abc import Callable, Iterable, Sequence

from surfex.engine import tags
from surfex.engine.advice import Advisor
from surfex.engine.graph import Graph
from surfex.model.basis import validates
from surfex.model.commands import NOTE, command, on_relation, word
from surfex.model.proving import Doubt, Question

# The changed helpers behind a doubt, if the test itself is as it was.
SharedCause = Callable[[Doubt], Sequence[str]]


def questions(
    graph: Graph, doubts: Iterable[Doubt], shared_cause: SharedCause = lambda _: ()
) -> list[Question]:
    """In the order in which to answer them."""
    by_kind: dict[str, list[Doubt]] = {}
    for doubt in {(each.kind, each.source, each.unit): each for each in doubts}.values():
        by_kind.setdefault(doubt.kind, []).append(doubt)
    advisor, adopted, reviews = Advisor(graph), list[Doubt](), list[Doubt]()
    for doubt in by_kind.get("review", ()):
        (adopted if _is_to_adopt(advisor, doubt) else reviews).append(doubt)
    helpers = {}
    for doubt in reviews:
        # Reviewing a helper would leave the question of a text that changed too.
        if tags.tag_change(graph, doubt.source, doubt.unit) != "rewritten":
            helpers[doubt] = shared_cause(doubt)
    helpers = {doubt: names for doubt, names in helpers.items() if names}
    if len({doubt.unit for doubt in helpers}) < 2:
        helpers = {}  # one unit's tests take one command as it is
    # A review covers a judgement, so a unit that needs both is asked about once.
    reviewed, judgements = {doubt.unit for doubt in reviews}, list[Doubt]()
    for doubt in by_kind.get("judgement", ()):
        is_covered = doubt.unit in reviewed and _reworded(graph, doubt) == doubt.unit
        (reviews if is_covered else judgements).append(doubt)
    # So is a unit that has both edited tests and tests whose helper changed.
    with_helpers = {doubt.unit for doubt in helpers}
    beside, apart = list[Doubt](), list[Doubt]()
    for doubt in reviews:
        if doubt not in helpers:
            (beside if doubt.unit in with_helpers else apart).append(doubt)
    return [
        *map(_conflict, by_kind.get("conflict", ())),
        *([_adoption(adopted)] if adopted else ()),
        *([_helpers(helpers, beside)] if helpers else ()),
        *_reviews(apart),
        *_judgements(graph, judgements),
        *_removals(by_kind.get("removal", ())),
        *map(_code, by_kind.get("code", ())),
    ]


def joined(first: Question, second: Question) -> Question:
    """Two reviews, or two judgements, as one question."""
    doubts = first.doubts + second.doubts
    both = (
        _review(doubts)
        if first.kind == "review"
        else _judgement(doubts, first.units + second.units)
    )
    both.edits, both.texts = first.edits + second.edits, first.texts + second.texts
    return both


def _is_to_adopt(advisor: Advisor, doubt: Doubt) -> bool:
    link = advisor.graph.live("verifies", doubt.source, doubt.unit)
    return (link is None or not validates(link.basis)) and bool(advisor.adoption(doubt.source))


def _conflict(doubt: Doubt) -> Question:
    fix = on_relation("resolve", ("verifies", doubt.source, doubt.unit), "")
    return Question(
        "conflict", "Two branches judged this differently. Which is right?", [doubt], fix
    )


def _adoption(doubts: list[Doubt]) -> Question:
    text = "These tests were written before Surfex was set up. Do you trust them as they are?"
    return Question("baseline", text, doubts, f"git surfex test && git surfex baseline {NOTE}")


def _helpers(helpers: dict[Doubt, Sequence[str]], edited: list[Doubt]) -> Question:
    """`edited` are the doubts of other tests of the same units, which the command names."""
    names = sorted({name for each in helpers.values() for name in each})
    options = " ".join([*(f"--helper {word(name)}" for name in names), NOTE])
    tests, units = _tests_and_units(edited)
    text = "A helper or file that these tests share has changed. Do they still check their text?"
    fix = command("validate", *tests, *units, options=options)
    return Question("helper", text, [*edited, *helpers], fix, units, names, tests)


def _reviews(doubts: list[Doubt]) -> list[Question]:
    """Units that share a test in doubt share a question, so that no test is read twice."""
    units_of: dict[str, list[str]] = {}
    tests_of: dict[str, list[str]] = {}
    for doubt in doubts:
        units_of.setdefault(doubt.source, []).append(doubt.unit)
        tests_of.setdefault(doubt.unit, []).append(doubt.source)
    first_of: dict[str, str] = {}  # by unit: the first unit of its group
    for first in sorted(tests_of):
        waiting = [first]
        while waiting:
            if (unit := waiting.pop()) not in first_of:
                first_of[unit] = first
                for test in tests_of[unit]:
                    waiting += units_of.pop(test, ())
    return list(map(_review, _grouped(doubts, lambda doubt: first_of[doubt.unit])))


def _review(doubts: list[Doubt]) -> Question:
    tests, units = _tests_and_units(doubts)
    subject = "Do these tests" if len(tests) > 1 else "Does this test"
    text = f"{subject} check what the text says, and is the text still true?"
    fix = command("validate", *tests, *units, options=NOTE)
    return Question("review", text, doubts, fix, units, tests=tests)


def _tests_and_units(doubts: list[Doubt]) -> tuple[list[str], list[str]]:
    tests = dict.fromkeys(doubt.source for doubt in doubts)
    return list(tests), list(dict.fromkeys(doubt.unit for doubt in doubts))


def _judgements(graph: Graph, doubts: Iterable[Doubt]) -> list[Question]:
    groups = _grouped(doubts, lambda doubt: _reworded(graph, doubt))
    return [_judgement(group, [_reworded(graph, group[0])]) for group in groups]


def _judgement(doubts: list[Doubt], units: list[str]) -> Question:
    text = "The text changed and its tests did not. Do they still check all that it says?"
    return Question("judgement", text, doubts, command("confirm", *units, options=NOTE), units)


def _reworded(graph: Graph, doubt: Doubt) -> str:
    """The outermost unit that changed around a tag, since a judgement covers the claims in it."""
    around = tags.reworded_around(graph, graph.links["verifies", doubt.source, doubt.unit])
    return around[-1].id if around else doubt.unit


def _removals(doubts: Iterable[Doubt]) -> list[Question]:
    found = []
    for group in _grouped(doubts, lambda doubt: doubt.unit):
        text = "A test of this text is gone. Is the text still true without it?"
        tests, units = _tests_and_units(group)
        fix = command("retire", *tests, *units, options=f"--type verifies {NOTE}")
        found.append(Question("removal", text, group, fix, units, tests=tests))
    return found


def _code(doubt: Doubt) -> Question:
    text = "No test shows that this code implements the text. Should that relation be retired?"
    fix = on_relation("retire", ("implements", doubt.source, doubt.unit))
    return Question("code", text, [doubt], fix, [doubt.unit])


def _grouped(doubts: Iterable[Doubt], key: Callable[[Doubt], str]) -> Iterable[list[Doubt]]:
    groups: dict[str, list[Doubt]] = {}
    for doubt in sorted(doubts, key=lambda doubt: (doubt.unit, doubt.source)):
        groups.setdefault(key(doubt), []).append(doubt)
    return groups.values()
