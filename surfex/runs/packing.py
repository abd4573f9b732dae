"""Runs in little space: tests share most of their names, so each is written once for a run."""

import sys
import zlib
from array import array
from itertools import accumulate, chain, pairwise
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from surfex.model.runs import Run

_LISTS = ("exercised", "footprint", "expected", "helpers", "entry_points")
_EMPTIED = dict.fromkeys(_LISTS, ())
_MOST_NAMES_LISTED = 2**26  # in all the distinct lists of one run: 100,000 tests of 670 parts


class PackedRun(Struct, forbid_unknown_fields=True, gc=False):
    run: Run  # its results lack the lists
    names: list[str]
    # Compressed arrays: every distinct list as indexes into `names`, end to end; where each
    # list ends; and which of those lists each result has for each field.
    lists: bytes
    ends: bytes
    choices: bytes


def packed(run: Run) -> PackedRun:
    numbers: dict[tuple[str, ...], int] = {}
    held = chain.from_iterable(map(attrgetter(*_LISTS), run.results))
    choices = array("I", [numbers.setdefault(each, len(numbers)) for each in held])
    names = sorted(set[str]().union(*numbers))
    index = dict(zip(names, range(len(names)), strict=True))
    lists = array("I", map(index.__getitem__, chain.from_iterable(numbers)))
    ends = array("I", accumulate(map(len, numbers), initial=0))
    bare = replace(run, results=[replace(result, **_EMPTIED) for result in run.results])
    return PackedRun(bare, names, *map(_compressed, (lists, ends, choices)))


def unpacked(packed: PackedRun) -> Run:
    """Raises ValueError if the arrays don't fit the run."""
    results, choices = packed.run.results, _expanded(packed.choices)
    if len(choices) != len(results) * len(_LISTS):
        raise ValueError("it is damaged")
    try:
        names = tuple(map(packed.names.__getitem__, _expanded(packed.lists)))
        lists = [names[start:end] for start, end in pairwise(_expanded(packed.ends))]
        chosen = map(lists.__getitem__, choices)
        for r, held in zip(results, zip(*[chosen] * len(_LISTS), strict=True), strict=True):
            r.exercised, r.footprint, r.expected, r.helpers, r.entry_points = held
    except IndexError:
        raise ValueError("it is damaged") from None
    return packed.run


def _compressed(numbers: "array[int]") -> bytes:
    if sys.byteorder == "big":
        numbers.byteswap()
    return zlib.compress(numbers, 1)


def _expanded(data: bytes) -> "array[int]":
    numbers, stream = array("I"), zlib.decompressobj()
    try:
        numbers.frombytes(stream.decompress(data, _MOST_NAMES_LISTED * numbers.itemsize))
    except zlib.error as error:
        raise ValueError(str(error)) from None
    if not stream.eof:
        raise ValueError(f"its lists are cut short, or hold more than {_MOST_NAMES_LISTED:,} names")
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers
