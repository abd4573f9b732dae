"""What differs between two revisions, for a terminal and for a pull request."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from surfex.model.changes import WORKTREE, Comparison, Judged, UnitChange
from surfex.model.commands import command
from surfex.model.status import Finding, Relation
from surfex.model.text import plain
from surfex.model.work import Event
from surfex.report import markdown
from surfex.report.explanation import diff_lines, provenance
from surfex.report.markup import code, fenced, prose
from surfex.report.terminal import SHOWN, heading, more, next_step
from surfex.report.text import side_lines, subject_of

_IN_BULK = {"baseline": 1, "evidence": 2}


class _Line(NamedTuple):
    subject: str
    remark: str = ""
    details: Sequence[str] = ()
    diff: Sequence[str] = ()
    fix: str | None = None


def comparison_text(compared: Comparison, everything: bool) -> str:
    limit, blocks = None if everything else SHOWN, []
    for title, colour, lines in _groups(compared):
        rows = [row for line in lines[:limit] for row in _text(line)]
        blocks.append("\n".join([heading(title, len(lines), colour), *rows, *more(lines, limit)]))
    return "\n\n".join([*blocks, "\n".join(map(plain, _summary(compared, bool(blocks))))])


def _text(line: _Line) -> Iterator[str]:
    yield plain(f"  {line.subject}: {line.remark}" if line.remark else f"  {line.subject}")
    yield from (plain(f"    {detail}") for detail in line.details)
    yield from diff_lines(line.diff, "    ")
    if line.fix:
        yield next_step(line.fix)


def comparison_markdown(compared: Comparison, everything: bool) -> str:
    limit, blocks = None if everything else markdown.SHOWN, []
    for title, _, lines in _groups(compared):
        rows = "\n".join(row for line in lines[:limit] for row in _markdown(line))
        blocks += [f"### {title} ({len(lines):,})", rows, *markdown.more(lines, limit)]
    summary = " ".join(map(prose, _summary(compared, bool(blocks))))
    return "\n\n".join(["## Surfex: what changed", summary, *blocks])


def _markdown(line: _Line) -> Iterator[str]:
    yield f"- {code(line.subject)}{line.remark and f': {prose(line.remark)}'}"
    # Outside a code span, a forge would make links of a note's addresses and mentions.
    yield from (f"  - {code(detail)}" for detail in line.details)
    if line.fix:
        yield f"  - next: {code(line.fix)}"
    if line.diff:
        yield from (f"  {row}" for row in fenced("diff", line.diff))


def _summary(compared: Comparison, differs: bool) -> Iterator[str]:
    span = f"From {compared.before} to {compared.after}"
    standing = "aligned" if compared.ok else "not aligned"
    if differs:
        yield f"{span}, which is {standing}."
    else:
        yield f"{span}, no requirement or relation changed. It is {standing}."
    if compared.diverged:
        end = "" if compared.after == WORKTREE else compared.after
        own = command("diff", f"{compared.before}...{end}")
        yield f"The two have diverged. For what the second alone has changed: {own}"


def _groups(compared: Comparison) -> list[tuple[str, str, list[_Line]]]:
    groups = [
        *(
            (change.capitalize(), "blue", [_unit(u) for u in compared.units if u.change == change])
            for change in ("added", "reworded", "moved", "removed")
        ),
        ("Validated", "green", _by_hand_first(compared.validated)),
        ("Retired", "yellow", _by_hand_first(compared.retired)),
        ("Undone", "yellow", _by_hand_first(compared.undone)),
        ("Marks and endorsements", "yellow", [*map(_remark, compared.remarks)]),
        ("Left open", "red", [*map(_open, compared.open)]),
        ("Newly failing", "red", [*map(_finding, compared.findings)]),
        ("Would conflict in a merge", "red", [*map(_conflict, compared.conflicts)]),
    ]
    return [group for group in groups if group[2]]


def _unit(unit: UnitChange) -> _Line:
    remark = f"from {unit.was}" if unit.was else str(unit.location)
    return _Line(unit.id, remark, diff=unit.diff)


def _by_hand_first(relations: list[Judged]) -> list[_Line]:
    """A long list is cut, so what rests on someone's word goes before what was recorded in bulk."""
    ordered = sorted(relations, key=lambda each: (each.trusted, _IN_BULK.get(each.basis, 0)))
    return [_Line(subject_of(each), provenance(each), _notes(each)) for each in ordered]


def _notes(noted: Judged | Event) -> list[str]:
    return [f"note: {noted.note}"] if noted.note else []


def _open(relation: Judged) -> _Line:
    remark = f"{relation.state}, {relation.message}"
    return _Line(subject_of(relation), remark, _notes(relation), fix=relation.fix)


def _remark(event: Event) -> _Line:
    verb = {"mark": "marked", "retire": "mark withdrawn", "endorse": "endorsed"}[event.op]
    subject = f"recording {event.ends[1].id}" if event.op == "endorse" else event.ends[0].id
    return _Line(subject, f"{verb} by {event.by}, {event.at}", _notes(event))


def _finding(finding: Finding) -> _Line:
    return _Line(finding.id, f"{finding.flag}, {finding.message}", fix=finding.fix)


def _conflict(relation: Relation) -> _Line:
    sides = ["; ".join(side_lines(relation, side)) for side in relation.sides]
    return _Line(subject_of(relation), "after the merge, settle it", sides, fix=relation.fix)
