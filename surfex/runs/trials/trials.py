"""The three questions that trials answer, each for many tests at once.

Most runs of `prove` make no trial, so what makes one is imported only then.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Self

from surfex.model.errors import SurfexError
from surfex.model.items import Test
from surfex.model.trials import CannotTry, FaultResult, ShowProgress, TrialResult
from surfex.scan.languages import LANGUAGES, language_of
from surfex.workspace.project_snapshot import ProjectSnapshot

if TYPE_CHECKING:
    from surfex.runs.trials.checkout import Checkout


class Trials:
    """Use it in a `with`. The scratch copy is made for the first question, and ends with it.

    `expected` names the parts on the tests' side that their source does not show, as in
    `Result.expected`.
    """

    def __init__(
        self, snapshot: ProjectSnapshot, progress: ShowProgress = lambda step: None
    ) -> None:
        self._today, self._progress = snapshot, progress
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def on_old_code(
        self, test_ids: Collection[str], old: ProjectSnapshot, expected: Iterable[str] = ()
    ) -> dict[str, TrialResult]:
        """Today's tests on the code and data of `old`, which need not have a config."""
        return self._cross(test_ids, self._today, old, expected)

    def old_tests(
        self, test_ids: Collection[str], old: ProjectSnapshot, expected: Iterable[str] = ()
    ) -> dict[str, TrialResult]:
        """The tests as `old` has them, on today's code."""
        return self._cross(test_ids, old, self._today, expected)

    def noticed(
        self,
        code_by_test: Mapping[str, Collection[str]],
        old: ProjectSnapshot | None = None,
        emptied_only: bool = False,
        only: Mapping[str, Collection[str]] | None = None,
        expected: Collection[str] = (),
    ) -> dict[str, FaultResult]:
        """Which trial faults in this code of today each test notices, as today or `old` has it.

        `only` narrows each test's faults to those that it names.
        """
        from surfex.runs.trials.noticing import Noticing
        from surfex.runs.trials.sides import all_test_files, join_sides, own_files

        tests, results = old or self._today, {}
        by_language: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for test, code in code_by_test.items():
            if why := self._why_no_faults(tests, test, code):
                results[test] = FaultResult(why=why)
                continue
            # Another language's code is out of this test's reach, and a whole file has no body.
            language, items = language_of(tests.scan.tests[test].file), self._today.scan.code
            own = [id for id in code if language_of(items[id].file) == language]
            by_language[language or ""][test] = [id for id in own if items[id].role != "file"]
        for language, wanted in by_language.items():
            side = all_test_files(self._today, tests, expected) | own_files(tests, wanted)
            snapshot = join_sides(self._today, tests, self._today, side)
            try:
                noticing = Noticing(self._checkout, snapshot, language, self._progress)
                results |= (
                    noticing.emptying(wanted) if emptied_only else noticing.faults(wanted, only)
                )
            except CannotTry as why_not:
                results |= dict.fromkeys(wanted, FaultResult(why=str(why_not)))
        return results

    @cached_property
    def _checkout(self) -> "Checkout":
        from surfex.runs.trials.checkout import Checkout
        from surfex.runs.trials.scratch import scratch_copy

        workspace = self._today.workspace
        copy = scratch_copy(workspace.repo.top, workspace.root, self._today.contents.files)
        return Checkout(self._stack.enter_context(copy), self._today)

    def _cross(
        self,
        ids: Collection[str],
        tests: ProjectSnapshot,
        code: ProjectSnapshot,
        expected: Iterable[str],
    ) -> dict[str, TrialResult]:
        from surfex.runs.trials.old_and_new import OldAndNew

        results = dict.fromkeys(ids, TrialResult("unknown", "that version of it was not found"))
        try:
            if found := [id for id in ids if id in tests.scan.tests]:
                sides = self._checkout, self._today, tests, code
                results |= OldAndNew(*sides, expected, self._progress).run(found)
        except (CannotTry, SurfexError) as why:
            return dict.fromkeys(ids, TrialResult("unknown", str(why)))
        return results

    def _why_no_faults(self, tests: ProjectSnapshot, test: str, code: Collection[str]) -> str:
        if test not in tests.scan.tests:
            return "that version of it was not found"
        if gone := [id for id in code if id not in self._today.scan.code]:
            return f"{gone[0]} is gone"
        return "" if has_faults(tests.scan.tests[test]) else "its language has no trial faults"


def has_faults(test: Test) -> bool:
    """A language that another package adds has none."""
    return language_of(test.file) in LANGUAGES
