"""Bringing the stored items up to date with a snapshot."""

from collections.abc import Callable

from msgspec import msgpack

from surfex.model.errors import error_at
from surfex.scan.language import FileItems, Sources, whole_version
from surfex.scan.linking.graph import DigestGraph, Node, Vertex
from surfex.scan.linking.tracker import INDEX, LAYOUT, DependencyTracker, MemoisingTracker
from surfex.scan.python.code import CodeDraft, code_in
from surfex.scan.python.import_graph import ImportGraph
from surfex.scan.python.part_versions import CodeParts, UnlinkedParts
from surfex.scan.python.program import PythonProgram
from surfex.scan.python.store import FileRecord, Store
from surfex.scan.python.suite.calls import Calls
from surfex.scan.python.suite.collection import Collection
from surfex.scan.python.suite.draft import Readers, SuiteDraft
from surfex.scan.python.suite.importing import SuiteImports
from surfex.scan.python.suite.marks import PytestMarks
from surfex.scan.python.suite.namespaces import Namespaces


class Linker:
    def __init__(
        self, sources: Sources, store: Store, spell: Callable[[str], str] = str, tracks: bool = True
    ) -> None:
        """A linker that only answers queries passes `tracks=False`, and cannot `update`."""
        tracker = DependencyTracker(store.answers) if tracks else MemoisingTracker({})
        self.program = program = PythonProgram(sources, store, tracker)
        self.graph = DigestGraph(self._link, program.tracker)
        self._store = store
        marks = PytestMarks(program)
        namespaces = Namespaces(program, marks)
        self.namespaces = namespaces
        self._readers = Readers(marks, namespaces, Calls(program), spell)
        self.imports = ImportGraph(program)
        self._code_parts = CodeParts(program)
        self._suite_imports = SuiteImports(program, self.imports)
        self.collection = Collection(program, self.graph, marks, namespaces)

    def _link(self, node: Node) -> Vertex:
        if node[0] in self.program.layout.code:
            return CodeDraft(self.program, node).link()
        return SuiteDraft(self.program, self._readers, node).link()

    def update(self, layout: str, edited: list[str]) -> None:
        store, tracker = self._store, self.program.tracker
        kinds = dict.fromkeys(self.program.layout.code, "code")
        kinds |= dict.fromkeys(self.program.layout.tests, "tests")
        before = store.entries()
        is_new_layout = layout != store.layout
        if is_new_layout:
            store.packages = self.program.layout.packages()
        changed = self._forget(edited, kinds, is_new_layout)
        self._read(kinds)
        stale = tracker.spread(changed, late=False)
        self._read_support(changed)
        self._each(stale, kinds, self._contribute)
        if before != store.entries():
            stale.add(INDEX)
        self._each(tracker.spread(stale, late=True), kinds, self._list_items)
        store.layout, store.answers = layout, tracker.keep()

    def _forget(self, edited: list[str], kinds: dict[str, str], is_new_layout: bool) -> set[str]:
        """Drop what is known of the files that changed, and name them."""
        records = self._store.records
        changed = set(edited)
        files = self.program.sources.snapshot.files
        kept = [path for path in records if path in files] if is_new_layout else []
        if any(records[path].kind != kinds.get(path, "") for path in kept):
            # A file became, or ceased to be, code or a test. That alters what any import finds.
            self._store.answers.clear()
            for path, old in records.items():
                records[path] = FileRecord(old.blob, b"" if old.fault else old.facts, old.fault)
        for path in changed:
            del records[path]
        changed.update(path for path in kinds if path not in records or not records[path].kind)
        return changed | {LAYOUT} if is_new_layout else changed

    def _read(self, kinds: dict[str, str]) -> None:
        files = self.program.files
        files.read(kinds)
        for path, kind in kinds.items():
            files.records[path].kind = kind
        self._store.unreadable = [path for path in kinds if files.records[path].fault]
        self._store.check(self.program.sources)
        for path in self._store.unreadable:
            files.take_for_empty(path)

    def _read_support(self, changed: set[str]) -> None:
        """Parse the helpers that these test files import in one batch, which can use all cores."""
        imported = set()
        for path in changed & self.program.layout.tests.keys():
            with self.program.tracker.working_on(path):
                imported.update(self.program.names.imported(path))
        self.program.files.read(sorted(imported))

    def _each(self, stale: set[str], kinds: dict[str, str], work: Callable[[str], None]) -> None:
        for path in self.program.sources.workers.counted(sorted(stale & kinds.keys()), "Linking"):
            with self.program.tracker.working_on(path):
                try:
                    work(path)
                except RecursionError:
                    raise error_at(
                        path, 1, "too long a chain of imports, aliases or base classes"
                    ) from None

    def _contribute(self, path: str) -> None:
        if path in self.program.layout.code:
            self._store.records[path].entries = self.program.index.entries(path)

    def _list_items(self, path: str) -> None:
        record = self._store.records[path]
        if record.fault:
            parts = {}
        elif record.kind == "code":
            record.code = code_in(self.program, self.graph, path)
            parts = self._code_parts.versions(path)
        else:
            record.tests = self.collection.tests(path)
            parts = UnlinkedParts(self.program.files.facts(path)).versions()
            parts[""] = self._suite_imports.version(self.collection.files(path))
        record.part_versions = msgpack.encode(parts)
        record.whole_version = whole_version(parts)
        record.items_stamp = FileItems.of(record.code or record.tests).stamp
