"""The plain listings, for a terminal: items, history, completeness, runs and drafts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from surfex.model.items import Code, Item, Unit
from surfex.model.status import Completeness, Score
from surfex.model.text import plain
from surfex.model.work import Draft, Event, RunsSummary
from surfex.report.terminal import SHOWN, counted, dim, heading, more, style


def items_text(items: Sequence[Item]) -> str:
    return "\n".join(
        f"{item.kind:5} {item.role:9} {item.version}  {plain(_name(item))}  {dim(_place(item))}"
        for item in items
    )


def _name(item: Item) -> str:
    return (
        f"{item.defined_as} ({item.id})" if isinstance(item, Code) and item.defined_as else item.id
    )


def _place(item: Item) -> str:
    marker = item.marker if isinstance(item, Unit) else None
    return f"{item.location}  {plain(str(marker))}" if marker else str(item.location)


def history_text(events: Sequence[Event]) -> str:
    return "\n\n".join("\n".join(_event(event)) for event in events) or "It has no entries."


def _event(event: Event) -> Iterator[str]:
    standing = style(" (in force)", fg="green") if event.in_force else ""
    yield f"{style(event.id[:12], fg='yellow')} {event.op} {event.type}, {event.basis}{standing}"
    for end in event.ends:
        yield plain(f"  {end.kind} {end.id} @ {end.version or 'planned'}")
    commit = f"commit {event.commit[:12]}" if event.commit else "not committed yet"
    yield dim(f"  {event.by}, {event.at}; recording {event.recording[:12]}, {commit}")
    if event.note:
        yield plain(f"  note: {event.note}")


def score_text(score: Score) -> str:
    return f"{score.percent:g}% ({score.complete:,} of {score.total:,})"


def completeness_text(report: Completeness, everything: bool) -> str:
    lines, limit = [], None if everything else SHOWN
    for kind, group in groupby(report.incomplete, lambda each: each.kind):
        items = list(group)
        lines.append(heading(f"Incomplete {kind}", len(items), "yellow"))
        for each in items[:limit]:
            lines.append(
                f"  {dim(str(each.location))}  {plain(each.id)}: {plain('; '.join(each.lacks))}"
            )
        lines += [*more(items, limit), ""]
    lines += [f"{kind:8}{score_text(score)}" for kind, score in report.kinds.items()]
    under = "" if report.ok else f", under the minimum of {report.min:g}%"
    overall = f"overall {score_text(report.overall)}{under}"
    return "\n".join([*lines, style(overall, bold=True, fg=None if report.ok else "red")])


def runs_text(summary: RunsSummary) -> str:
    tally: Counter[str] = Counter()
    lines = []
    for each in summary.tests:
        if each.outcome == "absent":
            tally["not run"] += 1
        else:
            tally[each.outcome if each.fresh else "out of date"] += 1
        if each.outcome in ("failed", "error"):
            lines.append(f"{dim(str(each.location))}  {plain(each.test)}: {each.outcome}")
    if summary.void:
        lines.append(style(f"The last run is void: {plain(summary.void)}", fg="red"))
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in tally.most_common())
    return "\n".join([*lines, f"{counted(len(summary.tests), 'test')}: {counts or 'none'}"])


def drafts_text(drafts: Sequence[Draft]) -> str:
    pages = [f"# {draft.title}\n\n{draft.body}".expandtabs(4).split("\n") for draft in drafts]
    return "\n".join(plain(line) for page in pages for line in page) or "There is nothing to draft."
