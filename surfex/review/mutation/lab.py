"""Runs one unit's tests against each change, in as many copies as there are cores."""

import os
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from surfex.review.mutation.copies import Copy, Trial, Unmeasurable
from surfex.review.mutation.mutants import Mutant
from surfex.review.mutation.probes import lines_run, with_probes
from surfex.review.subject import Subject

_MOST_COPIES = 8


@dataclass
class Findings:
    noticed: dict[Mutant, bool] = field(default_factory=dict)  # lacks those that were not tried
    unreached: set[Mutant] = field(default_factory=set)
    gaps: list[str] = field(default_factory=list)  # why some were not


def experiment(
    subject: Subject,
    mutants: Sequence[Mutant],
    runner: Sequence[str],
    seconds: float,
    progress: Callable[[int, int], None],
) -> Findings:
    """Raises `Unmeasurable` if the tests do not pass reliably on the unchanged code."""
    with TemporaryDirectory(prefix="surfex-review-", ignore_cleanup_errors=True) as scratch:
        return _Lab(subject, Path(scratch).resolve(), runner, seconds).study(mutants, progress)


class _Lab:
    def __init__(
        self, subject: Subject, scratch: Path, runner: Sequence[str], seconds: float
    ) -> None:
        self._subject, self._scratch, self._runner = subject, scratch, runner
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self._copies: list[Copy] = []
        self._findings = Findings()

    def study(self, mutants: Sequence[Mutant], progress: Callable[[int, int], None]) -> Findings:
        progress(0, 0)
        self._have_copies(1)
        started = time.monotonic()
        reached = self._reached(mutants)
        patience = 5 * (time.monotonic() - started) + 2  # past this, a change loops for ever
        self._have_copies(min(len(reached), _cores(), _MOST_COPIES))
        trials = (
            Trial(self._subject, {mutant.excerpt.path: mutant.source()}, patience)
            for mutant in reached
        )
        with closing(self._run(trials)) as outcomes:
            for done, (index, passed) in enumerate(outcomes, 1):
                self._findings.noticed[reached[index]] = not passed
                progress(done, len(reached))
        if untried := sum(mutant not in self._findings.noticed for mutant in reached):
            self._findings.gaps.append(f"{untried} changes were untried when time ran out")
        if any(self._findings.noticed.values()):
            self._require_reliable(patience)
        return self._findings

    def _reached(self, mutants: Sequence[Mutant]) -> list[Mutant]:
        """The changes worth a run. Those that no test reaches are unnoticed without one."""
        ran = self._lines_run(mutants)
        # If its neighbour came from the copy, a file is just unused: for another platform, say.
        imported = {Path(path).parent for path, lines in ran.items() if lines}
        unproven = {path for path in ran if Path(path).parent not in imported}
        for path in sorted(unproven):
            self._findings.gaps.append(f"its tests do not import the changed copy of {path}")
        reached = []
        for mutant in mutants:
            path, line = mutant.probe
            if line in ran[path]:
                reached.append(mutant)
            elif path not in unproven:
                self._findings.unreached.add(mutant)
                self._findings.noticed[mutant] = False
        return reached

    def _lines_run(self, mutants: Sequence[Mutant]) -> dict[str, set[int]]:
        excerpts = {mutant.excerpt.path: mutant.excerpt for mutant in mutants}
        folders = {path: self._scratch / f"ran-{at}" for at, path in enumerate(excerpts)}
        for folder in folders.values():
            folder.mkdir()
        sources = {path: with_probes(excerpts[path], folder) for path, folder in folders.items()}
        if not self._all_pass([Trial(self._subject, sources, self._seconds)]):
            if time.monotonic() > self._deadline:
                raise Unmeasurable(f"its tests take more than {self._seconds:g} seconds")
            raise Unmeasurable(f"its tests fail before any change: {self._copies[0].complaint()}")
        return {path: lines_run(folder) for path, folder in folders.items()}

    def _require_reliable(self, patience: float) -> None:
        """A test that trips on its own leavings, or on its twin, would seem to notice anything."""
        if not self._all_pass([Trial(self._subject, {}, patience)] * len(self._copies)):
            raise Unmeasurable("its tests do not pass when run again, or side by side")

    def _all_pass(self, trials: Iterable[Trial]) -> bool:
        return all(dict(self._run(trials, timed=False)).values())

    def _have_copies(self, count: int) -> None:
        for number in range(len(self._copies), count):
            self._copies.append(Copy(self._subject.root, self._scratch / str(number), self._runner))

    def _run(self, trials: Iterable[Trial], timed: bool = True) -> Generator[tuple[int, bool]]:
        """The index of each trial as it ends, and whether the tests passed."""
        waiting, running = enumerate(trials), dict[Copy, int]()
        try:
            while not timed or time.monotonic() < self._deadline:
                idle = [copy for copy in self._copies if copy not in running]
                for copy, (index, trial) in zip(idle, waiting, strict=False):
                    running[copy] = index
                    copy.start(trial)
                if not running:
                    break
                time.sleep(0.01)
                for copy in [*running]:
                    if (passed := copy.passed()) is not None:
                        copy.stop()
                        yield running.pop(copy), passed
        finally:
            for copy in running:
                copy.stop()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
