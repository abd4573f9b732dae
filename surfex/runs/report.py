"""What the runner of any language reports."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from surfex.model.items import Test
from surfex.model.runs import Outcome


class Case(NamedTuple):
    """One test as it ran. Its outcome is "error" if it failed, but not in its own body."""

    id: str
    outcome: Outcome
    message: str = ""
    name: str = ""  # tells one parameter from another, where the runner counts them
    is_skipped_by_code: bool = False  # the code under test skipped it, so it has yet to run

    @property
    def is_bad(self) -> bool:
        return self.outcome in ("failed", "error")

    @property
    def has_run(self) -> bool:
        return self.outcome in ("passed", "failed")


class Crash(NamedTuple):
    """A failure that kept tests from running: those in these files whose ids start like this."""

    files: Collection[str]
    message: str
    prefix: str = ""

    def stops(self, test: Test, cases: Sequence[Case]) -> bool:
        """Vitest reports the tests of a suite that crashed, but as skipped."""
        is_in = test.file in self.files and test.id.startswith(self.prefix)
        has_run = any(case.has_run for case in cases)
        return is_in and (not cases or (bool(self.prefix) and not has_run))


@dataclass
class Report:
    exit_code: int = 0
    cases: list[Case] = field(default_factory=list)
    crashes: list[Crash] = field(default_factory=list)

    def stopped_by(self, crash: Crash, tests: Sequence[Test]) -> list[Test]:
        cases = defaultdict(list)
        for case in self.cases:
            cases[case.id].append(case)
        return [test for test in tests if crash.stops(test, cases[test.id])]
