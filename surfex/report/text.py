"""A status, for a terminal: grouped, with the place and the next command of each problem."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from surfex.model.items import Location
from surfex.model.status import Finding, Relation, Side, Status
from surfex.model.text import plain
from surfex.report.terminal import SHOWN, counted, dim, heading, more, style, with_next_steps

_STATES = ("conflicted", "orphaned", "dangling", "proposed", "planned", "current", "retired")
_NOTES_SHOWN = 3

Problem = Relation | Finding


def status_text(status: Status, everything: bool = False) -> str:
    """What fails comes last, where a terminal leaves it in sight."""
    relations = sorted(status.relations, key=lambda relation: _STATES.index(relation.state))
    problems: list[Problem] = [*relations, *status.findings]
    blocks = [
        "\n".join(_group(title, list(group), fails, everything))
        for fails in (False, True)
        for title, group in groupby((each for each in problems if each.fails == fails), title_of)
    ]
    return "\n\n".join([*blocks, _verdict(status, problems)])


def relations_text(relations: Sequence[Relation]) -> str:
    """Failing relations that are all in one state, in full."""
    return "\n".join(_group(title_of(relations[0]), relations, True, True)) if relations else ""


def title_of(problem: Problem) -> str:
    name = problem.state if isinstance(problem, Relation) else problem.flag
    return name.replace("_", " ").capitalize()


def place_of(problem: Problem) -> Location | None:
    """Where to look first: for a relation, the end that changed."""
    if isinstance(problem, Finding):
        return problem.location
    ends = sorted(problem.ends, key=lambda end: not end.changed)
    return next((end.location for end in ends if end.location), None)


def subject_of(problem: Problem) -> str:
    if isinstance(problem, Finding):
        return problem.id
    return f"{problem.ends[0].id} {problem.type} {problem.ends[1].id}"


def _group(title: str, problems: Sequence[Problem], fails: bool, everything: bool) -> Iterator[str]:
    limit = None if everything else SHOWN if fails or title == "Deviating" else _NOTES_SHOWN
    colour = "red" if fails else "green" if title == "Current" else "yellow"
    yield heading(title, len(problems), colour)
    yield from with_next_steps([(_row(problem), problem.fix) for problem in problems[:limit]])
    yield from more(problems, limit)


def _row(problem: Problem) -> str:
    place = place_of(problem)
    where = f"{dim(str(place))}  " if place else ""
    message = problem.message or (f"by {problem.basis}" if isinstance(problem, Relation) else "")
    lines = [f"  {where}{style(plain(subject_of(problem)), bold=True)}: {plain(message)}"]
    if isinstance(problem, Relation):
        for side in problem.sides:
            first, *rest = side_lines(problem, side)
            lines += [f"    - {first}", *(f"      {line}" for line in rest)]
            lines.append(f"      keep it: {style(plain(side.fix), fg='cyan')}")
    return "\n".join(lines)


def side_lines(relation: Relation, side: Side) -> list[str]:
    """Who judged, when, how, why, and at which versions."""
    versions = ", ".join(
        f"{end.kind} {(version or 'planned')[:8]}{' (as now)' if version == end.now else ''}"
        for end, version in zip(relation.ends, side.versions, strict=True)
    )
    verb = "retired" if side.op == "retire" else "related"
    lines = [f"{side.id[:12]} {verb} by {side.basis}", f"{side.by}, {side.at}", versions]
    return [plain(line) for line in (*lines, *([f"note: {side.note}"] if side.note else []))]


def _verdict(status: Status, problems: Sequence[Problem]) -> str:
    current = sum(states.get("current", 0) for states in status.counts.values())
    nouns = {"spec": "spec unit", "code": "definition", "test": "test"}
    items = ", ".join(counted(status.items[kind], noun) for kind, noun in nouns.items())
    tally = f"{counted(current, 'relation')} current; {items}"
    if status.ok:
        return f"{style('Aligned:', fg='green', bold=True)} {tally}."
    failing = counted(sum(problem.fails for problem in problems), "problem")
    return f"{style(f'Not aligned: {failing}.', fg='red', bold=True)} {tally}."
