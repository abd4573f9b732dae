"""Two cached indexes of the log, so that `explain`, `history` and `report` need not read all of it.

Each is extended with what was added since it was stored. No verdict reads them.
"""

from collections.abc import Collection, Iterable, Iterator

from msgspec import Struct, json

from surfex import progress
from surfex.git import history, notes, recordings
from surfex.git.objects import Objects
from surfex.git.repo import Repo
from surfex.model.entries import Entry, Logged
from surfex.model.ports import Cache

_decode_lines = json.Decoder(Entry).decode_lines


class _CommitIndex(Struct):
    head: str
    # By the commit that brought them in, oldest first. None while they are not fetched.
    recordings: dict[str, list[str] | None]


def commits_by_recording(repo: Repo, prefix: str, cache: Cache) -> dict[str, str]:
    """The first commit of HEAD's history that brought in each recording, where one is known."""
    head = repo.head()
    if head is None:
        return {}
    if history.shallow_boundary(repo):  # only the notes name the commits that it lacks
        commits = [*history.commits(repo, [head]), *notes.noted_commits(repo)]
        brought = notes.brought_in(repo, prefix, commits)
    else:
        brought = _updated(repo, prefix, head, cache)
    return {id: commit for commit, ids in reversed(brought.items()) for id in ids or ()}


def _updated(repo: Repo, prefix: str, head: str, cache: Cache) -> dict[str, list[str] | None]:
    stored = cache.load("commits", _CommitIndex)
    if stored and stored.head == head and None not in stored.recordings.values():
        return stored.recordings
    brought, known = {}, []
    if stored and repo.find_commit(stored.head):
        brought, known = stored.recordings, [stored.head]
        for left_behind in history.commits(repo, known, [head]):
            brought.pop(left_behind, None)
    unfetched = [commit for commit, ids in brought.items() if ids is None]
    brought |= notes.brought_in(repo, prefix, unfetched + history.commits(repo, [head], known))
    cache.store("commits", _CommitIndex(head, brought))
    return brought


class _EntryIndex(Struct):
    recordings: list[str] = []
    seconds: list[int] = []  # when each was made
    positions: dict[str, list[int]] = {}  # in `recordings`, by each id and version that they name


class EntryIndex:
    """Finds the entries that name an id or a version, and reads only their recordings."""

    def __init__(self, repo: Repo, view: Collection[str], cache: Cache) -> None:
        self._objects, self._view = Objects(repo), view
        self._index = cache.load("entries", _EntryIndex) or _EntryIndex()
        if new := sorted(set(view).difference(self._index.recordings)):
            for envelope in progress.counted(self._envelopes(new), "Indexing the log", len(new)):
                self._add(envelope)
            cache.store("entries", self._index)

    def naming(self, name: str) -> list[Logged]:
        """The entries in view that have this id or version. Their recordings are verified."""
        ids = (self._index.recordings[at] for at in self._index.positions.get(name, ()))
        entries = self._entries(id for id in ids if id in self._view)
        return [entry for entry in entries if name in _names(entry)]

    def newest(self, count: int) -> list[Logged]:
        """The entries of the last recordings in view."""
        dated = sorted(zip(self._index.seconds, self._index.recordings, strict=True))
        return list(self._entries([id for _, id in dated if id in self._view][-count:]))

    def _envelopes(self, ids: list[str]) -> list[recordings.Envelope]:
        self._objects.read_ahead(ids)
        envelopes = [recordings.envelope(self._objects, id) for id in ids]
        recordings.read_ahead(self._objects, (envelope.tree for envelope in envelopes))
        return envelopes

    def _entries(self, ids: Iterable[str]) -> Iterator[Logged]:
        for envelope in self._envelopes(list(ids)):
            yield from recordings.verified(self._objects, envelope).entries

    def _add(self, envelope: recordings.Envelope) -> None:
        """Loading the view has checked its signature and its grammar already."""
        entries = _decode_lines(recordings.content(self._objects, envelope))
        names = {name for entry in entries for name in _names(entry)}
        for name in names:
            self._index.positions.setdefault(name, []).append(len(self._index.recordings))
        self._index.recordings.append(envelope.id)
        self._index.seconds.append(envelope.seconds)


def _names(entry: Entry) -> Iterable[str]:
    return [name for end in entry.ends for name in (end.id, end.version) if name]
