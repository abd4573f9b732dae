"""What pytest reported of each test, gathered without judging it."""

from dataclasses import dataclass, field

import pytest

from surfex.runs.observe.observer import Activity
from surfex.runs.plugin.failures import Failure, Stage, read_failure


@dataclass
class Attempt:
    """One run of one parameter of a test. A rerun starts a new one, which replaces it."""

    failures: list[Failure] = field(default_factory=list)
    activities: list[Activity] = field(default_factory=list)  # its own, then its fixtures'
    passed: bool = False
    excused: bool = False  # it failed, as an ordinary xfail expects
    finished: bool = False

    def note(
        self, item: pytest.Item, call: pytest.CallInfo[None], report: pytest.TestReport
    ) -> None:
        """Take in one phase. Each subtest comes as a call of its own, before the test's."""
        error = call.excinfo.value if call.excinfo else None
        stage: Stage = call.when
        deviates = item.get_closest_marker("deviation") is not None
        if report.failed and error is None and str(report.longrepr).startswith("[XPASS(strict)]"):
            self.passed = deviates
            self.failures += [] if deviates else [Failure("teardown")]
        elif report.failed:
            self.failures.append(read_failure(stage, error))
        elif report.skipped and hasattr(report, "wasxfail"):
            if deviates and not isinstance(error, pytest.xfail.Exception):
                self.failures.append(read_failure(stage, error))
            else:
                self.excused = True
        elif stage == "call":
            self.passed = report.passed
        self.finished = stage == "teardown"


@dataclass
class Trial:
    """One test, with all of its parameters."""

    cases: set[str] = field(default_factory=set)  # all that were collected, selected or not
    attempts: dict[str, Attempt] = field(default_factory=dict)
