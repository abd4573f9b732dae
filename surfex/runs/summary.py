"""What is said at the end of a run."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from surfex.model.text import plain

if TYPE_CHECKING:
    from surfex.model.runs import Run

_MOST_NAMED = 3
_WORDS = {
    "passed": "green",
    "failed": "red",
    "error": "in error (not red)",
    "partial": "with only some parameters",
    "skipped": "skipped",
}


def line(remark: str, project: str = "") -> str:
    """One line with no control character, whatever is in a path or an id."""
    return plain(f"surfex ({project}): {remark}" if project else f"surfex: {remark}")


def is_good_news(line: str) -> bool:
    return line.partition(": ")[2].startswith("stored ")


def stored(run: "Run") -> str:
    if run.void:
        return f"this run is void: {run.void}"
    tagged = Counter("partial" if r.cases else r.outcome for r in run.results if r.units)
    counts = ", ".join(f"{tagged[key]:,} {word}" for key, word in _WORDS.items() if tagged[key])
    tests = f"{len(run.results):,} test{'s' * (len(run.results) != 1)}"
    return f"stored {tests}; tagged: {counts or 'none'}"


def not_stored(cause: str) -> str:
    return plain(f"this run was not stored: {cause}")


def unscanned(is_tagged: dict[str, bool]) -> Iterator[str]:
    if ids := [id for id, tagged in is_tagged.items() if not tagged]:
        yield f"not stored, because Surfex cannot find these tests in the source: {some(ids)}"
    if ids := [id for id, tagged in is_tagged.items() if tagged]:
        yield (
            "WARNING: these verify nothing, because their tags cannot be read from the source: "
            f"{some(ids)}. Write the test and its tag out in a file that `tests` matches"
        )


def blind(reasons: Mapping[str, str]) -> Iterator[str]:
    for why, ids in _by_reason(reasons):
        yield (
            f"could not see what these tests ran ({why}), so any edit to the code makes them due: "
            f"{some(ids)}"
        )


def order_dependent(reasons: Mapping[str, str]) -> Iterator[str]:
    for why, ids in _by_reason(reasons)[:_MOST_NAMED]:
        yield f"{why}, so these are not green until `git surfex prove` runs them apart: {some(ids)}"


def some(ids: list[str]) -> str:
    rest = len(ids) - _MOST_NAMED
    return ", ".join(sorted(ids)[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def _by_reason(reasons: Mapping[str, str]) -> list[tuple[str, list[str]]]:
    groups: dict[str, list[str]] = {}
    for id, why in reasons.items():
        groups.setdefault(why, []).append(id)
    return sorted(groups.items())
