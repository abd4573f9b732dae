"""Calls that `functools.cache` answered, which run no Python code to be heard."""

from __future__ import annotations

import gc
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import _lru_cache_wrapper
from types import CodeType
from typing import Any
from weakref import WeakKeyDictionary

from .scope import FileKinds, attribute_of
from .stream import CodeStart

_MOST_DECORATORS = 20


@dataclass
class _Cache:
    functions: set[CodeStart]  # the cached function, with the decorators between it and the cache
    hits: int
    callees: set[CodeStart] | None = None  # what every miss that was seen ran


class CacheWatcher:
    """Reads the caches' own counters. Clearing or wrapping them could change a test's result."""

    def __init__(self, own: FileKinds) -> None:
        self._own = own
        self._caches: WeakKeyDictionary[Any, _Cache] = WeakKeyDictionary()
        self._modules: set[str] = set()

    def exist(self) -> bool:
        if len(sys.modules) != len(self._modules):
            self._discover()
        return bool(self._caches)

    def begin(self) -> None:
        for wrapper, cache in self._caches.items() if self.exist() else ():
            cache.hits = wrapper.cache_info().hits

    def end(self, ran: Mapping[CodeStart, CodeType]) -> set[CodeStart]:
        """The functions that would have run since `begin` if the caches had been empty."""
        spared: set[CodeStart] = set()
        if not self.exist():
            return spared
        ran = dict(ran)  # another thread may add to it
        for wrapper, cache in self._caches.items():
            if cache.functions <= ran.keys():
                callees = _named_from(cache.functions, ran)
                cache.callees = callees if cache.callees is None else cache.callees & callees
            if wrapper.cache_info().hits > cache.hits:
                spared |= cache.callees or cache.functions
        return spared

    def _discover(self) -> None:
        modules = sys.modules.copy()
        files = [attribute_of(modules[name], "__file__") for name in modules.keys() - self._modules]
        self._modules = set(modules)
        if any(file and self._own[file] for file in files):
            # Before Python 3.10 the collector does not see that a wrapper refers to its class.
            is_old = sys.version_info < (3, 10)
            for wrapper in gc.get_objects() if is_old else gc.get_referrers(_lru_cache_wrapper):
                if type(wrapper) is _lru_cache_wrapper and wrapper not in self._caches:
                    self._watch(wrapper)

    def _watch(self, wrapper: Any) -> None:
        if functions := {place for place in _wrapped(wrapper) if self._own[place[0]]}:
            self._caches[wrapper] = _Cache(functions, wrapper.cache_info().hits)


def _wrapped(function: object) -> Iterator[CodeStart]:
    for _ in range(_MOST_DECORATORS):
        function = getattr(function, "__dict__", {}).get("__wrapped__")
        if isinstance(code := getattr(function, "__code__", None), CodeType):
            yield code.co_filename, code.co_firstlineno


def _named_from(start: set[CodeStart], ran: Mapping[CodeStart, CodeType]) -> set[CodeStart]:
    """Of the functions that ran, those that `start` leads to by name."""
    by_name = defaultdict(list)
    for place, code in ran.items():
        by_name[_called_as(code)].append(place)
    reached, pending = set(start), list(start)
    while pending:
        code = ran[pending.pop()]
        inner = [(c.co_filename, c.co_firstlineno) for c in code.co_consts if type(c) is CodeType]
        named = [place for name in code.co_names for place in by_name.get(name, ())]
        found = {place for place in inner + named if place in ran} - reached
        reached |= found
        pending += found
    return reached


def _called_as(code: CodeType) -> str:
    """A special method, such as `__init__`, runs when its class is named."""
    *outer, name = getattr(code, "co_qualname", code.co_name).split(".")
    return outer[-1] if outer and name.startswith("__") and name.endswith("__") else name
