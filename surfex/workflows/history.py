"""An item's entries, and the one search for the snapshot in which it had a recorded version."""

import re
from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import islice
from typing import NamedTuple

from surfex.engine import ids
from surfex.engine.comparison import event
from surfex.engine.ledger import key_of
from surfex.git import snapshots
from surfex.git.history import before_edits
from surfex.migrations.versions import is_old
from surfex.model.changes import INDEX
from surfex.model.entries import End, Logged
from surfex.model.errors import SurfexError
from surfex.model.footprints import split_part
from surfex.model.items import Item
from surfex.model.ports import Snapshot
from surfex.model.work import Event
from surfex.workspace.cache import ReadOnlyCache
from surfex.workspace.indexes import EntryIndex, commits_by_recording
from surfex.workspace.project_snapshot import ProjectSnapshot

RECENT_RECORDINGS = 150

_COMMITS_TRIED = 8  # each can cost a whole scan
_REWINDS = 4  # past this, one scan of a whole commit is cheaper than more of them
_WHOLE = frozenset[str]()  # in place of the files to rewind: take the whole commit


class OldVersion(NamedTuple):
    revision: str  # a commit's id, or INDEX
    snapshot: ProjectSnapshot
    item: Item  # after a move, it has its old id


class History:
    """The past of one snapshot. Reuse it for many questions, as it scans each commit only once."""

    def __init__(self, present: ProjectSnapshot) -> None:
        self._present, self._workspace = present, present.workspace
        self._repo = present.workspace.repo
        self._scanned: dict[tuple[str, frozenset[str]], _ItemsByVersion | None] = {}

    @cached_property
    def commits(self) -> dict[str, str]:
        """The commit that brought in each recording, where one is known."""
        return commits_by_recording(self._repo, self._workspace.prefix, self._workspace.cache)

    @cached_property
    def _entries(self) -> EntryIndex:
        return EntryIndex(self._repo, self._present.ledger.recordings, self._workspace.cache)

    def entries_about(self, id: str) -> list[Logged]:
        """Every entry in view that names an item, oldest first."""
        return oldest_first({entry.id: entry for entry in self._entries.naming(id)})

    def recent_entries(self) -> list[Logged]:
        """Every entry of the newest `RECENT_RECORDINGS` in view."""
        return self._entries.newest(RECENT_RECORDINGS)

    def newest_with(self, end: End) -> OldVersion | None:
        """The whole snapshot in which an item last had a version: the index, or an ancestor."""
        return self._first_with(end, self._newest_first(end), _WHOLE)

    def as_recorded(self, end: End, tip: Logged, files: Collection[str]) -> OldVersion | None:
        """A snapshot in which an item has the version that `tip` recorded.

        It may be today's snapshot with only `files`, the item's own, as they were then. That is
        quicker to scan than a whole commit, and is enough for a diff.
        """
        return self._first_with(end, self._recorded_first(end, tip), frozenset(files))

    def with_part(
        self, part: str, version: str, recording: str
    ) -> tuple[str, ProjectSnapshot] | None:
        """A revision and snapshot in which a footprint's part had the version in a recording."""
        files = frozenset([split_part(part)[0]])
        for revision in (self.commits.get(recording, INDEX), *filter(None, [self._repo.head()])):
            for past in self._snapshots(revision, files):
                with suppress(SurfexError):
                    if past.snapshot.scan.part_version(part) == version:
                        return revision, past.snapshot
        return None

    def _newest_first(self, end: End) -> Iterator[str]:
        """The revisions that may have this version."""
        yield INDEX
        if head := self._repo.head():
            yield from (head, *self._repo.merge_heads())
            recorded = self._commits_that_recorded(end)
            path = self._workspace.prefix + self._file_of(end)
            yield from before_edits(self._repo, path, recorded[-1:], _COMMITS_TRIED)
            yield from islice(reversed(recorded), _COMMITS_TRIED)
            yield from recorded[:1]

    def _recorded_first(self, end: End, tip: Logged) -> Iterator[str]:
        """The revisions that may have this version, starting where `tip` was recorded."""
        yield self.commits.get(tip.recording, INDEX)
        if tip.commit:
            yield tip.commit
        # Oldest first, since a move or a resolve only repeats a version.
        yield from self._commits_that_recorded(end)[:_COMMITS_TRIED]

    def _commits_that_recorded(self, end: End) -> list[str]:
        """Oldest first."""
        entries = sorted(self._entries.naming(end.version or ""), key=lambda entry: entry.at)
        known = (self.commits.get(entry.recording) for entry in entries)
        return list(dict.fromkeys(filter(None, known)))

    def _file_of(self, end: End) -> str:
        item = self._present.scan.by_kind[end.kind].get(end.id)
        return item.file if item else re.split("::|#", end.id)[0]

    def _first_with(
        self, end: End, revisions: Iterable[str], files: frozenset[str]
    ) -> OldVersion | None:
        for revision in revisions:
            for past in self._snapshots(revision, files):
                if item := past.find(end):
                    return OldVersion(revision, past.snapshot, item)
        return None

    def _snapshots(self, revision: str, files: frozenset[str]) -> "Iterator[_ItemsByVersion]":
        """The present with these files rewound, while that is cheaper; then the whole commit."""
        worth_it = (revision, files) in self._scanned or len(self._scanned) < _REWINDS
        for rewound in dict.fromkeys((files if worth_it else _WHOLE, _WHOLE)):
            if (revision, rewound) not in self._scanned:
                self._scanned[revision, rewound] = self._open(revision, rewound)
            if past := self._scanned[revision, rewound]:
                yield past

    def _open(self, revision: str, files: frozenset[str]) -> "_ItemsByVersion | None":
        repo, prefix = self._repo, self._workspace.prefix
        try:
            if revision == INDEX:
                past = snapshots.staged(repo, prefix)
            else:
                past = snapshots.at(repo, revision, prefix)
        except SurfexError:  # a commit that was rebased away, or an index with conflicts
            return None
        if not files <= past.files.keys():
            return None
        snapshot = _Rewound(self._present.contents, past, files) if files else past
        cache = ReadOnlyCache(self._workspace.cache)
        return _ItemsByVersion(ProjectSnapshot(self._workspace, snapshot, cache))


class _Rewound:
    """The present, with a few files as they once were."""

    def __init__(self, present: Snapshot, past: Snapshot, paths: Collection[str]) -> None:
        self._present, self._past, self._paths = present, past, paths
        kept = {path: past.files[path] for path in paths}
        self.files: Mapping[str, str] = ChainMap(kept, present.files)  # type: ignore[arg-type]

    def read(self, path: str) -> bytes:
        return (self._past if path in self._paths else self._present).read(path)


class _ItemsByVersion:
    def __init__(self, snapshot: ProjectSnapshot) -> None:
        self.snapshot = snapshot
        self._by_kind: dict[str, dict[str, list[Item]]] = {}

    def find(self, end: End) -> Item | None:
        """By version and not by id: after a move, the item had this version under its old id."""
        if end.kind not in self._by_kind:
            by_version = self._by_kind[end.kind] = {}
            with suppress(SurfexError):  # not every commit can be read
                for item in self._items(end.kind):
                    by_version.setdefault(item.version, []).append(item)
        alike = self._by_kind[end.kind].get(end.version or "", [])
        if not alike and end.kind == "spec" and end.version and is_old(end.version):
            from surfex.migrations.upgrade import unit_with

            with suppress(SurfexError):
                return unit_with(self.snapshot.tree, end.id, end.version)
        return min(alike, key=lambda item: item.id != end.id, default=None)

    def _items(self, kind: str) -> Iterable[Item]:
        if kind == "test":  # asking the scanners spares reading the spec
            return [test for scanner in self.snapshot.scanners.values() for test in scanner.tests()]
        if kind == "code":
            return self.snapshot.tree.code.values()
        return self.snapshot.scan.by_kind[kind].values()


def history(snapshot: ProjectSnapshot, typed: str) -> list[Event]:
    """Every entry in view that is about one item, oldest first."""
    graph, past = snapshot.graph(), History(snapshot)
    entries = past.entries_about(ids.logged_end(graph, typed).id)
    tips = {tip.id for key in map(key_of, entries) for tip in graph.tips_at(key)}
    return [event(entry, entry.id in tips, past.commits.get(entry.recording)) for entry in entries]


def oldest_first(entries: dict[str, Logged]) -> list[Logged]:
    """By time, except that no entry comes before its parent, whatever the clocks said."""
    parents = {id: [p for p in entry.parents if p in entries] for id, entry in entries.items()}
    place: dict[str, tuple[str, int]] = {}
    for id in TopologicalSorter(parents).static_order():
        after = [(place[parent][0], place[parent][1] + 1) for parent in parents[id]]
        place[id] = max([(entries[id].at, 0), *after])
    return sorted(entries.values(), key=lambda entry: place[entry.id])
