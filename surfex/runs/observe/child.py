"""Child processes report what they run through a file that they share with pytest.

A forked child is switched over by `Observer`; any other is started by `surfex_child.pth`, when it
inherits the variable. The file opens with the number of the period under observation, 0 for none.
Children append records of three NUL-terminated fields without delay, as they may be killed.
"""

import atexit
import os
from mmap import ACCESS_READ, mmap
from os import close, fsencode, write
from os import open as open_file
from os.path import abspath
from types import CodeType, FrameType

from surfex.runs.observe.tracer import OwnFiles, Place, Tracer

VARIABLE = "SURFEX_CALLS"  # the project's packages, a colon, and the file
HEADER_BYTES = 8
RAN, LOADED, CRASHED = "ran", "loaded", "crashed"

_BETWEEN_PERIODS = bytes(HEADER_BYTES)
_APPEND = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)

_following: list["ChildTracer"] = []


class ChildTracer(Tracer):
    def __init__(self, own: OwnFiles, path: str, header: mmap) -> None:
        super().__init__(own)
        self._path = path
        self._header = header
        self._period = b""

    def hear(self, frame: FrameType) -> bool:
        period = self._header[:HEADER_BYTES]
        if period != self._period:  # a worker in a pool serves one test after another
            self._period, self.ran = period, {}
        super().hear(frame)
        return True

    def note_call(self, place: Place, code: CodeType) -> None:
        super().note_call(place, code)
        if self._period != _BETWEEN_PERIODS:
            self._report(RAN, *place)

    def note_module(self, frame: FrameType) -> None:
        super().note_module(frame)
        spec = frame.f_globals.get("__spec__")
        if spec and spec.origin == frame.f_code.co_filename:
            self._report(LOADED, spec.origin, spec.name)

    def finish(self) -> None:
        for file in self.take()[1]:
            self._report(CRASHED, file, "")

    def _report(self, kind: str, file: str, detail: object) -> None:
        # Opened each time, because a child may close or reuse any descriptor that it inherited.
        try:
            descriptor = open_file(self._path, _APPEND)
            try:
                write(descriptor, fsencode(f"{kind}\0{abspath(file)}\0{detail}\0"))
            finally:
                close(descriptor)
        except OSError:
            pass  # pytest has finished, or the child has given up its rights


def follow() -> None:
    """Report to the pytest that started this process."""
    if _following:
        return  # in a virtual environment, Python reads each `.pth` file twice
    packages, _, path = os.environ[VARIABLE].partition(":")
    try:
        with open(path, "rb") as file:
            header = mmap(file.fileno(), HEADER_BYTES, access=ACCESS_READ)
    except (OSError, ValueError):
        return
    tracer = ChildTracer(OwnFiles(packages.split(",")), path, header)
    _following.append(tracer)
    atexit.register(tracer.finish)
    tracer.start_here()
