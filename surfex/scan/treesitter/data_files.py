"""Finds the tracked files that a string in the source may name, such as a test's fixtures."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from posixpath import basename, dirname, join, normpath, splitext
from typing import NamedTuple

_WILDCARD = re.compile(r"[*?\[{%\0]")  # of a glob, a format or an interpolation
_UNKNOWN_START = re.compile(r"^(?:(?:\0|%[sv]|\*\*|<rootDir>)?/)+")
_RELATIVE_START = re.compile(r"^(?:\.\.?/)+")
_DATA_FOLDER = re.compile(r"[._]*(test[-_]?data|fixtures?|goldens?|snapshots|cassettes)_*")
_TEST_FOLDER = re.compile(r"_*(tests?|e2e)_*")


class NamedFiles(NamedTuple):
    files: tuple[str, ...] = ()
    is_folder: bool = False  # the string gives their folder or a pattern, and not their names
    is_guess: bool = False  # the string is only the end of their paths


def is_data_folder(name: str) -> bool:
    return bool(_DATA_FOLDER.fullmatch(name))


def is_test_data(path: str) -> bool:
    folders = path.split("/")[:-1]
    return any(is_data_folder(name) or _TEST_FOLDER.fullmatch(name) for name in folders)


class DataFiles:
    def __init__(self, paths: Iterable[str], sources: Collection[str]) -> None:
        """`sources` are left out, as a footprint lists their definitions instead."""
        self._paths = sorted(p for p in paths if p not in sources and ".surfex" not in p)

    def named_by(self, literal: str, source: str, home: str) -> NamedFiles:
        """The files that a string in the file `source` may name.

        The path is tried from that file's folder, then from `home`, which is its manifest's folder,
        and last as the end of any path below `home`.
        """
        path = _UNKNOWN_START.sub("", literal)
        starts = dirname(source), home
        if wildcard := _WILDCARD.search(path):
            return self._matching(dirname(path[: wildcard.start()]), _extension(path), starts)
        if not re.search(r"\w", path):
            return NamedFiles()
        exact = [normpath(join(start, path)) for start in starts]
        return self._at(exact) or self._at(self._ending_with(path, home), True) or NamedFiles()

    def below(self, folder: str) -> list[str]:
        if folder in ("", "."):
            return self._paths
        # "0" is the character after "/".
        first, end = (bisect_left(self._paths, folder + sign) for sign in "/0")
        return self._paths[first:end]

    def with_name(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    def _at(self, paths: list[str], is_guess: bool = False) -> NamedFiles | None:
        if files := [path for path in paths if self._has(path)]:
            return NamedFiles(tuple(dict.fromkeys(files)), False, is_guess)
        for path in paths:
            if path != ".":  # the project's root would name every file
                files += self.below(path)
        return NamedFiles(tuple(dict.fromkeys(files)), True, is_guess) if files else None

    def _matching(self, folder: str, extension: str, starts: tuple[str, str]) -> NamedFiles:
        if not (folder or extension):
            return NamedFiles()
        exact = [normpath(join(start, folder)) for start in starts[: 2 if folder else 1]]
        for folders in (exact, self._ending_with(folder, starts[1])):
            files = [file for each in folders for file in self.below(each)]
            if files := [file for file in files if file.endswith(extension)]:
                return NamedFiles(tuple(dict.fromkeys(files)), True, folders is not exact)
        return NamedFiles()

    def _ending_with(self, path: str, home: str) -> list[str]:
        ending = _RELATIVE_START.sub("", path).rstrip("/")
        namesakes = [each for each in self.with_name(basename(ending)) if each.startswith(home)]
        return [each for each in namesakes if f"/{each}".endswith(f"/{ending}")]

    def _has(self, path: str) -> bool:
        at = bisect_left(self._paths, path)
        return self._paths[at : at + 1] == [path]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """Files and folders, by the last step of their paths."""
        known = set[str]()
        for path in self._paths:
            while path and path not in known:
                known.add(path)
                path = dirname(path)
        by_name = defaultdict(list)
        for path in sorted(known):
            by_name[basename(path)].append(path)
        return dict(by_name)


def _extension(pattern: str) -> str:
    extension = splitext(f"name{basename(pattern)}")[1]
    return extension if re.fullmatch(r"\.\w+", extension) else ""
