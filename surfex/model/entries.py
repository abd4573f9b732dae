"""Entries of the log, and the one line of JSON that each is stored as."""

from hashlib import sha256
from typing import Literal, get_args

import msgspec
from msgspec import Struct

from surfex.model.basis import Basis

FORMAT = 2

Op = Literal["relate", "retire", "mark", "observe", "endorse"]
RelationType = Literal["implements", "verifies", "tests", "refines", "depends_on", "excuses"]
RELATION_TYPES: tuple[RelationType, ...] = get_args(RelationType)


class End(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    kind: str
    id: str
    version: str | None = None  # none for a planned end


class TestOutcome(Struct, frozen=True, array_like=True, gc=False):
    """How a test ran when its footprint was recorded."""

    __test__ = False  # not a class for pytest to collect

    version: str
    # "lacked" is a red for want of code. "unrun" is for a test that was reviewed where it can't
    # run. "dropped" means that the footprint is not kept up.
    outcome: Literal["passed", "failed", "lacked", "unrun", "dropped"]
    skip: str  # `Test.skip`


class Entry(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    op: Op
    type: str
    ends: tuple[End, ...]
    basis: Basis
    parents: tuple[str, ...]  # the tips that it supersedes
    by: str
    at: str
    commit: str | None  # HEAD when it was recorded
    note: str | None
    around: tuple[str, ...] = ()  # verifies: the versions of the units around the claim
    red: dict[str, str | None] | None = None  # verifies: the code at the red run; None if absent
    tests: tuple[str, ...] = ()  # implements: the tests that validated it. footprint: its tests
    cited: bool = False  # implements: the unit cited the code
    # footprint: a part, its version (None if dropped), and its tests, as "0-3,7" in `tests`
    parts: tuple[tuple[str, str | None, str], ...] = ()
    outcomes: dict[str, TestOutcome] = {}  # footprint: by test, where that is news
    # inspection: the versions of what was inspected. verifies: those of `Result.expected`
    items: dict[str, str] = {}


class Logged(Entry, array_like=True):
    """An entry as read back from a recording."""

    id: str = ""
    recording: str = ""


class Recording(Struct, gc=False):
    """What one command appended, with its signature verified."""

    id: str
    parents: tuple[str, ...]
    key: str  # who signed it, as OpenSSH writes a public key: "TYPE BASE64"
    entries: list[Logged]
    format: int = FORMAT


class Stamp(Struct, frozen=True):
    """Who is recording, when, and on top of which commit."""

    by: str
    at: str
    commit: str | None


_canonical = msgspec.json.Encoder(order="sorted")


def to_line(entry: Entry) -> bytes:
    """Canonical JSON: sorted keys, no spaces, UTF-8 and no newline."""
    return _canonical.encode(entry)


def line_id(line: bytes) -> str:
    return sha256(line).hexdigest()


def logged(entry: Entry, id: str, recording: str) -> Logged:
    return Logged(*msgspec.structs.astuple(entry), id, recording)  # type: ignore[call-arg]


def plain(entry: Logged) -> Entry:
    """The entry as it is stored, without what reading added."""
    return Entry(*msgspec.structs.astuple(entry)[:-2])
