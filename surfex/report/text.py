"""A status, for a terminal: grouped, with the place and the next command of each problem."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from surfex.model.commands import PROVE, with_one_confirm
from surfex.model.items import Location
from surfex.model.status import Finding, Relation, Side, Status
from surfex.model.text import plain
from surfex.report.terminal import SHOWN, counted, dim, heading, more, style, with_next_steps

_STATES = ("conflicted", "orphaned", "dangling", "proposed", "planned", "current", "retired")
_NOTES_SHOWN = 3
_SHOWN_FOR_PROVE = 5  # one command takes them all, so there is no need to read more
_SCREEN_LINES = 20

Problem = Relation | Finding


def status_text(status: Status, everything: bool = False) -> str:
    """The verdict first and last, since a terminal keeps the end in sight and a log the start."""
    blocks = [_group_texts(status, fails, everything) for fails in (True, False)]
    if blocks[0] and (blocks[0] + blocks[1]).count("\n") > _SCREEN_LINES:
        blocks.insert(0, verdict_text(status))
    return "\n\n".join(filter(None, (*blocks, verdict_text(status))))


def problems_text(status: Status, everything: bool = False) -> str:
    return _group_texts(status, True, everything)


def _group_texts(status: Status, fails: bool, everything: bool) -> str:
    relations = sorted(status.relations, key=lambda relation: _STATES.index(relation.state))
    problems: list[Problem] = [*relations, *status.findings]
    problems = [each for each in problems if each.fails == fails]
    shared = with_one_confirm(each.fix for each in problems if each.fix)
    problems = [replace(it, fix=shared[it.fix]) if it.fix in shared else it for it in problems]
    groups = groupby(problems, title_of)
    return "\n\n".join("\n".join(_group(title, [*it], fails, everything)) for title, it in groups)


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
    source, target = (end.name or end.id for end in problem.ends)
    return f"{source} {problem.type} {target}"


def _group(title: str, problems: Sequence[Problem], fails: bool, everything: bool) -> Iterator[str]:
    limit = None if everything else SHOWN if fails or title == "Deviating" else _NOTES_SHOWN
    if limit and all(problem.fix == PROVE for problem in problems):
        limit = min(limit, _SHOWN_FOR_PROVE)
    colour = "red" if fails else "green" if title == "Current" else "yellow"
    if title == "New" and not everything:
        hint = dim("items in no relation, which block nothing (--all lists them)")
        yield f"{heading(title, len(problems), colour)}  {hint}"
        return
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


def verdict_text(status: Status, ok: bool = True) -> str:
    """`ok` is false if something beside the status has failed."""
    tally = status.requirements
    said = [f"{tally.proven:,} of {counted(tally.total, 'requirement')} proven"]
    others = {
        "by inspection": tally.inspected,
        "in the backlog": tally.backlog,
        "deferred": tally.deferred,
    }
    said += [f"{count:,} {words}" for words, count in others.items() if count]
    if not status.ok:
        failing = sum(each.fails for each in status.relations) + sum(
            each.fails for each in status.findings
        )
        word, colour = f"Not aligned: {counted(failing, 'problem')}.", "red"
    elif not ok:
        word, colour = "Not aligned: a test does not pass.", "red"
    elif tally.proven or tally.inspected:
        word, colour = "Aligned:", "green"
    else:
        word, colour = "Nothing is proven yet:", "yellow"
    return f"{style(word, fg=colour, bold=True)} {', '.join(said)}."
