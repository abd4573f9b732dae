"""What the test runs say about today's tests and code."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, filterfalse

from msgspec import Struct

from surfex.model.footprints import ALL_CODE, missing_name, split_part
from surfex.model.items import Test, Unit
from surfex.model.runs import Job, Result, Run
from surfex.model.scan import Scan

_Ran = tuple[Run, Result]


class LatestResult(Struct, gc=False):
    """The newest result of a test at its present version."""

    outcome: str  # a result's outcome, "partial" or "absent"
    fresh: bool = False  # nothing that it ran has changed since
    exercised: frozenset[str] = frozenset()
    runs: Sequence[_Ran] = ()  # several, if each ran some of its parameters

    @property
    def green(self) -> bool:
        return self.fresh and self.outcome == "passed"

    @property
    def red(self) -> bool:
        return self.fresh and self.outcome == "failed"

    @property
    def failing(self) -> bool:
        return self.outcome in ("failed", "error")

    @property
    def footprint(self) -> Collection[str]:
        return _union([result.footprint for _, result in self.runs])

    @property
    def expected(self) -> Collection[str]:
        return _union([result.expected for _, result in self.runs])

    @property
    def entry_points(self) -> Collection[str]:
        return _union([result.entry_points for _, result in self.runs])

    @property
    def helpers(self) -> Collection[str]:
        return _union([result.helpers for _, result in self.runs])

    @property
    def named(self) -> Collection[str]:
        return _union([result.named for _, result in self.runs])

    @property
    def checked(self) -> bool:
        return any(result.checked for _, result in self.runs)

    @property
    def lacked_code(self) -> bool:
        return any(result.lacked_code for _, result in self.runs)


class Red(Struct, gc=False):
    """One failure of a test, from a stored run or from the log."""

    code: Mapping[str, str | None]  # the versions at that time, by code id and by part
    touched: Sequence[str]  # the ids and parts that it ran or named
    footprint: Sequence[str]
    lacked_code: bool
    has_every_id: bool = True  # so an id that `code` lacks did not exist
    committed: bool = False


class Evidence:
    def __init__(
        self, scan: Scan, jobs: Sequence[Job], focus: Collection[str] | None = None
    ) -> None:
        """With `focus`, only those tests are looked through for something new to record."""
        self._scan, self._focus = scan, focus
        self.void = next((job[-1].void for job in jobs if job and job[-1].void), "")
        self._runs = [run for job in jobs for run in job if not run.void]
        self._jobs = [_by_test(job) for job in jobs]
        self._latest: dict[str, LatestResult] = {}
        self._unchanged: dict[int, set[str]] = {}  # by the identity of a run

    def tests_run(self) -> set[str]:
        ran = {test for job in self._jobs for test in job}
        return ran if self._focus is None else ran.intersection(self._focus)

    def latest_result(self, test: Test) -> LatestResult:
        if test.id not in self._latest:
            self._latest[test.id] = self._find_latest(test)
        return self._latest[test.id]

    def why_not_green(self, test: Test) -> str:
        """Why a test is not green, as the rest of a sentence about it."""
        latest = self.latest_result(test)
        if latest.outcome == "skipped":
            return "was skipped, or is an xfail"
        if latest.outcome == "partial":
            return "ran with only some of its parameters"
        if latest.failing:
            return "failed" if latest.outcome == "failed" else "ended in an error"
        if self.void:
            return f"has no run that counts, since the last run is void: {self.void}"
        return "has not run" if latest.outcome == "absent" else "has not run since the code changed"

    def was_skipped(self, test: Test) -> bool:
        """Whether its last run skipped it, on whatever code."""
        return any(
            history[-1][1].outcome == "skipped" for history in self._histories(test) if history
        )

    def ran_with(self, test: Test, changed: Collection[str]) -> bool:
        """Whether the latest run came after these parts changed, even those that it did not run."""
        latest = self.latest_result(test)
        unrun = set(changed).difference(latest.footprint) if changed else ()
        for part in unrun:
            is_file = part != ALL_CODE and split_part(part)[1] is None
            if missing_name(part) or (is_file and len(unrun) < len(changed)):
                continue  # it ran code that has changed, and that no longer needs this
            if not all(self._saw(run, part, is_file) for run, _ in latest.runs):
                return False
        return True

    def _saw(self, run: Run, part: str, is_file: bool) -> bool:
        if part in run.code:
            return run.code[part] == (self._scan.part_version(part) or "")
        return not is_file and run.fingerprint == self._scan.code_fingerprint

    def reds(self, test: Test, unit: Unit) -> Iterator[Red]:
        """Its reds with this tag and text, newest first, but none that a plain rerun cured."""
        lineage = self._scan.lineage(unit)
        for history in self._histories(test):
            green: _Ran | None = None
            for run, result in reversed(history):
                if _is_full_pass(result):
                    green = run, result
                elif result.outcome == "failed" and result.units.get(unit.id) == lineage:
                    touched = (*result.exercised, *result.named, *result.footprint)
                    red = Red(run.code, touched, result.footprint, result.lacked_code)
                    expects_the_same = self._is_as_it_was(run, result.expected)
                    if expects_the_same and not (green and _same_code(red, *green)):
                        yield red

    def passed_on_code_of(self, test: Test, red: Red) -> bool:
        """Whether the red came and went with no change to the code."""
        greens = [ran for runs in self._histories(test) for ran in runs if _is_full_pass(ran[1])]
        return any(_same_code(red, run, result) for run, result in greens)

    def passed_with(self, part: str, version: str | None) -> bool:
        """Whether a run in which nothing failed had a part at this version."""
        runs = [run for run in self._runs if run.code.get(part) == version]
        return any(all(result.outcome != "failed" for result in run.results) for run in runs)

    def _histories(self, test: Test) -> list[list[_Ran]]:
        return [
            [ran for ran in job[test.id] if ran[1].version == test.version]
            for job in self._jobs
            if test.id in job
        ]

    def _find_latest(self, test: Test) -> LatestResult:
        fresh: list[_Ran] = []
        stale: list[_Ran] = []
        for history in self._histories(test):
            for is_fresh, ran in self._results_in_force(test, history):
                (fresh if is_fresh else stale).append(ran)
        return _combined(fresh or stale, bool(fresh))

    def _results_in_force(self, test: Test, history: list[_Ran]) -> Iterator[tuple[bool, _Ran]]:
        """A job's last result for a test and, after a skip or a partial pass, earlier ones."""
        passes = []
        for run, result in reversed(history):
            is_fresh = self._is_fresh(test, run, result)
            yield is_fresh, (run, result)
            if result.outcome != "skipped":
                passes.append(result)
                if not (is_fresh and result.cases) or _cover_all_cases(passes):
                    return

    def _is_fresh(self, test: Test, run: Run, result: Result) -> bool:
        if result.skip != test.skip and result.outcome != "failed":
            return False
        if result.units and result.outcome in ("passed", "failed"):
            arrived = (name for name in result.named if name not in run.code)
            if any(map(self._scan.code_named, arrived)):
                return False
            names = chain(result.exercised, result.named, result.footprint, result.expected)
            return self._is_as_it_was(run, names)
        # Nothing was observed, so any change may matter, and a test tagged since must run again.
        unobserved = bool(test.tags) and result.outcome == "passed"
        return not unobserved and run.fingerprint == self._scan.code_fingerprint

    def _is_as_it_was(self, run: Run, names: Iterable[str]) -> bool:
        """Tests share most of their parts, so each is compared once for a run."""
        unchanged, now = self._unchanged.setdefault(id(run), set()), self._scan.version_of
        for name in filterfalse(unchanged.__contains__, names):
            if name in run.code and run.code[name] != (now(name) or ""):
                return False
            unchanged.add(name)
        return True


def _by_test(job: Job) -> dict[str, list[_Ran]]:
    by_test: dict[str, list[_Ran]] = {}
    for run in job:
        for result in () if run.void else run.results:
            by_test.setdefault(result.test, []).append((run, result))
    return by_test


def _combined(runs: list[_Ran], fresh: bool) -> LatestResult:
    """A failure in any job outweighs a pass in another, and a pass outweighs a skip."""
    for outcomes in (("failed", "error"), ("passed",), ("skipped",)):
        if chosen := [ran for ran in runs if ran[1].outcome in outcomes]:
            results = [result for _, result in chosen]
            whole = results[0].outcome != "passed" or _cover_all_cases(results)
            exercised = frozenset(_union([result.exercised for result in results]))
            return LatestResult(
                results[0].outcome if whole else "partial", fresh, exercised, chosen
            )
    return LatestResult("absent")


def _union(groups: Sequence[Collection[str]]) -> Collection[str]:
    return groups[0] if len(groups) == 1 else set().union(*groups)


def _is_full_pass(result: Result) -> bool:
    return result.outcome == "passed" and not result.cases


def _cover_all_cases(passes: Iterable[Result]) -> bool:
    cases: set[str] = set()
    needed = 0
    for result in passes:
        if not result.cases:
            return True
        cases.update(result.cases)
        needed = max(needed, result.case_count)
    return 0 < needed <= len(cases)


def _same_code(red: Red, run: Run, green: Result) -> bool:
    """Whether the code that a green ran had the same versions in the red, where that has them."""
    if any(name not in red.code for name in green.exercised) and red.has_every_id:
        return False
    if any(then is None for then in red.code.values()):
        return False  # it lacked a name then
    known = [name for name in (*green.exercised, *green.footprint) if name in red.code]
    return all(red.code[name] == run.code.get(name) for name in known)
