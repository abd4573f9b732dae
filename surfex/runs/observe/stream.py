"""The events of one process, in a file of its own in the run's folder.

The file is a series of batches: four bytes of length, then a marshalled list of tuples. Each tuple
starts with its kind; `runs/python/events.py` reads them. `marshal` is built in, so a child process
imports nothing for it, and its version 2 is the same in every Python.
"""

from __future__ import annotations

import os
from _thread import RLock
from io import FileIO
from itertools import count
from marshal import dumps

SUFFIX = ".events"
SPAN_SUFFIX = ".span"  # of the file in which a pytest process tells its children whose span it is
LENGTH_BYTES = 4
MARSHAL_VERSION = 2
SESSION = "session"  # the owner of what runs for no test or module in particular

CodeStart = tuple[str, int]  # the file and first line of a function


class Stream:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.name = f"{os.getpid()}-{os.urandom(4).hex()}"
        self.numbers: dict[CodeStart, int] = {}
        self.path = os.path.join(folder, self.name + SUFFIX)
        self._batch: list[tuple[object, ...]] = []
        self._counter = count(1)
        self._lock = RLock()  # a function's number must be written before any event that has it

    def add(self, *event: object) -> None:
        self._batch.append(event)

    def number(self, place: CodeStart, names: tuple[str, ...] = ()) -> int:
        """A short name for a function, announced once with the names that the function uses."""
        number = self.numbers.get(place)
        if number is None:
            number = next(self._counter)
            self._batch.append(("place", number, place, names))
            self.numbers[place] = number
        return number

    def flush(self) -> None:
        with self._lock:
            batch = self._batch[:]
            del self._batch[: len(batch)]  # another thread may have added to it
            if batch:
                data = dumps(batch, MARSHAL_VERSION)
                # Opened each time, because a test may close or reuse any descriptor.
                try:
                    with FileIO(self.path, "a") as file:
                        file.write(len(data).to_bytes(LENGTH_BYTES, "big") + data)
                except OSError:
                    pass  # the run is over, or a child has given up its rights
