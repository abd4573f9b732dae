"""The scanner that every tree-sitter language shares."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar

from surfex.model.items import Code, Item, Named, Part, Test
from surfex.scan.language import Sources
from surfex.scan.treesitter.namespace import Namespace
from surfex.scan.treesitter.reach import Reach, calls
from surfex.scan.treesitter.versions import TestVersions, Versions, VersionsBeforeRename


class TreeSitterScanner:
    namespace: ClassVar[type[Namespace[Any]]]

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
            yield test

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

    def reach(self, test_id: str) -> Reach:
        return Reach(self.names, self._tests.covered(self._test_keys[test_id]))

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
        pieces = (
            each for path in self._sources.tests for each in self.names.files[path].definitions
        )
        return {self.names.id_of(piece): piece.key for piece in pieces if piece.role == "test"}

    def _place(self, key: str) -> tuple[str, int, int]:
        """From its first piece to the last in that file. A module's first piece holds the rest."""
        first = self.names[key]
        ends = (piece.end_line for piece in self.names.pieces[key] if piece.path == first.path)
        return first.path, first.line, max(ends)

    def _is_file_name(self, name: str) -> bool:
        return name.rpartition(".")[2] in self._extensions

    @cached_property
    def _extensions(self) -> set[str]:
        usual = {"json", "yaml", "yml", "toml", "xml", "txt", "log", "md", "js", "ts", "exe"}
        return usual | {
            path.rpartition(".")[2] for path in self._sources.snapshot.files if "." in path
        }
