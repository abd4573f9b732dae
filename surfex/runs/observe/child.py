"""Child processes report what they run through a file that they share with pytest.

A forked child is switched over by `Observer`; any other is started by `surfex_child.pth`, when it
inherits the variable. Children append records of three NUL-terminated fields without delay, as they
may be killed. The file's header is shared memory, which spares both sides a system call.
"""

import atexit
import os
from mmap import mmap
from os import close, fsencode, write
from os import open as open_file
from os.path import abspath
from types import CodeType, FrameType

from surfex.runs.observe.tracer import OwnFiles, Tracer, place_of

VARIABLE = "SURFEX_CALLS"  # the project's packages, a colon, and the file
HEADER_BYTES = 9
PERIOD = slice(0, 8)  # the number of the period under observation
NEWS = 8  # set when there are records to read
BETWEEN_PERIODS = bytes(8)
RAN, LOADED, CRASHED = "ran", "loaded", "crashed"

_APPEND = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)

_following: list["ChildTracer"] = []


class ChildTracer(Tracer):
    def __init__(self, own: OwnFiles, path: str, header: mmap) -> None:
        super().__init__(own)
        self._path = path
        self._header = header
        self._period = b""

    def hear(self, code: CodeType) -> None:
        period = self._header[PERIOD]
        if period != self._period:  # a worker in a pool serves one test after another
            self._period, self.ran = period, {}
        if period != BETWEEN_PERIODS and id(code) not in self.ran:
            self.ran[id(code)] = code
            if place := place_of(code):
                self._report(RAN, *place)

    def note_import(self, frame: FrameType) -> None:
        super().note_import(frame)
        self._report(LOADED, frame.f_code.co_filename, frame.f_globals["__name__"])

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
            self._header[NEWS] = True
        except OSError:
            pass  # pytest has finished, or the child has given up its rights


def follow() -> None:
    """Report to the pytest that started this process."""
    if _following:
        return  # in a virtual environment, Python reads each `.pth` file twice
    packages, _, path = os.environ[VARIABLE].partition(":")
    try:
        with open(path, "r+b") as file:
            header = mmap(file.fileno(), HEADER_BYTES)
    except (OSError, ValueError):
        return
    tracer = ChildTracer(OwnFiles(packages.split(",")), path, header)
    _following.append(tracer)
    atexit.register(tracer.finish)
    tracer.start_here()
