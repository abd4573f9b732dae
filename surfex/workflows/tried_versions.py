"""Answers `HistoryQueries` by trials.

A query that needs a trial is first only noted. `run_pending` then makes all such trials in
batches, and the rules are applied again.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from surfex.engine.evidence import Evidence
from surfex.engine.history_queries import UNTRIED, YES, HistoryAnswer
from surfex.model.entries import Logged
from surfex.model.items import FUNCTION_ROLES, Test
from surfex.model.trials import TOO_LONG, FaultResult, ShowProgress, TrialProgress, TrialResult
from surfex.runs.trials import Trials, has_faults
from surfex.workflows.earlier_versions import EarlierVersions
from surfex.workflows.edited_tests import (
    TestSource,
    changed_only_unrun_helpers,
    gained_a_branch,
    helpers_only_grew,
    lost_content,
)
from surfex.workflows.texts import Texts
from surfex.workspace.project_snapshot import ProjectSnapshot

_NO_OLD_VERSION = HistoryAnswer(
    False, "no commit here has its validated version to compare it with"
)
_FAULTS_OFF = HistoryAnswer(
    False, "only trial faults could show what it checks, and `prove.faults` is false"
)
_NOTHING_TO_BREAK = HistoryAnswer(False, "it changed, and no trial fault can be made in its code")

_CALLEES_TRIED = 5


class _TooLong(Exception):
    """Trial faults would take longer than the config allows."""


def within_budget(progress: ShowProgress, seconds: float) -> ShowProgress:
    """Passes progress on, and stops trial faults whose first estimate is over the budget."""

    def show(step: TrialProgress) -> None:
        if not step.done and (estimate := step.seconds_left or 0) > seconds:
            raise _TooLong(f"{TOO_LONG} {estimate:,.0f} s, over `prove.seconds`")
        progress(step)

    return show


class _Trial(NamedTuple):
    kind: Literal["old code", "old test", "emptying", "faults"]
    test: str
    old: ProjectSnapshot | None = None
    code: tuple[str, ...] = ()
    faults: tuple[str, ...] | None = None  # all, unless these are named


class TriedVersions(EarlierVersions):
    def __init__(
        self,
        snapshot: ProjectSnapshot,
        evidence: Evidence,
        against: str | None,
        trials: Trials,
        units: Collection[str],
    ) -> None:
        """With `units`, only their tests are tried."""
        super().__init__(snapshot, evidence, against)
        self._trials, self._units = trials, units
        self.pending: dict[_Trial, Collection[str]] = {}  # each with the test's expected files
        self._outcomes: dict[_Trial, TrialResult] = {}
        self._faults: dict[_Trial, FaultResult] = {}

    def fails_on_old_code(self, test: Test, verifies: Logged | None) -> HistoryAnswer:
        if self._is_left_out(self.snapshot.scan.declared(test)):
            return UNTRIED
        old = self.old_test(verifies) if verifies else None
        if verifies and not old:
            return _NO_OLD_VERSION
        latest, now = self.evidence.latest_result(test), self.snapshot.scan
        why = "it runs no code that this change touched"
        for snapshot in [old[0]] if old else self.base_snapshots:
            then = snapshot.scan
            own = f"{test.file}::"  # what the test's file imports is no code
            parts = [part for part in latest.footprint if not part.startswith(own)]
            if all(then.part_version(part) == now.part_version(part) for part in parts):
                continue
            result = self._outcome(_Trial("old code", test.id, snapshot), latest.expected)
            if result is None:
                return UNTRIED
            if result.outcome == "failed":
                names = (*latest.exercised, *parts)
                changed = [it for it in names if then.version_of(it) != now.version_of(it)]
                return HistoryAnswer(True, changed=tuple(changed), lacked_code=result.lacked_code)
            why = result.why or "it passes on the code from before the change too"
        return HistoryAnswer(
            False, why if self.base_snapshots else "the commit before can't be scanned"
        )

    def notices_emptying(self, test: Test, code: Sequence[str]) -> HistoryAnswer:
        by_reading = super().notices_emptying(test, code)
        is_refused = not test.observed and not by_reading.holds
        if is_refused or not has_faults(test) or all(map(self.is_stub, code)):
            return by_reading
        if not self.snapshot.config.prove.faults:
            return _FAULTS_OFF
        if self._is_left_out(self.snapshot.scan.declared(test)):
            return UNTRIED
        result = self._noticed(_Trial("emptying", test.id, None, self._with_members(test, code)))
        if result is None:
            return UNTRIED
        if result.noticed:
            return YES
        # A constant has no body to empty. In other languages, a trial is often too slow to make.
        if not result.tried and not (result.why and test.observed):
            return by_reading
        return HistoryAnswer(False, result.why or f"it still passes with {result.tried[0]}")

    def keeps_its_checks(self, test: Test, verifies: Logged, code: Sequence[str]) -> HistoryAnswer:
        passes = self.still_passes(verifies)
        old = self.old_test(verifies)
        if not passes.holds or old is None:
            return passes
        latest = self.evidence.latest_result(test)
        if self.only_adds(test, verifies) and latest.exercised.issuperset(code):
            return YES
        if (test.skips, old[1].skips) == ("sometimes", "never"):
            return HistoryAnswer(False, "it can now be skipped")
        if not has_faults(test):
            return HistoryAnswer(False, "the edit does more than add checks")
        before, after = TestSource(*old), TestSource(self.snapshot, test)
        if gained_a_branch(before, after):
            return HistoryAnswer(
                False, "it has gained a branch or an `or`, which could pass a fault"
            )
        if not test.observed and (lost := lost_content(before, after)):
            # Nothing tells which faults such a test reaches, so a few of them show too little.
            return HistoryAnswer(False, f"it has lost {lost}")
        same_files = self.expects_the_same(verifies)
        if same_files and changed_only_unrun_helpers(before, after, latest.helpers):
            return YES
        if not self.snapshot.config.prove.faults:
            return _FAULTS_OFF
        answer = self._notices_as_much(test, verifies, *old, code)
        if answer is _NOTHING_TO_BREAK and same_files and helpers_only_grew(before, after):
            return YES
        return answer

    def _notices_as_much(
        self, test: Test, verifies: Logged, then: ProjectSnapshot, was: Test, code: Sequence[str]
    ) -> HistoryAnswer:
        """Today's version goes first, so the old one is run only on the faults that it misses."""
        ids = self._with_callees(test, self._with_members(test, code))
        new = self._noticed(_Trial("faults", test.id, None, ids))
        if new is None:
            return UNTRIED
        if not new.tried:
            return HistoryAnswer(False, new.why) if new.why else _NOTHING_TO_BREAK
        missed = tuple(fault for fault in new.tried if fault not in new.noticed)
        if not missed:
            return YES
        old = self._noticed(_Trial("faults", was.id, then, ids, missed), verifies.items)
        if old is None:
            return UNTRIED
        if old.noticed:
            return HistoryAnswer(False, f"it expects less: it no longer notices {old.noticed[0]}")
        return HistoryAnswer(False, f"in its validated version, {old.why}") if old.why else YES

    def still_passes(self, verifies: Logged) -> HistoryAnswer:
        if self._is_left_out([verifies.ends[1].id]):
            return UNTRIED
        old = self.old_test(verifies)
        if old is None:
            return _NO_OLD_VERSION
        result = self._outcome(_Trial("old test", old[1].id, old[0]), verifies.items)
        if result is None:
            return UNTRIED
        if result.outcome == "passed":
            return YES
        return HistoryAnswer(False, result.why or "its validated version fails on today's code")

    def _is_left_out(self, units: Collection[str]) -> bool:
        return bool(self._units) and not any(unit in self._units for unit in units)

    def _with_members(self, test: Test, code: Sequence[str]) -> tuple[str, ...]:
        """Add the methods that the test ran, for each class in `code`.

        What the test calls directly comes first, since some languages try only the first faults.
        """
        items, latest = self.snapshot.scan.code, self.evidence.latest_result(test)
        classes = {id for id in code if items[id].role == "class"}
        ids = {*code, *(id for id in latest.exercised if items[id].within in classes)}
        called = {*latest.entry_points, *self.snapshot.scan.called_by(test)}
        return tuple(sorted(ids, key=lambda id: (id not in called, id)))

    def _with_callees(self, test: Test, code: tuple[str, ...]) -> tuple[str, ...]:
        """Add the nearest public callees and constants: a wrapper has little to break by itself."""
        items, texts = self.snapshot.scan.code, Texts(self.snapshot)
        ran = self.evidence.latest_result(test).exercised
        files = {items[id].file for id in (*code, *ran)}  # the edit may have mocked a callee away
        others = [item for item in items.values() if item.file in files and item.id not in code]
        others = [item for item in others if item.role in (*FUNCTION_ROLES, "constant")]
        others.sort(key=lambda item: (item.id not in ran, item.id))
        reached = [items[id] for id in code if items[id].role in FUNCTION_ROLES]
        most = len(reached) + _CALLEES_TRIED
        for item in reached:
            places = [part.location for part in self.snapshot.scanner_of(item).parts(item).values()]
            lines = [line for place in places for _, line in texts.at(place)]
            words = set(re.findall(r"\w+", "\n".join(lines)))
            named = [each for each in others if each.id.rpartition(".")[2] in words]
            reached += [each for each in named if each not in reached][: most - len(reached)]
        return tuple(dict.fromkeys([*code, *(item.id for item in reached)]))

    def _outcome(self, trial: _Trial, expected: Collection[str]) -> TrialResult | None:
        if trial not in self._outcomes:
            self.pending[trial] = expected
        return self._outcomes.get(trial)

    def _noticed(self, trial: _Trial, expected: Collection[str] = ()) -> FaultResult | None:
        if trial not in self._faults:
            self.pending[trial] = expected
        return self._faults.get(trial)

    def run_pending(self) -> None:
        """A batch has each test once. One with trials for two units waits for the next round."""
        batches: dict[object, dict[str, _Trial]] = defaultdict(dict)
        for trial in self.pending:
            batches[trial.kind, trial.old].setdefault(trial.test, trial)
        for batch in batches.values():
            self._run(batch, {part for trial in batch.values() for part in self.pending[trial]})
        self.pending = {}

    def _run(self, batch: dict[str, _Trial], expected: set[str]) -> None:
        kind, _, old, *_ = next(iter(batch.values()))
        if old and kind in ("old code", "old test"):
            run = self._trials.on_old_code if kind == "old code" else self._trials.old_tests
            outcomes = run(list(batch), old, expected)
            self._outcomes.update({trial: outcomes[id] for id, trial in batch.items()})
            return
        code = {id: trial.code for id, trial in batch.items()}
        only = {id: trial.faults for id, trial in batch.items() if trial.faults is not None}
        try:
            found = self._trials.noticed(code, old, kind == "emptying", only or None, expected)
        except _TooLong as why:
            found = dict.fromkeys(batch, FaultResult(why=str(why)))
        self._faults.update({trial: found[id] for id, trial in batch.items()})
