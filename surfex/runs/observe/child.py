"""A child process reports what it runs without delay, as it may be killed.

A forked child is switched over by its parent's tracer. Any other is started by `surfex_child.pth`
or `boot/sitecustomize.py`, when it inherits `SURFEX_PERIOD`. That names a file whose first bytes
are shared memory, and say whose work is under way. The rest says which code is the user's.
"""

from __future__ import annotations

import marshal
import os
import sys
from io import FileIO
from mmap import ACCESS_READ, mmap

from .calls import TimeSpan
from .commands import SPAN_VARIABLE
from .hooks import CallHook, best_hook
from .scope import FileKinds
from .stream import CodeStart, Stream
from .tracer import Tracer

HEADER_BYTES = 64  # a span's kind, then its owner
_IDLE, _LISTENING, _IN_BODY = b"-", b"l", b"b"


def kind_of(span: TimeSpan) -> bytes:
    return _IDLE if not span.listens else _IN_BODY if span.is_in_body else _LISTENING


def header_for(span: TimeSpan) -> bytes:
    return (kind_of(span) + span.owner.encode()).ljust(HEADER_BYTES)


class ChildTracer(Tracer):
    may_mute = False  # it would not notice the next test

    def __init__(self, hook: CallHook, folder: str, header: mmap) -> None:
        super().__init__(hook, Stream(folder))
        self._header = header
        self._last_header = b""
        self._is_on = False

    def start(self) -> None:
        self._is_on = True
        super().start()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._on_fork)

    def stop(self) -> None:
        super().stop()
        self._is_on = False

    def current(self) -> TimeSpan:
        header = self._header[:HEADER_BYTES]
        if header != self._last_header:  # a worker in a pool serves one test after another
            span = TimeSpan(header[1:].decode().strip(), listens=header[:1] != _IDLE)
            span.is_in_body = header[:1] == _IN_BODY
            self.span, self._last_header = span, header
        return super().current()

    def heard(self, span: TimeSpan, place: CodeStart) -> None:
        number = self.stream.number(place, span.ran[place].co_names)
        self.report("ran", span.owner, [number], [number] if span.is_entry.get(place) else [])

    def report(self, *event: object) -> None:
        self.stream.add(*event)
        self.stream.flush()

    def _on_fork(self) -> None:
        if self._is_on:
            self.stream = Stream(self.stream.folder)


def follow() -> None:
    """Report to the pytest that started this process."""
    if hasattr(sys, "_surfex_is_following"):
        return  # Python may read a `.pth` file twice, and `sitecustomize` comes after
    vars(sys)["_surfex_is_following"] = True
    path, scope = os.environ[SPAN_VARIABLE], FileKinds()
    try:
        with FileIO(path) as file:
            header = mmap(file.fileno(), HEADER_BYTES, access=ACCESS_READ)
            scope.include(*marshal.loads(file.readall()[HEADER_BYTES:]))
    except (OSError, ValueError, EOFError):
        return  # pytest has finished
    tracer = ChildTracer(best_hook(scope), os.path.dirname(path), header)
    tracer.hook.start()
    tracer.start()
    if not tracer.hook.renew():
        tracer.report_blind("another profiler hid some calls")
