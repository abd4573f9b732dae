"""Whether any of the project's files changed while the tests ran."""

import os
import time
from collections.abc import Collection, Iterable
from pathlib import Path

from surfex.model.footprints import EXISTS, split_part
from surfex.model.runs import Result
from surfex.workspace.project_snapshot import ProjectSnapshot


def why_edited(
    then: ProjectSnapshot,
    root: Path,
    since_ns: int,
    results: Iterable[Result],
    loaded: Iterable[str],
    written: Collection[str] = (),
) -> str:
    """Why a run is void, if a file changed after it was scanned.

    A file that was edited and then put back counts too, if the run `loaded` it or has it in a
    footprint: the run may have read the edited text. Files that the tests have `written` don't.
    """
    parts: set[str] = set()
    for result in results:
        parts.update(result.footprint, result.expected)
    data = {path for path, name in map(split_part, parts) if name != EXISTS}.difference(written)
    read = data.union(loaded).intersection(then.contents)
    paths = {path for path in read if _written_since(root / path, since_ns)}
    if not paths and root == then.workspace.root.resolve():
        paths = _differing(then, read, set(written))
    return f"{min(paths)} changed while the tests ran: run them again" if paths else ""


def _differing(then: ProjectSnapshot, read: set[str], written: set[str]) -> set[str]:
    now = then.workspace.worktree()
    before, after = then.contents, now.contents
    chosen = then.tree.selection
    outputs = written.difference(chosen.sources, chosen.code, chosen.tests)
    paths = {path for path in (before.seen | read) - outputs if before.get(path) != after.get(path)}
    if not paths and set(after).difference(before):
        chosen = now.tree.selection
        paths = {*chosen.sources, *chosen.code, *chosen.tests, *chosen.files}.difference(before)
    return paths


def _written_since(file: Path, start_ns: int) -> bool:
    try:
        return start_ns < os.stat(file).st_mtime_ns <= time.time_ns()
    except FileNotFoundError:
        return False  # outside a sparse checkout; a deletion shows in the snapshot
    except OSError:
        return True
