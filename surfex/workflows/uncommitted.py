"""Keeps the files that a recording saw, until a commit has them.

A test that is validated and then edited again has an old version that no commit holds.
"""

from collections.abc import Mapping
from contextlib import suppress

import msgspec
from msgspec import Struct

from surfex.engine.recorder import Recorder
from surfex.git import snapshots
from surfex.model.errors import SurfexError
from surfex.model.footprints import split_part
from surfex.model.ports import Snapshot
from surfex.workspace.cache import ReadOnlyCache
from surfex.workspace.project_snapshot import ProjectSnapshot

_KEPT = 16
_MOST_BYTES = 32 * 2**20


class _Saved(Struct):
    head: str | None
    files: dict[str, tuple[str, bytes]]  # those that differ from `head`: blob id and content
    deleted: list[str]


class PatchedSnapshot:
    """A snapshot, or none, with some files replaced or taken away."""

    def __init__(
        self, base: Snapshot | None, files: Mapping[str, tuple[str, bytes]], deleted: list[str]
    ) -> None:
        self._base, self._contents = base, files
        kept = {**(base.files if base else {}), **{path: it[0] for path, it in files.items()}}
        for path in deleted:
            kept.pop(path, None)
        self.files: Mapping[str, str] = kept

    def read(self, path: str) -> bytes:
        if path in self._contents or self._base is None:
            return self._contents[path][1]
        return self._base.read(path)


def keep_what_was_seen(snapshot: ProjectSnapshot, recorder: Recorder) -> None:
    validated = [
        each for each in recorder.entries if (each.op, each.type) == ("relate", "verifies")
    ]
    if not validated or not recorder.result.recording:
        return
    workspace, now = snapshot.workspace, snapshot.contents
    head = workspace.repo.head()
    then = snapshots.at(workspace.repo, head, workspace.prefix).files if head else {}
    paths = {*now.seen, *(split_part(part)[0] for each in validated for part in each.items)}
    paths.update(snapshots.PINS + pin for pin in snapshot.pins)
    changed = [path for path in paths if path in now and now[path] != then.get(path)]
    files = {path: (now[path], now.read(path)) for path in changed}
    data = msgspec.msgpack.encode(_Saved(head, files, [path for path in then if path not in now]))
    if len(data) > _MOST_BYTES:
        return
    with suppress(OSError):  # without it, an edit before the commit costs a question
        folder = workspace.data / "recorded"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / recorder.result.recording).write_bytes(data)
        for file in sorted(folder.iterdir(), key=lambda file: file.stat().st_mtime_ns)[:-_KEPT]:
            file.unlink()


def as_seen_by(snapshot: ProjectSnapshot, recording: str) -> ProjectSnapshot | None:
    workspace = snapshot.workspace
    try:
        data = (workspace.data / "recorded" / recording).read_bytes()
        saved = msgspec.msgpack.decode(data, type=_Saved)
        base = snapshots.at(workspace.repo, saved.head, workspace.prefix) if saved.head else None
    except (OSError, msgspec.DecodeError, SurfexError):
        return None
    contents = PatchedSnapshot(base, saved.files, saved.deleted)
    return ProjectSnapshot(workspace, contents, ReadOnlyCache(workspace.cache))
