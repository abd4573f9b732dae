"""Reading many files, each parsed only when its content is new."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

from surfex.model.errors import error_at
from surfex.model.ports import Cache, Snapshot, Workers
from surfex.scan.caching import cached_by_path

T = TypeVar("T")


def decode_text(path: str, data: bytes) -> str:
    """UTF-8, without a byte-order mark and with plain line ends."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise error_at(path, line, "not UTF-8: save the file in that encoding") from None
    if "\0" in text:
        raise error_at(path, None, "has NUL bytes: save it as UTF-8 text")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_each(
    paths: Sequence[str],
    parse: Callable[[str, bytes], T],
    shape: type[T],
    name: str,
    snapshot: Snapshot,
    cache: Cache,
    workers: Workers,
    settings: str = "",
) -> dict[str, T]:
    """`parse(path, bytes)` for each path, cached under `name` by blob id and `settings`."""

    def parse_all(stale: list[str]) -> Iterable[T]:
        jobs = [(path, snapshot.read(path)) for path in stale]
        return workers.map(partial(_parse_job, parse), jobs, f"Reading the {name}")

    keys = {path: snapshot.files[path] + settings for path in paths}
    return cached_by_path(cache, name, shape, keys, parse_all)


def _parse_job(parse: Callable[[str, bytes], T], job: tuple[str, bytes]) -> T:
    return parse(*job)
