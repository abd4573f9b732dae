"""Python 3.11: a copy of a function's code that tests a flag whenever it starts or resumes.

A profiler would slow every call in every library. The copy keeps its lines and columns, so
tracebacks and coverage stay the same. The formats are those of CPython's `Objects/locations.md` and
`Objects/exception_handling_notes.txt`. An offset counts units of two bytes, as jumps do.
"""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate
from opcode import hasjrel, opmap, opname
from types import CodeType

_RESUME, _LOAD_CONST, _EXTENDED_ARG = opmap["RESUME"], opmap["LOAD_CONST"], opmap["EXTENDED_ARG"]
# With the flag on the stack: `if flag: iter(flag)`.
_IF_FALSE = opmap.get("POP_JUMP_FORWARD_IF_FALSE", 0)  # later Pythons lack it, and never mark
_TEST_THE_FLAG = bytes((opmap["COPY"], 1, _IF_FALSE, 1, opmap["GET_ITER"], 0, opmap["POP_TOP"], 0))
_JUMP_DIRECTIONS = {op: -1 if "BACKWARD" in opname[op] else 1 for op in hasjrel}
# The kinds of entry in a table of locations. Those below `_SAME_LINE` stay on their line too.
_SAME_LINE, _NO_COLUMNS, _LONG, _NO_LOCATION = 10, 13, 14, 15
_STARTS_ENTRY, _MORE_DIGITS = 0x80, 0x40


def marked(code: CodeType, constants: tuple[object, ...]) -> CodeType:
    """The last of the new `constants` is the flag. While it is true, the copy iterates over it."""
    instructions = code.co_code
    mark = _instruction(_LOAD_CONST, len(constants) - 1) + _TEST_THE_FLAG
    opcodes, marks, at = instructions[::2], {}, 0
    while at := opcodes.find(_RESUME, at) + 1:
        marks[at] = mark
    if len(marks) == 1:  # jumps are relative, and none leads back to before the function's start
        (at,) = marks
        layout = None
        instructions = instructions[: 2 * at] + mark + instructions[2 * at :]
    else:
        layout = _Layout(marks)
        instructions = layout.assemble(instructions)
    if handlers := code.co_exceptiontable:
        handlers = _moved_handlers(handlers, layout or _Layout(marks))
    return code.replace(
        co_code=instructions,
        co_consts=constants,
        co_stacksize=code.co_stacksize + 2,
        co_linetable=_extended_locations(code.co_linetable, layout.added() if layout else marks),
        co_exceptiontable=handlers,
    )


class _Layout:
    """Where instructions move to when marks are inserted, and jumps need longer arguments."""

    def __init__(self, marks: dict[int, bytes]) -> None:
        self._marks = marks
        self._prefixes: dict[int, bytes] = {}  # the new EXTENDED_ARGs, by the jump's offset
        self._measure()

    def moved(self, offset: int) -> int:
        """A jump to an instruction lands after the mark before it, and on its new prefix."""
        return offset + self._shifts[bisect_left(self._places, 2 * offset)]

    def added(self) -> dict[int, bytes]:
        offsets = sorted({*self._marks, *self._prefixes})
        return {at: self._marks.get(at, b"") + self._prefixes.get(at, b"") for at in offsets}

    def assemble(self, instructions: bytes) -> bytes:
        jumps = _jumps_in(instructions)
        while (rewritten := self._rewritten(jumps)) is None:
            self._measure()
        result = bytearray(instructions)
        for at in sorted({*rewritten, *self._marks}, reverse=True):
            if at in rewritten:
                end, jump = rewritten[at]
                result[2 * at : 2 * end] = jump
            result[2 * at : 2 * at] = self._marks.get(at, b"")
        return bytes(result)

    def _rewritten(
        self, jumps: list[tuple[int, int, int, int]]
    ) -> dict[int, tuple[int, bytes]] | None:
        """None if a jump has grown, which moves the rest again."""
        rewritten = {}
        for start, end, op, target in jumps:
            jump = _instruction(op, abs(self.moved(target) - self.moved(end)))
            growth = jump[: len(jump) - 2 * (end - start)]
            if len(growth) > len(self._prefixes.get(start, b"")):
                self._prefixes[start] = growth
                return None
            rewritten[start] = end, jump
        return rewritten

    def _measure(self) -> None:
        sizes = {2 * at - 1: len(mark) // 2 for at, mark in self._marks.items()}
        sizes.update({2 * at: len(prefix) // 2 for at, prefix in self._prefixes.items()})
        self._places = sorted(sizes)
        self._shifts = [0, *accumulate(sizes[place] for place in self._places)]


def _instruction(op: int, argument: int) -> bytes:
    prefix = _instruction(_EXTENDED_ARG, argument >> 8) if argument > 0xFF else b""
    return prefix + bytes((op, argument & 0xFF))


def _jumps_in(instructions: bytes) -> list[tuple[int, int, int, int]]:
    """The start, end, opcode and target of each, with the EXTENDED_ARGs before it."""
    jumps = []
    for at, op in enumerate(instructions[::2]):
        if op in _JUMP_DIRECTIONS:
            start = at
            while instructions[2 * start - 2] == _EXTENDED_ARG:
                start -= 1
            distance = int.from_bytes(instructions[2 * start + 1 : 2 * at + 2 : 2], "big")
            jumps.append((start, at + 1, op, at + 1 + _JUMP_DIRECTIONS[op] * distance))
    return jumps


def _extended_locations(table: bytes, added: dict[int, bytes]) -> bytes:
    """New instructions get the line of the one after them, so a tracer sees no extra line."""
    result, index, offset = bytearray(table), 0, 0
    for at, instructions in added.items():
        while offset < at:
            offset += (result[index] & 7) + 1
            index += 1
            while result[index] < _STARTS_ENTRY:
                index += 1
        kind, length, end = result[index] >> 3 & 15, result[index] & 7, index + 1
        new_kind, new_fields, fields = _NO_COLUMNS, b"\0", b""
        # An entry holds the change of line since the last, which moves to the new entry.
        if kind == _NO_LOCATION:
            new_kind, new_fields = kind, b""
        elif kind in (_NO_COLUMNS, _LONG):
            while result[end] & _MORE_DIGITS:
                end += 1
            end += 1
            new_fields, fields = bytes(result[index + 1 : end]), b"\0"
        elif kind > _SAME_LINE:
            new_fields, kind = bytes([(kind - _SAME_LINE) << 1]), _SAME_LINE
        new = b"%c%b" % (_STARTS_ENTRY | new_kind << 3 | len(instructions) // 2 - 1, new_fields)
        result[index:end] = b"%b%c%b" % (new, _STARTS_ENTRY | kind << 3 | length, fields)
        index += len(new)
    return bytes(result)


def _moved_handlers(table: bytes, layout: _Layout) -> bytes:
    numbers, number = [], 0
    for byte in table:
        number = number << 6 | byte & 0x3F
        if not byte & _MORE_DIGITS:
            numbers.append(number)
            number = 0
    result = bytearray()
    for at in range(0, len(numbers), 4):
        start, size, target, depth = numbers[at : at + 4]
        start, end, first = layout.moved(start), layout.moved(start + size), len(result)
        for number in (start, end - start, layout.moved(target), depth):
            for shift in range((number.bit_length() - 1) // 6 * 6, 0, -6):
                result.append(number >> shift & 0x3F | _MORE_DIGITS)
            result.append(number & 0x3F)
        result[first] |= _STARTS_ENTRY
    return bytes(result)
