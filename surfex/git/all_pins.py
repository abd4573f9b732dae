"""The pins of all the projects in a repository, and the commits that added them."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from pathlib import Path

from msgspec import Struct

from surfex import progress
from surfex.git import history, log
from surfex.git.objects import EMPTY_TREE, OBJECT_ID, Objects
from surfex.git.recordings import Envelope, verified
from surfex.git.repo import GLOBS, Repo, fields
from surfex.git.snapshots import PINS
from surfex.model.entries import Recording

_ANY_PIN = f":(glob)**/{PINS}*"
_DIFF_EACH = ("diff-tree", "--stdin", "--root", "-r", "-c", "-z", "--no-renames", "--name-status")
_COMMITS_PER_PROCESS = 500
# A stray file among the pins is for `status` to report; it names nothing to share.
_PIN_PATH = re.compile(f"((?:[^\0]*/)?{re.escape(PINS)}([0-9a-f]{{40}}))")
_LISTED_PIN = re.compile("/([0-9a-f]{40})\0")


class PinChange(Struct):
    """The pins that a commit has and none of its parents has, and the reverse."""

    added: set[str] = set()
    removed: set[str] = set()

    def envelopes(self, objects: Objects) -> list[Envelope]:
        """The recordings that the commit brings into view, parents first.

        A pack, or its revert, swaps pins for others that lead to the same recordings. So whatever
        the removed pins led to is left out.
        """
        lost = objects.absent(self.removed) if self.removed else set()
        before = {found.id for found in log.envelopes(objects, self.removed - lost)}
        return list(log.envelopes(objects, self.added, before))[::-1]

    def brought_in(self, objects: Objects) -> list[Recording]:
        return [verified(objects, new) for new in self.envelopes(objects)]


def prefixes_with_pins(repo: Repo) -> set[str]:
    """The prefix of each project that has a pin in the index."""
    return {path.rpartition(PINS)[0] for path in history.paths_matching(repo, [f"**/{PINS}*"])}


def pin_changes(
    repo: Repo, commits: list[str], prefixes: Collection[str] = (), network: bool = False
) -> dict[str, PinChange]:
    """Those of the commits that add a pin. A shallow boundary adds all that it has.

    Giving the projects' `prefixes` spares comparing every other folder.
    """
    if not commits:
        return {}
    # With no prefixes, a glob would select the pins, but matching it triples git's time.
    folders = [prefix + PINS for prefix in prefixes]

    def compare(some: list[str]) -> bytes:
        # Newest first, the order in which git stores trees as deltas of one another.
        asked = "".join(f"{commit}\n" for commit in reversed(some)).encode()
        return repo.git(*_DIFF_EACH, "--", *folders, input=asked, network=network)

    with progress.step("Finding the commits that add pins"):
        answer = _on_all_cores(compare, commits)
    changes: dict[str, PinChange] = defaultdict(PinChange)
    words = iter(fields(answer))
    for word in words:  # COMMIT, then for each path: a letter for each parent, PATH
        if OBJECT_ID.fullmatch(word):
            change = changes[word]
        elif pin := _PIN_PATH.fullmatch(next(words)):
            if set(word) == {"A"}:
                change.added.add(pin[2])
            elif set(word) == {"D"}:
                change.removed.add(pin[2])
    return {commit: change for commit, change in changes.items() if change.added}


def _on_all_cores(compare: Callable[[list[str]], bytes], commits: list[str]) -> bytes:
    if len(commits) <= _COMMITS_PER_PROCESS:
        return compare(commits)
    from concurrent.futures import ThreadPoolExecutor

    starts = range(0, len(commits), _COMMITS_PER_PROCESS)
    batches = [commits[start : start + _COMMITS_PER_PROCESS] for start in starts]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return b"".join(pool.map(compare, batches))


def pins_at(repo: Repo, commit: str, network: bool = False) -> set[str]:
    """The pins of every project in a commit."""
    diff = ("diff-tree", "-r", "-z", "--name-only", EMPTY_TREE, commit)
    return _pins_among(repo.git(*diff, "--", _ANY_PIN, env=GLOBS, network=network))


def staged_pins(repo: Repo) -> set[str]:
    """The pins of every project in the index."""
    return _pins_among(repo.git("ls-files", "-z", "--", _ANY_PIN, env=GLOBS))


def staged_pin_paths(repo: Repo, index: Path | None = None) -> dict[str, str]:
    """The path of each of `staged_pins`, in the usual index or in another."""
    env = {**GLOBS, "GIT_INDEX_FILE": str(index)} if index else GLOBS
    paths = fields(repo.git("ls-files", "-z", "--", _ANY_PIN, env=env))
    return {pin[2]: pin[1] for pin in map(_PIN_PATH.fullmatch, paths) if pin}


def _pins_among(paths: bytes) -> set[str]:
    return set(_LISTED_PIN.findall(paths.decode("latin-1")))
