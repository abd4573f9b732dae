"""How each parameter of a Python test ended."""

from surfex.model.items import Test
from surfex.model.runs import Outcome
from surfex.model.text import plain
from surfex.runs.observe.failures import Failure
from surfex.runs.python.events import PLAIN_PASS, Attempt, Events, Phase
from surfex.runs.python.paths import PythonProject
from surfex.runs.python.reds import RedFailures
from surfex.runs.report import Case


class CaseJudge:
    def __init__(self, project: PythonProject, events: Events, reds: RedFailures) -> None:
        self._project, self._events, self._reds = project, events, reds

    def case_of(self, test: Test, attempt: Attempt) -> Case | None:
        """None if it was interrupted."""
        name, phases = plain(attempt.case), attempt.phases
        if phases is PLAIN_PASS:
            return Case(test.id, "passed", name=name)
        if phases is None:
            return Case(test.id, "error", "its process died during the test", name)
        if failures := failures_of(attempt):
            case = self.failed(test, name, failures)
            return case._replace(outcome="error") if self._met_a_crashed_import(attempt) else case
        if not any(phase.when == "teardown" for phase in phases):
            return None
        if skipper := self._undeclared_skipper(test, phases):
            why = f"{skipper} skipped {name} as it ran, and only a test's own side may skip it"
            return Case(test.id, "skipped", why, name, is_skipped_by_code=True)
        return Case(test.id, "skipped" if _is_skipped(phases) else "passed", name=name)

    def failed(self, test: Test, name: str, failures: list[Failure]) -> Case:
        is_red = any(self._reds.is_red(test, failure) for failure in failures)
        outcome: Outcome = "failed" if is_red else "error"
        return Case(test.id, outcome, failures[0].message, name)

    def _met_a_crashed_import(self, attempt: Attempt) -> bool:
        activities = map(self._events.activities.__getitem__, (attempt.owner, *attempt.fixtures))
        return any(self._project.is_code(file) for each in activities for file in each.crashed)

    def _undeclared_skipper(self, test: Test, phases: list[Phase]) -> str:
        """What skipped a case or a subtest, if it was the code under test."""
        for phase in phases:
            paths = self._project.paths_of(phase.skipped_through)
            if in_code := [path for path in paths if self._project.is_under_test(path)]:
                return min(in_code)
            # The code can also hand the test a function of pytest's to call, or skip in a child.
            if phase.when == "call" and paths == {test.file} and not test.skip:
                return "something that it called"
        return ""


def failures_of(attempt: Attempt) -> list[Failure]:
    return [phase.failure for phase in attempt.phases or () if phase.failure]


def _is_skipped(phases: list[Phase]) -> bool:
    """Of the calls, the last is the test's own and the rest are its subtests."""
    calls = [phase.status for phase in phases if phase.when == "call"]
    if not calls or calls[-1] != "passed" or any(phase.status == "excused" for phase in phases):
        return True
    return len(calls) > 1 and calls.count("passed") == 1
