"""Finds the text that an item had at a recorded version, and says what has changed since."""

from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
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
_REWINDS = 4  # past this, one scan of a whole commit is cheaper than more of them
_ALL = frozenset[str]()  # of a commit's files


def commits_of(state: State) -> dict[str, str]:
    """The commit that brought in each recording of the view, where one is known."""
    return notes.commit_of(state.workspace.repo, state.workspace.prefix, state.ledger.recordings)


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


class _Moment:
    """One snapshot, in which items are looked for by version."""

    def __init__(self, state: State) -> None:
        self.state, self.texts = state, Texts(state)
        self._by_version: dict[str, dict[str, list[Item]]] = {}

    def find(self, end: End) -> Item | None:
        """A moved relation keeps a version from under another id."""
        if end.kind not in self._by_version:
            index = self._by_version[end.kind] = {}
            with suppress(SurfexError):  # not every commit can be read
                for item in self._items(end.kind):
                    index.setdefault(item.version, []).append(item)
        alike = self._by_version[end.kind].get(end.version or "", [])
        return min(alike, key=lambda item: item.id != end.id, default=None)

    def _items(self, kind: str) -> Iterator[Item]:
        if kind in ("spec", "class"):
            yield from self.state.scan.by_kind[kind].values()
            return
        for scanner in self.state.scanners.values():  # which spares reading the spec
            yield from scanner.code() if kind == "code" else scanner.tests()


class _Version:
    """An item in one snapshot, with the definitions that go into its version."""

    def __init__(self, moment: _Moment, item: Item) -> None:
        self.item, self._texts = item, moment.texts
        if item.kind in ("code", "test"):
            parts = moment.state.scanner_of(item).parts(item)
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
        self._present, self._workspace = _Moment(state), state.workspace
        self._commits = commits  # of the view's recordings
        self._moments: dict[tuple[str, frozenset[str]], _Moment | None] = {}

    def change(self, end: End, tip: Logged) -> Change:
        item = self._present.state.scan.by_kind[end.kind].get(end.id)
        now, version = (_Version(self._present, item), item.version) if item else (None, None)
        said = end.kind, end.id, end.version or "", version
        for revision in self._revisions(end, tip):
            for past in self._moments_of(revision, now):
                if old := past.find(end):
                    return Change(*said, revision, _edits(_Version(past, old), now))
        return Change(*said, None, [])

    def _revisions(self, end: End, tip: Logged) -> Iterator[str]:
        """Where an entry was committed or made, and then where its version was first recorded."""
        yield self._commits.get(tip.recording, INDEX)
        yield from filter(None, [tip.commit])
        yield from islice(self._commits_by_version.get(end.version, ()), _COMMITS_TRIED)

    @cached_property
    def _commits_by_version(self) -> dict[str | None, dict[str, None]]:
        """Oldest first, since a move or a resolve only repeats a version."""
        recordings = log.read(self._workspace.repo, self._present.state.pins)
        entries = [e for each in recordings if each.id in self._commits for e in each.entries]
        found: dict[str | None, dict[str, None]] = {}
        for entry in sorted(entries, key=lambda entry: entry.at):
            for end in entry.ends:
                found.setdefault(end.version, {})[self._commits[entry.recording]] = None
        return found

    def _moments_of(self, revision: str, now: _Version | None) -> Iterator[_Moment]:
        """Rewinding the item's own files is quick, and is enough unless a helper's file left."""
        own = frozenset(part.location.file for part in now.parts.values()) if now else _ALL
        worth_it = (revision, own) in self._moments or len(self._moments) < _REWINDS
        for files in dict.fromkeys((own if worth_it else _ALL, _ALL)):
            if (revision, files) not in self._moments:
                self._moments[revision, files] = self._moment(revision, files)
            yield from filter(None, [self._moments[revision, files]])

    def _moment(self, revision: str, files: frozenset[str]) -> _Moment | None:
        repo, prefix = self._workspace.repo, self._workspace.prefix
        try:
            staged = revision == INDEX
            past = (
                snapshots.staged(repo, prefix) if staged else snapshots.at(repo, revision, prefix)
            )
        except SurfexError:  # a commit that was rebased away, or an index with conflicts
            return None
        if not files <= past.files.keys():
            return None
        snapshot = _Rewound(self._present.state.snapshot, past, files) if files else past
        return _Moment(State(self._workspace, snapshot, Borrowed(self._workspace.cache)))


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
