"""Runs the tests of one snapshot on the code of another."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from surfex.model.trials import FAILS_IN_COPY, ShowProgress, TrialProgress, TrialResult
from surfex.runs.trials.checkout import Checkout
from surfex.runs.trials.copy_runs import OWN_CODE_SECONDS, CopyResult, run_in_copy, time_limit
from surfex.runs.trials.imports import with_optional_imports
from surfex.runs.trials.sides import JoinedSnapshot, all_test_files, join_sides, own_files
from surfex.workspace.project_snapshot import ProjectSnapshot


@dataclass
class OldAndNew:
    checkout: Checkout
    today: ProjectSnapshot
    tests: ProjectSnapshot
    code: ProjectSnapshot
    expected: Iterable[str]
    progress: ShowProgress

    def run(self, ids: Collection[str]) -> dict[str, TrialResult]:
        old = self.code if self.tests is self.today else self.tests
        side = all_test_files(self.today, old, self.expected) | own_files(self.tests, ids)
        own, other = (join_sides(self.today, self.tests, c, side) for c in (self.tests, self.code))
        results, stopped = self._attempt(ids, own, other)
        by_file = defaultdict(list)
        for id in stopped:
            by_file[self.tests.scan.tests[id].file].append(id)
        for file, in_file in by_file.items():
            results |= self._without_neighbours(file, in_file, side)
        return results

    def _attempt(
        self, ids: Collection[str], own: JoinedSnapshot, other: JoinedSnapshot
    ) -> tuple[dict[str, TrialResult], list[str]]:
        """The results, and the tests that a neighbour may have kept from running.

        A test that passes on the other code takes one run. Any other is also run on its own code.
        """
        own_name, other_name = self._names()
        first, seconds = self._first_run(ids, own, other)
        results = {
            id: TrialResult("passed") for id, ran in first.items() if ran.outcome == "passed"
        }
        reds = [id for id, ran in first.items() if ran.outcome == "failed"]
        again = self._run(reds, other, other_name, seconds)
        # This comes last, so that a test that trips on what it left behind is no red either.
        control = self._run(
            [id for id in ids if id not in results], own, own_name, OWN_CODE_SECONDS
        )
        for id, on_own_code in control.items():
            ran = first[id]
            if on_own_code.outcome != "passed":
                why = f"{FAILS_IN_COPY} {own_name}, it {on_own_code.trouble}"
                results[id] = TrialResult("unknown", why)
                del first[id]
            elif not ran.result or ran.outcome != "failed":
                results[id] = TrialResult("unknown", f"on {other_name}, it {ran.trouble}")
            elif again[id].outcome != "failed":
                results[id] = TrialResult("unknown", f"on {other_name}, it fails only in some runs")
            else:
                # An import that was made optional leaves its name undefined.
                lacked_code = ran.result.lacked_code or "NameError" in ran.trouble
                results[id] = TrialResult("failed", lacked_code=lacked_code)
        stopped = [id for id, ran in first.items() if ran.outcome == "error" and not ran.timed_out]
        return results, stopped

    def _first_run(
        self, ids: Collection[str], own: JoinedSnapshot, other: JoinedSnapshot
    ) -> tuple[dict[str, CopyResult], float]:
        """On the other code, and the time limit for it. A slow test gets a longer one."""
        own_name, other_name = self._names()
        seconds = time_limit(0)
        first = self._run(ids, other, other_name, seconds)
        cut_off = [id for id, ran in first.items() if ran.timed_out and ran.outcome == "error"]
        started = time.monotonic()
        self._run(cut_off, own, own_name, OWN_CODE_SECONDS)
        if cut_off and (longer := time_limit(time.monotonic() - started)) > 2 * seconds:
            return first | self._run(cut_off, other, other_name, longer), longer
        return first, seconds

    def _without_neighbours(
        self, file: str, ids: list[str], side: set[str]
    ) -> dict[str, TrialResult]:
        """Tries again where another test may have asked for a name that the code lacks.

        Python stops at a file's first missing import. A compiler stops at any file of tests.
        """
        tests = self.tests
        if file.endswith(".py"):
            files = [path for path in own_files(tests, ids) if path.endswith(".py")]
            edits = {path: with_optional_imports(path, tests.contents.read(path)) for path in files}
            sides = (join_sides(self.today, tests, code, side) for code in (tests, self.code))
            own, other = (snapshot.edit(edits) for snapshot in sides)
        else:
            neighbours = {test.file for test in tests.scan.tests.values()} - own_files(tests, ids)
            if not neighbours:
                return {}
            own, other = (
                join_sides(self.today, tests, code, side - neighbours)
                for code in (tests, self.code)
            )
        results = self._attempt(ids, own, other)[0]
        return {id: result for id, result in results.items() if result.outcome != "unknown"}

    def _names(self) -> tuple[str, str]:
        names = "today's code", "the old code"
        return names if self.tests is self.today else (names[1], names[0])

    def _run(
        self, ids: Collection[str], snapshot: JoinedSnapshot, name: str, seconds: float
    ) -> dict[str, CopyResult]:
        if not ids:
            return {}
        which = "" if self.tests is self.today else "old "
        count = f"{len(ids):,} {which}test{'s' * (len(ids) > 1)}"
        self.progress(TrialProgress(f"running {count} on {name}"))
        return run_in_copy(self.checkout, snapshot, ids, seconds)
