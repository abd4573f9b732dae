"""The verdict, as data. Its field names are the JSON report's."""

from typing import Literal

from msgspec import Struct

from surfex.model.basis import Basis
from surfex.model.items import Location
from surfex.model.requirements import Tally

RelationState = Literal[
    "conflicted", "retired", "orphaned", "planned", "dangling", "proposed", "current"
]
Flag = Literal[
    # These always fail.
    "due", "skipped", "unmet", "uninspected", "reworded", "stale_deferral", "unreadable",
    "broken", "broken_citation", "broken_include", "undeclared", "unrecorded", "moved",
    "stale_excuse", "untrusted", "unsupported", "completeness",
    # These fail in a check against a base.
    "looser", "newcomer", "removed",
    # These fail under an option or a setting.
    "failed", "unproven", "stale_deviation", "unvalidated", "mark", "baseline", "deviating",
    "triangle",
    # These never do.
    "red", "backlog", "deferred", "new", "impacted", "unchecked",
]  # fmt: skip


class Checks(Struct, frozen=True, kw_only=True):
    """What a status is asked for, beyond its defaults."""

    all: bool = False
    evidence: bool = False
    partial: bool = False
    validated: bool = False
    no_planned: bool = False
    no_marks: bool = False
    no_baseline: bool = False
    no_deviations: bool = False


class RelationEnd(Struct, omit_defaults=True, gc=False):
    kind: str
    id: str
    recorded: str | None
    now: str | None
    changed: bool
    location: Location | None
    name: str = ""  # where the id ends in an alias: the name that the code was defined by


class Side(Struct, gc=False):
    """One of the tips of a conflicted relation."""

    id: str
    op: str
    basis: Basis
    versions: tuple[str | None, ...]
    by: str
    at: str
    note: str | None
    fix: str


class Relation(Struct, omit_defaults=True, gc=False):
    type: str
    state: RelationState
    basis: Basis
    tips: list[str]
    fails: bool
    message: str
    fix: str | None
    ends: list[RelationEnd]
    sides: list[Side] = []


class Finding(Struct, omit_defaults=True, gc=False):
    flag: Flag
    id: str
    fails: bool
    message: str
    fix: str | None
    location: Location | None
    other: str | None = None  # the second item, when it is about a pair
    changed: dict[str, str | None] = {}  # for a due test: today's version of each part that differs


class Status(Struct, gc=False):
    schema: int
    ok: bool
    counts: dict[str, dict[str, int]]  # relations, by type and state
    items: dict[str, int]  # by kind
    relations: list[Relation]
    findings: list[Finding]
    requirements: Tally


class Score(Struct):
    complete: int
    total: int
    percent: float


class Incomplete(Struct, gc=False):
    kind: str
    id: str
    lacks: list[str]
    location: Location


class Completeness(Struct):
    schema: int
    ok: bool
    min: float
    overall: Score
    kinds: dict[str, Score]
    incomplete: list[Incomplete]
