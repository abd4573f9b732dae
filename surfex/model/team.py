"""What setting up a clone and sharing its log have to report."""

from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from surfex.model.status import Status

if TYPE_CHECKING:
    from surfex.model.proving import Proved

HOOKS = ("pre-commit", "post-commit", "post-merge", "post-rewrite", "pre-push")

# A forge's fork starts with no log, and its merge brings no recordings.
NOT_ON_THE_REMOTE = (
    "What the remote lacks may be in a fork or its upstream: `git surfex fetch URL`. "
    "If not, its author must run `git surfex push` on the branch that pins it."
)
BRANCHES_ONLY = (
    'If it takes only branches and tags, put `share = "branches"` at the top of the config, '
    "and commit that."
)


class SetupStep(Struct, frozen=True):
    """One thing that was done or checked."""

    topic: str
    message: str
    level: Literal["ok", "note", "problem"] = "ok"
    repair: str = ""  # a command to run, or lines to add to a file


class Transfer(Struct):
    """What went to one remote, or came from it."""

    remote: str
    recordings: int = 0
    notes: int = 0
    failure: str = ""
    notes_refused: str = ""  # why, if the recordings went without their notes


class Exchange(Struct, frozen=True):
    """The outcome of a fetch or a push."""

    transfers: list[Transfer]
    missing: list[str] = []  # recordings that are pinned, but neither here nor there
    authors: dict[str, str] = {}  # who pinned some of those


class HookVerdict(Struct):
    """What a hook has to say about one project."""

    project: str  # "" or "sub/dir/"
    status: Status | None = None  # what fails
    inherited: Status | None = None  # what fails too, but is not this commit's doing
    recorded: str = ""  # what the hook added to the commit
    why_not_recorded: str = ""  # set if the hook could not record what the runs justify
    repair: str = ""  # the command that gets past `why_not_recorded`
    unavailable: dict[str, str] = {}  # who pinned each recording that it was judged without
    proved: "Proved | None" = None  # what `prove` left open, if the hook ran it
    pushed: str = ""  # the ref, when it is a pushed tip that was judged
    warning: Status | None = None  # what only the unstaged edits break
    error: str = ""  # why the worktree could not be judged
    unstaged: list[str] = []  # files that Surfex reads, and whose edits the commit leaves out
    left_out: list[str] = []  # staged pins that the commit leaves out
    loose_pins: list[str] = []  # those that are on disk but not staged

    @property
    def blocks(self) -> bool:
        return bool(self.status or self.left_out)
