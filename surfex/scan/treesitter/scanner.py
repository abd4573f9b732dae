"""The scanner that every tree-sitter language shares."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar

from surfex.model.footprints import split_part
from surfex.model.items import Code, Item, Location, Named, Part, Test
from surfex.scan.digest import digest
from surfex.scan.language import Scanner, Sources
from surfex.scan.treesitter.additions import without_additions
from surfex.scan.treesitter.dialect import Dialect
from surfex.scan.treesitter.edited import with_source
from surfex.scan.treesitter.footprint import FootprintFinder, SourceFootprint
from surfex.scan.treesitter.namespace import Namespace
from surfex.scan.treesitter.parts import FileParts, locations
from surfex.scan.treesitter.preparation import calls_that_prepare
from surfex.scan.treesitter.reach import SourceReach, calls, helpers_of
from surfex.scan.treesitter.runtime import Runtime
from surfex.scan.treesitter.versions import TestVersions, Versions, VersionsBeforeRename


class TreeSitterScanner:
    namespace: ClassVar[type[Namespace[Any]]]
    runtime: ClassVar[type[Runtime[Any]]]
    dialect: ClassVar[Dialect]

    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def code(self) -> Iterator[Code]:
        names = self.names
        for key, ids in names.items.items():
            within = names.items.get(names[key].owner, (None,))[0]
            for id in ids:
                yield Code(id, self._code.of(key), names[key].role, *self._place(key), within)

    def tests(self) -> Iterator[Test]:
        for id, key in self._test_keys.items():
            pieces = self.names.pieces[key]
            test = Test(id, self._tests.of(key), "test", *self._place(key))
            test.tags = tuple(dict.fromkeys(tag for piece in pieces for tag in piece.tags))
            test.deviation = next((piece.deviation for piece in pieces if piece.deviation), None)
            test.calls = calls(self.names, key)
            self._note_skips(test, key)
            yield test

    def _note_skips(self, test: Test, key: str) -> None:
        pieces = self.names.pieces[key]
        if marks := [piece.skip for piece in pieces if piece.skip]:
            test.skip = digest(*marks)
        if any(piece.always_skips for piece in pieces):
            test.skips = "always"
        elif marks or (test.tags and self._runtime.has_skip_condition(self._in_version(test.id))):
            test.skips = "sometimes"

    def unreadable(self) -> Mapping[str, tuple[int, str]]:
        """The line and the reason for each unreadable file that the config does not exclude."""
        files = self.names.unreadable.items()
        return {path: why for path, why in files if path not in self._sources.excluded}

    def lookup(self, name: str) -> Named:
        target = self.names.cited(name)
        ids = tuple(id for key in target.keys for id in self.names.items.get(key, ()))
        return Named(ids, missing=target.missing and not self._is_file_name(name))

    def parts(self, item: Item) -> Mapping[str, Part]:
        if item.kind == "test":
            return self._tests.parts(self._test_keys[item.id], item.id)
        return self._code.parts(self._code_keys[item.id], item.id)

    def versions_before(self, old: str, new: str, tests: Collection[str]) -> Mapping[str, str]:
        versions = VersionsBeforeRename(self.names, old, new)
        return {id: versions.of(self._test_keys[id]) for id in tests}

    def reach(self, test_id: str) -> SourceReach:
        return SourceReach(self.names, self._in_version(test_id))

    def part_versions(self, path: str) -> Mapping[str, str]:
        return FileParts(self._runtime, path) if path in self.names.files else {}

    def part_locations(self, path: str) -> Mapping[str, Location]:
        return locations(self.names.files[path].definitions) if path in self.names.files else {}

    def footprint(self, test_id: str) -> SourceFootprint:
        return self._footprints.of(self._in_version(test_id))

    def makes_a_check(self, test_id: str) -> bool:
        return self._runtime.makes_a_check(self._in_version(test_id))

    def entry_points(self, test: Test) -> list[str]:
        """The code that its body calls, or else its helpers, other than to prepare an input."""
        reach, key = self.reach(test.id), self._test_keys[test.id]
        is_library, code = self._runtime.is_test_library, self._code_keys
        ids = [id for id in reach.called_by([key]) if not is_library(self.names[code[id]].path)]
        if len(ids) < 2:
            return ids or reach.called_by(helpers_of(self.names, key))
        words = {id: id.rpartition(".")[2].partition("/")[0] for id in ids}
        with self.dialect.parsed(test.file, self._sources.snapshot.read(test.file)) as root:
            inputs = calls_that_prepare(
                self.dialect, root, self._lines_of(test), set(words.values())
            )
        return [id for id in ids if words[id] not in inputs] or ids

    def is_stub(self, code: Code) -> bool:
        return all(piece.is_stub for piece in self.names.pieces[self._code_keys[code.id]])

    def only_adds(self, test: Test, earlier: Scanner, was: Test) -> bool:
        """Whether all that differs is more assertions, more rows, or statements at the end."""
        if not isinstance(earlier, TreeSitterScanner) or not self._has_same_expected(earlier, was):
            return False
        if test.version == was.version:
            return True
        # An added line may call a new helper, which could skip the test or replace the code.
        helpers = self.parts(test).keys() - {test.id}
        if test.skips != was.skips or not helpers <= earlier.parts(was).keys():
            return False
        old_source = earlier._sources.snapshot.read(was.file)
        new_source = self._sources.snapshot.read(test.file)
        parsed = self.dialect.parsed
        with parsed(was.file, old_source) as old, parsed(test.file, new_source) as new:
            source = without_additions(self.dialect, old, new, self._lines_of(test))
        others = {path: file for path, file in self.names.files.items() if path != test.file}
        names = self.namespace(with_source(self._sources, test.file, source), others)
        key = self._test_keys[test.id]
        return key in names.pieces and TestVersions(names).of(key) == was.version

    def _has_same_expected(self, earlier: "TreeSitterScanner", was: Test) -> bool:
        """Whether the files and snapshots that an earlier test compared with are unchanged."""
        parts = earlier.footprint(was.id).expected
        return all(self._version_of(part) == earlier._version_of(part) for part in parts)

    def _version_of(self, part: str) -> str | None:
        path, name = split_part(part)
        files = self._sources.snapshot.files
        return files.get(path) if name is None else self.part_versions(path).get(name)

    def _lines_of(self, test: Test) -> Callable[[int], bool]:
        pieces = self.names.pieces[self._test_keys[test.id]]
        return lambda line: any(piece.holds(test.file, line) for piece in pieces)

    def _in_version(self, test_id: str) -> list[str]:
        return self._tests.keys_in_version(self._test_keys[test_id])

    @cached_property
    def _runtime(self) -> Runtime[Any]:
        return self.runtime(self.names)

    @cached_property
    def _footprints(self) -> FootprintFinder:
        return FootprintFinder(self._runtime)

    @cached_property
    def names(self) -> Namespace[Any]:
        return self.namespace(self._sources)

    @cached_property
    def _code(self) -> Versions:
        return Versions(self.names)

    @cached_property
    def _tests(self) -> Versions:
        return TestVersions(self.names)

    @cached_property
    def _code_keys(self) -> dict[str, str]:
        return {id: key for key, ids in self.names.items.items() for id in ids}

    @cached_property
    def _test_keys(self) -> dict[str, str]:
        keys = {}
        for path in self._sources.tests:
            for piece in self.names.files[path].definitions:
                if piece.role == "test":
                    keys[self.names.id_of(piece)] = piece.key
        return keys

    def _place(self, key: str) -> tuple[str, int, int]:
        """The file and lines of a definition, from its first piece to its last in that file."""
        first = self.names[key]
        ends = (piece.end_line for piece in self.names.pieces[key] if piece.path == first.path)
        return first.path, first.line, max(ends)

    def _is_file_name(self, name: str) -> bool:
        """`config.json` in the spec is a file, and no broken citation of `config`."""
        return name.rpartition(".")[2] in self._extensions

    @cached_property
    def _extensions(self) -> set[str]:
        usual = {"json", "yaml", "yml", "toml", "xml", "txt", "log", "md", "js", "ts", "exe"}
        return usual | {
            path.rpartition(".")[2] for path in self._sources.snapshot.files if "." in path
        }
