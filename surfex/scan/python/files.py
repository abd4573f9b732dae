"""The facts of each file: kept from an earlier scan, or read when first needed."""

from collections.abc import Callable, Iterable

from surfex.model.items import Location
from surfex.scan.language import Sources
from surfex.scan.linking.tracker import DependencyTracker
from surfex.scan.python.facts import Facts, PythonDefinition, unpacked
from surfex.scan.python.store import FileRecord

CodeStart = tuple[str, int]  # a path, and the first line of a code object there


def _read(source: bytes) -> bytes | tuple[int, str]:
    from surfex.scan.python.syntax.reading import read

    return read(source)


class Files:
    def __init__(
        self, sources: Sources, records: dict[str, FileRecord], tracker: DependencyTracker
    ) -> None:
        self.records = records
        self.reader: Callable[[bytes], bytes | tuple[int, str]] = _read
        self._sources = sources
        self._tracker = tracker
        self._facts: dict[str, Facts] = {}
        self._by_line: dict[str, dict[int, str]] = {}
        self._blob = tracker.query(self._blob_of)
        self.is_readable = tracker.query(self._parses)

    def facts(self, path: str) -> Facts:
        """If another file is being linked, it is linked again after any edit to this one."""
        if path != self._tracker.asker:
            self._blob(path)
        if path not in self._facts:
            self.read([path])
            if not self.records[path].facts:
                raise self.records[path].error(path)
            self._facts[path] = unpacked(self.records[path].facts)
        return self._facts[path]

    def take_for_empty(self, path: str) -> None:
        facts = _read(b"")
        assert isinstance(facts, bytes)
        self.records[path].facts = facts

    def _parses(self, path: str) -> bool:
        if path not in self.records:
            self.read([path])
        return not self.records[path].fault

    def definition_at(self, path: str, line: int) -> str:
        """The innermost function or constant around a line, or else ""."""
        if path not in self._by_line:
            self._by_line[path] = by_line = {}
            definitions = self.facts(path).definitions if self.is_readable(path) else {}
            for name, definition in definitions.items():
                if definition.role in ("function", "constant", "variable"):
                    for start, end in definition.spans:
                        by_line.update(dict.fromkeys(range(start, end + 1), name))
        return self._by_line[path].get(line, "")

    def definition(self, path: str, name: str) -> PythonDefinition:
        return self.facts(path).definitions[name]

    def location(self, path: str, name: str) -> Location:
        spans = self.definition(path, name).spans
        return Location(path, spans[0][0], spans[-1][1])

    def read(self, paths: Iterable[str]) -> None:
        if unread := [path for path in paths if path not in self.records]:
            snapshot = self._sources.snapshot
            jobs = [snapshot.read(path) for path in unread]
            results = self._sources.workers.map(self.reader, jobs, "Reading Python")
            for path, result in zip(unread, results, strict=True):
                facts, fault = (b"", result) if isinstance(result, tuple) else (result, None)
                self.records[path] = FileRecord(snapshot.files[path], facts, fault)

    def _blob_of(self, path: str) -> str:
        return self._sources.snapshot.files[path]
