"""Finds the text that an item had at a recorded version, and says what has changed since."""

from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from surfex.git import log, notes, snapshots
from surfex.model.changes import INDEX, Change, Edit
from surfex.model.entries import End, Logged
from surfex.model.errors import SurfexError
from surfex.model.items import Item, Part, Unit
from surfex.model.ports import Cache, Snapshot
from surfex.workflows.texts import Numbered, Texts, diff
from surfex.workspace.state import State

T = TypeVar("T")

_COMMITS_TRIED = 8  # each can cost a whole scan


class Borrowed:
    """The present's cache, lent to another snapshot: only the files that differ are parsed."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def load(self, name: str, shape: type[T]) -> T | None:
        return self._cache.load(name, shape)

    def store(self, name: str, value: object) -> None:
        return None


class _Rewound:
    """The present, with a few files as they once were."""

    def __init__(self, present: Snapshot, past: Snapshot, paths: Collection[str]) -> None:
        self._present, self._past, self._paths = present, past, paths
        kept = {path: past.files[path] for path in paths}
        self.files: Mapping[str, str] = ChainMap(kept, present.files)  # type: ignore[arg-type]

    def read(self, path: str) -> bytes:
        return (self._past if path in self._paths else self._present).read(path)


class _Version:
    """An item in one snapshot, with the definitions that go into its version."""

    def __init__(self, state: State, item: Item) -> None:
        self.item, self._texts = item, Texts(state)
        if item.kind in ("code", "test"):
            parts = state.scanner_of(item).parts(item)
        else:
            parts = {item.id: Part(item.version, item.location)}
        # Its own comes first and has no name, as a moved item had another.
        self.parts = {"": parts[item.id]} | {n: part for n, part in parts.items() if n != item.id}

    def lines(self, name: str) -> Numbered:
        if isinstance(self.item, Unit):
            return self._texts.own(self.item)
        return self._texts.at(self.parts[name].location) if name in self.parts else []


class Hindsight:
    def __init__(self, state: State, commits: Mapping[str, str]) -> None:
        self._state, self._workspace = state, state.workspace
        self._commits = commits  # by recording
        self._scanned: dict[tuple[str, frozenset[str] | None], State] = {}

    def change(self, end: End, tip: Logged) -> Change:
        item = self._state.scan.by_kind[end.kind].get(end.id)
        now, version = (_Version(self._state, item), item.version) if item else (None, None)
        change = Change(end.kind, end.id, end.version or "", version, None, [])
        for revision, past in self._candidates(self._revisions(end, tip), now):
            with suppress(SurfexError):  # not every commit can be read
                if old := _find(past, end):
                    change.since, change.edits = revision, _edits(_Version(past, old), now)
                    break
        return change

    def _candidates(
        self, revisions: Iterable[str], now: _Version | None
    ) -> Iterator[tuple[str, State]]:
        """Rewinding the item's own files is quick, and is enough unless a helper's file left."""
        files = frozenset(part.location.file for part in now.parts.values()) if now else None
        for revision in revisions:
            for only in (files, None) if files else (None,):
                with suppress(SurfexError):
                    yield revision, self._state_at(revision, only)

    def _revisions(self, end: End, tip: Logged) -> Iterator[str]:
        """Where an entry was committed or made. A move or a resolve only repeats a version, so
        then where the first entries with that version were."""
        yield self._commits.get(tip.recording, INDEX)
        yield from filter(None, [tip.commit])
        having = [
            entry.recording
            for entry in self._entries
            if any(each.version == end.version for each in entry.ends)
        ]
        commits = notes.commit_of(self._workspace.repo, self._workspace.prefix, having)
        yield from [*dict.fromkeys(commits[id] for id in having if id in commits)][:_COMMITS_TRIED]

    @cached_property
    def _entries(self) -> list[Logged]:
        recordings = log.read(self._workspace.repo, self._state.pins)
        entries = (entry for recording in recordings for entry in recording.entries)
        return sorted(entries, key=lambda entry: entry.at)

    def _state_at(self, revision: str, only: frozenset[str] | None) -> State:
        if (revision, only) not in self._scanned:
            repo, prefix = self._workspace.repo, self._workspace.prefix
            if revision == INDEX:
                snapshot = snapshots.staged(repo, prefix)
            else:
                snapshot = snapshots.at(repo, revision, prefix)
            if only and only <= snapshot.files.keys():
                snapshot = _Rewound(self._state.snapshot, snapshot, only)
            state = State(self._workspace, snapshot, Borrowed(self._workspace.cache))
            self._scanned[revision, only] = state
        return self._scanned[revision, only]


def _find(past: State, end: End) -> Item | None:
    """The item at this version. A moved relation keeps a version from under another id."""
    alike = [item for item in _items(past, end.kind) if item.version == end.version]
    return min(alike, key=lambda item: item.id != end.id, default=None)


def _items(past: State, kind: str) -> Iterable[Item]:
    """Old code can be found without reading the old spec."""
    if kind in ("spec", "class"):
        return past.scan.by_kind[kind].values()
    found = (each.code() if kind == "code" else each.tests() for each in past.scanners.values())
    return [item for items in found for item in items]


def _edits(old: _Version, new: _Version | None) -> list[Edit]:
    if new is None:
        return [Edit(old.item.id, old.item.location, "removed", diff(old.lines(""), []))]
    edits = []
    for name in new.parts | old.parts:
        before, after = old.parts.get(name), new.parts.get(name)
        lines = diff(old.lines(name), new.lines(name))
        if before and after and before.digest != after.digest:
            edits.append(Edit(name or new.item.id, after.location, "changed", lines))
        elif after and not before:
            edits.append(Edit(name, after.location, "added", lines))
        elif before and not after:
            edits.append(Edit(name, before.location, "removed", lines))
    return edits
