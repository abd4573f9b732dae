"""The editor's open files, and the last version of the project that could be read."""

import re
from codecs import BOM_UTF8
from collections.abc import Collection
from contextlib import suppress

from surfex.git import log, snapshots
from surfex.model.editor import LINE_END
from surfex.model.errors import SurfexError
from surfex.workflows.editor.analysis import Analysis
from surfex.workflows.editor.overlay import MemoryCache, Overlay, encoding_of
from surfex.workspace.judging import judge_snapshot
from surfex.workspace.project_snapshot import ProjectSnapshot
from surfex.workspace.workspace import Workspace


class Buffers:
    def __init__(self, workspace: Workspace) -> None:
        self.lines: dict[str, list[str]] = {}  # of each open file
        self.unsaved: dict[str, bytes] = {}
        self._workspace = workspace
        self._cache = MemoryCache(workspace.cache)
        self._disk = snapshots.worktree(workspace.repo, workspace.prefix)
        self._log_tip = log.tip(workspace.repo)
        self._seen: set[str] = set()  # the files that were read on the way to an error
        self._last_good: Analysis | None = None
        self._covered: set[str] = set()  # the files that were open when it was made
        self._errors: list[SurfexError] = []
        self._is_outdated = True

    def edit(self, path: str, text: str) -> None:
        self.lines[path] = LINE_END.split(text.removeprefix("\ufeff"))
        self._compare_with_disk(path)

    def close(self, path: str) -> None:
        self.lines.pop(path, None)
        self.unsaved.pop(path, None)
        self._is_outdated = True

    def refresh(self) -> bool:
        """Look at the disk and the log again, and say whether anything that matters changed."""
        repo = self._workspace.repo
        disk, log_tip = snapshots.worktree(repo, self._workspace.prefix), log.tip(repo)
        old, new = self._disk.files, disk.files
        seen = self._seen.union(self.lines, self._earlier().seen)
        same_files = old.keys() == new.keys() and all(old.get(p) == new.get(p) for p in seen)
        if same_files and log_tip == self._log_tip:
            return False
        self._disk, self._log_tip, self._is_outdated = disk, log_tip, True
        for path in self.lines:
            self._compare_with_disk(path)
        return True

    def analysis(self) -> Analysis | None:
        """A file that cannot be parsed counts with its last good text. None if there is none."""
        if self._is_outdated:
            self._errors = []
            self._analyse()
            self._is_outdated = False
        return self._last_good

    def whole_analysis(self) -> Analysis | None:
        """For questions that may lead anywhere in the project."""
        analysis = self.analysis()
        if analysis and not analysis.is_whole:
            self._keep(Analysis(analysis.overlay, analysis.snapshot))
        return self._last_good

    def errors(self) -> list[SurfexError]:
        """Why the analysis is not that of the files as they are now."""
        self.analysis()
        return self._errors

    def paths(self) -> Collection[str]:
        return self._disk.files

    def with_texts(self, texts: dict[str, str]) -> Analysis:
        """What the project would be after an edit that is yet to be made."""
        edited = {path: _encoded(path, text) for path, text in texts.items()}
        overlay = Overlay(self._disk, self.unsaved | edited)
        return Analysis(overlay, self._state_of(overlay))

    def _compare_with_disk(self, path: str) -> None:
        data = _encoded(path, "\n".join(self.lines[path]))
        if self._differs_from_disk(path, data):
            self.unsaved[path] = data
        else:
            self.unsaved.pop(path, None)
        self._is_outdated = True

    def _differs_from_disk(self, path: str, data: bytes) -> bool:
        if path not in self._disk.files:  # a new file counts; an ignored one or a link does not
            return not (self._workspace.root / path).exists()
        with suppress(SurfexError):
            return self._disk.read(path).removeprefix(BOM_UTF8).replace(b"\r\n", b"\n") != data
        return True

    def _analyse(self) -> None:
        """Each file that cannot be read is put back as it was, until the rest can be."""
        contents: dict[str, bytes | None] = dict(self.unsaved)
        restored: set[str] = set()
        while not self._is_analysed(overlay := Overlay(self._disk, contents)):
            try:
                self._judge(overlay)
                return
            except SurfexError as error:
                self._errors.append(error.with_traceback(None))
                self._seen |= overlay.seen
                earlier = self._earlier_content(overlay, str(error))
                if restored.issuperset(earlier):
                    return
                restored.update(earlier)
                contents |= earlier

    def _is_analysed(self, now: Overlay) -> bool:
        good = self._last_good
        if good is None or not (good.is_whole or self._covered.issuperset(self.lines)):
            return False
        then = good.overlay
        edited = now.contents.keys() | then.contents.keys()
        return then.base is self._disk and all(now.get(path) == then.get(path) for path in edited)

    def _judge(self, overlay: Overlay) -> None:
        good, earlier = self._last_good, self._earlier()
        # A file that is being typed in is no scratch file, to be taken for empty.
        overlay.untracked -= {path for path in self.lines if earlier.get(path) != overlay.get(path)}
        snapshot = self._state_of(overlay)
        for path, (line, error) in snapshot.scan.unreadable.items():  # taken for empty
            if not (good and path in good.scan.unreadable) and self._earlier_content(
                overlay, error
            ):
                raise SurfexError(error, path, line)
        in_open_files = [item.id for item in snapshot.scan.items() if item.file in self.lines]
        self._keep(
            Analysis(overlay, snapshot, judge_snapshot(snapshot, may_keep=True, also=in_open_files))
        )

    def _keep(self, analysis: Analysis) -> None:
        self._last_good, self._covered = analysis, set(self.lines)

    def _earlier(self) -> Overlay:
        return self._last_good.overlay if self._last_good else Overlay(self._disk, {})

    def _earlier_content(self, overlay: Overlay, error: str) -> dict[str, bytes | None]:
        """For a file that the error names, what it held when it could last be read."""
        good = self._earlier()
        named = [path for path in overlay if path in error and _names(error, path)]
        for path in sorted(named, key=error.index):
            if good.get(path) != overlay[path]:
                with suppress(SurfexError):  # it was changed on disk, and git never had that text
                    return {path: good.read(path) if path in good else None}
        return {}

    def _state_of(self, overlay: Overlay) -> ProjectSnapshot:
        snapshot = ProjectSnapshot(self._workspace, overlay, self._cache)
        snapshot.log_tip = self._log_tip
        return snapshot


def _names(error: str, path: str) -> bool:
    return bool(re.search(rf"(?<!\S){re.escape(path)}(?![\w./-])", error))


def _encoded(path: str, text: str) -> bytes:
    """The bytes that saving would give."""
    return text.encode(encoding_of(path, text.encode(errors="replace")), "replace")
