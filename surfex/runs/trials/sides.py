"""Tells a test's side of a snapshot from the code's side, and joins the sides of two snapshots."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from surfex.git.objects import object_id
from surfex.model.footprints import split_part
from surfex.model.ports import Snapshot
from surfex.scan.selection import matching
from surfex.workspace.project_snapshot import ProjectSnapshot

_TEST_FOLDERS = {"test", "tests", "testing", "testdata", "__tests__", "__snapshots__", "__mocks__"}
_TEST_SUPPORT = re.compile(r"conftest\.py|.*_test\.go|test_helper\.exs")
# How tests are found and run, and with which installed packages: only today's are installed.
_SETTINGS = re.compile(
    r"\.surfex\.toml|pyproject\.toml|\.?pytest\.(ini|toml)|setup\.cfg|tox\.ini"
    r"|(vitest|vite|jest|babel)\.config\.\w+|package\.json|tsconfig\.json|mix\.(exs|lock)"
)


class JoinedSnapshot:
    """Each file comes from one of several snapshots, or is given outright."""

    def __init__(self, sources: Mapping[str, Snapshot], edited: Mapping[str, bytes] = {}) -> None:
        self._sources, self._edited = sources, edited
        self._files = {path: snapshot.files[path] for path, snapshot in sources.items()}
        self._files |= {path: object_id(data) for path, data in edited.items()}

    @property
    def files(self) -> Mapping[str, str]:
        return self._files

    def read(self, path: str) -> bytes:
        return self._edited[path] if path in self._edited else self._sources[path].read(path)

    def edit(self, edited: Mapping[str, bytes]) -> "JoinedSnapshot":
        return JoinedSnapshot(self._sources, {**self._edited, **edited})


def join_sides(
    today: ProjectSnapshot, tests: ProjectSnapshot, code: ProjectSnapshot, test_side: Iterable[str]
) -> JoinedSnapshot:
    """The files of `test_side` as `tests` has them, today's settings, and the rest from `code`."""
    sources: dict[str, Snapshot] = dict.fromkeys(code.contents.files, code.contents)
    settings = [path for path in (*sources, *today.contents.files) if _is_settings(path)]
    settings += today.tree.selection.sources  # the config needs them
    for paths, snapshot in ((test_side, tests), (settings, today)):
        for path in paths:
            if path in snapshot.contents.files:
                sources[path] = snapshot.contents
            else:
                sources.pop(path, None)
    for path in today.contents.files:
        if path.rpartition("/")[2] == "go.mod":  # before the first commit there was none
            sources.setdefault(path, today.contents)
    return JoinedSnapshot(sources)


def own_files(snapshot: ProjectSnapshot, ids: Iterable[str]) -> set[str]:
    """The files of these tests, and of their helpers and fixtures."""
    files = set()
    for test in (snapshot.scan.tests[id] for id in ids):
        files.add(test.file)
        files.update(part.location.file for part in snapshot.scanner_of(test).parts(test).values())
    return files - set(snapshot.tree.selection.code)


def all_test_files(
    today: ProjectSnapshot, other: ProjectSnapshot, expected: Iterable[str]
) -> set[str]:
    """What either snapshot has on the side of its tests. A file of code is only if `expected`."""
    # By today's config, as the other snapshot may be from before the project had one.
    paths = {*today.contents.files, *other.contents.files}
    tests = set(matching(paths, today.config.tests))
    support = {path for path in paths if _TEST_SUPPORT.fullmatch(PurePosixPath(path).name)}
    beside = {path for path in paths if not _TEST_FOLDERS.isdisjoint(path.split("/")[:-1])}
    support.update(split_part(part)[0] for part in expected)
    return tests | support | (beside - set(matching(beside, today.config.code)))


def _is_settings(path: str) -> bool:
    *folders, name = path.split("/")
    return bool(_SETTINGS.fullmatch(name)) and _TEST_FOLDERS.isdisjoint(folders)
