"""Tracks what linking each file read of the others, so that an edit relinks only what it affects.

Linking is made of queries, each about one file: what a name there stands for, what a helper
there digests to. An answer that another file used is kept as a fingerprint, beside its askers.
After an edit the queries about the edited file are asked again, and a different answer makes
its askers stale in turn. Kept answers are only ever compared, never used.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import blake2b
from typing import Any, TypeVar, cast

from msgspec import msgpack

from surfex.model.errors import SurfexError

Asking = TypeVar("Asking", bound=Callable[..., Any])
Query = tuple[str, ...]  # its name, the file it is about, and any further arguments
AnswerTable = dict[Query, tuple[bytes, set[str]]]

# Subjects of queries that are not files. No path starts with a slash.
LAYOUT = "/layout"
INDEX = "/index"
# Every file asks about those two, so their answers are split up, and an edit unpacks only a few.
_SHARED_TABLES = 64

_encode = msgpack.Encoder(order="deterministic").encode
_decode = msgpack.Decoder(list[tuple[Query, tuple[bytes, set[str]]]]).decode


class DependencyTracker:
    def __init__(self, kept: dict[str, bytes]) -> None:
        self.asker = ""
        self._kept = kept
        self._tables: dict[str, AnswerTable] = {}
        self._altered: set[str] = set()
        self._queries: dict[str, Callable[..., Any]] = {}
        self._late: set[str] = set()
        self._answers: dict[Query, Any] = {}
        self._askers: dict[Query, set[str]] = defaultdict(set)

    def query(self, answer: Asking, *, late: bool = False) -> Asking:
        """Memoise a function of strings, the first of which is the file it is about.

        A late query may depend on the index, so it is not asked until that is up to date.
        """
        name, answers, askers = answer.__qualname__, self._answers, self._askers

        def ask(*arguments: str) -> Any:
            query, asker = (name, *arguments), self.asker
            if asker != arguments[0]:
                askers[query].add(asker)
            if query not in answers:
                self.asker = arguments[0]
                try:
                    answers[query] = answer(*arguments)
                finally:
                    self.asker = asker
            return answers[query]

        self._queries[name] = ask
        if late:
            self._late.add(name)
        return cast(Asking, ask)

    @contextmanager
    def working_on(self, path: str) -> Iterator[None]:
        asker, self.asker = self.asker, path
        try:
            yield
        finally:
            self.asker = asker

    def spread(self, changed: Iterable[str], *, late: bool) -> set[str]:
        """These files, and all that got an answer which is no longer true."""
        stale = set(changed)
        pending = sorted(stale)
        while pending:
            for name in _tables_about(pending.pop()):
                askers = self._drop_untrue_answers(name, late=late)
                pending += askers - stale
                stale |= askers
        return stale

    def _drop_untrue_answers(self, name: str, *, late: bool) -> set[str]:
        """Returns the files that had asked for them."""
        table, misled = self._table(name), set()
        for query, (fingerprint, askers) in list(table.items()):
            if (late or query[0] not in self._late) and self._again(query) != fingerprint:
                del table[query]
                self._altered.add(name)
                misled |= askers
        return misled

    def _again(self, query: Query) -> bytes | None:
        name, *arguments = query
        self.asker = arguments[0]
        try:
            return _fingerprint(self._queries[name](*arguments))
        except (KeyError, RecursionError, SurfexError):
            return None  # its subject is gone or broken, which matters only if it is asked anew

    def _table(self, name: str) -> AnswerTable:
        if name not in self._tables:
            kept = self._kept.get(name)
            self._tables[name] = dict(_decode(zlib.decompress(kept))) if kept else {}
        return self._tables[name]

    def keep(self) -> dict[str, bytes]:
        """All that was kept before and is still true, with what has been asked since."""
        for query, askers in self._askers.items():
            if query in self._answers:
                name = _table_of(query)
                table = self._table(name)
                if query not in table:
                    table[query] = _fingerprint(self._answers[query]), set()
                if not askers <= table[query][1]:
                    table[query][1].update(askers)
                    self._altered.add(name)
        for name in self._altered:
            self._kept.pop(name, None)
            if table := self._tables[name]:
                self._kept[name] = zlib.compress(msgpack.encode(list(table.items())), 1)
        return self._kept


class MemoisingTracker(DependencyTracker):
    """For queries about a finished scan, where it does not matter who asks."""

    def query(self, answer: Asking, *, late: bool = False) -> Asking:
        return cast(Asking, cache(answer))


def _table_of(query: Query) -> str:
    subject = query[1]
    if subject not in (LAYOUT, INDEX):
        return subject
    return f"{subject} {zlib.crc32(_encode(query)) % _SHARED_TABLES}"


def _tables_about(subject: str) -> list[str]:
    if subject not in (LAYOUT, INDEX):
        return [subject]
    return [f"{subject} {number}" for number in range(_SHARED_TABLES)]


def _fingerprint(answer: object) -> bytes:
    return blake2b(_encode(answer), digest_size=8).digest()
