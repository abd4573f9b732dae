"""A git command that stays running, and answers one line of input at a time."""

import os
import subprocess
import threading
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from surfex.git.repo import Repo, start_git

# A snapshot is in a cycle of references, so a server may never collect it, nor end its process.
MOST_RUNNING = 16
_started: deque[weakref.ref["Batch"]] = deque()  # oldest first


class Batch:
    """Git starts at the first question.

    It is stopped when this object is collected, or when `MOST_RUNNING` later ones have started.
    """

    def __init__(self, repo: Repo, *args: str) -> None:
        self._repo, self._args = repo, args
        self._lock = threading.Lock()
        self._running: dict[int, subprocess.Popen[bytes]] = {}  # by our pid: a fork needs its own
        weakref.finalize(self, _stop, self._running)

    @contextmanager
    def answer(self, line: bytes) -> Iterator[IO[bytes]]:
        """Git's output, which ends early if git dies. Read the whole answer, or raise."""
        with self._lock:
            if os.getpid() not in self._running:
                self._make_room()
                started = start_git(self._repo.top, self._args, stderr=subprocess.DEVNULL)
                self._running[os.getpid()] = started
            process = self._running[os.getpid()]
            assert process.stdin
            assert process.stdout
            try:
                with suppress(OSError):
                    process.stdin.write(line + b"\n")
                    process.stdin.flush()
                yield process.stdout
            except BaseException:
                _stop(self._running)  # the rest of this answer would be taken for the next
                raise

    def _make_room(self) -> None:
        _started.append(weakref.ref(self))
        oldest = _started.popleft()() if len(_started) > MOST_RUNNING else None
        if oldest and oldest._lock.acquire(blocking=False):  # else it is in mid-answer
            _stop(oldest._running)
            oldest._lock.release()


def _stop(running: dict[int, subprocess.Popen[bytes]]) -> None:
    if process := running.pop(os.getpid(), None):
        with suppress(OSError), process:
            process.kill()  # closing its input is not enough while a fork of ours holds a copy
