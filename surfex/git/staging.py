"""Writes Surfex's own tracked files, to the worktree and the index together."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from surfex.git.repo import Repo
from surfex.git.snapshots import FOLDER
from surfex.model.errors import SurfexError


def stage(
    repo: Repo, prefix: str, files: Mapping[str, bytes], removed: Collection[str] = ()
) -> None:
    """Add and remove files in one change of the index. If that fails, new files go again.

    Files are written first and deleted last: `git commit -a` would drop a staged file that a
    crash had left off the disk.
    """
    root = repo.top / prefix
    _refuse_links(root, [*files, *removed])
    new = [path for path in files if not os.path.lexists(root / path)]
    try:
        for path, data in files.items():
            _write(root, path, data)
        _update_index(repo, prefix, files, removed)
    except SurfexError:
        _delete(root, new)
        raise
    _delete(root, removed)


def _refuse_links(root: Path, paths: list[str]) -> None:
    for folder in map(Path, {os.path.dirname(path) for path in paths}):
        for step in (folder, *folder.parents[:-1]):
            if (root / step).is_symlink():
                raise SurfexError(f"{root / step} is a symbolic link: replace it with a folder")


def _write(root: Path, path: str, data: bytes) -> None:
    partial = root / FOLDER / "partial"
    try:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)
        partial.write_bytes(data)
        partial.replace(root / path)
    except OSError as error:
        _delete(partial.parent, [partial.name])
        raise SurfexError(f"cannot write {root / path}: {error.strerror}") from None


def _delete(root: Path, paths: Collection[str]) -> None:
    for path in paths:
        with suppress(OSError):
            (root / path).unlink()


def _update_index(
    repo: Repo, prefix: str, added: Collection[str], removed: Collection[str]
) -> None:
    """By blob id, because `git add` refuses what is ignored or outside a sparse cone."""
    blobs = _store(repo, prefix, added) if added else []
    lines = [
        *(f"100644 {blob}\t{prefix}{path}\0" for path, blob in zip(added, blobs, strict=True)),
        *(f"0 {'0' * 40}\t{prefix}{path}\0" for path in removed),
    ]
    repo.change("update-index", "--add", "-z", "--index-info", input=os.fsencode("".join(lines)))


def _store(repo: Repo, prefix: str, paths: Collection[str]) -> list[str]:
    files = [prefix + path for path in paths]
    return repo.change("hash-object", "-w", "--", *files).decode().split()
