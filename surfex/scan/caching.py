"""The one way to reuse a cached value: it holds while its key, such as a blob id, is the same."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from surfex.model.ports import Cache

T = TypeVar("T")


def cached(cache: Cache, name: str, shape: type[T], key: str, work: Callable[[], T]) -> T:
    """The result of `work`, which may depend only on what `key` stands for."""
    return cached_by_path(cache, name, shape, {"": key}, lambda _: [work()])[""]


def cached_by_path(
    cache: Cache,
    name: str,
    shape: type[T],
    keys: Mapping[str, str],
    work: Callable[[list[str]], Iterable[T]],
) -> dict[str, T]:
    """A value for each path in `keys`. `work` is given the paths whose keys have changed."""
    known = cache.load(name, dict[str, tuple[str, shape]]) or {}  # type: ignore[valid-type]
    stale = [path for path, key in keys.items() if path not in known or known[path][0] != key]
    if stale:
        for path, value in zip(stale, work(stale), strict=True):
            known[path] = keys[path], value
        cache.store(name, {path: known[path] for path in keys})
    return {path: known[path][1] for path in keys}
