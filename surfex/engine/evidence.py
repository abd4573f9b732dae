"""What the test runs say about today's tests and code."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct

from surfex.model.items import Test, Unit
from surfex.model.runs import Job, Result, Run
from surfex.model.scan import Scan

_Ran = tuple[Run, Result]


class Showing(Struct, gc=False):
    """The last word on a test at its present version."""

    outcome: str  # a result's outcome, "partial" or "absent"
    fresh: bool = False  # nothing that it exercised has changed since
    exercised: frozenset[str] = frozenset()

    @property
    def green(self) -> bool:
        return self.fresh and self.outcome == "passed"

    @property
    def failing(self) -> bool:
        return self.outcome in ("failed", "error")


class Evidence:
    def __init__(self, scan: Scan, jobs: Sequence[Job]) -> None:
        self._scan = scan
        self.void = next((job[-1].void for job in jobs if job and job[-1].void), "")
        self._jobs = [_by_test(job) for job in jobs]
        results = (result for job in jobs for run in job for result in run.results)
        self._ever_red = {result.test for result in results if result.outcome == "failed"}
        self._showings: dict[str, Showing] = {}

    def showing(self, test: Test) -> Showing:
        if test.id not in self._showings:
            self._showings[test.id] = self._weigh(test)
        return self._showings[test.id]

    def shortfall(self, test: Test) -> str:
        """Why a test is not green, as the rest of a sentence about it."""
        showing = self.showing(test)
        if showing.outcome == "skipped":
            return "was skipped"
        if showing.outcome == "partial":
            return "ran with only some of its parameters"
        if showing.failing:
            return "failed" if showing.outcome == "failed" else "ended in an error"
        if self.void:
            return f"has no run that counts, as the last is void: {self.void}"
        return (
            "has not run" if showing.outcome == "absent" else "has not run since the code changed"
        )

    def red_for(self, test: Test, unit: Unit) -> dict[str, str | None] | None:
        """The code behind this test's last red for this text of the unit, if it had one."""
        lineage = self._scan.lineage(unit)
        for run, result in reversed([ran for runs in self._histories(test) for ran in runs]):
            if result.outcome == "failed" and result.units.get(unit.id) == lineage:
                return {id: run.code.get(id) for id in (*result.exercised, *result.named)}
        return None

    def discriminates(self, test: Test, logged_reds: Sequence[Mapping[str, str | None]]) -> bool:
        """Whether it is green now, after a red that a change to the code put right."""
        if not logged_reds and test.id not in self._ever_red:
            return False
        showing, now = self.showing(test), self._scan.code_versions
        if not showing.green:
            return False
        histories = self._histories(test)
        for history in histories:
            for red in _unexplained_reds(history):
                if any(red.code.get(id) != now[id] for id in showing.exercised):
                    return True
        greens = [ran for history in histories for ran in history if _is_full_pass(ran[1])]
        return any(
            _differs(red, now, showing.exercised)
            and all(_differs(red, run.code, result.exercised) for run, result in greens)
            for red in map(self._by_id, logged_reds)
        )

    def _by_id(self, red: Mapping[str, str | None]) -> dict[str, str | None]:
        """A name that was missing at the red may since have become an alias."""
        absent = [name for name, version in red.items() if version is None]
        return {**{id: None for name in absent for id in self._scan.code_named(name)}, **red}

    def _histories(self, test: Test) -> list[list[_Ran]]:
        return [
            [ran for ran in job[test.id] if ran[1].version == test.version]
            for job in self._jobs
            if test.id in job
        ]

    def _weigh(self, test: Test) -> Showing:
        fresh: list[Result] = []
        stale: list[Result] = []
        for job in self._jobs:
            for is_fresh, result in self._last_words(test, job.get(test.id, [])):
                (fresh if is_fresh else stale).append(result)
        return _combined(fresh or stale, bool(fresh))

    def _last_words(self, test: Test, history: list[_Ran]) -> Iterator[tuple[bool, Result]]:
        """A job's last result, and the earlier ones that a partial pass leaves standing."""
        passes = []
        for run, result in reversed(history):
            if result.version == test.version:
                is_fresh = self._is_fresh(test, run, result)
                yield is_fresh, result
                passes.append(result)
                if not (is_fresh and result.cases) or _cover_all_cases(passes):
                    return

    def _is_fresh(self, test: Test, run: Run, result: Result) -> bool:
        if result.units and result.outcome in ("passed", "failed"):
            then, now = run.code, self._scan.code_versions
            ids = result.exercised + result.named
            return list(map(then.get, ids)) == list(map(now.get, ids))
        # Nothing was observed, so any change may matter, and a test tagged since must run again.
        unobserved = bool(test.tags) and result.outcome == "passed"
        return not unobserved and run.fingerprint == self._scan.code_fingerprint


def _by_test(job: Job) -> dict[str, list[_Ran]]:
    by_test: dict[str, list[_Ran]] = {}
    for run in job:
        for result in () if run.void else run.results:
            by_test.setdefault(result.test, []).append((run, result))
    return by_test


def _combined(results: list[Result], fresh: bool) -> Showing:
    """A failure in any job outweighs a pass in another, and a pass outweighs a skip."""
    if len(results) == 1 and not results[0].cases:
        return Showing(results[0].outcome, fresh, frozenset(results[0].exercised))
    for outcomes in (("failed", "error"), ("passed",), ("skipped",)):
        if chosen := [result for result in results if result.outcome in outcomes]:
            whole = chosen[0].outcome != "passed" or _cover_all_cases(chosen)
            exercised = frozenset(id for result in chosen for id in result.exercised)
            return Showing(chosen[0].outcome if whole else "partial", fresh, exercised)
    return Showing("absent")


def _is_full_pass(result: Result) -> bool:
    return result.outcome == "passed" and not result.cases


def _cover_all_cases(passes: list[Result]) -> bool:
    if any(not result.cases for result in passes):
        return True
    needed = max(result.case_count for result in passes)
    return 0 < needed <= len({case for result in passes for case in result.cases})


def _unexplained_reds(history: list[_Ran]) -> Iterator[Run]:
    """The reds, less those that went green with no change to what the test exercises."""
    green: _Ran | None = None
    for run, result in reversed(history):
        if _is_full_pass(result):
            green = run, result
        elif result.outcome == "failed" and (
            green is None
            or any(run.code.get(id) != green[0].code.get(id) for id in green[1].exercised)
        ):
            yield run


def _differs(red: Mapping[str, str | None], code: Mapping[str, str], ids: Iterable[str]) -> bool:
    return any(id in red and red[id] != code.get(id) for id in ids)
