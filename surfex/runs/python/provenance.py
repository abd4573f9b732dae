"""Whether the code that ran is the code that was scanned."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from surfex.runs.observe.scope import installed_as
from surfex.runs.python.events import Events
from surfex.runs.python.paths import PythonProject


def why_other_code(project: PythonProject, events: Events) -> str:
    return min(_imported_from_elsewhere(project, events), default="") or min(
        _stale(project, events), default=""
    )


def _imported_from_elsewhere(project: PythonProject, events: Events) -> Iterator[str]:
    for name, file in events.modules:
        path = project.python.modules.get(name)
        is_source = file.endswith(".py")  # a compiled module may be built from one of that name
        if path is None or not is_source or name.partition(".")[0] in sys.stdlib_module_names:
            continue
        if installed_as(os.path.realpath(file)):
            if not _same_bytes(Path(file), project.root / path):
                yield f"{name} was imported from {file}, which differs from {path}: reinstall it"
        elif project.path_of(file) not in project.snapshot.contents:
            yield (
                f"{name} was imported from {file}, not from {project.root / path}: "
                "install this worktree, or put it first on the import path"
            )


def _same_bytes(one: Path, other: Path) -> bool:
    try:
        return one.read_bytes() == other.read_bytes()
    except OSError:
        return False


def _stale(project: PythonProject, events: Events) -> Iterator[str]:
    for file, (pyc, is_removed) in events.stale.items():
        if (path := project.path_of(file)) not in project.snapshot.contents:
            continue
        if is_removed:
            yield f"{path} ran from stale bytecode, now removed: run the tests again"
        else:
            yield f"{path} ran from stale bytecode: remove {pyc} and run the tests again"
