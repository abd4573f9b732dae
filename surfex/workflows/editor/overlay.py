"""Unsaved text laid over the worktree, and a cache that keeps it off the disk."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import copy
from io import BytesIO
from tokenize import detect_encoding
from typing import Any, TypeVar, cast

from msgspec import Struct

from surfex.git.objects import object_id
from surfex.model import limits
from surfex.model.errors import error_at
from surfex.model.ports import Cache, Snapshot

T = TypeVar("T")


def encoding_of(path: str, data: bytes) -> str:
    """A Python file may name its own."""
    if path.endswith(".py"):
        with suppress(SyntaxError, LookupError):  # the scanner reports it
            named = detect_encoding(BytesIO(data).readline)[0]
            "".encode(named)  # a codec such as hex is not for text
            return named
    return "utf-8-sig" if data.startswith(BOM_UTF8) else "utf-8"


class Overlay(Mapping[str, str]):
    """A snapshot with some files replaced or, for None, left out. It is its own `files`."""

    def __init__(self, base: Snapshot, contents: Mapping[str, bytes | None]) -> None:
        self.base, self.contents = base, dict(contents)
        self.seen: set[str] = set()  # the files whose content was asked about
        # A file that git lacks may be a scratch file, whose syntax errors stop nothing.
        self.untracked = set(getattr(base, "untracked", ()))
        self._blobs = {path: object_id(data) for path, data in contents.items() if data is not None}
        self._base_blobs = base.files
        self._paths = dict.fromkeys(base.files) | self._blobs
        for path in contents.keys() - self._blobs.keys():
            self._paths.pop(path, None)

    @property
    def files(self) -> Mapping[str, str]:
        return self

    def read(self, path: str) -> bytes:
        self.seen.add(path)
        data = self.contents.get(path)
        if data is None:
            return self.base.read(path)
        if len(data) > limits.FILE_BYTES:
            raise error_at(
                path, None, f"it is larger than the limit of {limits.FILE_BYTES:,} bytes"
            )
        return data

    def __getitem__(self, path: str) -> str:
        self.seen.add(path)
        return self._paths[path] or self._base_blobs[path]

    def __contains__(self, path: object) -> bool:
        return path in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


class MemoryCache:
    """Starts from another cache, and never stores in it. Values are kept as objects."""

    def __init__(self, start: Cache) -> None:
        self._start = start
        self._values: dict[str, object] = {}

    def load(self, name: str, shape: type[T]) -> T | None:
        if name not in self._values:
            self._values[name] = self._start.load(name, shape)
        # A scanner updates what it loads, and half-typed text can stop it halfway.
        return cast(T | None, _copied(self._values[name]))

    def store(self, name: str, value: object) -> None:
        self._values[name] = value


def _copied(value: Any) -> Any:
    """Tables and records are copied. The items in a list are shared, as no scanner alters one."""
    if isinstance(value, dict):
        return {key: _copied(each) for key, each in value.items()}
    if type(value) is tuple:
        return tuple(map(_copied, value))
    if isinstance(value, list | set):
        return value.copy()
    if isinstance(value, Struct) and not value.__struct_config__.frozen:
        value = copy(value)
        for field in value.__struct_fields__:
            setattr(value, field, _copied(getattr(value, field)))
    return value
