"""Folds footprint entries into the version at which each test last ran each part.

An entry lists its tests once, and each part with the positions of its tests in that list. It
supersedes its parents only for the pairs of a test and a part that it has itself. So two branches
that renewed different parts merge without loss, and the order of entries never matters.

A set of tests is an integer with one bit for each.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import TypeVar

from msgspec import Struct, msgpack

from surfex.model.entries import Logged, TestOutcome

T = TypeVar("T")

_pack = msgpack.Encoder().encode


class PartRecord(Struct, array_like=True, gc=False):
    """What one entry in force says of one part."""

    version: str | None  # none if the part was dropped from these tests' footprints
    entry: str
    recording: str
    first: int  # the lowest bit that is set, so that a few late tests take little room
    bits: bytes

    @property
    def tests(self) -> int:
        return int.from_bytes(self.bits, "little") << self.first

    def keep(self, tests: int) -> None:
        self.first = max((tests & -tests).bit_length() - 1, 0)
        tests >>= self.first
        self.bits = tests.to_bytes((tests.bit_length() + 7) // 8, "little")


class OutcomeRecord(Struct, array_like=True, gc=False):
    """What one entry in force says of one test."""

    said: TestOutcome
    entry: str
    recording: str


def pack(value: object) -> memoryview:
    """A field of this type is decoded without being copied or even read."""
    return memoryview(_pack(value))


class _PackedFootprints(Struct, array_like=True, gc=False):
    """Each field is unpacked when it is first needed."""

    versions: memoryview
    passed_at: memoryview
    tests: memoryview
    parts: memoryview
    outcomes: memoryview


NO_FOOTPRINTS = pack(_PackedFootprints(pack({}), pack({}), pack([]), pack({}), pack({})))


class FootprintTable:
    def __init__(self, packed: memoryview) -> None:
        self._packed = msgpack.decode(packed, type=_PackedFootprints)
        self._parts = _PackedLists(self._packed.parts, PartRecord)
        self._outcomes = _PackedLists(self._packed.outcomes, OutcomeRecord)
        self._unsummarised: set[str] = set()  # the parts that `_versions` is behind on

    @property
    def versions(self) -> dict[str, str | None]:
        """By part, the version that all its records have, or None if they differ."""
        while self._unsummarised:
            self._summarise_part(self._unsummarised.pop())
        return self._versions

    @cached_property
    def _versions(self) -> dict[str, str | None]:
        return msgpack.decode(self._packed.versions, type=dict[str, str | None])

    @cached_property
    def passed_at(self) -> dict[str, str | None]:
        """By test, the version at which it passed, or None unless all its records say so."""
        return msgpack.decode(self._packed.passed_at, type=dict[str, str | None])

    @cached_property
    def tests(self) -> list[str]:
        return msgpack.decode(self._packed.tests, type=list[str])

    @cached_property
    def positions(self) -> dict[str, int]:
        return {test: position for position, test in enumerate(self.tests)}

    def part_names(self) -> set[str]:
        """Every part, even one that has been dropped from all footprints."""
        return self._parts.names()

    def parts_in(self, file: str) -> set[str]:
        """The names of the parts that are definitions in a file."""
        return self._parts.names_in(file)

    def records(self, part: str) -> list[PartRecord]:
        return self._parts[part]

    def outcomes(self, test: str) -> list[OutcomeRecord]:
        return self._outcomes[test]

    def position(self, test: str) -> int:
        if test not in self.positions:
            self.positions[test] = len(self.tests)
            self.tests.append(test)
        return self.positions[test]

    def set_of(self, tests: Iterable[str]) -> int:
        return bits_at([self.position(test) for test in tests])

    def members(self, tests: int) -> list[str]:
        return [self.tests[position] for position in positions_in(tests)]

    def add(self, entries: Sequence[Logged]) -> None:
        """A parent may come after its child, so all are added before any is superseded."""
        with_parts = [(entry, list(self._parts_of(entry))) for entry in entries]
        for entry, parts in with_parts:
            for part, version, tests in parts:
                record = PartRecord(version, entry.id, entry.recording, 0, b"")
                record.keep(tests)
                self.records(part).append(record)
                self._unsummarised.add(part)
            for test, outcome in entry.outcomes.items():
                self.outcomes(test).append(OutcomeRecord(outcome, entry.id, entry.recording))
        for entry, parts in with_parts:
            if parents := set(entry.parents):
                for part, _, tests in parts:
                    self._supersede(part, parents, tests)
                for test in entry.outcomes:
                    records = self.outcomes(test)
                    records[:] = [each for each in records if each.entry not in parents]
        for test in {test for entry in entries for test in entry.outcomes}:
            self._summarise_test(test)

    def _parts_of(self, entry: Logged) -> Iterator[tuple[str, str | None, int]]:
        positions = [self.position(test) for test in entry.tests]
        sets: dict[str, int] = {}
        for part, version, ranges in entry.parts:
            if ranges not in sets:
                sets[ranges] = bits_at(_chosen(positions, ranges))
            if sets[ranges]:
                yield part, version, sets[ranges]

    def _supersede(self, part: str, parents: set[str], tests: int) -> None:
        records = self.records(part)
        for record in records:
            if record.entry in parents:
                record.keep(record.tests & ~tests)
        records[:] = [record for record in records if record.bits]

    def _summarise_part(self, part: str) -> None:
        versions = {record.version for record in self.records(part)} - {None}
        if versions:
            self._versions[part] = versions.pop() if len(versions) == 1 else None
        else:
            self._versions.pop(part, None)

    def _summarise_test(self, test: str) -> None:
        said = {(each.said.version, each.said.outcome) for each in self.outcomes(test)}
        version, outcome = said.pop()
        self.passed_at[test] = version if outcome == "passed" and not said else None

    def packed(self) -> memoryview:
        summaries = pack(self.versions), pack(self.passed_at), pack(self.tests)
        return pack(_PackedFootprints(*summaries, self._parts.packed(), self._outcomes.packed()))


class _PackedLists(dict[str, list[T]]):
    """Records by part or by test. They are packed by file, and unpacked when they are looked up."""

    def __init__(self, packed: memoryview, record: type[T]) -> None:
        self._packed = packed
        self._unpack = msgpack.Decoder(list[record]).decode  # type: ignore[valid-type]
        self._opened_files: dict[str, dict[str, bytes]] = {}

    def __missing__(self, key: str) -> list[T]:
        packed = self._file(_file_of(key)).get(key)
        records: list[T] = self._unpack(packed) if packed else []
        self[key] = records
        return records

    @cached_property
    def _files(self) -> dict[str, memoryview]:
        return msgpack.decode(self._packed, type=dict[str, memoryview])

    def _file(self, file: str) -> dict[str, bytes]:
        if file not in self._opened_files:
            packed = self._files.get(file)
            self._opened_files[file] = _unpack_file(zlib.decompress(packed)) if packed else {}
        return self._opened_files[file]

    def names(self) -> set[str]:
        return {key for file in self._files for key in self._file(file)}.union(self)

    def names_in(self, file: str) -> set[str]:
        return {key for key in self if _file_of(key) == file}.union(self._file(file))

    def packed(self) -> memoryview:
        for key, records in self.items():
            if records:
                self._file(_file_of(key))[key] = _pack(records)
        # Most records name the same entry, so they shrink to a tenth, and every status reads them.
        opened = {file: zlib.compress(_pack(it), 1) for file, it in self._opened_files.items()}
        return pack({**self._files, **opened})


_unpack_file = msgpack.Decoder(dict[str, bytes]).decode


def _file_of(key: str) -> str:
    return key.partition("::")[0]


def bits_at(positions: Sequence[int]) -> int:
    data = bytearray(max(positions, default=0) // 8 + 1)
    for position in positions:
        data[position >> 3] |= 1 << (position & 7)
    return int.from_bytes(data, "little")


def positions_in(bits: int) -> list[int]:
    digits, positions = bin(bits)[::-1], []
    position = digits.find("1")
    while position >= 0:
        positions.append(position)
        position = digits.find("1", position + 1)
    return positions


def ranges_text(positions: Sequence[int]) -> str:
    """Ascending numbers as an entry holds them: "0-3,7"."""
    ranges = []
    for _, run in groupby(enumerate(positions), lambda pair: pair[1] - pair[0]):
        (_, first), *rest = run
        ranges.append(f"{first}-{rest[-1][1]}" if rest else str(first))
    return ",".join(ranges)


def _chosen(positions: list[int], ranges: str) -> list[int]:
    chosen: list[int] = []
    reached = 0  # ranges ascend, and one that goes back adds nothing to the work
    for each in ranges.split(","):
        first, _, last = each.partition("-")
        start, end = max(int(first), reached), int(last or first) + 1
        chosen += positions[start:end]
        reached = max(reached, end)
    return chosen
