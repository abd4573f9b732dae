"""What a recording command did, or would do, for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from surfex.model.basis import validates
from surfex.model.text import plain
from surfex.model.work import HeldBack, Recorded, Step
from surfex.report.terminal import SHOWN, counted, dim, heading, more, with_next_steps

_TITLES = {"move": "Move", "retire": "Retire", "observe": "Observe", "mark": "Mark"}


def recorded_text(result: Recorded, everything: bool = False, accept: str | None = None) -> str:
    """`accept` is the command that records the steps, when this was a dry run."""
    limit = None if everything else SHOWN
    blocks = [steps_text(result, limit)] if result.steps else []
    if result.held:
        blocks.append("\n".join(_held(result.held, limit)))
    remarks = [plain(line) for remark in result.remarks for line in remark.split("\n")]
    return "\n\n".join([*blocks, "\n".join([_outcome(result, accept), *remarks])])


def steps_in_brief(result: Recorded) -> str:
    """One line, without the relations that only follow from the others."""
    counts = Counter((step.action, step.type) for step in result.steps)
    moves = sum(step.action == "move" for step in result.steps)
    parts = (
        (counts["observe", "footprint"], "test run"),
        (counts["relate", "verifies"], "validated tag"),
        (counts["retire", "verifies"], "dropped tag"),
        (moves, "rename"),
    )
    return ", ".join(counted(*part) for part in parts if part[0]) or "what the source implies"


def steps_text(result: Recorded, limit: int | None = SHOWN) -> str:
    steps = sorted(result.steps, key=lambda step: (_title(step), step.type))
    groups = groupby(steps, _title)
    return "\n\n".join("\n".join(_steps(title, list(group), limit)) for title, group in groups)


def _title(step: Step) -> str:
    if step.type == "footprint":
        return "Footprints"
    if step.action == "relate" and step.basis:
        return f"Validate by {step.basis}" if validates(step.basis) else "Propose"
    return _TITLES.get(step.action, step.action.capitalize())


def _steps(title: str, steps: Sequence[Step], limit: int | None) -> Iterator[str]:
    yield heading(title, len(steps), "green" if title.startswith("Validate") else "yellow")
    for step in steps[:limit]:
        subject = _subject("move" if step.action == "move" else step.type, step.ids)
        yield f"  {subject}  {dim(step.why)}" if step.why else f"  {subject}"
    yield from more(steps, limit)


def _held(held: Sequence[HeldBack], limit: int | None) -> Iterator[str]:
    yield heading("Held back", len(held), "red")
    yield from with_next_steps(
        [
            (f"  {_subject(each.type, each.ids)}: {plain(each.why)}", each.fix)
            for each in held[:limit]
        ]
    )
    yield from more(held, limit)


def _subject(type: str, ids: Sequence[str]) -> str:
    return plain((" -> " if type == "move" else f" {type} ").join(ids))


def _outcome(result: Recorded, accept: str | None) -> str:
    if result.recording:
        return f"Recorded {result.recording[:12]}; its pin is staged."
    if result.steps and accept:
        return f"Nothing is recorded yet. To record this: {accept}"
    return "Nothing to record."
