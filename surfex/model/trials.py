"""What trials show: runs of a test on other code than it came with, in a scratch copy."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

# How the reasons start that are about the machine or the runner, and not about any one test.
FAILS_IN_COPY = "in a scratch copy of"
TOO_LONG = "trial faults would take about"


class CannotTry(Exception):
    """Why a trial can show nothing, as a clause for the question that is asked in its place."""


class TrialResult(Struct, frozen=True):
    """One test on the code of another snapshot."""

    # "failed" only if it failed twice there, and passed on its own code in the same scratch copy.
    outcome: Literal["failed", "passed", "unknown"]
    why: str = ""  # when unknown: a clause about the test, such as "it is skipped on the old code"
    lacked_code: bool = False  # it failed for want of a name, or on a stub's error


class FaultResult(Struct, frozen=True):
    """One test against the trial faults in some of today's code.

    A fault's name reads like "wren.py:12: `n > 5` changed to `n >= 5`", or "wren.py:9: `send`
    emptied". It is the same for every test, while today's code stays the same.
    """

    tried: tuple[str, ...] = ()
    noticed: tuple[str, ...] = ()
    why: str = ""  # why nothing can be concluded, as in `TrialResult`. Then the rest is empty


class TrialProgress(Struct, frozen=True):
    step: str  # such as "running 3 tests on the old code"
    done: int = 0
    total: int = 0  # 0 if the step is not counted
    seconds_left: float | None = None  # an estimate, first given before any fault is tried


ShowProgress = Callable[[TrialProgress], None]
