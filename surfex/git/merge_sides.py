"""Which side of a merge saw which recordings."""

from collections.abc import Iterable

from surfex.git import history, log, pins
from surfex.git.repo import Repo

Sides = tuple[set[str], set[str]]


def of(repo: Repo, prefix: str, recording_ids: Iterable[str]) -> Sides | None:
    """The views of "ours" and "theirs" at the merge that first brought these recordings together.

    None if no merge did: they met in a rebase, a squash or a cherry-pick.
    """
    wanted = set(recording_ids)
    merging = repo.merge_heads()
    parents = ["HEAD", *merging] if merging else _last_merge(repo, "HEAD")
    while parents:
        views = [log.closure(repo, pins.at(repo, parent, prefix)) for parent in parents]
        had_all = [parent for parent, view in zip(parents, views, strict=True) if wanted <= view]
        if not had_all:
            ours, theirs = views[0], set().union(*views[1:])
            return (ours, theirs) if wanted <= ours | theirs else None
        parents = _last_merge(repo, had_all[0])
    return None


def _last_merge(repo: Repo, commit: str) -> list[str]:
    """The parents of the latest merge on a commit's own line."""
    merge = repo.ask("rev-list", "--first-parent", "--merges", "--max-count=1", commit, "--")
    return history.parents(repo, merge) if merge else []
