"""Which tests are due: the footprints in the log, held against today's parts."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from surfex.engine.footprint_table import FootprintTable, PartRecord
from surfex.model.entries import Logged, TestOutcome
from surfex.model.footprints import ABSENT, missing_name
from surfex.model.items import Test
from surfex.model.scan import Scan


def is_ci_only(test: Test, globs: Iterable[str]) -> bool:
    return any(fnmatchcase(test.id, glob) for glob in globs)


class Suspects(NamedTuple):
    """All other parts and tests are known to have their recorded versions."""

    parts: Collection[str]
    tests: Collection[str]


class Footprints:
    def __init__(
        self,
        table: FootprintTable,
        scan: Scan,
        untrusted: Collection[str],
        ci_only: Iterable[str],
        suspects: Suspects | None = None,
    ) -> None:
        self.table = table
        self._scan, self._untrusted, self._ci_only = scan, untrusted, tuple(ci_only)
        self._suspects = suspects

    def add(self, entry: Logged) -> None:
        """Apply an entry that is being recorded."""
        self.table.add([entry])
        self.stale_parts = self._stale_among({*self.stale_parts, *(p for p, _, _ in entry.parts)})
        self._not_passed = self._not_passed_among({*self._not_passed, *entry.outcomes})
        for name in ("changed", "outdated"):
            self.__dict__.pop(name, None)

    def now(self, part: str) -> str | None:
        """Today's version of a part. A `missing:` part is gone once code has that name."""
        if name := missing_name(part):
            return None if self._scan.code_named(name) else ABSENT
        return self._scan.part_version(part)

    def is_stale(self, part: str, record: PartRecord) -> bool:
        changed = record.version is not None and record.version != self.now(part)
        return changed or record.recording in self._untrusted

    @cached_property
    def stale_parts(self) -> dict[str, int]:
        """The parts that some tests have not run at today's version, each with those tests."""
        if self._untrusted:
            return self._stale_among(self.table.part_names())
        if self._suspects is not None:
            return self._stale_among(self._suspects.parts)
        version_of, versions = self._scan.part_version, self.table.versions.items()
        return self._stale_among([p for p, then in versions if not then or then != version_of(p)])

    def _stale_among(self, parts: Iterable[str]) -> dict[str, int]:
        stale: dict[str, int] = {}
        for part in sorted(parts):
            for record in self.table.records(part):
                if self.is_stale(part, record):
                    stale[part] = stale.get(part, 0) | record.tests
        return stale

    @cached_property
    def changed(self) -> dict[str, list[str]]:
        """By test, the parts that differ from its latest run."""
        changed: dict[str, list[str]] = {}
        for part, tests in self.stale_parts.items():
            for test in self.table.members(tests):
                changed.setdefault(test, []).append(part)
        return changed

    @cached_property
    def outdated(self) -> set[str]:
        """The tests with a footprint whose last recorded green is not of today's test and parts."""
        tests = self._scan.tests.keys()
        found = self._not_passed | (self.changed.keys() & tests)
        if self._untrusted:
            found.update(filter(self._has_untrusted_outcome, self.table.passed_at.keys() & tests))
        return found

    @cached_property
    def _not_passed(self) -> set[str]:
        """Today's tests that have a footprint, and have not passed at today's version."""
        if self._suspects is not None:
            return self._not_passed_among(filter(self.has, self._suspects.tests))
        return self._not_passed_among(self.table.passed_at)

    def _not_passed_among(self, ids: Iterable[str]) -> set[str]:
        tests, passed_at = self._scan.tests, self.table.passed_at
        return {id for id in ids if id in tests and tests[id].version != passed_at[id]}

    def _has_untrusted_outcome(self, test: str) -> bool:
        return any(each.recording in self._untrusted for each in self.table.outcomes(test))

    def has(self, test: str) -> bool:
        """A test that 0.1 validated has no footprint until its next green run."""
        return test in self.table.passed_at

    def is_green(self, test: str) -> bool:
        return self.has(test) and test not in self.outdated

    def not_green(self, tests: Collection[str]) -> set[str]:
        """Of these tests, those with no footprint, an outdated one, or a new skip."""
        unrecorded = [id for id in tests if id not in self.table.passed_at]
        return {*unrecorded, *(id for id in self.outdated | self.skipping() if id in tests)}

    def skipping(self) -> set[str]:
        return {id for id, test in self._scan.tests.items() if test.skip and self.gained_skip(test)}

    def outcome(self, test: Test) -> TestOutcome | None:
        """How this version of a test last ran. After a merge, a pass outweighs a failure."""
        records = self.table.outcomes(test.id) if self.has(test.id) else []
        said = [each.said for each in records if each.recording not in self._untrusted]
        own = [each for each in said if each.version == test.version and each.outcome != "dropped"]
        return min(own, key=lambda each: each.outcome != "passed", default=None)

    def awaits_code(self, test: Test) -> bool:
        """Whether a test is on record as red, and has yet to pass."""
        outcome = self.outcome(test) if test.id in self.outdated else None
        return outcome is not None and outcome.outcome in ("failed", "lacked")

    def is_due(self, test: Test) -> bool:
        if test.id not in self.outdated:
            return False
        return test.id in self.changed or not self.awaits_code(test)

    def gained_skip(self, test: Test) -> bool:
        """Whether a test has a skip or an xfail that none of its recorded runs had."""
        if not test.skip or not self.has(test.id):
            return False
        return all(each.said.skip != test.skip for each in self.table.outcomes(test.id))

    def is_ci_only(self, test: Test) -> bool:
        return is_ci_only(test, self._ci_only)

    def may_wait(self, test: Test) -> bool:
        """Whether a due test may be left to another machine, as a `ci_only` test may."""
        return self.is_ci_only(test) or (test.skips == "sometimes" and not self.gained_skip(test))

    def of(self, test: str) -> dict[str, str]:
        """One test's parts, at their recorded versions. It reads the whole table."""
        return self.of_each([test]).get(test, {})

    def of_each(self, tests: Iterable[str]) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = {test: {} for test in tests if self.has(test)}
        wanted = self.table.set_of(found)
        for part in sorted(self.table.versions) if found else ():
            for record in self.table.records(part):
                if record.version is not None and (shared := record.tests & wanted):
                    for test in self.table.members(shared):
                        found[test][part] = record.version
        return found
