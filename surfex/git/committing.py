"""What the commit hooks can learn about the commit being made."""

import os
from collections.abc import Collection

from surfex.git import all_pins, staging
from surfex.git.objects import OBJECT_ID
from surfex.git.repo import Repo, fields
from surfex.git.snapshots import PINS


def pins_left_out(repo: Repo) -> list[str]:
    """The paths of staged pins that the commit leaves behind, as `git commit PATH` does."""
    if not staging.is_partial_commit():
        return []
    staged = all_pins.staged_pin_paths(repo, repo.git_dir / "index")
    return sorted({*staged.values()} - {*all_pins.staged_pin_paths(repo).values()})


def unstaged(repo: Repo, prefix: str) -> list[str]:
    """A project's files that are edited, deleted or new on disk, but not so in the index."""
    listing = ("ls-files", "-z", "--modified", "--others", "--exclude-standard")
    not_new_pins = f"--exclude=**/{PINS}"  # `loose_pins` finds those, in much less time
    paths = fields(repo.git(*listing, not_new_pins, "--", prefix or "."))
    return sorted(path.removeprefix(prefix) for path in paths)


def loose_pins(repo: Repo, prefix: str, staged: Collection[str]) -> list[str]:
    """The paths of pins that are on disk alone, as after `git reset`. `commit -a` misses them."""
    folder = repo.top / prefix / PINS
    unstaged_names = set(os.listdir(folder) if folder.is_dir() else ()).difference(staged)
    return sorted(prefix + PINS + name for name in unstaged_names if OBJECT_ID.fullmatch(name))


def stage(repo: Repo, path: str) -> None:
    """Unlike `git add`, this takes a file that is ignored."""
    repo.change("update-index", "--add", "--", path)
