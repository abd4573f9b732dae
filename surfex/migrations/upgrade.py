"""One snapshot's view of a log that 0.1 has written in."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cached_property

from msgspec import Struct

from surfex.engine.ledger import Ledger, extend
from surfex.engine.recorder import Recorder
from surfex.migrations import entries
from surfex.migrations.versions import OldUnit, VersionMap, is_old, key, table_for, translate
from surfex.model.entries import Recording
from surfex.model.errors import SurfexError
from surfex.model.items import Unit
from surfex.model.ports import Cache
from surfex.scan.tree import TreeScanner

Tree = Callable[[], TreeScanner]  # called only when needed, as scanning is slow and may fail
ReadNew = Callable[[Collection[str]], Iterable[Recording]]  # the view's recordings, less these ids


class _Translated(Struct):
    pins: frozenset[str]
    table: VersionMap  # the rows that were applied besides the log's own
    ledger: Ledger
    untranslated: dict[str, bool]  # as `entries.old_versions` gives them


class Upgrade:
    def __init__(
        self,
        stored: Ledger,
        pins: frozenset[str],
        read_new: ReadNew,
        cache: Cache,
        tree: Tree,
        head: Tree | None,
    ) -> None:
        """A command that records passes `head`, whose text an old version most likely meant."""
        self._stored, self._pins, self._read_new = stored, pins, read_new
        self._cache, self._tree, self._head = cache, tree, head

    @cached_property
    def ledger(self) -> Ledger:
        if not self._new_rows:
            return self._translated_by_log.ledger
        known = self._cache.load("upgrade-by-text", _Translated)
        if not known or (known.pins, known.table) != (self._pins, self._new_rows):
            ledger = entries.translated(self._translated_by_log.ledger, self._new_rows)
            known = _Translated(self._pins, self._new_rows, ledger, {})
            self._cache.store("upgrade-by-text", known)
        return known.ledger

    @property
    def is_complete(self) -> bool:
        """Whether the log's own tables translate all of it, so that no text changes the ledger."""
        return not self._untranslated

    def record(self, recorder: Recorder) -> None:
        """Adds the table to the recording. With no other entry, only if it changes the verdict."""
        if self._new_rows and (recorder.entries or self._new_rows != self._rows_from_tree):
            # An old version that no relation's state depends on gets an empty row, so that later
            # commands do not search for it again.
            given_up = {
                each: "" for each, affects_state in self._untranslated.items() if not affects_state
            }
            table = given_up | self._new_rows
            recorder.add("observe", "upgrade", [], "evidence", None, parents=(), items=table)

    @cached_property
    def _translated_by_log(self) -> _Translated:
        """The view, translated by the tables that it holds."""
        known = self._cache.load("upgrade-by-log", _Translated)
        if known and known.pins == self._pins:
            return known
        ledger, wanted = self._extended(known) if known else None, {}
        if ledger is None:
            table = entries.recorded_table(self._stored)
            old = entries.old_versions(self._stored.tips)
            ledger = entries.translated(self._stored, table) if table else self._stored
            wanted = {
                each: affects_state for each, affects_state in old.items() if each not in table
            }
        known = _Translated(self._pins, {}, ledger, wanted)
        self._cache.store("upgrade-by-log", known)
        return known

    def _extended(self, known: _Translated) -> Ledger | None:
        """The cached ledger plus the new recordings, or None if anything needs translating."""
        if known.untranslated:
            return None
        new = list(self._read_new(known.ledger.recordings))
        added = [entry for recording in new for entry in recording.entries]
        if any(each.format == 1 for each in new) or entries.need_translating(added):
            return None
        return extend(known.ledger, new, self._pins)

    @property
    def _untranslated(self) -> dict[str, bool]:
        return self._translated_by_log.untranslated

    @cached_property
    def _rows_from_tree(self) -> VersionMap:
        return _table(self._untranslated, self._tree)

    @cached_property
    def _new_rows(self) -> VersionMap:
        return self._rows_from_tree | (_table(self._untranslated, self._head) if self._head else {})


def unit_with(tree: TreeScanner, id: str, version: str) -> Unit | None:
    """The unit of a past snapshot to which 0.1 gave this version."""
    table = _table([key(0, version, id)] if is_old(version) else [], lambda: tree)
    version, id = translate(table, 0, version, id)
    alike = [unit for unit in tree.units().values() if unit.version == version] if table else []
    return min(alike, key=lambda unit: unit.id != id, default=None)


def _table(wanted: Collection[str], tree: Tree) -> VersionMap:
    if wanted:
        with suppress(SurfexError):  # whatever needs this snapshot's scan reports it
            scanner = tree()
            units = scanner.units()
            return table_for(wanted, scanner.read_sources(_read, list[OldUnit], "old spec"), units)
    return {}


def _read(path: str, data: bytes) -> list[OldUnit]:
    from surfex.migrations.markdown_v1 import read_old_units

    return read_old_units(path, data)
