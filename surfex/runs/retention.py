"""Which results can still prove something. The store forgets the rest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

from msgspec.structs import replace

from surfex.model.runs import Job, Result, Run, versioned_names

TESTS_KEPT = 250_000  # the most recently run, so that deleted tests don't pile up for ever
VERSIONS_KEPT = 4  # of one test: a stash or a branch may bring an older one back
REDS_KEPT = 6  # of one version of a test, beside its first
# A red needs the version of all the code that it ran with. Reds that a green has since followed
# are forgotten, oldest first, past this many versions in all, but never those of the last few runs.
RED_CODE_KEPT = 300_000
RED_RUNS_KEPT = 20


class _StoredResult(NamedTuple):
    run: int
    result: Result


def trimmed(run: Run) -> Run:
    """Drop the versions of code that no test ran. A run with a red keeps them, to compare."""
    if not run.void and any(map(_is_red, run.results)):
        return run
    names = versioned_names(run.results)
    if len(names) == len(run.code):
        return run
    return replace(run, code={name: run.code[name] for name in sorted(names)})


def retained(job: Job) -> Job:
    """A run that loses no result is the same object as before."""
    histories: dict[str, list[_StoredResult]] = {}
    settled = settled_by_last_run(job)
    for number, run in enumerate(job):
        for result in run.results:
            if result.test not in settled:
                # Put back last, so that the tests stand in the order of their latest runs.
                history = histories[result.test] = histories.pop(result.test, [])
                history.append(_StoredResult(number, result))
    recent = _first_recent_run(job)
    kept: dict[int, set[str]] = defaultdict(set, {len(job) - 1: settled})
    forgotten = max(0, len(histories) + len(settled) - TESTS_KEPT)
    for test, history in islice(histories.items(), forgotten, None):
        if job[history[-1].run].void:
            kept[history[-1].run].add(test)
        for number, _ in _worth_keeping([s for s in history if not job[s.run].void], recent):
            kept[number].add(test)
    return [_with_only(kept[number], run) for number, run in enumerate(job) if number in kept]


def settled_by_last_run(job: Job) -> set[str]:
    """The tests that have just passed in full and have no red. Nothing earlier matters for them."""
    if not job or job[-1].void:
        return set()
    passed = {r.test for r in job[-1].results if r.outcome == "passed" and not r.cases}
    return passed - {r.test for run in job for r in run.results if r.outcome == "failed"}


def _with_only(tests: set[str], run: Run) -> Run:
    if len(tests) == len(run.results):
        return run
    return trimmed(replace(run, results=[r for r in run.results if r.test in tests]))


def _first_recent_run(job: Job) -> int:
    runs = versions = 0
    for number, run in reversed(list(enumerate(job))):
        if any(map(_is_red, run.results)):
            runs += 1
            versions += len(run.code)
            if runs > RED_RUNS_KEPT and versions > RED_CODE_KEPT:
                return number + 1
    return 0


def _worth_keeping(history: list[_StoredResult], recent: int) -> Iterator[_StoredResult]:
    """One test's latest results, and those of its versions that have a red to remember."""
    by_version: dict[str, list[_StoredResult]] = defaultdict(list)
    for seen in reversed(history):
        by_version[seen.result.version].append(seen)
    versions = 0
    for newest_first in by_version.values():
        reds = list(_reds_and_their_greens(newest_first[::-1], recent))
        if versions < VERSIONS_KEPT and (reds or not versions):
            versions += 1
            yield from reds
            yield from _up_to_a_verdict(newest_first)


def _reds_and_their_greens(history: list[_StoredResult], recent: int) -> Iterator[_StoredResult]:
    for index in _distinct_reds(history):
        red = history[index]
        passes = [seen for seen in history[index:] if seen.result.outcome == "passed"]
        if red.run >= recent or all(seen.result.cases for seen in passes):
            yield red
            yield from _up_to_a_verdict(passes)


def _distinct_reds(history: list[_StoredResult]) -> list[int]:
    """Which reds to keep: of a streak with one set of tags, the first and last two."""
    reds: list[int] = []
    for (red, _), streak in groupby(
        enumerate(history), lambda each: (_is_red(each[1].result), each[1].result.units)
    ):
        if red:
            first, *later = (index for index, _ in streak)
            reds += [first, *later[-2:]]
    return reds[:1] + reds[1:][-REDS_KEPT:]


def _up_to_a_verdict(history: Iterable[_StoredResult]) -> Iterator[_StoredResult]:
    """The results up to the first that covers all of a test's parameters.

    Before that one, only the first skip and each partial pass with a new parameter are kept.
    """
    cases: set[str] = set()
    is_skipped = False
    for seen in history:
        if seen.result.outcome == "skipped":
            if not is_skipped:
                yield seen
            is_skipped = True
        elif not seen.result.cases:
            yield seen
            return
        elif not cases.issuperset(seen.result.cases):
            cases.update(seen.result.cases)
            yield seen


def _is_red(result: Result) -> bool:
    return result.outcome == "failed"
