"""One snapshot of a project: its config, scan and view, each read on demand."""

from __future__ import annotations

import marshal
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

import msgspec

from surfex.git import log, pins, signers, snapshots
from surfex.model.config import CONFIG_FILE, PYPROJECT, Config, config_table, read_config
from surfex.model.errors import SurfexError
from surfex.model.ports import Cache, Snapshot
from surfex.scan.caching import cached
from surfex.workspace.cache import DiskCache
from surfex.workspace.memo import TracedSnapshot

if TYPE_CHECKING:
    from surfex.engine.graph import Graph
    from surfex.engine.ledger import Ledger
    from surfex.engine.recorded_tags import RecordedTags
    from surfex.engine.recorder import Recorder
    from surfex.migrations.upgrade import Upgrade
    from surfex.model.entries import Stamp
    from surfex.model.items import Item
    from surfex.model.scan import Scan
    from surfex.scan.language import Scanner
    from surfex.scan.tree import TreeScanner
    from surfex.workspace.reach.changes import ScanChanges
    from surfex.workspace.reach.edit_reach import EditReach
    from surfex.workspace.workspace import Workspace


class ProjectSnapshot:
    def __init__(
        self, workspace: Workspace, contents: Snapshot, cache: Cache | None = None
    ) -> None:
        self.workspace = workspace
        self.contents = TracedSnapshot(contents)
        self.cache = cache or workspace.cache
        self._pinned = contents  # not traced: a long history has thousands of pins

    @cached_property
    def _configured(self) -> tuple[str, Config] | None:
        """Its table is cached, because importing the TOML parser takes longer than judging."""
        blobs = " ".join([self.contents.get(file, "") for file in (CONFIG_FILE, PYPROJECT)])
        found = marshal.loads(cached(self.cache, "config", bytes, blobs, self._valid_table))
        return (found[0], msgspec.convert(found[1], Config)) if found else None

    def _valid_table(self) -> bytes:
        """Marshalled, as msgpack cannot hold every TOML integer."""
        if configured := read_config(self.contents):
            file, _ = configured
            return marshal.dumps((file, config_table(file, self.contents.read(file))))
        return marshal.dumps(None)

    @property
    def is_project(self) -> bool:
        return self._configured is not None

    def _required_config(self) -> tuple[str, Config]:
        if self._configured is None:
            raise SurfexError(
                f"{self.workspace.prefix}{CONFIG_FILE} is not in what is being checked: "
                "it is deleted, ignored, or not yet added to git"
            )
        return self._configured

    @property
    def config(self) -> Config:
        return self._required_config()[1]

    @property
    def config_file(self) -> str:
        return self._required_config()[0]

    def under(self, config: Config) -> ProjectSnapshot:
        """The same snapshot, read with another config."""
        other = ProjectSnapshot(self.workspace, self.contents, self.cache)
        other._configured = (self.config_file, config)
        return other

    def with_pins_of(self, newer: ProjectSnapshot) -> ProjectSnapshot:
        """A newer snapshot, which takes over this one's scan if only its pins differ."""
        if "scan" in vars(self) and self.contents.is_like(newer.contents):
            newer.contents, newer._configured = self.contents, self._configured
            newer.tree, newer._changes = self.tree, self._changes
            newer.scan.names = self.scan.names
        return newer

    @cached_property
    def tree(self) -> TreeScanner:
        from surfex.scan.tree import TreeScanner
        from surfex.workspace.workers import Processes

        return TreeScanner(self.contents, *self._required_config(), self.cache, Processes())

    @property
    def scanners(self) -> dict[str, Scanner]:
        return self.tree.scanners

    def scanner_of(self, item: Item) -> Scanner:
        """The scanner that found a definition or a test."""
        from surfex.scan.languages import language_of

        if item.role == "file":
            return self.tree.whole_files
        return self.scanners[language_of(item.file) or ""]

    @cached_property
    def scan(self) -> Scan:
        try:
            return self.tree.scan(tied_to=lambda test: self._recorded_tags.units_of(test))
        except SurfexError as error:
            file = error.file or ""
            with suppress(SurfexError):  # the error may be that the file can't be read
                if file in self.contents and b"\n<<<<<<< " in b"\n" + self.contents.read(file):
                    error = SurfexError(
                        f"{error} (the file has a merge conflict)", file, error.line
                    )
            raise error from None

    @cached_property
    def _recorded_tags(self) -> RecordedTags:
        from surfex.engine.ledger import fold
        from surfex.engine.recorded_tags import RecordedTags

        try:
            return RecordedTags(self.ledger, self.scan.tests)
        except SurfexError:  # a test run goes on without the log; the status reports it
            return RecordedTags(fold([]), ())

    @cached_property
    def pins(self) -> frozenset[str]:
        return pins.of(self._pinned)

    @property
    def pin_files(self) -> str:
        """Text that changes whenever the pins do, and is quicker to get."""
        files = self._pinned.files
        return " ".join([path + files[path] for path in files if path.startswith(snapshots.PINS)])

    @cached_property
    def signers(self) -> frozenset[str]:
        return signers.listed(self.contents)

    @cached_property
    def log_tip(self) -> str | None:
        return log.tip(self.workspace.repo)

    @cached_property
    def _stored_ledger(self) -> Ledger:
        from surfex.workspace.view import load_ledger

        return load_ledger(self.workspace.repo, self.pins, self.log_tip, self.cache)

    @cached_property
    def _upgrade(self) -> Upgrade | None:
        return self._upgrade_with(head=None)

    def _upgrade_with(self, head: Callable[[], TreeScanner] | None) -> Upgrade | None:
        stored = self._stored_ledger
        if all(signed.format > 1 for signed in stored.recordings.values()):
            return None
        from surfex.migrations.upgrade import Upgrade

        read_new = partial(log.read, self.workspace.repo, self.pins)
        return Upgrade(stored, self.pins, read_new, self.cache, lambda: self.tree, head)

    @property
    def ledger(self) -> Ledger:
        """The view, with the spec versions that 0.1 recorded translated to today's form."""
        return self._upgrade.ledger if self._upgrade else self._stored_ledger

    @property
    def ledger_depends_on_text(self) -> bool:
        """Whether some of 0.1's spec versions are still translated by reading this snapshot."""
        return self._upgrade is not None and not self._upgrade.is_complete

    @cached_property
    def _changes(self) -> ScanChanges | None:
        from surfex.workspace.reach.last_verdict import OutOfReach, StoredVerdict

        stored = StoredVerdict.load(self.cache)
        if stored and stored.verdict.config == repr(self.config):
            from surfex.workspace.reach.changes import ScanChanges

            scan = self.scan
            with suppress(OutOfReach, SurfexError):  # it may ask about a file that nothing needs
                return ScanChanges(stored, scan, self.tree)
        return None

    @cached_property
    def reach(self) -> EditReach | None:
        """What has changed since the last whole verdict, if there is one to start from."""
        from surfex.workspace.reach.last_verdict import OutOfReach

        if self._changes:
            from surfex.workspace.reach.edit_reach import EditReach

            with suppress(OutOfReach):
                return EditReach(self, self._changes)
        return None

    def forget_reach(self) -> None:
        """For when a newer whole verdict has been cached."""
        for name in ("_changes", "reach"):
            vars(self).pop(name, None)

    @contextmanager
    def recorder(
        self, stamp: Stamp, note: str | None = None, only_tests: Collection[str] | None = None
    ) -> Iterator[Recorder]:
        """For one command's entries. The first after 0.1 also records the upgrade.

        With `only_tests`, the caller records nothing but runs of those tests and of the tests in
        doubt. The graph may then hold only a part of the project.
        """
        from surfex.engine.recorder import Recorder

        if graph := None if only_tests is None else self._graph_in_reach(only_tests):
            yield Recorder(graph, stamp, note)
            return
        self._upgrade = self._upgrade_with(head=lambda: self.workspace.at("HEAD").tree)
        recorder = Recorder(self.graph(), stamp, note)
        yield recorder
        if self._upgrade:
            self._upgrade.record(recorder)

    def _graph_in_reach(self, tests: Collection[str]) -> Graph | None:
        from surfex.workspace.reach.last_verdict import OutOfReach

        with suppress(OutOfReach):
            return self.reach.graph_to_record(tests) if self.reach else None
        return None

    @property
    def is_uncached(self) -> bool:
        return isinstance(self.cache, DiskCache) and self.cache.lacks("spec")

    def graph(self, signers: frozenset[str] | None = None) -> Graph:
        """The view judged against the scan. Each call makes a new one, as recording changes it."""
        from surfex.engine.graph import Graph
        from surfex.workspace.workers import meanwhile

        selection = self.tree.selection
        if self.is_uncached:
            # Linking the code takes one core, so another reads the spec and verifies the log.
            beside = meanwhile(lambda: (self.tree.units(), self.ledger), len(selection.code))
            with beside, suppress(SurfexError):  # the scan below meets it again, and explains it
                self.tree.code  # noqa: B018
        listed = self.signers if signers is None else signers
        return Graph(self.scan, self.ledger, self.config, listed, selection.trusted)
