"""Which commits stand for the code from before a change."""

from surfex.git.repo import Repo
from surfex.model.errors import SurfexError

# A remote's branch comes first: on the default branch itself, unpushed commits are the change.
_DEFAULT_BRANCHES = (
    *(
        f"refs/remotes/{remote}/{name}"
        for remote in ("upstream", "origin")
        for name in ("HEAD", "main", "master")
    ),
    *("refs/heads/main", "refs/heads/master"),
)


def bases(repo: Repo, against: str | None = None) -> list[str]:
    """`HEAD` and then the merge base with the default branch, or else `against` alone."""
    head = repo.head()
    base = _merge_base(repo, head) if head else None
    if against is None:
        return list(dict.fromkeys(filter(None, (head, base))))
    commit = repo.commit(against)
    if not (head and base and repo.is_ancestor(base, commit) and repo.is_ancestor(commit, head)):
        raise SurfexError(
            f"{against} is not part of this change: --against takes a commit from the merge base "
            f"with the default branch{f' ({base[:12]})' if base else ''} up to HEAD"
        )
    return [commit]


def _merge_base(repo: Repo, head: str) -> str:
    refs = repo.git("for-each-ref", "--format=%(refname)", *_DEFAULT_BRANCHES).decode().split()
    default = next((ref for ref in _DEFAULT_BRANCHES if ref in refs), None)
    return (default and repo.merge_base(head, default)) or head
