"""Which commits added which pins."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from surfex import progress
from surfex.git import log, recordings
from surfex.git.objects import EMPTY_TREE, OBJECT_ID, Objects
from surfex.git.recordings import Envelope, verified
from surfex.git.repo import GLOBS, Repo, fields
from surfex.git.snapshots import PINS
from surfex.model.entries import Recording
from surfex.model.errors import SurfexError

_ANY_PIN = f":(glob)**/{PINS}*"
# A stray file among the pins is for `status` to report; it names nothing to share.
_PIN_PATH = re.compile(f"((?:[^\0]*/)?{re.escape(PINS)}([0-9a-f]{{40}}))")
_LISTED_PIN = re.compile("/([0-9a-f]{40})\0")
_PINS_OF_ONE_PROJECT = re.compile(
    rb"(?<![^\0])(([^\0]*%s)[^\0]*\0)(?:\2[^\0]*\0)+" % re.escape(PINS).encode()
)


class PinChange(Struct):
    """The pins that a commit has and none of its parents has, and the reverse."""

    added: set[str] = set()
    removed: set[str] = set()

    def envelopes(self, objects: Objects) -> list[Envelope]:
        """Parents first. What the removed pins saw is not new, as in a pack or its revert."""
        lost = objects.absent(self.removed) if self.removed else set()  # given up, by this commit
        before = {found.id for found in log.envelopes(objects, self.removed - lost)}
        return list(log.envelopes(objects, self.added, before))[::-1]

    def brought_in(self, objects: Objects) -> list[Recording]:
        return [verified(objects, new) for new in self.envelopes(objects)]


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


def prefixes_with_pins(repo: Repo) -> set[str]:
    """Those of the projects that have a pin in the index."""
    return {path.rpartition(PINS)[0] for path in paths_matching(repo, [f"**/{PINS}*"])}


def file_content(repo: Repo, path: str, commit: str | None = None) -> bytes:
    """In a commit, or else in the index. Empty if it is not there, or has a conflict."""
    return os.fsencode(repo.ask("cat-file", "blob", f"{commit or ':0'}:{path}") or "")


def before_edits(repo: Repo, path: str, since: Iterable[str], limit: int) -> list[str]:
    """The parents of the last commits that changed a file after `since`, newest first."""
    walk = ("rev-list", f"--max-count={limit}", "--ignore-missing")
    lines = repo.git(*walk, "HEAD", *(f"^{commit}" for commit in since), "--", path).splitlines()
    return [parent for line in lines for parent in parents(repo, line.decode())]


def pin_changes(
    repo: Repo, commits: list[str], prefixes: Collection[str] = (), network: bool = False
) -> dict[str, PinChange]:
    """Those of the commits that add a pin. A shallow boundary adds all that it has.

    Giving the projects' `prefixes` spares comparing every other folder.
    """
    if not commits:
        return {}
    diff = ("diff-tree", "--stdin", "--root", "-r", "-c", "-z", "--no-renames", "--name-status")
    # Newest first, the order in which git stores trees as deltas of one another.
    asked = "".join(f"{commit}\n" for commit in reversed(commits)).encode()
    # With no prefixes, a glob would select the pins, but matching it triples git's time.
    folders = [prefix + PINS for prefix in prefixes]
    with progress.step("Finding the commits that add pins"):
        answer = repo.git(*diff, "--", *folders, input=asked, network=network)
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


def read_ahead(objects: Objects, pins: Collection[str]) -> None:
    """Prepare for verifying these recordings one at a time."""
    objects.read_ahead(pins)
    trees = []
    for pin in pins:
        with suppress(SurfexError):  # verifying it will meet the error again
            trees.append(recordings.envelope(objects, pin).tree)
    recordings.read_ahead(objects, trees)


def verify_each(
    repo: Repo, pins: Iterable[str], known: Container[str] = ()
) -> tuple[set[str], dict[str, SurfexError]]:
    """The recordings beyond `known` that sound pins lead to, and what is wrong with the others."""
    objects, sound, faults = Objects(repo), set[str](), {}
    new = sorted(pin for pin in pins if pin not in known)
    read_ahead(objects, new)
    for pin in progress.counted(new, "Verifying the log", len(new)):
        try:
            walk = log.envelopes(objects, [pin], _Either(sound, known))
            sound |= {verified(objects, found).id for found in walk}
        except SurfexError as error:
            faults[pin] = error
    return sound, faults


class _Either(Container[str]):
    """A union that lists neither side: listing all that a log keeps is slow."""

    def __init__(self, first: Container[str], second: Container[str]) -> None:
        self._first, self._second = first, second

    def __contains__(self, id: object) -> bool:
        return id in self._first or id in self._second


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


def _pins_among(paths: bytes) -> set[str]:
    return set(_LISTED_PIN.findall(paths.decode("latin-1")))
