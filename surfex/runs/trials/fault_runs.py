"""Runs tests against trial faults, one at a time, by the quickest way that is faithful."""

import time
import tokenize
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from io import BytesIO

from surfex.model.trials import ShowProgress, TrialProgress
from surfex.runs.trials.faults import Fault
from surfex.runs.trials.probes import Probes
from surfex.runs.trials.pytests import ForkedResult, Pytest, WarmPytest

TEST_SECONDS = 600.0  # for unbroken code
_SKIPPED = "it is skipped here"


@dataclass
class Observed:
    """What one test did."""

    why: str = ""  # why it shows nothing
    reached: set[Fault] = field(default_factory=set)  # it runs their statements when unbroken
    imported: set[str] = field(default_factory=set)  # of the files that have faults
    noticed: dict[Fault, bool] = field(default_factory=dict)  # for each one that it was run on
    seconds: float = 0.0
    forks: bool = True

    @property
    def is_unsound(self) -> bool:
        """A skipped test shows nothing, but casts no doubt on the others."""
        return self.why not in ("", _SKIPPED)

    @property
    def time_limit(self) -> float:
        """Past this, a fault is taken to loop for ever."""
        return 5 * self.seconds + 2


class FaultRuns:
    """A test is given by its id, or by its file's path to stand for all the tests there."""

    def __init__(
        self, pytest: Pytest, faults: Mapping[str, Sequence[Fault]], progress: ShowProgress
    ) -> None:
        self._pytest, self._scratch, self._progress = pytest, pytest.scratch, progress
        self._faults = list(dict.fromkeys(fault for each in faults.values() for fault in each))
        self._wanted = {test: set(each) for test, each in faults.items()}
        self._to_run = self._wanted
        self._observed = {test: Observed() for test in faults}
        self._probes = Probes(self._faults, self._scratch.home / "probes")
        self._unbroken = self._probes.sources()
        self._at_import: set[str] = set()
        self._start_seconds = 0.0

    def each_test(self, only: Mapping[str, Sequence[Fault]]) -> dict[str, Observed]:
        """Which of these faults each test notices, twice in a row."""
        self._to_run = {test: set(each) for test, each in only.items()}
        return self._observe(TEST_SECONDS, until_noticed=False)

    def any_test(self, seconds: float) -> dict[str, Observed]:
        """Leaves a fault once one test notices it, and stops when the time is up."""
        return self._observe(seconds, until_noticed=True)

    def _observe(self, seconds: float, until_noticed: bool) -> dict[str, Observed]:
        started = time.monotonic()
        self._progress(TrialProgress("running the tests before any fault"))
        for path, source in self._unbroken.items():
            self._write(path, source)
        with (
            self._pytest.with_template(self._observed, seconds),
            self._pytest.warm(self._observed, seconds) as warm,
        ):
            self._start_seconds = time.monotonic() - started
            self._at_import = self._probes.take()
            for test in self._observed:
                self._run_unbroken(warm, test, seconds)
            if not (until_noticed and any(each.is_unsound for each in self._observed.values())):
                for fault, tests in self._with_progress(warm):
                    if until_noticed and time.monotonic() > started + seconds:
                        break
                    self._try(warm, fault, tests, until_noticed)
                self._check_reliable(warm)
        self._probes.take()
        return self._observed

    def _run_unbroken(self, warm: WarmPytest | None, test: str, seconds: float) -> None:
        observed, started = self._observed[test], time.monotonic()
        answer = warm.run(test, seconds) if warm else ForkedResult("unfit")
        if answer.outcome in ("failed", "unfit"):  # some libraries do not survive a fork
            observed.forks, started = False, time.monotonic()
            answer = self._pytest.alone(test, seconds)
        observed.seconds = time.monotonic() - started
        ran = self._at_import | self._probes.take()
        observed.imported = {path for path in self._unbroken if self._probes.of_import(path) in ran}
        observed.reached = {f for f in self._wanted[test] if self._probes.of_fault(f) in ran}
        observed.why = {
            "failed": f"it fails before any fault: {answer.message}",
            "skipped": _SKIPPED,
            "timeout": f"it takes more than {seconds:g} seconds",
        }.get(answer.outcome, "")

    def _with_progress(self, warm: WarmPytest | None) -> Iterator[tuple[Fault, list[str]]]:
        """Each fault that some test reaches, with those tests, the quickest first."""
        sound = [test for test, observed in self._observed.items() if not observed.why]
        sound.sort(key=lambda test: self._observed[test].seconds)
        steps = []
        for fault in self._faults:
            tests = [test for test in sound if fault in self._observed[test].reached]
            if tests := [test for test in tests if fault in self._to_run[test]]:
                seconds = 2 * sum(self._observed[test].seconds for test in tests)
                seconds += 0 if self._can_swap(warm, fault) else self._start_seconds
                steps.append((fault, tests, seconds))
        left = sum(seconds for *_, seconds in steps)
        for done, (fault, tests, seconds) in enumerate(steps):
            self._progress(TrialProgress("trying faults", done, len(steps), left))
            yield fault, tests
            left -= seconds
        if steps:
            self._progress(TrialProgress("trying faults", len(steps), len(steps), 0))

    def _can_swap(self, warm: WarmPytest | None, fault: Fault) -> bool:
        """A new `__code__` comes too late for what the function already did at import."""
        if not (warm and fault.function):
            return False
        entry = self._probes.of_function(fault.path, fault.function)
        is_imported = self._probes.of_import(fault.path) in self._at_import
        return entry not in self._at_import and (entry in warm.loaded or not is_imported)

    def _try(
        self, warm: WarmPytest | None, fault: Fault, tests: list[str], until_noticed: bool
    ) -> None:
        with self._broken(fault), ExitStack() as stack:
            swap = ("", "")
            if fault.function and self._can_swap(warm, fault):
                entry = self._probes.of_function(fault.path, fault.function)
                swap = (entry, fault.source_of(fault.function))
            elif warm and (len(tests) > 1 or not until_noticed):
                warm = stack.enter_context(self._pytest.warm(tests, 5 * self._start_seconds + 2))
            else:
                warm = None
            for test in tests:
                runs = (self._run(warm, test, swap) for _ in range(1 if until_noticed else 2))
                noticed = all(answer.outcome in ("failed", "timeout") for answer in runs)
                self._observed[test].noticed[fault] = noticed
                if noticed and until_noticed:
                    break

    def _run(
        self, warm: WarmPytest | None, test: str, swap: tuple[str, str] = ("", "")
    ) -> ForkedResult:
        observed = self._observed[test]
        if warm and observed.forks:
            answer = warm.run(test, observed.time_limit, *swap)
            if answer.outcome != "unfit":
                return answer
        return self._pytest.alone(test, observed.time_limit + 5 * self._start_seconds)

    def _check_reliable(self, warm: WarmPytest | None) -> None:
        """A test that trips on its own leavings would seem to notice anything."""
        for test, observed in self._observed.items():
            if any(observed.noticed.values()) and self._run(warm, test).outcome != "passed":
                observed.why = "it does not pass when run again"

    @contextmanager
    def _broken(self, fault: Fault) -> Iterator[None]:
        """On disk as well, for late imports and for child processes."""
        self._write(fault.path, fault.source())
        yield
        self._write(fault.path, self._unbroken[fault.path])

    def _write(self, path: str, source: str) -> None:
        encoding = tokenize.detect_encoding(BytesIO(source.encode()).readline)[0]
        self._scratch.write(path, source.encode(encoding, "backslashreplace"))
