"""What a language's scanner is given, and what it provides."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple, Protocol, runtime_checkable

from msgspec import Struct, msgpack

from surfex.model.items import Code, Item, Named, Part, Test
from surfex.model.ports import Cache, Snapshot, Workers
from surfex.scan.digest import digest


class Sources(Struct, frozen=True):
    """One language's share of a snapshot. Other files, such as test helpers, can be read too."""

    snapshot: Snapshot
    code: Sequence[str]
    tests: Sequence[str]
    cache: Cache
    workers: Workers
    excluded: Collection[str] = ()  # if one is imported and cannot be parsed, that is no error


class Scanner(Protocol):
    """One language's view of one snapshot. It is made by calling its class with `Sources`."""

    def code(self) -> Iterable[Code]: ...

    def tests(self) -> Iterable[Test]: ...

    def lookup(self, name: str) -> Named:
        """What a cited or called name refers to, through aliases."""

    def parts(self, item: Item) -> Mapping[str, Part]:
        """The definitions behind a version, by name. The item's own is under its id."""

    def versions_before(self, old: str, new: str, tests: Collection[str]) -> Mapping[str, str]:
        """The versions these tests would have if they called the code `new` by the id `old`."""


@runtime_checkable
class ProvingScanner(Scanner, Protocol):
    """What a scanner may add, so that runs settle more and a person is asked less."""

    def part_versions(self, path: str) -> Mapping[str, str]:
        """The version of each definition in a file, public or not, without what it calls.

        The name "" is what the file does when it is loaded.
        """

    def is_stub(self, code: Code) -> bool:
        """Whether its body only holds the place of one."""

    def only_adds(self, test: Test, earlier: Scanner, was: Test) -> bool:
        """Whether a test still checks all that `was`, from the earlier scan, did."""


class FileItems(NamedTuple):
    """The items of one kind that one file gives."""

    items: Sequence[Item]
    stamp: str  # it changes whenever anything about them does, even a line number

    @classmethod
    def of(cls, items: Sequence[Item]) -> "FileItems":
        return cls(items, sha256(msgpack.encode(items)).hexdigest()[:32])


def whole_version(part_versions: Mapping[str, str]) -> str:
    """Of all the parts of a file."""
    return digest(*map(" ".join, sorted(part_versions.items())))
