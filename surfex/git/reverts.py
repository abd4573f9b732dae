"""Tells a reverted commit from a pin that was deleted by hand."""

from collections.abc import Collection

from surfex.git import base_fetch, history
from surfex.git.repo import Repo, fields, run_git
from surfex.git.snapshots import PINS


def are_reverted(repo: Repo, base: str, pin_paths: Collection[str], upstream: str | None) -> bool:
    """Whether the index undoes the whole of each commit that added one of these pins to `base`.

    It does if those commits could be applied to it again. A commit that added only a pin never
    counts, since reverting it is the same as deleting the pin.
    """

    def are_all_fetched() -> bool:  # a shallow clone's oldest commit seems to add every file
        return history.shallow_boundary(repo).isdisjoint(_adding(repo, base, pin_paths))

    base_fetch.deepen_until(repo, [base], are_all_fetched, upstream)
    # A merged branch is reverted either as one merge commit or commit by commit.
    return any(
        _apply_again(repo, _adding(repo, base, pin_paths, *options))
        for options in ((), ("--first-parent",))
    )


def _adding(repo: Repo, base: str, paths: Collection[str], *options: str) -> list[str]:
    """The last commit that changed each path, oldest first."""
    last = {repo.ask("rev-list", "--max-count=1", *options, base, "--", path) for path in paths}
    commits = [commit for commit in last if commit]
    return sorted(commits, key=lambda one: sum(repo.is_ancestor(each, one) for each in commits))


def _apply_again(repo: Repo, commits: list[str]) -> bool:
    patches = []
    for commit in commits:
        if not history.parents(repo, commit):
            return False
        diff = ("diff-tree", "-r", "--no-renames", f"{commit}^", commit)
        if all(PINS in path for path in fields(repo.git(*diff, "-z", "--name-only"))):
            return False
        patches.append(repo.git(*diff, "--patch", "--binary", network=True))
    # One line of context is enough, as later commits may have edited the lines nearby.
    check = ("apply", "--cached", "--check", "-C1", "--whitespace=nowarn")
    return run_git(repo.top, *check, input=b"".join(patches)).returncode == 0
