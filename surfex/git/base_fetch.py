"""Brings the base of a change into a clone that CI made, which may be shallow or of one branch."""

import os
from collections.abc import Callable, Sequence

from surfex.git import history, remotes
from surfex.git.remotes import Remote
from surfex.git.repo import Repo, complaint, run_git
from surfex.model.errors import SurfexError

_REF = "refs/surfex/base"
_FETCH = (
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--refmap=",
)
_DEEPEN_BY = (16, 256, 4096, 2**30)  # commits


def usual_remote(repo: Repo) -> str | None:
    return next(iter(remotes.names(repo)), None)


def named(repo: Repo, revision: str) -> str:
    """The commit of a user's revision. A branch that the clone lacks is fetched."""
    remote = usual_remote(repo)
    if not remote or repo.find_commit(revision):
        return repo.commit(revision)
    prefix, _, branch = revision.partition("/")
    if branch and prefix in remotes.names(repo):
        return fetched(repo, prefix, branch)
    return fetched(repo, remote, revision)


def fetched(repo: Repo, remote: str, name: str) -> str:
    """The commit that a ref has on a remote now."""
    depth = ["--depth=1"] if history.shallow_boundary(repo) else []
    result = run_git(repo.top, *_FETCH, *depth, "--", remote, f"+{name}:{_REF}", network=True)
    if result.returncode:
        raise SurfexError(
            f"cannot fetch the base, {name}, from {Remote.named(repo, remote)}: {complaint(result)}"
        )
    return repo.commit(_REF)


def default_branch(repo: Repo, remote: str) -> str | None:
    """As a full ref. None if the remote's HEAD names a branch that it does not have."""
    try:
        listed = repo.git("ls-remote", "--symref", "--", remote, "HEAD", network=True)
    except SurfexError as error:
        raise SurfexError(f"cannot find the default branch: {error}; give --base") from None
    first = os.fsdecode(listed).partition("\t")[0]  # "ref: refs/heads/main\tHEAD"
    return first.removeprefix("ref: ") if first.startswith("ref: ") else None


def fork_point(repo: Repo, target: str, upstream: str | None) -> str:
    """The merge base of HEAD and the target. A shallow clone is deepened only as far as that."""
    head = repo.commit("HEAD")
    deepen_until(repo, [head, target], lambda: repo.merge_base(target, head) is not None, upstream)
    return repo.merge_bases(target)[0]


def deepen_until(
    repo: Repo, tips: Sequence[str], is_enough: Callable[[], bool], upstream: str | None
) -> None:
    """Fetch more of a shallow clone's history behind these commits, in growing steps."""
    remote = usual_remote(repo)
    for commits in _DEEPEN_BY:
        if not remote or not history.shallow_boundary(repo) or is_enough():
            return
        for tip in tips:
            # A commit may be on either remote, or on neither if it was made in this clone.
            for source in filter(None, (remote, upstream)):
                fetch = (*_FETCH, f"--deepen={commits}", "--", source, tip)
                if not run_git(repo.top, *fetch, network=True).returncode:
                    break
