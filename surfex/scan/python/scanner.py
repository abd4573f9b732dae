"""The scanner itself. While nothing has changed it only loads what the last scan stored."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import msgpack

from surfex.model.items import Code, Item, Location, Named, Part, Test
from surfex.scan.caching import cached
from surfex.scan.digest import digest
from surfex.scan.language import FileItems, Scanner, Sources, whole_version
from surfex.scan.python.garbage import without_gc
from surfex.scan.python.store import CachedStore, Store, layout_digest

if TYPE_CHECKING:
    from surfex.scan.python.files import CodeStart
    from surfex.scan.python.footprints import RunFootprints
    from surfex.scan.python.queries import ScanQueries


class PythonScanner:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def code(self) -> list[Code]:
        records = self._store.records
        return [item for path in self._sources.code for item in records[path].code]

    def tests(self) -> list[Test]:
        records = self._store.records
        return [item for path in self._sources.tests for item in records[path].tests]

    def items_by_file(self) -> dict[str, FileItems]:
        records = self._store.records.items()
        return {path: FileItems(it.code or it.tests, it.items_stamp) for path, it in records}

    def lookup(self, name: str) -> Named:
        if name.partition(".")[0] not in self._store.packages:
            return Named()
        return self._queries.lookup.named(name)

    def parts(self, item: Item) -> Mapping[str, Part]:
        return self._queries.parts(item)

    def versions_before(self, old: str, new: str, tests: Collection[str]) -> Mapping[str, str]:
        from surfex.scan.python.renames import versions_before

        return versions_before(self._queries.program, old, new, tests)

    def part_versions(self, path: str) -> Mapping[str, str]:
        record = self._store.records.get(path)
        if record and record.kind:
            return msgpack.decode(record.part_versions, type=dict[str, str])
        # Few other files are in footprints, and a scan need not read them.
        cache, name = self._sources.cache, f"python-parts-{digest(path)}"
        blob = self._sources.snapshot.files[path]
        return cached(
            cache, name, dict[str, str], blob, lambda: self._queries.unlinked_part_versions(path)
        )

    def whole_version(self, path: str) -> str:
        """Of all the parts of a file. Those of code and tests need not be decoded for it."""
        record = self._store.records.get(path)
        if record and record.kind:
            return record.whole_version
        return whole_version(self.part_versions(path))

    def part_locations(self, path: str) -> Mapping[str, Location]:
        return self._queries.part_locations(path)

    def checks(self, ran: Iterable["CodeStart"]) -> bool:
        """Whether one of these functions is on the tests' side, and holds a check that can fail."""
        return self._queries.checks(ran)

    def is_stub(self, code: Code) -> bool:
        return self._queries.is_stub(code.file, self._queries.name_in_file(code))

    def only_adds(self, test: Test, earlier: Scanner, was: Test) -> bool:
        from surfex.scan.python.edits import only_adds

        if not isinstance(earlier, PythonScanner):
            return False
        return only_adds(self._queries, test, earlier._queries, was)

    def footprints(
        self,
        ran_at_import: Mapping[str, Iterable["CodeStart"]] | None = None,
        loaded_at_import: Mapping[str, Iterable[str]] | None = None,
    ) -> "RunFootprints":
        """For one run, given what ran and what was first loaded as each file was imported."""
        return self._queries.footprints(ran_at_import or {}, loaded_at_import or {})

    def exercised(self, ran: Iterable["CodeStart"], test_id: str | None = None) -> set[str]:
        """The code ids exercised by the functions that start at these paths and lines."""
        return self._queries.exercise.items(ran, test_id)

    def entry_points(self, test_id: str, called: Iterable["CodeStart"]) -> set[str]:
        """The ids of the functions that a test called, less those that only made its input."""
        return self._queries.entry_points.of(test_id, called)

    def ask_ahead(self, tests: Iterable[str]) -> Iterator[None]:
        """Steps of work that make the queries about a run of these tests quick."""
        return self._queries.ask_ahead(tests)

    def keep_answers(self) -> None:
        """Store what a run's queries had to read from syntax, for the next run."""
        if "_queries" in vars(self):
            self._queries.bodies.keep()

    def forget_answers(self) -> None:
        """Free the memory that queries have taken, some 20 KB for each test that was judged."""
        self.keep_answers()
        vars(self).pop("_queries", None)

    def names(self, test_id: str) -> tuple[str, ...]:
        """The full imported names that a test uses, through its helpers, fixtures and tables."""
        return self._queries.names(test_id)

    @cached_property
    def modules(self) -> Mapping[str, str]:
        """The path of each code file, by its import name. This needs no scan."""
        from surfex.scan.linking.tracker import MemoisingTracker
        from surfex.scan.python.layout import ImportLayout

        return ImportLayout(self._sources, MemoisingTracker({})).modules

    @cached_property
    def _store(self) -> Store:
        sources = self._sources
        with without_gc():
            cached = CachedStore(sources.cache)
            store = cached.store
            layout = layout_digest(sources)
            edited = store.edited(sources)
            if edited or layout != store.layout:
                from surfex.scan.python.linker import Linker

                Linker(sources, store).update(layout, edited)
                cached.save()
        store.check(sources)
        return store

    @cached_property
    def _queries(self) -> "ScanQueries":
        from surfex.scan.python.queries import ScanQueries

        return ScanQueries(self._sources, self._store)
