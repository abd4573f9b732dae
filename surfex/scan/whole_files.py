"""The files that the config's `files` makes code items. A path is the id, a blob the version."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from surfex.model.items import Code, Item, Named, Part, Test
from surfex.model.ports import Cache, Snapshot
from surfex.scan.caching import cached_by_path
from surfex.scan.selection import matching

_VERSION_CHARACTERS = 16
# A code span is taken for a path only with a folder in it, and no wildcard or placeholder.
_PATH = re.compile(r"[\w.@+-]*(?:/[\w.@+-]+)*/(?!\d+$)[\w.@+-]*")


class FileScanner:
    def __init__(
        self, snapshot: Snapshot, paths: Sequence[str], patterns: Sequence[str], cache: Cache
    ) -> None:
        self._snapshot, self._paths, self._patterns, self._cache = snapshot, paths, patterns, cache

    def code(self) -> Iterable[Code]:
        if not self._paths:
            return []
        blobs = {path: self._snapshot.files[path] for path in self._paths}
        lines = cached_by_path(self._cache, "file-lines", int, blobs, self._count_lines)
        return [
            Code(path, blob[:_VERSION_CHARACTERS], "file", path, 1, lines[path])
            for path, blob in blobs.items()
        ]

    def _count_lines(self, paths: list[str]) -> list[int]:
        return [len(self._snapshot.read(path).splitlines()) or 1 for path in paths]

    def tests(self) -> Iterable[Test]:
        return []

    def owns(self, name: str) -> bool:
        """Whether a cited name is a path, which no language's scanner should be asked about."""
        return bool(self._patterns and _PATH.fullmatch(name))

    def lookup(self, name: str) -> Named:
        path = name.removeprefix("./")
        if path in self._snapshot.files:
            return Named((path,) if path in self._paths else ())
        return Named(missing=bool(matching([path], self._patterns)))

    def parts(self, item: Item) -> Mapping[str, Part]:
        return {item.id: Part(item.version, item.location)}

    def versions_before(self, old: str, new: str, tests: Collection[str]) -> Mapping[str, str]:
        return {}

    def part_versions(self, path: str) -> Mapping[str, str]:
        return {}

    def is_stub(self, code: Code) -> bool:
        return not self._snapshot.read(code.file).strip()

    def only_adds(self, test: Test, earlier: object, was: Test) -> bool:
        return False
