"""What the commit hooks can learn about the commit being made."""

import os

from surfex.git import history
from surfex.git.repo import Repo


def pins_left_out(repo: Repo) -> list[str]:
    """The paths of staged pins that the commit leaves behind, as `git commit PATH` does."""
    # For such a commit alone, git hands the hook an index of this name.
    if not os.path.basename(os.getenv("GIT_INDEX_FILE", "")).startswith("next-index"):
        return []
    staged = history.staged_pins(repo, repo.git_dir / "index")
    return sorted({*staged.values()} - {*history.staged_pins(repo).values()})


def unstaged(repo: Repo, prefix: str) -> list[str]:
    """A project's files that are edited, deleted or new on disk, but not so in the index."""
    listing = ("ls-files", "-z", "--modified", "--others", "--exclude-standard")
    paths = os.fsdecode(repo.git(*listing, "--", prefix or ".")).split("\0")[:-1]
    return sorted(path.removeprefix(prefix) for path in paths)


def is_rebasing(repo: Repo) -> bool:
    return any((repo.git_dir / name).is_dir() for name in ("rebase-merge", "rebase-apply"))


def stage(repo: Repo, path: str) -> None:
    """Unlike `git add`, this takes a file that is ignored."""
    repo.change("update-index", "--add", "--", path)
