"""What the pre-push hook can learn about the `git push` that started it."""

import os
import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from surfex.git.remotes import is_ours
from surfex.git.repo import Repo, run_git
from surfex.model.errors import SurfexError

_NO_ID = "0" * 40
_TAKES_A_VALUE = re.compile(r"-[^-o]*o|--push-option|--repo|--receive-pack|--exec")
_DRY_RUN = re.compile(r"-[^-o]*n.*|--dr[-yrun]*")  # git allows `-fn` and `--dry`


class Update(NamedTuple):
    """One line of the hook's input. An absent side has an id of zeros."""

    local_ref: str
    local_id: str
    remote_ref: str
    remote_id: str

    @property
    def carries_the_log(self) -> bool:
        return is_ours(self.local_ref) or is_ours(self.remote_ref)


def updates(text: str) -> list[Update]:
    # The first field is the revision as it was typed, so it may hold spaces.
    rows = [line.rsplit(" ", 3) for line in text.split("\n") if line]
    if any(len(row) != len(Update._fields) for row in rows):
        raise SurfexError("pre-push reads lines of LOCAL_REF LOCAL_ID REMOTE_REF REMOTE_ID")
    return [Update(*row) for row in rows]


def tips(repo: Repo, updates: Sequence[Update]) -> dict[str, Update]:
    """The update of each pushed commit. A deletion or a tag of a blob has no commit."""
    peeled = {repo.find_commit(each.local_id): each for each in updates}
    return {commit: each for commit, each in peeled.items() if commit}


def is_dry_run() -> bool:
    """Git runs the hook under `--dry-run` too, and says so only in its own command line."""
    return asks_dry_run(_push_arguments() or ())


def hook_input(repo: Repo) -> str:
    """The lines that git gave pre-push, rebuilt by repeating the push as a dry run.

    The pre-commit framework reads those lines itself, and passes on only the first ref.
    """
    arguments = _push_arguments()
    if arguments is None:
        raise SurfexError("cannot tell what is being pushed: run `git surfex hooks install`")
    end = arguments.index("--") if "--" in arguments else len(arguments)
    arguments[end:end] = ("--dry-run", "--porcelain", "--no-verify", "--no-quiet")
    report = os.fsdecode(run_git(repo.top, "push", *arguments, network=True).stdout)
    lines = []
    for local, remote in re.findall(r"(?m)^[ +*-]\t(.*):(refs/.*?)\t", report):  # FLAG FROM:TO
        id = repo.resolve(local) if local else None
        lines.append(f"{local or '(delete)'} {id or _NO_ID} {remote} {_NO_ID}\n")
    return "".join(lines)


def _push_arguments() -> list[str] | None:
    import psutil

    for process in psutil.Process().parents():
        program, *arguments = process.as_dict(["cmdline"])["cmdline"] or [""]
        if PurePath(program).stem == "git" and "push" in arguments:
            return [*arguments[arguments.index("push") + 1 :]]
    return None


def asks_dry_run(arguments: Sequence[str]) -> bool:
    dry = False
    words = iter(arguments)
    for word in words:
        if word in ("--", "--end-of-options"):
            break
        if _DRY_RUN.fullmatch(word):
            dry = True
        elif word.startswith("--no-dr"):
            dry = False
        if _TAKES_A_VALUE.fullmatch(word):
            next(words, None)
    return dry
