"""Remembers a result for as long as the files that it was worked out from are unchanged."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from hashlib import sha256
from typing import TypeVar

from msgspec import Raw

from surfex.git.snapshots import PINS
from surfex.model.ports import Cache, Snapshot

T = TypeVar("T")


class TracedSnapshot(Mapping[str, str]):
    """A snapshot that notes which files were looked at. It serves as its own `files`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._files = snapshot.files
        self.untracked: Collection[str] = getattr(snapshot, "untracked", ())
        self.seen: set[str] = set()

    @property
    def files(self) -> Mapping[str, str]:
        return self

    def read(self, path: str) -> bytes:
        self.seen.add(path)
        return self._snapshot.read(path)

    def __getitem__(self, path: str) -> str:
        blob = self._files[path]
        self.seen.add(path)
        return blob

    def __contains__(self, path: object) -> bool:
        return path in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    @cached_property
    def _paths(self) -> list[str]:
        return sorted([path for path in self._files if not path.startswith(PINS)])

    def fingerprint(self, seen: Collection[str], question: str) -> bytes:
        """Covers every path, since a new file can matter, and the content of those seen.

        It leaves out the pins. An answer that depends on them has them in its question.
        """
        blobs = [self._files.get(path, "") for path in seen if not path.startswith(PINS)]
        untracked = [path for path in seen if path in self.untracked]  # a scanner excuses these
        text = "\0".join((question, *self._paths, *blobs, *untracked))
        return sha256(text.encode(errors="surrogateescape")).digest()

    def is_like(self, other: "TracedSnapshot") -> bool:
        """Whether all that has been worked out from this snapshot holds for the other."""
        return self.fingerprint(self.seen, "") == other.fingerprint(self.seen, "")


def remembered(
    name: str,
    shape: type[T],
    question: str,
    work: Callable[[], T],
    snapshot: TracedSnapshot,
    cache: Cache,
) -> T:
    """The result of `work`, which may depend only on the snapshot and the question."""
    seen, fingerprint = cache.load(f"{name}-key", tuple[list[str], bytes]) or ([], b"")
    if fingerprint == snapshot.fingerprint(seen, question):
        stored = cache.load(name, tuple[bytes, shape])  # type: ignore[valid-type]
        if stored and stored[0] == fingerprint:  # another process may write between the two
            return stored[1]
    result = work()
    seen = list(snapshot.seen)
    fingerprint = snapshot.fingerprint(seen, question)
    cache.store(name, (fingerprint, result))
    cache.store(f"{name}-key", (seen, fingerprint))
    return result


def copy_remembered(name: str, source: Cache, target: Cache) -> None:
    """Copy a result to another cache, where the next result in `source` will not replace it."""
    for each in (name, f"{name}-key"):
        if stored := source.load(each, Raw):
            target.store(each, stored)
