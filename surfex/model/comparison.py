"""What differs between two snapshots: the result of `diff`."""

from typing import Literal

from msgspec import Struct

from surfex.model.changes import Judged
from surfex.model.items import Location
from surfex.model.status import Finding, Relation
from surfex.model.work import Event


class UnitChange(Struct):
    change: Literal["added", "reworded", "moved", "removed"]
    id: str
    location: Location
    diff: list[str]
    was: str | None = None  # if it moved: its old id, or the unit that it was in


class Declaration(Struct):
    """A change to something that Surfex takes as it is written."""

    kind: Literal["deviation", "marker", "config", "signer"]
    id: str  # a test, a unit, a key of the config, or a fingerprint
    was: str | None
    now: str | None
    location: Location | None


class Inspection(Struct):
    unit: str
    items: list[str]
    by: str
    at: str
    note: str | None
    location: Location | None


class EditedTest(Struct):
    """A validated test that changed with its text, or else by more than an addition."""

    id: str
    location: Location
    diff: list[str]
    parts: list[str]  # its helpers and files of expected values that changed
    reworded: str  # the unit whose text changed with it, or nothing


class Comparison(Struct):
    """What a second snapshot has that a first has not."""

    schema: int
    before: str
    after: str
    ok: bool  # whether the second is aligned
    diverged: bool  # whether the first has commits that the second lacks
    units: list[UnitChange]
    validated: list[Judged]
    retired: list[Judged]
    open: list[Judged]
    undone: list[Judged]  # judgements of the first that the second does not see
    remarks: list[Event]  # marks, their withdrawals, and endorsements
    findings: list[Finding]  # those that newly fail
    conflicts: list[Relation]  # those that merging the two would make
    declarations: list[Declaration] = []
    inspections: list[Inspection] = []
    edited: list[EditedTest] = []
    new_tests: dict[str, list[str]] = {}  # by unit: its new tests that nobody was asked to read
    withdrawn: list[str] = []  # the removed units that were proven
    backlog: list[str] = []  # the requirements newly recorded as untested at adoption
    ungated: list[str] = []  # added or reworded text that the gate asks no test for
    retitled: dict[str, str] = {}  # the old heading of each tested unit that got a new one
