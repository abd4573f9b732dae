"""Whether the sources stood still while the tests ran."""

import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from surfex.workspace.state import State


def edits(then: State, loaded: Iterable[str], since_ns: int) -> Iterator[str]:
    """Why a run is void, for each file that changed after it was scanned.

    `loaded` are the paths that the run read: an edit that was undone may still be what it got.
    """
    now = then.workspace.worktree()
    before, after = then.snapshot, now.snapshot
    paths = {path for path in [*before.seen] if before.get(path) != after.get(path)}
    if not paths and set(after).difference(before):
        chosen = now.tree.selection
        paths = {*chosen.sources, *chosen.code, *chosen.tests}.difference(before)
    paths.update(path for path in loaded if _written_since(then.workspace.root / path, since_ns))
    return (f"{path} changed while the tests ran: run them again" for path in paths)


def _written_since(file: Path, start_ns: int) -> bool:
    try:
        return start_ns < os.stat(file).st_mtime_ns <= time.time_ns()
    except OSError:
        return True
