"""Tells whether a path is in a project, without the imports and the git call of `Workspace`."""

import os
from pathlib import Path


class ProjectRoots(dict[Path, Path | None]):
    """The folder of the nearest config at or above each path, within its repository."""

    def __missing__(self, path: Path) -> Path | None:
        root: Path | None
        if os.path.isfile(path / ".surfex.toml") or _has_our_table(path / "pyproject.toml"):
            root = path.resolve()
        elif path == path.parent or os.path.lexists(path / ".git"):
            root = None
        else:
            root = self[Path(os.path.normpath(path / ".."))]
        self[path] = root
        return root


def _has_our_table(pyproject: Path) -> bool:
    try:
        data = pyproject.read_bytes()
    except (OSError, ValueError):
        return False
    if b"surfex" not in data:
        return False
    from surfex.model.config import config_table
    from surfex.model.errors import SurfexError

    try:
        return config_table(pyproject.name, data) is not None
    except SurfexError:
        return True  # so that the scan reports it
