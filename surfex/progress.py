"""The one line that says what a slow command is doing. Off a terminal it does nothing at all.

The command line opens `shown`. A timer then draws the line whenever the command has printed nothing
for a second, so work that never calls this module still shows as "Working". `step` and `counted`
only give the line better words.

The line is drawn below the cursor, and the cursor is put back. So it leaves alone a prompt that
another program prints meanwhile, as ssh does in the middle of a fetch.
"""

import io
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, BinaryIO, TextIO, TypeVar

from surfex.model.text import plain

T = TypeVar("T")

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1

_ERASE = "\x1b[J"  # from the cursor to the end of the screen
_MAKE_ROOM = "\x1bD\x1bM"  # down and up again, which scrolls if the cursor is on the last row
_BELOW_THE_CURSOR = "\x1b7\x1bE\x1b[?7l{}\x1b[?7h\x1b8"  # with wrapping off, to stay on one row


class _Line:
    def __init__(self, terminal: TextIO) -> None:
        self._descriptor, self._encoding = terminal.fileno(), terminal.encoding
        self._process = os.getpid()  # a forked worker must not draw
        self._started = time.monotonic()
        self._next_draw = self._started + _QUIET_SECONDS
        self._is_drawn = False
        self._pauses = 0
        self.steps = [ProgressStep("Working")]

    def refresh(self) -> None:
        now = time.monotonic()
        if now < self._next_draw or self._pauses or os.getpid() != self._process:
            return
        self._next_draw = now + _REDRAW_SECONDS / 2  # so that no tick of the timer is too early
        if _is_in_background(self._descriptor):
            return
        text = f"{self.steps[-1]} ({now - self._started:.0f} s)"
        self._write(_ERASE + _MAKE_ROOM + _BELOW_THE_CURSOR.format(text))
        self._is_drawn = True

    def erase(self) -> None:
        if self._is_drawn and os.getpid() == self._process:
            self._is_drawn = False
            self._write(_ERASE)

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._pauses += 1
        try:
            self.erase()
            yield
        finally:
            self._next_draw = time.monotonic() + _QUIET_SECONDS
            self._pauses -= 1

    def _write(self, text: str) -> None:
        """Not through `sys.stderr`: the timer can interrupt a write to it."""
        with suppress(OSError):  # the terminal was closed
            os.write(self._descriptor, text.encode(self._encoding, "replace"))


_line: _Line | None = None


class ProgressStep:
    """The words on the line."""

    def __init__(self, label: str) -> None:
        self._label, self._done, self._total = label, 0, 0

    def __str__(self) -> str:
        if self._total:
            return f"{plain(self._label)}: {self._done:,}/{self._total:,}"
        return plain(self._label) + (f": {self._done:,}" if self._done else "")

    def update(self, label: str, done: int = 0, total: int = 0) -> None:
        self._label, self._done, self._total = label, done, total
        if _line:
            _line.refresh()


@contextmanager
def step(label: str) -> Iterator[ProgressStep]:
    """Name what the block does."""
    named, line = ProgressStep(label), _line
    if line:
        line.steps.append(named)
    try:
        yield named
    finally:
        if line:
            line.steps.remove(named)
            line.erase()


def counted(items: Iterable[T], label: str, total: int = 0) -> Iterable[T]:
    """The same items, counted on the line as they are taken."""
    return _counting(items, label, total) if _line else items


def _counting(items: Iterable[T], label: str, total: int) -> Iterator[T]:
    with step(label) as named:
        for done, item in enumerate(items, 1):
            named.update(label, done, total)
            yield item


@contextmanager
def paused() -> Iterator[None]:
    """For a block that waits for the user, or gives the terminal to another program."""
    with _line.paused() if _line else ExitStack():
        yield


@contextmanager
def shown() -> Iterator[None]:
    """Show progress during the block, if standard error is a terminal. For the main thread."""
    global _line
    if _line or not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield
        return
    _line = line = _Line(sys.stderr)
    try:
        with (
            redirect_stdout(_pausing(sys.stdout)),
            redirect_stderr(_pausing(sys.stderr)),
            _timer(line.refresh),
        ):
            yield
    finally:
        line.erase()
        _line = None


def _is_in_background(terminal: int) -> bool:
    """As after `&` or Ctrl-Z and `bg`, when the screen is the shell's."""
    with suppress(OSError):  # it is not this process's controlling terminal
        return sys.platform != "win32" and os.tcgetpgrp(terminal) != os.getpgrp()
    return False


@contextmanager
def _timer(tick: Callable[[], None]) -> Iterator[None]:
    """A signal and not a thread, because forking the scan's workers is safe only with no thread.

    Windows has no such timer, so there the line is drawn only when a step is updated.
    """
    if sys.platform == "win32":
        yield
        return
    import signal

    earlier = signal.signal(signal.SIGALRM, lambda *_: tick())
    signal.setitimer(signal.ITIMER_REAL, _QUIET_SECONDS, _REDRAW_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)


def _pausing(stream: TextIO) -> TextIO:
    stream.flush()
    output: Any = _PausingOutput(stream.buffer)
    return io.TextIOWrapper(output, stream.encoding, stream.errors, write_through=True)


class _PausingOutput(io.BufferedIOBase):
    """Takes the line away while it writes, which may be long if a pager is reading."""

    def __init__(self, output: BinaryIO) -> None:
        self._output = output

    def write(self, data: Any) -> int:
        with paused():
            count = self._output.write(data)
            self._output.flush()
        return count

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._output.isatty()

    def fileno(self) -> int:
        return self._output.fileno()
