"""A status as markdown, for a job summary or a comment."""

from collections.abc import Iterator, Sized

from surfex.model.status import Relation, Status
from surfex.report.markdown_syntax import code, prose, table
from surfex.report.terminal import counted
from surfex.report.text import Problem, place_of, subject_of, title_of

SHOWN = 50  # rows of one kind: forges limit the size of a summary


def status_markdown(status: Status, everything: bool = False) -> str:
    problems: list[Problem] = [*status.relations, *status.findings]
    failing = sum(problem.fails for problem in problems)
    verdict = "aligned" if status.ok else f"not aligned, {counted(failing, 'problem')}"
    groups: dict[tuple[bool, str], list[Problem]] = {}
    for problem in sorted(problems, key=lambda problem: not problem.fails):
        groups.setdefault((problem.fails, title_of(problem)), []).append(problem)
    blocks = [f"## Surfex: {verdict}", *_counts(status)]
    for (fails, title), group in groups.items():
        blocks += _group(f"{title} ({len(group):,})", group, fails, None if everything else SHOWN)
    return "\n\n".join(blocks)


def more(things: Sized, limit: int | None) -> Iterator[str]:
    if limit is not None and len(things) > limit:
        yield f"And {len(things) - limit:,} more, which `--all` lists."


def _counts(status: Status) -> Iterator[str]:
    if states := sorted({state for counts in status.counts.values() for state in counts}):
        rows = [
            (type, *(f"{counts.get(state, 0):,}" for state in states))
            for type, counts in status.counts.items()
        ]
        yield table(("Relations", *states), rows)


def _group(title: str, problems: list[Problem], fails: bool, limit: int | None) -> list[str]:
    """A table of problems, folded away if they do not fail."""
    body = [table(("Where", "What", "Why", "Next"), map(_row, problems[:limit]))]
    body += more(problems, limit)
    if fails:
        return [f"### {title}", *body]
    return [f"<details><summary>{title}</summary>", *body, "</details>"]


def _row(problem: Problem) -> tuple[str, ...]:
    place = place_of(problem)
    why = problem.message or (f"by {problem.basis}" if isinstance(problem, Relation) else "")
    return (
        code(str(place)) if place else "",
        code(subject_of(problem)),
        prose(why),
        code(problem.fix) if problem.fix else "",
    )
