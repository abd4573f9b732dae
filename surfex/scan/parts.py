"""Today's version of any part of a footprint.

Besides definitions and files, `file:FOLDER/` is the list of names in a folder (`./` is the root),
`PATH::pytest` is pytest's share of a file of settings, and `PATH::<exists>` is whether a file is
there.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

from surfex.model.footprints import (
    ABSENT,
    ALL_CODE,
    EXISTS,
    definition_part,
    missing_name,
    split_part,
)
from surfex.model.ports import Snapshot
from surfex.scan.digest import digest
from surfex.scan.language import Scanner, whole_version
from surfex.scan.languages import language_of

_CHARACTERS = 12  # the log holds many of these, and they do not compress
_SETTINGS = (".toml", ".ini", ".cfg")


class PartVersions(dict[str, str | None]):
    """A dict that fills itself, so that lookups are quick. A part that is gone has None."""

    version = dict.__getitem__

    def __init__(
        self, snapshot: Snapshot, scanners: Mapping[str, Scanner], code: Sequence[str]
    ) -> None:
        self._snapshot, self._scanners, self._code = snapshot, scanners, code
        self._files = snapshot.files
        self._by_path: dict[str, Mapping[str, str]] = {}

    def __missing__(self, part: str) -> str | None:
        self[part] = version = self._version(part)
        return version

    def _version(self, part: str) -> str | None:
        if part == ALL_CODE:
            return self._all_code
        path, name = split_part(part)
        if name == EXISTS:
            version: str | None = "present" if path in self._files else ABSENT
        elif name is not None:
            version = self._definitions(path).get(name)
        elif path.endswith("/"):
            version = digest(*sorted(self._folders.get(path[:-1], ())))
        else:
            version = self._files.get(path)
        return version and version[:_CHARACTERS]

    def _definitions(self, path: str) -> Mapping[str, str]:
        if path not in self._by_path:
            self._by_path[path] = found = self._read(path) if path in self._files else {}
            start = definition_part(path, "")
            self.update({start + name: version[:_CHARACTERS] for name, version in found.items()})
        return self._by_path[path]

    def _read(self, path: str) -> Mapping[str, str]:
        if path.endswith(_SETTINGS):
            from surfex.scan.python.settings import settings_version

            return {"pytest": settings_version(self._snapshot, path)}
        versions = getattr(self._scanner(path), "part_versions", None)
        return versions(path) if versions else {}  # another package's scanner may lack it

    def _scanner(self, path: str) -> Scanner | None:
        return self._scanners.get(language_of(path) or "")

    @cached_property
    def _folders(self) -> dict[str, set[str]]:
        folders: dict[str, set[str]] = {}
        for path in self._files:
            while path:
                path, _, name = path.rpartition("/")
                folders.setdefault(path or ".", set()).add(name)
        return folders

    @cached_property
    def _all_code(self) -> str:
        return digest(*(f"{path} {self.of_file(path)}" for path in self._code))[:_CHARACTERS]

    def of_file(self, path: str) -> str:
        """A version that changes whenever that of any definition in a file does."""
        if path not in self._files:
            return ABSENT
        scanner = None if path.endswith(_SETTINGS) else self._scanner(path)
        if stored := getattr(scanner, "whole_version", None):
            return str(stored(path))
        definitions = self._definitions(path)
        return whole_version(definitions) if definitions else self._files[path]


def defining_file(part: str) -> str | None:
    """For a part that is a definition, its file. `PartVersions.of_file` covers such parts."""
    path, name = split_part(part)
    is_definition = part != ALL_CODE and not missing_name(part) and name not in (None, EXISTS)
    return path if is_definition else None
