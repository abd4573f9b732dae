"""The cache on disk. A damaged or missing file costs time, and never changes a result."""

import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

import surfex
from surfex.model.ports import Cache

T = TypeVar("T")

_INSTALLS_KEPT = 4


class DiskCache:
    """One checksummed file per name, in a folder that only this install of Surfex uses.

    A name that it lacks is looked for in `fallback`, which it never writes to.
    """

    def __init__(self, home: Path, fallback: "DiskCache | None" = None) -> None:
        self._fallback = fallback
        self.folder = home / _install_id()

    def load(self, name: str, shape: type[T]) -> T | None:
        try:
            data = memoryview((self.folder / name).read_bytes())
            if data[:4] == _checksum(data[4:]):
                return msgspec.msgpack.decode(data[4:], type=shape)
        except (OSError, ValueError, msgspec.DecodeError):
            pass
        return self._fallback.load(name, shape) if self._fallback else None

    def lacks(self, name: str) -> bool:
        is_lent = self._fallback is not None and not self._fallback.lacks(name)
        return not (is_lent or os.path.exists(self.folder / name))

    def store(self, name: str, value: object) -> None:
        partial = self.folder / f"{name}.{os.getpid()}"
        try:
            data = msgspec.msgpack.encode(value)
            if not self.folder.exists():
                self._make_folder()
            with partial.open("wb") as file:
                file.writelines((_checksum(data), data))
            # A rename onto an existing file makes ext4 write the data out first.
            (self.folder / name).unlink(missing_ok=True)
            partial.replace(self.folder / name)
        except (OSError, UnicodeError):
            with suppress(OSError):
                partial.unlink()

    def _make_folder(self) -> None:
        import shutil

        self.folder.mkdir(parents=True, exist_ok=True)
        installs = sorted(self.folder.parent.iterdir(), key=lambda path: path.stat().st_mtime)
        for unused in installs[:-_INSTALLS_KEPT]:
            shutil.rmtree(unused, ignore_errors=True)


class ReadOnlyCache:
    """Lends one snapshot's cache to another, so that only the files that differ are parsed."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def load(self, name: str, shape: type[T]) -> T | None:
        return self._cache.load(name, shape)

    def store(self, name: str, value: object) -> None:
        return None


@cache
def _install_id() -> str:
    """Changes with the version of Python, and with any edit to Surfex's own source."""
    stamps = [str(sys.hexversion), *sorted(_file_stamps(os.path.dirname(surfex.__file__)))]
    return f"{zlib.crc32(os.fsencode(' '.join(stamps))):08x}"


def _file_stamps(folder: str) -> Iterator[str]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(".py"):
                stat = entry.stat()
                yield f"{entry.path} {stat.st_size} {stat.st_mtime_ns}"
            elif entry.name != "__pycache__" and entry.is_dir():
                yield from _file_stamps(entry.path)


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(4)
