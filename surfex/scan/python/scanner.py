"""The scanner itself. While nothing has changed it only loads what the last scan stored."""

import gc
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from surfex.model.items import Code, Item, Named, Part, Test
from surfex.scan.language import Sources
from surfex.scan.python.store import Store, layout_digest

if TYPE_CHECKING:
    from surfex.scan.python.inquiry import Inquiry

_CACHE = "python"


class PythonScanner:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def code(self) -> list[Code]:
        records = self._store.records
        return [item for path in self._sources.code for item in records[path].code]

    def tests(self) -> list[Test]:
        records = self._store.records
        return [item for path in self._sources.tests for item in records[path].tests]

    def lookup(self, name: str) -> Named:
        if name.partition(".")[0] not in self._store.packages:
            return Named()
        return self._inquiry.lookup.named(name)

    def parts(self, item: Item) -> Mapping[str, Part]:
        return self._inquiry.parts(item)

    def versions_before(self, old: str, new: str, tests: Collection[str]) -> Mapping[str, str]:
        from surfex.scan.python.renames import versions_before

        return versions_before(self._inquiry.program, old, new, tests)

    def exercised(self, ran: Iterable[tuple[str, int]]) -> set[str]:
        """The code ids exercised by the functions that start at these paths and lines."""
        return self._inquiry.exercise.items(ran)

    def names(self, test_id: str) -> tuple[str, ...]:
        """The full imported names that a test uses, through its helpers, fixtures and tables."""
        return self._inquiry.names(test_id)

    @property
    def modules(self) -> Mapping[str, str]:
        """The path of each code file, by its import name."""
        return self._inquiry.program.layout.modules

    @cached_property
    def _store(self) -> Store:
        sources = self._sources
        with _without_gc():
            store = sources.cache.load(_CACHE, Store) or Store()
            layout = layout_digest(sources)
            if layout != store.layout or store.edited(sources):
                from surfex.scan.python.linker import Linker

                Linker(sources, store).update(layout)
                sources.cache.store(_CACHE, store)
        return store

    @cached_property
    def _inquiry(self) -> "Inquiry":
        from surfex.scan.python.inquiry import Inquiry

        return Inquiry(self._sources, self._store)


@contextmanager
def _without_gc() -> Iterator[None]:
    """A scan makes millions of objects and frees few, so looking for cycles doubles its time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.freeze()
            gc.unfreeze()  # they are now the oldest generation, which is not searched soon
            gc.enable()
