"""Answers `HistoryQueries` by reading earlier versions. What needs a run is left open."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from surfex.engine.evidence import Evidence
from surfex.engine.history_queries import UNTRIED, YES, HistoryAnswer
from surfex.engine.ledger import Key, Link
from surfex.git import log, pins, snapshots
from surfex.git.bases import bases
from surfex.model.config import CONFIG_FILE, PYPROJECT
from surfex.model.entries import End, Logged
from surfex.model.errors import SurfexError
from surfex.model.footprints import ABSENT
from surfex.model.items import Test
from surfex.model.scan import Scan
from surfex.workflows.history import History
from surfex.workflows.uncommitted import PatchedSnapshot, as_seen_by
from surfex.workspace.cache import ReadOnlyCache
from surfex.workspace.project_snapshot import ProjectSnapshot


class EarlierVersions:
    def __init__(
        self, snapshot: ProjectSnapshot, evidence: Evidence, against: str | None = None
    ) -> None:
        self.snapshot, self.evidence, self._against = snapshot, evidence, against
        self.history = History(snapshot)
        self._snapshots: dict[str, ProjectSnapshot | None] = {}  # by commit, or by recording
        self._old_tests: dict[str, tuple[ProjectSnapshot, Test] | None] = {}  # by entry

    @cached_property
    def base_snapshots(self) -> list[ProjectSnapshot]:
        """Before the first commit there was no code at all."""
        commits = bases(self.snapshot.workspace.repo, self._against)
        return list(filter(None, map(self._at, commits or [""])))

    @property
    def bases(self) -> Sequence[Scan]:
        return [snapshot.scan for snapshot in self.base_snapshots]

    def _at(self, commit: str) -> ProjectSnapshot | None:
        """A commit from before Surfex was adopted is read with today's config."""
        if commit not in self._snapshots:
            workspace, self._snapshots[commit] = self.snapshot.workspace, None
            with suppress(SurfexError):  # not every commit can be read
                past = snapshots.at(workspace.repo, commit, workspace.prefix) if commit else None
                snapshot = ProjectSnapshot(
                    workspace, past or PatchedSnapshot(None, {}, []), ReadOnlyCache(workspace.cache)
                )
                if not snapshot.is_project:
                    snapshot = ProjectSnapshot(
                        workspace,
                        PatchedSnapshot(past, self._config_and_spec(), []),
                        snapshot.cache,
                    )
                snapshot.scan  # noqa: B018 (scanning finds out whether it can be read)
                self._snapshots[commit] = snapshot
        return self._snapshots[commit]

    def _config_and_spec(self) -> dict[str, tuple[str, bytes]]:
        now, selection = self.snapshot.contents, self.snapshot.tree.selection
        paths = [CONFIG_FILE if CONFIG_FILE in now else PYPROJECT, *selection.sources]
        paths += selection.tests  # `adoption` may name them
        return {path: (now[path], now.read(path)) for path in paths}

    @cached_property
    def _uncommitted(self) -> set[str]:
        repo = self.snapshot.workspace.repo
        return log.closure(
            repo, self.snapshot.pins - pins.committed(repo, self.snapshot.workspace.prefix)
        )

    def is_committed(self, recording: str) -> bool:
        return bool(recording) and recording not in self._uncommitted

    def committed_tip(self, key: Key) -> Logged | None:
        tips = self._committed_links.get(key)
        return tips.tip if tips and len(tips.tips) == 1 else None

    @cached_property
    def _committed_links(self) -> dict[Key, Link]:
        head = self.snapshot.workspace.repo.head()
        snapshot = self._at(head) if head else None
        with suppress(SurfexError):  # a teammate's recording may be missing
            return {link.key: link for link in snapshot.ledger.links()} if snapshot else {}
        return {}

    def old_test(self, verifies: Logged) -> tuple[ProjectSnapshot, Test] | None:
        """A snapshot that has the test, and its expected values, as an entry validated them."""
        if verifies.id not in self._old_tests:
            found = None
            for snapshot in self._likely_snapshots(verifies):
                with suppress(SurfexError):
                    if found := _as_validated(snapshot, verifies):
                        break
            self._old_tests[verifies.id] = found
        return self._old_tests[verifies.id]

    def _likely_snapshots(self, verifies: Logged) -> Iterator[ProjectSnapshot]:
        recording = verifies.recording
        if recording and not self.is_committed(recording):
            if recording not in self._snapshots:
                self._snapshots[recording] = as_seen_by(self.snapshot, recording)
            yield from filter(None, [self._snapshots[recording]])
        if head := self.snapshot.workspace.repo.head():
            yield from filter(None, [self._at(head)])
        if newest := self.history.newest_with(verifies.ends[0]):
            yield newest.snapshot
        if commit := self.history.commits.get(recording):
            yield from filter(None, [self._at(commit)])

    def is_stub(self, code: str) -> bool:
        item = self.snapshot.scan.code[code]
        is_stub = item.role != "file" and getattr(self.snapshot.scanner_of(item), "is_stub", None)
        return bool(is_stub and is_stub(item))

    def expects_the_same(self, verifies: Logged) -> bool:
        """Whether the test's files of expected values are as the entry validated them."""
        now = self.snapshot.scan.part_version
        return all(now(part) == version for part, version in verifies.items.items())

    def only_adds(self, test: Test, verifies: Logged) -> bool:
        if not self.expects_the_same(verifies):
            return False
        only_adds = getattr(self.snapshot.scanner_of(test), "only_adds", None)
        old = self.old_test(verifies) if only_adds else None
        return bool(only_adds and old and only_adds(test, old[0].scanner_of(old[1]), old[1]))

    def notices_emptying(self, test: Test, code: Sequence[str]) -> HistoryAnswer:
        """Without a trial, it is enough that the test checks something and the code is no stub."""
        if not self.evidence.latest_result(test).checked:
            return HistoryAnswer(
                False, "it failed only because a name was missing, and it checks nothing"
            )
        if not code:
            return HistoryAnswer(
                False, "it failed only because a name was missing, and runs none of the code"
            )
        if all(map(self.is_stub, code)):
            return HistoryAnswer(
                False, "it failed only because a name was missing, and passes on empty code"
            )
        return YES

    def fails_on_old_code(self, test: Test, verifies: Logged | None) -> HistoryAnswer:
        return UNTRIED

    def keeps_its_checks(self, test: Test, verifies: Logged, code: Sequence[str]) -> HistoryAnswer:
        return HistoryAnswer(None, "the test changed, and its old version has yet to run")

    def still_passes(self, verifies: Logged) -> HistoryAnswer:
        return UNTRIED


def _as_validated(
    snapshot: ProjectSnapshot, verifies: Logged
) -> tuple[ProjectSnapshot, Test] | None:
    scan = snapshot.scan
    for part, version in verifies.items.items():
        if version not in (ABSENT, scan.part_version(part)):
            return None
    test = _with_version(scan, verifies.ends[0])
    return (snapshot, test) if test else None


def _with_version(scan: Scan, end: End) -> Test | None:
    """A test that has been moved had its version under another id."""
    if (test := scan.tests.get(end.id)) and test.version == end.version:
        return test
    return next((test for test in scan.tests.values() if test.version == end.version), None)
