"""The results of recording commands, `history`, `runs`, `draft`, `goldens` and `demo`."""

from typing import Literal

from msgspec import Struct

from surfex.model.basis import Basis
from surfex.model.entries import End
from surfex.model.items import Location


class Step(Struct, gc=False):
    """One thing recorded, or that would be."""

    action: str  # an entry's op, or "move"
    type: str
    ids: tuple[str, ...]
    basis: Basis | Literal[""]  # a move has none
    why: str
    is_renewal: bool = False  # the relation had been validated before, at other versions


class HeldBack(Struct, gc=False):
    """Something that could not be recorded yet."""

    type: str
    ids: tuple[str, ...]
    why: str
    fix: str | None = None


class Recorded(Struct):
    steps: list[Step]
    held: list[HeldBack]
    remarks: list[str]
    recording: str | None = None  # none for a dry run, or when there was nothing to record


class Draft(Struct):
    """Found work, written up for the project's own change process."""

    reason: str
    id: str
    title: str
    body: str
    location: Location | None


class Event(Struct, gc=False):
    """An entry in an item's history."""

    id: str
    op: str
    type: str
    ends: tuple[End, ...]
    basis: Basis
    by: str
    at: str
    note: str | None
    in_force: bool
    recording: str
    commit: str | None  # the commit that brought it in


class LastRun(Struct, gc=False):
    """What the stored runs say of one test."""

    test: str
    outcome: str
    fresh: bool  # whether it ran with today's code
    exercised: list[str]
    location: Location


class RunsSummary(Struct):
    void: str | None  # why the last run proves nothing
    tests: list[LastRun]


class Golden(Struct):
    """A generated page that is kept in the repository."""

    file: str
    drifted: bool
    diff: str


class Scene(Struct):
    """A moment of the demo."""

    kind: Literal["title", "file", "command", "output"]
    text: str
