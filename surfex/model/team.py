"""What setting up a clone and sharing its log have to report."""

from typing import Literal

from msgspec import Struct

HOOKS = ("pre-commit", "post-commit", "post-merge", "post-rewrite", "pre-push")


class Step(Struct, frozen=True):
    """One thing that was done or checked."""

    topic: str
    message: str
    level: Literal["ok", "note", "problem"] = "ok"
    repair: str = ""  # a command to run, or lines to add to a file


class Transfer(Struct, frozen=True):
    """What went to one remote, or came from it."""

    remote: str
    recordings: int = 0
    notes: int = 0
    failure: str = ""


class Exchange(Struct, frozen=True):
    """The outcome of a fetch or a push."""

    transfers: list[Transfer]
    missing: list[str] = []  # recordings that are pinned, but neither here nor there
