"""Loads the view of a set of pins, verifying only the recordings that are new to the cache."""

from weakref import WeakKeyDictionary

from msgspec import Struct

from surfex import progress
from surfex.engine.ledger import Ledger, extend, fold
from surfex.git import log
from surfex.git.repo import Repo
from surfex.model.ports import Cache


class _Stored(Struct):
    pins: frozenset[str]
    log_tip: str
    ledger: Ledger


# A command that records needs the view three times, and a large one is slow to read.
_latest: WeakKeyDictionary[Cache, _Stored] = WeakKeyDictionary()


def load_ledger(repo: Repo, pins: frozenset[str], log_tip: str | None, cache: Cache) -> Ledger:
    if not pins:
        return fold([])
    stored = _latest.get(cache) or cache.load("view", _Stored)
    ledger = None
    # The cache must not answer for recordings that the repository has since lost.
    if stored and log_tip and repo.is_ancestor(stored.log_tip, log_tip):
        if stored.pins == pins:
            _latest[cache] = stored
            return stored.ledger
        new = list(log.read(repo, pins, known=frozenset(stored.ledger.recordings)))
        ledger = extend(stored.ledger, new, pins)
    ledger = ledger or fold(progress.counted(log.read(repo, pins), "Verifying the log"))
    if log_tip:
        _latest[cache] = stored = _Stored(pins, log_tip, ledger)
        cache.store("view", stored)
    return ledger
