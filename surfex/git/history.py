"""Questions about the commits of a repository, and about the files in them."""

import os
import re
from collections.abc import Iterable

from surfex.git.objects import EMPTY_TREE
from surfex.git.repo import GLOBS, Repo, fields
from surfex.git.snapshots import PINS

_PINS_OF_ONE_PROJECT = re.compile(
    rb"(?<![^\0])(([^\0]*%s)[^\0]*\0)(?:\2[^\0]*\0)+" % re.escape(PINS).encode()
)


def commits(repo: Repo, tips: Iterable[str], known: Iterable[str] = ()) -> list[str]:
    """What `tips` reach and `known` do not, oldest first. Whatever this clone lacks is ignored."""
    revisions = "".join([*(f"{tip}\n" for tip in tips), *(f"^{tip}\n" for tip in known)])
    walk = ("rev-list", "--topo-order", "--reverse", "--ignore-missing", "--stdin")
    return repo.git(*walk, input=os.fsencode(revisions)).decode().split()


def last_known(repo: Repo, tip: str, known: Iterable[str]) -> str | None:
    """The newest ancestor of a commit that one of `known` reaches."""
    revisions = "".join([f"{tip}\n", *(f"^{each}\n" for each in known)]).encode()
    walked = repo.git("rev-list", "--boundary", "--ignore-missing", "--stdin", input=revisions)
    return next((line[1:] for line in walked.decode().split() if line.startswith("-")), None)


def paths_matching(repo: Repo, globs: Iterable[str], commit: str | None = None) -> list[str]:
    """In a commit, or else in the index. Of a project's many pins, only the first is given."""
    listing = ("diff-tree", "-r", "--name-only", EMPTY_TREE, commit) if commit else ("ls-files",)
    patterns = [f":(glob){glob}" for glob in globs]
    paths = repo.git(listing[0], "-z", *listing[1:], "--", *patterns, env=GLOBS)
    return fields(_PINS_OF_ONE_PROJECT.sub(rb"\1", paths))


def file_content(repo: Repo, path: str, commit: str | None = None) -> bytes:
    """In a commit, or else in the index. Empty if it is not there, or has a conflict."""
    return os.fsencode(repo.ask("cat-file", "blob", f"{commit or ':0'}:{path}") or "")


def before_edits(repo: Repo, path: str, since: Iterable[str], limit: int) -> list[str]:
    """The parents of the last commits that changed a file after `since`, newest first."""
    walk = ("rev-list", f"--max-count={limit}", "--ignore-missing")
    lines = repo.git(*walk, "HEAD", *(f"^{commit}" for commit in since), "--", path).splitlines()
    return [parent for line in lines for parent in parents(repo, line.decode())]


def author_of(repo: Repo, path: str) -> str:
    """Who added a file to HEAD's history, and in which commit."""
    added = ("log", "--max-count=1", "--diff-filter=A", "--no-show-signature")
    return repo.ask(*added, "--format=%an <%ae>, in commit %h", "HEAD", "--", path) or "unknown"


def parents(repo: Repo, commit: str) -> list[str]:
    return repo.git("rev-parse", f"{commit}^@").decode().split()


def shallow_boundary(repo: Repo) -> set[str]:
    """The commits whose parents this clone does not have."""
    file = repo.common_dir / "shallow"
    return set(file.read_text().split()) if file.exists() else set()
