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
    advisor, reviews = Advisor(graph), by_kind.get("review", [])
    adopted = [doubt for doubt in reviews if _is_to_adopt(advisor, doubt)]
    helpers = {doubt: shared_cause(doubt) for doubt in set(reviews).difference(adopted)}
    shared = [doubt for doubt in reviews if helpers.get(doubt)]
    if len({doubt.unit for doubt in shared}) < 2:
        shared = []  # one unit's tests take one command as it is
    rest = list(set(reviews).difference(adopted, shared))
    # A review covers a judgement, so a unit that needs both is asked about once.
    reviewed, judgements = {doubt.unit for doubt in rest}, list[Doubt]()
    for doubt in by_kind.get("judgement", ()):
        is_covered = doubt.unit in reviewed and _reworded(graph, doubt) == doubt.unit
        (rest if is_covered else judgements).append(doubt)
    return [
        *map(_conflict, by_kind.get("conflict", ())),
        *([_adoption(adopted)] if adopted else ()),
        *([_helpers(shared, sorted({n for d in shared for n in helpers[d]}))] if shared else ()),
        *_reviews(rest),
        *_judgements(graph, judgements),
        *_removals(by_kind.get("removal", ())),
        *map(_code, by_kind.get("code", ())),
    ]


def _is_to_adopt(advisor: Advisor, doubt: Doubt) -> bool:
    link = advisor.graph.live("verifies", doubt.source, doubt.unit)
    return (link is None or not validates(link.basis)) and bool(advisor.adoption(doubt.source))


def _conflict(doubt: Doubt) -> Question:
    fix = on_relation("resolve", ("verifies", doubt.source, doubt.unit), "")
    return Question(
        "conflict", "Two branches judged this differently. Which is right?", [doubt], fix
    )


def _adoption(doubts: list[Doubt]) -> Question:
    text = "These tests are older than the log. Do you take the suite on trust, as it stands?"
    return Question("baseline", text, doubts, f"git surfex test && git surfex baseline {NOTE}")


def _helpers(doubts: list[Doubt], names: list[str]) -> Question:
    options = " ".join(f"--helper {word(name)}" for name in names)
    text = "What these tests share has changed. Do they still check their text?"
    return Question(
        "helper", text, doubts, command("validate", options=f"{options} {NOTE}"), helpers=names
    )


def _reviews(doubts: list[Doubt]) -> list[Question]:
    """Units that have the same tests in doubt share a question."""
    by_tests: dict[tuple[str, ...], list[Doubt]] = {}
    for of_unit in _grouped(doubts, lambda doubt: doubt.unit):
        by_tests.setdefault(tuple(doubt.source for doubt in of_unit), []).extend(of_unit)
    found = []
    for tests, group in by_tests.items():
        units = dict.fromkeys(doubt.unit for doubt in group)
        subject = "Do these tests" if len(tests) > 1 else "Does this test"
        text = f"{subject} check what the text says, and is the text still true?"
        found.append(
            Question(
                "review", text, group, command("validate", *tests, *units, options=NOTE), [*units]
            )
        )
    return found


def _judgements(graph: Graph, doubts: Iterable[Doubt]) -> list[Question]:
    groups = _grouped(doubts, lambda doubt: _reworded(graph, doubt))
    return [_judgement(group, [_reworded(graph, group[0])]) for group in groups]


def joined_judgement(first: Question, second: Question) -> Question:
    joined = _judgement(first.doubts + second.doubts, first.units + second.units)
    joined.edits = first.edits + second.edits
    return joined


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
        ids = (*(doubt.source for doubt in group), group[0].unit)
        fix = command("retire", *ids, options=f"--type verifies {NOTE}")
        found.append(Question("removal", text, group, fix, [group[0].unit]))
    return found


def _code(doubt: Doubt) -> Question:
    text = "No test ties this code to the text. Is it right to untie them?"
    fix = on_relation("retire", ("implements", doubt.source, doubt.unit))
    return Question("code", text, [doubt], fix, [doubt.unit])


def _grouped(doubts: Iterable[Doubt], key: Callable[[Doubt], str]) -> Iterable[list[Doubt]]:
    groups: dict[str, list[Doubt]] = {}
    for doubt in sorted(doubts, key=lambda doubt: (doubt.unit, doubt.source)):
        groups.setdefault(key(doubt), []).append(doubt)
    return groups.values()
