"""Whether the code that ran is the code that was scanned."""

import marshal
import os
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path

import pytest

from surfex.runs.observe.caches import attribute_of
from surfex.runs.observe.tracer import OwnFiles, installed_as
from surfex.runs.plugin.projects import Project

Loaded = set[tuple[str, str]]  # the names and files of modules


def loaded_modules() -> Loaded:
    return {
        (name, file)
        for name, module in sys.modules.copy().items()
        if (file := attribute_of(module, "__file__")) and attribute_of(module, "__name__") == name
    }


def why_void(project: Project, loaded: Loaded, files: Iterable[str]) -> str:
    """Why the run proves nothing, if it doesn't. `files` are any others whose code ran."""
    scanned = project.state.snapshot.seen
    own = OwnFiles([*project.packages])
    files = {file for _, file in loaded}.union(files)
    ours = {file for file in files if own[file] and project.path_of(file) in scanned}
    for reasons in (_edits(project, ours), _strangers(project, loaded), _stale(project, ours)):
        if reason := min(reasons, default=""):
            return reason
    return ""


def _edits(project: Project, files: set[str]) -> Iterator[str]:
    then, now = project.state, project.workspace.worktree()
    paths = {p for p in [*then.snapshot.seen] if then.snapshot.get(p) != now.snapshot.get(p)}
    if not paths and set(now.snapshot).difference(then.snapshot):
        chosen = now.tree.selection
        paths = {*chosen.sources, *chosen.code, *chosen.tests}.difference(then.snapshot)
    # An edit that was undone again may still be what was imported.
    paths.update(project.path_of(f) or f for f in files if _written_since(f, project.scanned_at))
    return (f"{path} changed while the tests ran: run them again" for path in paths)


def _written_since(file: str, start: int) -> bool:
    try:
        return start < os.stat(file).st_mtime_ns <= time.time_ns()
    except OSError:
        return True


def _strangers(project: Project, loaded: Loaded) -> Iterator[str]:
    for name, file in loaded:
        path = project.python.modules.get(name)
        if path is None or name.partition(".")[0] in sys.stdlib_module_names:
            continue
        if installed_as(os.path.realpath(file)):
            if not _same_bytes(Path(file), project.root / path):
                yield f"{name} was imported from {file}, which differs from {path}: reinstall it"
        elif project.path_of(file) not in project.state.snapshot:
            yield (
                f"{name} was imported from {file}, not from {project.root / path}: "
                "install this worktree, or put it first on the import path"
            )


def _same_bytes(one: Path, other: Path) -> bool:
    try:
        return one.read_bytes() == other.read_bytes()
    except OSError:
        return False


def _stale(project: Project, files: set[str]) -> Iterator[str]:
    """Python trusts a .pyc whose source still has the same size and the same second."""
    for source in map(Path, files):
        plain = Path(cache_from_source(str(source)))
        rewritten = plain.with_name(f"{plain.stem}-pytest-{pytest.__version__}.pyc")
        for pyc in (plain, rewritten):
            with suppress(OSError):
                if _is_stale(source, pyc, pyc is plain):
                    path = project.path_of(str(source))
                    yield f"{path} ran from stale bytecode{_removal(pyc)} run the tests again"


def _removal(pyc: Path) -> str:
    """It would stay in use until the source's next edit, and it is only a cache."""
    try:
        pyc.unlink()
    except OSError:
        return f": remove {pyc} and"
    return ", now removed:"


def _is_stale(source: Path, pyc: Path, comparable: bool) -> bool:
    compiled, written = pyc.stat(), source.stat()
    if written.st_ctime_ns < compiled.st_mtime_ns:
        return False
    data = pyc.read_bytes()
    stamp = (int(written.st_mtime), written.st_size)
    by_time = bytes(4) + b"".join((field & 0xFFFFFFFF).to_bytes(4, "little") for field in stamp)
    unchecked = (1).to_bytes(4, "little")
    if not data.startswith((MAGIC_NUMBER + by_time, MAGIC_NUMBER + unchecked)):
        return False  # Python will not have used it, or has checked it by content
    if not comparable:
        return written.st_mtime_ns > compiled.st_mtime_ns
    with warnings.catch_warnings(action="ignore"):
        fresh = compile(source.read_bytes(), source, "exec", dont_inherit=True)
    return bool(fresh != marshal.loads(data[16:]))
