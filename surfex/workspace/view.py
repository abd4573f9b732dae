"""Loads the view of a set of pins, verifying only the recordings that are new to the cache."""

from collections.abc import Collection
from weakref import WeakKeyDictionary

from msgspec import Struct, msgpack

from surfex import progress
from surfex.engine.ledger import Ledger, extend, fold
from surfex.git import log
from surfex.git.repo import Repo
from surfex.model.entries import Recording
from surfex.model.ports import Cache

_RECENT_BYTES = 2**20
_RECENT_TIPS = 200


class _StoredView(Struct):
    pins: frozenset[str]
    log_tip: str
    ledger: Ledger


class _StoredRecent(Struct):
    log_tips: list[str] = []  # each is an ancestor of the last
    recordings: dict[str, bytes] = {}  # packed, oldest first


class RecentRecordings:
    """The last few recordings that were verified. With them, an older cache is still of use."""

    def __init__(self, repo: Repo, log_tip: str, cache: Cache) -> None:
        self._repo, self._log_tip, self._cache = repo, log_tip, cache
        self._stored = cache.load("recent", _StoredRecent) or _StoredRecent()
        tips = self._stored.log_tips
        if tips[-1:] != [log_tip]:
            if not (tips and repo.is_ancestor(tips[-1], log_tip)):
                self._stored = _StoredRecent()
            self._stored.log_tips.append(log_tip)

    def log_still_has(self, earlier_tip: str) -> bool:
        """No cache may answer for recordings that the repository has since lost."""
        tips = self._stored.log_tips
        if earlier_tip not in tips and self._repo.is_ancestor(earlier_tip, self._log_tip):
            tips.insert(-1, earlier_tip)
        return earlier_tip in tips

    def beyond(self, known: Collection[str], pins: Collection[str]) -> list[Recording]:
        """The recordings of a view that are not among the known ones, each verified."""
        packed, found = self._stored.recordings, dict[str, Recording]()
        read: dict[str, Recording] = {}
        waiting = [id for id in pins if id not in known]
        for id in waiting:
            if id in found:
                continue
            if id not in packed and id not in read:
                skipped = {*known, *packed, *read}
                read |= {each.id: each for each in log.read(self._repo, waiting, skipped)}
            found[id] = read.get(id) or msgpack.decode(packed[id], type=Recording)
            waiting += [parent for parent in found[id].parents if parent not in known]
        if read:
            self._store(read.values())
        return list(found.values())

    def _store(self, recordings: Collection[Recording]) -> None:
        packed = self._stored.recordings
        for recording in recordings:
            if len(data := msgpack.encode(recording)) < _RECENT_BYTES:
                packed[recording.id] = data
        excess = sum(map(len, packed.values())) - _RECENT_BYTES
        while excess > 0:
            excess -= len(packed.pop(next(iter(packed))))
        self._cache.store("recent", _StoredRecent(self._stored.log_tips[-_RECENT_TIPS:], packed))


# A command that records needs the view three times, and a large one is slow to read.
_latest: WeakKeyDictionary[Cache, _StoredView] = WeakKeyDictionary()


def load_ledger(repo: Repo, pins: frozenset[str], log_tip: str | None, cache: Cache) -> Ledger:
    if not pins:
        return fold([])
    stored = _latest.get(cache) or cache.load("view", _StoredView)
    ledger = None
    if stored and log_tip and repo.is_ancestor(stored.log_tip, log_tip):  # or else it lost some
        if stored.pins == pins:
            _latest[cache] = stored
            return stored.ledger
        new = RecentRecordings(repo, log_tip, cache).beyond(stored.ledger.recordings, pins)
        ledger = extend(stored.ledger, new, pins)
    ledger = ledger or fold(progress.counted(log.read(repo, pins), "Verifying the log"))
    if log_tip:
        _latest[cache] = stored = _StoredView(pins, log_tip, ledger)
        cache.store("view", stored)
    return ledger
