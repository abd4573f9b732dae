"""The cache on disk. It may only ever save time."""

import mmap
import os
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

import surfex

T = TypeVar("T")

_INSTALLS_KEPT = 4


class DiskCache:
    """One checksummed file per name, in a folder that only this install of Surfex uses."""

    def __init__(self, home: Path) -> None:
        built = os.stat(surfex.__file__)
        install = f"{surfex.__version__} {built.st_mtime_ns} {built.st_ino} {sys.hexversion}"
        self.folder = home / f"{zlib.crc32(install.encode()):08x}"

    def load(self, name: str, shape: type[T]) -> T | None:
        try:
            with (self.folder / name).open("rb") as file:  # it is replaced, never rewritten
                data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            if data[:4] == _checksum(data[4:]):
                return msgspec.msgpack.decode(data[4:], type=shape)
        except (OSError, ValueError, msgspec.DecodeError):
            pass
        return None

    def lacks(self, name: str) -> bool:
        return not os.path.exists(self.folder / name)

    def store(self, name: str, value: object) -> None:
        partial = self.folder / f"{name}.{os.getpid()}"
        try:
            data = msgspec.msgpack.encode(value)
            if not self.folder.exists():
                self._make_folder()
            with partial.open("wb") as file:
                file.writelines((_checksum(data), data))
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


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(4)
