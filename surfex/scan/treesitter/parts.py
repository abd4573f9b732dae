"""The footprint parts in one file: their names, places and versions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from surfex.model.footprints import definition_part
from surfex.model.items import Location
from surfex.scan.digest import digest
from surfex.scan.treesitter.facts import UNIQUE, Definition
from surfex.scan.treesitter.runtime import Runtime

LISTING = "(the files that it names)"

_NUMBER = re.compile(rf"{UNIQUE}\d+")


def part_of(definition: Definition) -> str:
    return definition_part(definition.path, _name(definition))


def locations(definitions: list[Definition]) -> dict[str, Location]:
    """Where a file's named parts are, each from its first piece to its last."""
    found: dict[str, Location] = {}
    for piece in definitions:
        if piece.role in ("effect", "setup", "test"):
            continue
        known = found.get(_name(piece)) or piece
        lines = min(known.line, piece.line), max(known.end_line, piece.end_line)
        found[_name(piece)] = Location(piece.path, *lines)
    return found


def snapshots_part(test: Definition) -> str:
    return definition_part(test.path, _snapshots_name(test))


def _name(definition: Definition) -> str:
    """Definitions of one name in a file are one part, as only their order tells them apart."""
    return "" if definition.role == "effect" else _plain(definition.key).split("::", 1)[-1]


def _snapshots_name(test: Definition) -> str:
    return f"(snapshots) {_name(test).removesuffix('()')}"


def _plain(key: str) -> str:
    return _NUMBER.sub("", key)


class FileParts(Mapping[str, str]):
    """The version of each part in a file, by name. Each is computed when it is asked for."""

    def __init__(self, runtime: Runtime[Any], path: str) -> None:
        self._runtime, self._names, self._path = runtime, runtime.names, path
        self._pieces: list[Definition] = self._names.files[path].definitions
        keys = defaultdict(list)
        for piece in self._pieces:
            keys[_name(piece)].append(piece.key)
        self._texts: dict[str, Callable[[], Iterator[str]]] = {
            name: partial(self._definitions, found) for name, found in keys.items()
        }
        self._texts |= {"": self._load, LISTING: self._listing}
        for test in (piece for piece in self._pieces if piece.role == "test"):
            self._texts[_snapshots_name(test)] = partial(self._snapshots, test.key)

    def __getitem__(self, name: str) -> str:
        return digest(*self._texts[name]())

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)

    def _definitions(self, keys: list[str]) -> Iterator[str]:
        """The text of the definitions, and their members' names, so that a new method counts."""
        for key in dict.fromkeys(keys):
            for piece in self._names.pieces[key]:
                yield from self._text(piece)
            yield from sorted(self._names.members.get(key, ()))

    def _load(self) -> Iterator[str]:
        for piece in self._pieces:
            if piece.runs_on_load:
                yield from self._text(piece)
        yield from self._runtime.load_text(self._path)
        # Importing a name that is gone stops the whole file, even if nothing calls it.
        keys = {piece.key for piece in self._pieces} & self._names.in_code
        targets = (target for key in keys for target in self._names.targets(key))
        yield from sorted({target.wanted_id for target in targets if target.missing})
        if self._path in self._names.unreadable:
            yield self._runtime.snapshot.files[self._path]

    def _text(self, piece: Definition) -> Iterator[str]:
        yield from (piece.text_digest, piece.variant, "public" * piece.public)
        for target in self._names.targets_of(piece):
            yield " ".join((target.written, *map(_plain, target.keys)))

    def _listing(self) -> Iterator[str]:
        """The files in the folders that this file names, so that adding one is a change."""
        files: set[str] = set()
        for piece in self._pieces:
            for named in self._runtime.files_named_by(piece):
                if named.is_folder:
                    files.update(named.files)
        yield from sorted(files)

    def _snapshots(self, test: str) -> Iterator[str]:
        yield self._runtime.snapshots(test)
