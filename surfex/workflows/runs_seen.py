"""Whether a run has been stored since the runs were last looked through."""

import os
from contextlib import suppress

from surfex.workspace.workspace import Workspace

_NAME = "runs-seen"


def has_new_runs(workspace: Workspace) -> bool:
    stamp = _stamp(workspace)
    return bool(stamp) and stamp != workspace.cache.load(_NAME, str)


def note_runs_seen(workspace: Workspace) -> None:
    workspace.cache.store(_NAME, _stamp(workspace))


def _stamp(workspace: Workspace) -> str:
    """Changes when a run is stored, and costs far less than loading the runs."""
    with suppress(OSError):
        folder = workspace.data / "runs"
        return " ".join([str(folder.stat().st_mtime_ns), *sorted(os.listdir(folder))])
    return ""
