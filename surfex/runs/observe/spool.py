"""Pytest's end of the file that child processes report through."""

import os
from contextlib import suppress
from mmap import mmap
from os import fsdecode
from tempfile import mkstemp

from surfex.runs.observe.child import (
    BETWEEN_PERIODS,
    HEADER_BYTES,
    NEWS,
    PERIOD,
    VARIABLE,
    ChildTracer,
)
from surfex.runs.observe.tracer import OwnFiles


class Spool:
    def __init__(self) -> None:
        descriptor, self._path = mkstemp(prefix="surfex-calls-")
        self._file = open(descriptor, "r+b", buffering=0)  # noqa: SIM115
        self._file.write(bytes(HEADER_BYTES))
        self._header = mmap(descriptor, HEADER_BYTES)
        self._periods = 0
        self._unfinished = b""
        self._outer = os.environ.get(VARIABLE)

    def invite(self, packages: list[str]) -> None:
        os.environ[VARIABLE] = f"{','.join(packages)}:{self._path}"

    def tracer_for_fork(self, own: OwnFiles) -> ChildTracer:
        return ChildTracer(own, self._path, self._header)

    def begin(self) -> None:
        self._periods += 1
        self._header[PERIOD] = self._periods.to_bytes(PERIOD.stop)

    def end(self) -> list[tuple[str, str, str]]:
        """The records that have arrived since the last time."""
        self._header[PERIOD] = BETWEEN_PERIODS
        if not self._header[NEWS]:
            return []
        self._header[NEWS] = False
        fields = (self._unfinished + self._file.read()).split(b"\0")
        whole = (len(fields) - 1) // 3 * 3
        self._unfinished = b"\0".join(fields[whole:])
        texts = map(fsdecode, fields[:whole])
        return list(zip(texts, texts, texts, strict=True))

    def close(self) -> None:
        os.environ.pop(VARIABLE, None)
        if self._outer:
            os.environ[VARIABLE] = self._outer
        self._header.close()
        self._file.close()
        with suppress(OSError):
            os.unlink(self._path)
