"""What `explain` prints of one item: its relations, what changed, and what to run."""

from collections.abc import Collection, Iterator, Sequence

from surfex.model.basis import validates
from surfex.model.changes import INDEX, Change, Edit, Explanation, Judged
from surfex.model.commands import command
from surfex.model.footprints import describe_part
from surfex.model.status import Finding
from surfex.model.text import plain
from surfex.report.terminal import dim, more, next_step, style
from surfex.report.text import side_lines, subject_of

_PARTS_SHOWN = 40
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def explanation_text(explained: Explanation) -> str:
    """What needs attention comes last, so that it is on the screen when the output ends."""
    settled = [each for each in explained.relations if not each.fix]
    unsettled = [each for each in explained.relations if each.fix]
    blocks = [
        _header(explained),
        *([_footprint(explained.footprint)] if explained.footprint else []),
        *map(_relation, settled),
        *map(_change, explained.changes),
        *map(_relation, unsettled),
        *map(_finding, explained.findings),
    ]
    return "\n\n".join("\n".join(block) for block in blocks)


def diff_lines(diff: Sequence[str], indent: str) -> Iterator[str]:
    for line in diff:
        yield indent + style(plain(line.expandtabs(4)), fg=_DIFF_COLOURS.get(line[0]))


def provenance(relation: Judged) -> str:
    """How the relation was last recorded, by whom and when."""
    if relation.state == "retired":
        how = "retired " + (
            "by hand" if relation.basis == "judgement" else "because the files changed"
        )
    else:
        how = "proposed" if not validates(relation.basis) else f"validated by {relation.basis}"
    unlisted = "" if relation.trusted else ", with a key that is not listed"
    return f"{how}: {relation.by}, {relation.at}{unlisted}"


def _header(explained: Explanation) -> Iterator[str]:
    item = explained.item
    where = dim(str(item.location)) if item else "does not exist now"
    yield f"{explained.kind} {style(plain(explained.id), bold=True)}  {where}"
    if explained.standing:
        yield f"  {plain(explained.standing)}"


def _footprint(parts: Collection[str]) -> Iterator[str]:
    yield f"{style('footprint', bold=True)}  a change to any of these makes it due"
    names = sorted(map(describe_part, parts))
    yield from (f"  {plain(name)}" for name in names[:_PARTS_SHOWN])
    yield from more(names, _PARTS_SHOWN, hint="")


def _relation(relation: Judged) -> Iterator[str]:
    colour = "red" if relation.fails else "green" if relation.state == "current" else "yellow"
    yield f"{style(relation.state, fg=colour, bold=True)}  {plain(subject_of(relation))}"
    for side in relation.sides:
        first, *rest = side_lines(relation, side)
        yield from (f"  - {first}", *(f"    {line}" for line in rest))
        yield f"    keep it: {style(plain(side.fix), fg='cyan')}"
    if not relation.sides:
        commit = (
            f"commit {relation.commit[:12]}"
            if relation.commit
            else "not in any commit in this clone"
        )
        yield dim(f"  {provenance(relation)}; {commit}")
        yield from (dim(f"  by the test {test}") for test in relation.tests)
        if relation.note:
            yield plain(f"  note: {relation.note}")
    if relation.fix:
        yield from (f"  {plain(relation.message)}", next_step(relation.fix))


def _change(change: Change) -> Iterator[str]:
    name = describe_part(change.id) if change.kind == "part" else change.id
    title = style(f"{plain(name)} {'changed' if change.now else 'is gone'}", bold=True)
    if change.kind == "part" and change.since is None:
        yield f"{title} since the last green run on record"
        return
    if change.since is None:
        yield f"{title}, and neither the index nor the entry's commits have its old text"
        yield dim("  It was recorded between two commits, or this clone is shallow.")
        yield next_step(command("history", change.id))
        return
    since = "the index" if change.since == INDEX else f"commit {change.since[:12]}"
    yield f"{title} since {since}"
    for edit in change.edits:
        yield f"  {dim(str(edit.location))}  {plain(edit_caption(change, edit))}"
        yield from diff_lines(edit.diff, "    ")
    if not change.edits:
        yield "  Its definitions are unchanged, but a name in them now refers to something else."


def edit_caption(change: Change, edit: Edit) -> str:
    if change.kind == "part":
        return "in a test's footprint"
    if edit.change == "changed" and not edit.diff:
        return f"{edit.name} reads the same, but a name in it now refers to something else"
    if edit.name == change.id:
        return "its own text"
    uses = {"added": "now uses", "changed": "uses", "removed": "no longer uses"}[edit.change]
    return f"{edit.name}, which it {uses}"


def _finding(finding: Finding) -> Iterator[str]:
    flag = style(finding.flag, fg="red" if finding.fails else "yellow", bold=True)
    yield f"{flag}  {plain(finding.id)}: {plain(finding.message)}"
    if finding.fix:
        yield next_step(finding.fix)
