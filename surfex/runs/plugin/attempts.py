"""What pytest reported of each test, gathered without judging it."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from surfex.runs.observe.observer import Activity
from surfex.runs.plugin.failures import Failure, read_failure
from surfex.runs.plugin.projects import Project


@dataclass(slots=True)
class Attempt:
    """One run of one parameter of a test. A rerun starts a new one, which replaces it."""

    failures: list[Failure] = field(default_factory=list)
    activities: list[Activity] = field(default_factory=list)  # its own, then its shared fixtures'
    passed: bool = False
    excused: bool = False  # it failed, as an ordinary xfail expects
    finished: bool = False

    @property
    def skipped(self) -> bool:
        return not self.failures and (self.excused or not self.passed)

    def note(
        self, item: pytest.Item, call: pytest.CallInfo[None], report: pytest.TestReport
    ) -> None:
        """Take in one phase. Each subtest comes as a call of its own, before the test's."""
        error = call.excinfo.value if call.excinfo else None
        if report.failed and error is None and str(report.longrepr).startswith("[XPASS(strict)]"):
            self.passed = True
            self.failures += [] if _deviates(item) else [Failure("elsewhere")]
        elif report.failed:
            self.failures.append(read_failure(call.when, error))
        elif report.skipped and hasattr(report, "wasxfail"):
            if _deviates(item) and not isinstance(error, pytest.xfail.Exception):
                self.failures.append(read_failure(call.when, error))
            else:
                self.excused = True
        elif call.when == "call":
            self.passed = report.passed
        self.finished = call.when == "teardown"


ATTEMPT = pytest.StashKey[Attempt]()


@dataclass
class Trial:
    """One test, with all of its parameters."""

    cases: set[str] = field(default_factory=set)  # all that were collected, selected or not
    attempts: dict[str, Attempt] = field(default_factory=dict)
    tagged: bool = False

    def begin(self, item: pytest.Item) -> None:
        attempt = Attempt(activities=[Activity()] if self.tagged else [])
        self.attempts[item.name] = item.stash[ATTEMPT] = attempt


class Suite:
    """The tests of one project."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.trials: dict[str, Trial] = defaultdict(Trial)
        self.unscanned: dict[str, bool] = {}  # tests that the scan lacks, or whose tags it does

    @property
    def is_untouched(self) -> bool:
        return not self.unscanned and not any(trial.attempts for trial in self.trials.values())

    def match(self, item: pytest.Item, id: str) -> Trial | None:
        """The trial that an item is a case of, unless the scan does not know its test."""
        test = self.project.scan.tests.get(id)
        if not (test and test.tags) and item.get_closest_marker("verifies"):
            self.unscanned[id] = True
        elif not test and id.partition("::")[0] in self.project.test_files:
            self.unscanned.setdefault(id, False)
        if test is None:
            return None
        self.trials[id].tagged = bool(test.tags)
        return self.trials[id]

    def note_uncollected(self, path: Path, error: BaseException | None, *classes: str) -> None:
        """None of these tests will run. Without an error, they were skipped."""
        failures = [read_failure("collect", error)] if error else []
        for test in self.project.tests_under(path, *classes):
            self.trials[test.id].attempts[""] = Attempt(failures, finished=True)

    def note_lost_failure(self, path: Path, name: str) -> None:
        trial = self.trials[self.project.id_of(path, name.partition("[")[0])]
        trial.attempts[name] = Attempt([Failure("elsewhere")])


def _deviates(item: pytest.Item) -> bool:
    return item.get_closest_marker("deviation") is not None
