"""What the pure layers are handed in place of doing I/O."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Snapshot(Protocol):
    """The worktree, the index or a tree, seen from one project's root."""

    @property
    def files(self) -> Mapping[str, str]:
        """The blob id of each regular file, by its `/`-separated path."""

    def read(self, path: str) -> bytes:
        """The bytes of the blob that `files` names for this path."""


class Cache(Protocol):
    """Named values that only save time: whatever is absent or damaged loads as None."""

    def load(self, name: str, shape: type[T]) -> T | None: ...

    def store(self, name: str, value: object) -> None: ...


class Workers(Protocol):
    """Runs a module-level function over jobs, in order, on all cores when that pays."""

    def map(self, work: Callable[[T], R], jobs: Sequence[T], label: str) -> Iterable[R]: ...

    def counted(self, jobs: Sequence[T], label: str) -> Iterable[T]:
        """For work that stays in this process: the jobs, with their progress shown."""


class NoCache:
    """The cache that remembers nothing."""

    def load(self, name: str, shape: type[T]) -> T | None:
        return None

    def store(self, name: str, value: object) -> None:
        return None
