"""Whether the code that ran is the code that was scanned."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from surfex.runs.edits import edits
from surfex.runs.observe.caches import attribute_of
from surfex.runs.observe.tracer import OwnFiles, installed_as
from surfex.runs.plugin.bytecode import stale_bytecode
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
    own, scanned = OwnFiles([*project.packages]), project.state.snapshot.seen
    paths = {
        file: path
        for file in {file for _, file in loaded}.union(files)
        if own[file] and (path := project.path_of(file)) and path in scanned
    }
    return (
        min(edits(project.state, paths.values(), project.scanned_at), default="")
        or min(_strangers(project, loaded), default="")
        or min(_stale(paths), default="")
    )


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


def _stale(paths: dict[str, str]) -> Iterator[str]:
    for file, path in paths.items():
        for pyc in stale_bytecode(Path(file)):
            try:
                pyc.unlink()  # it is only a cache, and would void every run until the next edit
                yield f"{path} ran from stale bytecode, now removed: run the tests again"
            except OSError:
                yield f"{path} ran from stale bytecode: remove {pyc} and run the tests again"
