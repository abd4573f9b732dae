"""What the plugin says at the end of a run."""

from collections import Counter
from collections.abc import Iterator

from surfex.model.runs import Run
from surfex.runs.plugin.results import Share

_MOST_NAMED = 3


def line(label: str, text: str) -> str:
    """One line that a terminal can only show, whatever is in a path or an id."""
    text = f"surfex{f' ({label})' if label else ''}: {text}"
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def remarks(run: Run, shares: list[Share]) -> Iterator[str]:
    if run.void:
        yield f"this run is void: {run.void}"
    elif run.results:
        yield _recorded(run)
    unscanned = {id: tagged for share in shares for id, tagged in share.unscanned.items()}
    if ids := [id for id, tagged in unscanned.items() if not tagged]:
        yield f"not recorded, as the scan does not find them: {_some(ids)}"
    if ids := [id for id, tagged in unscanned.items() if tagged]:
        yield (
            f"WARNING: these verify nothing, as the scan does not find their tags: {_some(ids)}. "
            "Write the test and its tag out in a file that `tests` matches"
        )
    if any(share.displaced for share in shares):
        yield "WARNING: another profiler was running, so some of what the tests ran was not seen"


def _recorded(run: Run) -> str:
    tagged = Counter(
        "partial" if result.cases else result.outcome for result in run.results if result.units
    )
    words = {
        "passed": "green",
        "failed": "red",
        "error": "in error, which is not red",
        "partial": "with only some parameters",
        "skipped": "skipped",
    }
    counts = ", ".join(f"{tagged[key]:,} {word}" for key, word in words.items() if tagged[key])
    tests = f"{len(run.results):,} test{'s' * (len(run.results) != 1)}"
    return f"recorded {tests}; tagged: {counts or 'none'}"


def _some(ids: list[str]) -> str:
    rest = len(ids) - _MOST_NAMED
    return ", ".join(sorted(ids)[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")
