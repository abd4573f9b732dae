"""What test runs showed. Scratch data: only what it proves goes into the log."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

# Only "failed" is red. "error" is a failure that says nothing about the behaviour under test,
# such as a broken fixture or a crash on import.
Outcome = Literal["passed", "failed", "error", "skipped"]


class Result(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """One test in one run. The fields after `outcome` are for tagged tests only."""

    test: str
    version: str
    outcome: Outcome
    units: dict[str, tuple[str, ...]] = {}  # each tagged unit's `Scan.lineage`
    exercised: tuple[str, ...] = ()  # code ids
    named: tuple[str, ...] = ()  # on a red: code ids it names, and project names found missing
    # Set, for any test, when only some parameters ran: those that passed, and how many there
    # are in all (0 if unknown). Such a pass is green only once other runs supply the rest.
    cases: tuple[str, ...] = ()
    case_count: int = 0
    footprint: tuple[str, ...] = ()  # the parts that it ran, on a pass or a red
    expected: tuple[str, ...] = ()  # the parts on the test's own side that its version leaves out
    helpers: tuple[str, ...] = ()  # the functions on the test's own side that ran, as parts
    entry_points: tuple[str, ...] = ()  # the code ids that it called, other than to set itself up
    checked: bool = False  # on a pass: it made at least one check
    lacked_code: bool = False  # on a red: it failed for want of a name, or on a stub's error
    skip: str = ""  # `Test.skip` when it ran

    @property
    def versioned(self) -> tuple[str, ...]:
        """The ids and parts whose versions its run must hold."""
        return self.exercised + self.entry_points + self.footprint + self.expected


def versioned_names(results: Iterable[Result]) -> set[str]:
    names: set[str] = set()
    for result in results:
        names.update(result.exercised, result.entry_points, result.footprint, result.expected)
    return names


class Run(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    # By `Scan.version_of`: all that its results name and, if it has a red, every code id.
    code: dict[str, str]
    results: list[Result]
    void: str = ""  # why this run proves nothing
    fingerprint: str = ""  # `Scan.code_fingerprint`: stands for all of the code, trimmed or not
    ci_job: str = ""  # names the CI job that it was made in, if any


Job = list[Run]  # one machine's runs, oldest first
