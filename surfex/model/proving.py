"""The result of `prove`, and the questions that runs could not answer."""

from typing import Literal

from msgspec import Struct

from surfex.model.changes import Edit, Excerpt
from surfex.model.items import Location
from surfex.model.status import Status
from surfex.model.work import Recorded

DoubtKind = Literal["conflict", "review", "judgement", "removal", "code"]


class Doubt(Struct, frozen=True, gc=False):
    """A relation that no run can settle."""

    kind: DoubtKind
    source: str  # a test or, for the kind "code", the code
    unit: str
    why: str


class Question(Struct):
    """One change that a person must judge, and the one command that answers yes."""

    kind: DoubtKind | Literal["baseline", "helper"]
    text: str
    doubts: list[Doubt]
    fix: str
    units: list[str] = []  # those that the command names, like the helpers and the tests
    helpers: list[str] = []
    tests: list[str] = []
    edits: list[Edit] = []  # what changed
    texts: list[Excerpt] = []  # what to read, where nothing earlier can be compared


class FailingTest(Struct):
    test: str
    location: Location
    outcome: str  # the rest of a sentence about it, such as "failed"
    message: str  # the runner's
    fails: bool  # false for a new test whose code is still to come


class Proved(Struct):
    schema: int
    ok: bool  # whether the status now passes, and no test that it needs is left to run
    ran: list[str]  # test ids
    failing: list[FailingTest]
    recorded: Recorded
    questions: list[Question]
    status: Status
