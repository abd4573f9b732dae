"""What differs between two revisions, for a terminal and for a pull request."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

from surfex.model.basis import is_shown_by_runs
from surfex.model.changes import WORKTREE, Judged
from surfex.model.commands import command
from surfex.model.comparison import Comparison, EditedTest, Inspection, UnitChange
from surfex.model.items import Location
from surfex.model.status import Finding, Relation
from surfex.model.text import plain
from surfex.model.work import Event
from surfex.report import markdown
from surfex.report.explanation import diff_lines, provenance
from surfex.report.markdown_syntax import code, fenced, prose
from surfex.report.terminal import SHOWN, counted, heading, more, next_step
from surfex.report.text import place_of, side_lines, subject_of


class ChangeLine(NamedTuple):
    subject: str
    remark: str = ""
    details: Sequence[str] = ()
    diff: Sequence[str] = ()
    fix: str | None = None
    location: Location | None = None


class ChangeGroup(NamedTuple):
    title: str
    colour: str
    lines: list[ChangeLine]


def comparison_text(compared: Comparison, everything: bool) -> str:
    blocks = text_blocks(_groups(compared), everything)
    return "\n\n".join([*blocks, "\n".join(map(plain, _summary(compared, bool(blocks))))])


def text_blocks(groups: Sequence[ChangeGroup], everything: bool) -> list[str]:
    limit, blocks = None if everything else SHOWN, []
    for title, colour, lines in groups:
        rows = [row for line in lines[:limit] for row in _text(line)]
        blocks.append("\n".join([heading(title, len(lines), colour), *rows, *more(lines, limit)]))
    return blocks


def _text(line: ChangeLine) -> Iterator[str]:
    yield plain(f"  {line.subject}: {line.remark}" if line.remark else f"  {line.subject}")
    yield from (plain(f"    {detail}") for detail in line.details)
    yield from diff_lines(line.diff, "    ")
    if line.fix:
        yield next_step(line.fix)


def comparison_markdown(compared: Comparison, everything: bool) -> str:
    blocks = markdown_blocks(_groups(compared), everything)
    summary = " ".join(map(prose, _summary(compared, bool(blocks))))
    return "\n\n".join(["## Surfex: what changed", summary, *blocks])


def markdown_blocks(groups: Sequence[ChangeGroup], everything: bool) -> list[str]:
    limit, blocks = None if everything else markdown.SHOWN, []
    for title, _, lines in groups:
        rows = "\n".join(row for line in lines[:limit] for row in _markdown(line))
        blocks.append(
            "\n\n".join([f"### {title} ({len(lines):,})", rows, *markdown.more(lines, limit)])
        )
    return blocks


def _markdown(line: ChangeLine) -> Iterator[str]:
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


def _groups(compared: Comparison) -> list[ChangeGroup]:
    failing = _non_empty(
        ChangeGroup("Left open", "red", [*map(_unsettled, compared.open)]),
        ChangeGroup("Newly failing", "red", [*map(_finding, compared.findings)]),
    )
    return [
        *on_trust(compared),
        *requirements_and_proofs(compared),
        *failing,
        *merge_conflicts(compared),
    ]


def on_trust(compared: Comparison) -> list[ChangeGroup]:
    """What rests on someone's word. Each kind has its own list, as a long list is cut short."""
    withdrawn = set(compared.withdrawn)
    asserted = [each for each in compared.validated if _is_on_trust(each)]
    lines = {
        "Judgements and reviews": _relation_lines(
            each for each in asserted if each.basis != "baseline"
        ),
        "Inspections": [*map(_inspection, compared.inspections)],
        "Edited tests": _edited_tests(each for each in compared.edited if not each.reworded),
        "Removed, though proven": [_unit(each) for each in compared.units if each.id in withdrawn],
        "Retired": _relation_lines(filter(_is_on_trust, compared.retired)),
        "Judgements that were undone": _relation_lines(compared.undone),
        "Text that needs no test": [
            _unit(it) for it in compared.units if _is_ungated(compared, it)
        ],
        "Reworded headings": [
            ChangeLine(id, details=[f"was: {title}"]) for id, title in compared.retitled.items()
        ],
        "Deviations": _declared(compared, "deviation"),
        "Markers": _declared(compared, "marker"),
        "Config": _declared(compared, "config"),
        "Signers": _declared(compared, "signer"),
        "Marks and endorsements": [*map(_mark_or_endorsement, compared.remarks)],
        "Taken on trust by the baseline": _relation_lines(
            each for each in asserted if each.basis == "baseline"
        ),
        "Put in the backlog": [ChangeLine(id, "untested") for id in compared.backlog],
    }
    return _non_empty(*(ChangeGroup(title, "yellow", each) for title, each in lines.items()))


def requirements_and_proofs(compared: Comparison) -> list[ChangeGroup]:
    withdrawn, tests = set(compared.withdrawn), defaultdict(list)
    for test in compared.edited:
        tests[test.reworded].append(test)
    lines: dict[str, list[ChangeLine]] = {
        each: [] for each in ("added", "reworded", "moved", "removed")
    }
    for unit in compared.units:
        if unit.id not in withdrawn and not _is_ungated(compared, unit):
            lines[unit.change].append(
                _unit(unit, tests[unit.id], compared.new_tests.get(unit.id, ()))
            )
    return _non_empty(
        *(ChangeGroup(change.capitalize(), "blue", each) for change, each in lines.items()),
        ChangeGroup(
            "Validated", "green", _relation_lines(filterfalse(_is_on_trust, compared.validated))
        ),
        ChangeGroup(
            "Retired because the files changed",
            "blue",
            _relation_lines(filterfalse(_is_on_trust, compared.retired)),
        ),
    )


def merge_conflicts(compared: Comparison) -> list[ChangeGroup]:
    return _non_empty(
        ChangeGroup("Would conflict in a merge", "red", [*map(_conflict, compared.conflicts)])
    )


def _non_empty(*groups: ChangeGroup) -> list[ChangeGroup]:
    return [group for group in groups if group.lines]


def _is_ungated(compared: Comparison, unit: UnitChange) -> bool:
    return unit.change != "moved" and unit.id in compared.ungated


def _is_on_trust(relation: Judged) -> bool:
    """Whether a reviewer should check a relation.

    Code takes its basis from its tests, so only the tests are listed. A retired `verifies` always
    is, since its unit has lost a test.
    """
    if relation.state == "retired":
        return not is_shown_by_runs(relation.basis) or relation.type == "verifies"
    return not is_shown_by_runs(relation.basis) and relation.type != "implements"


def _unit(
    unit: UnitChange, tests: Sequence[EditedTest] = (), new_tests: Sequence[str] = ()
) -> ChangeLine:
    """A unit's diff, then those of its tests, so that a reviewer can see whether they agree."""
    if unit.was:
        return ChangeLine(unit.id, f"from {unit.was}")
    diff, parts = list(unit.diff), set[str]()
    for test in tests:
        diff += [f"{row} {test.id}" if row.startswith("@@") else row for row in test.diff]
        parts.update(f"changed: {part}" for part in test.parts)
    return ChangeLine(unit.id, str(unit.location), sorted(parts), [*diff, *new_tests])


def _relation_lines(relations: Iterable[Judged]) -> list[ChangeLine]:
    """A long list is cut short, so unlisted keys come first, then what a person recorded."""
    ordered = sorted(
        relations,
        key=lambda each: (each.trusted, is_shown_by_runs(each.basis), each.type != "verifies"),
    )
    return [
        ChangeLine(subject_of(each), provenance(each), _notes(each), location=place_of(each))
        for each in ordered
    ]


def _inspection(inspection: Inspection) -> ChangeLine:
    items = [f"of: {', '.join(inspection.items)}"] if inspection.items else []
    remark = f"inspected by {inspection.by}, {inspection.at}"
    return ChangeLine(
        inspection.unit, remark, [*items, *_notes(inspection)], location=inspection.location
    )


def _edited_tests(tests: Iterable[EditedTest]) -> list[ChangeLine]:
    """One line for each edit, or a shared helper's tests would push the others off the list."""
    by_edit: dict[object, list[EditedTest]] = defaultdict(list)
    for test in tests:
        by_edit[tuple(test.diff), tuple(test.parts)].append(test)
    lines = []
    for first, *rest in by_edit.values():
        details = [f"changed: {part}" for part in first.parts]
        remark = "it changed, and the text that it verifies did not"
        if rest:
            remark += f". So did {counted(len(rest), 'other test')}, by the same edit"
        lines.append(ChangeLine(first.id, remark, details, first.diff, location=first.location))
    return lines


def _declared(compared: Comparison, kind: str) -> list[ChangeLine]:
    lines = []
    for each in sorted(compared.declarations, key=lambda each: each.now is None):
        if each.kind == kind:
            remark = "added" if each.was is None else "removed" if each.now is None else "changed"
            values = {"was": each.was, "now": each.now}
            details = [f"{when}: {value}" for when, value in values.items() if value]
            if each.was == each.now:
                remark, details = "its text changed", details[1:]
            lines.append(ChangeLine(each.id, remark, details, location=each.location))
    return lines


def _notes(noted: Judged | Event | Inspection) -> list[str]:
    return [f"note: {noted.note}"] if noted.note else []


def _unsettled(relation: Judged) -> ChangeLine:
    remark = f"{relation.state}, {relation.message}"
    return ChangeLine(subject_of(relation), remark, _notes(relation), fix=relation.fix)


def _mark_or_endorsement(event: Event) -> ChangeLine:
    verb = {"mark": "marked", "retire": "mark withdrawn", "endorse": "endorsed"}[event.op]
    subject = f"recording {event.ends[1].id}" if event.op == "endorse" else event.ends[0].id
    return ChangeLine(subject, f"{verb} by {event.by}, {event.at}", _notes(event))


def _finding(finding: Finding) -> ChangeLine:
    return ChangeLine(finding.id, f"{finding.flag}, {finding.message}", fix=finding.fix)


def _conflict(relation: Relation) -> ChangeLine:
    sides = ["; ".join(side_lines(relation, side)) for side in relation.sides]
    return ChangeLine(subject_of(relation), "after the merge, settle it", sides, fix=relation.fix)
