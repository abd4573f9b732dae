"""Which trial faults stand for a piece of code. They depend on nothing but that code."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, zip_longest
from typing import Generic, Protocol, TypeVar
from zlib import crc32

from surfex.model.items import Code, Location
from surfex.scan.languages import language_of
from surfex.workspace.project_snapshot import ProjectSnapshot

FAULTS_EACH = 10
_FAULTS_IN_A_CONSTANT = 3  # each needs the project imported again


class NamedFault(Protocol):
    @property
    def name(self) -> str: ...


F = TypeVar("F", bound=NamedFault)
F_co = TypeVar("F_co", bound=NamedFault, covariant=True)


class FaultFinder(Protocol[F_co]):
    """One language's faults, on some lines of a file."""

    def emptied(self, path: str, lines: frozenset[int]) -> Iterable[F_co]: ...

    def small_changes(self, path: str, lines: frozenset[int]) -> Iterable[F_co]: ...


class FaultChoice(Generic[F]):
    def __init__(self, snapshot: ProjectSnapshot, finder: FaultFinder[F]) -> None:
        self._snapshot, self._finder = snapshot, finder
        self._of_definition = cache(self._choose)
        self._by_name: dict[str, F] = {}  # definitions may share a helper

    def of(self, ids: Iterable[str], emptied_only: bool = False) -> list[F]:
        """Each member of a class or module has its own share. The shares take turns, in order."""
        definitions = [each for id in ids for each in self._with_members(id)]
        shares = [self._of_definition(id, emptied_only) for id in definitions]
        return list(dict.fromkeys(_in_turn(*shares)))

    def _with_members(self, id: str) -> Iterator[str]:
        yield id
        for member in self._members(id):
            yield from self._with_members(member.id)

    def _members(self, id: str) -> list[Code]:
        code = self._snapshot.scan.code
        if code[id].role not in ("class", "module"):
            return []
        return [each for each in code.values() if each.within == id and each.file == code[id].file]

    def _choose(self, id: str, emptied_only: bool) -> list[F]:
        item, finder = self._snapshot.scan.code[id], self._finder
        members = [member.location for member in self._members(id)]
        own = _lines(item.location, members)
        chosen = list(finder.emptied(item.file, own))
        if not emptied_only:
            in_helpers: list[F] = []
            for place in self._private_helpers(item):
                lines = _lines(place, members)
                in_helpers += finder.emptied(place.file, lines)
                in_helpers += finder.small_changes(place.file, lines)
            chosen += _in_turn(shuffled(finder.small_changes(item.file, own)), shuffled(in_helpers))
        shared = (self._by_name.setdefault(fault.name, fault) for fault in chosen)
        most = _FAULTS_IN_A_CONSTANT if item.role == "constant" else FAULTS_EACH
        return list(dict.fromkeys(shared))[:most]

    def _private_helpers(self, item: Code) -> Iterator[Location]:
        for name, part in self._snapshot.scanner_of(item).parts(item).items():
            is_source = language_of(part.location.file) == language_of(item.file)
            if is_source and name not in self._snapshot.scan.code:
                yield part.location


def shuffled(faults: Iterable[F]) -> list[F]:
    """So that the first few come from all over the code, and are the same each time."""
    return sorted(faults, key=lambda fault: crc32(fault.name.encode()))


def _in_turn(*lists: list[F]) -> Iterator[F]:
    """The first of each list, then the second of each, and so on."""
    return filter(None, chain.from_iterable(zip_longest(*lists)))


def _lines(place: Location, but: list[Location]) -> frozenset[int]:
    lines = set(range(place.line, place.end_line + 1))
    for other in but:
        if other.file == place.file and other != place:
            lines -= set(range(other.line, other.end_line + 1))
    return frozenset(lines)
