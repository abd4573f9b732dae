"""Writes Surfex's own tracked files, to the worktree and the index together."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from surfex.git.repo import Repo, fields
from surfex.git.snapshots import FOLDER
from surfex.model.errors import SurfexError

_PENDING = "surfex-pending"


def stage(
    repo: Repo, prefix: str, files: Mapping[str, bytes], removed: Collection[str] = ()
) -> None:
    """Add and remove files in one change of the index. If that fails, new files go again.

    Files are written first and deleted last: `git commit -a` would drop a staged file that a
    crash had left off the disk.
    """
    root = repo.top / prefix
    _refuse_links(root, [*files, *removed])
    provisional = _is_provisional()
    new = [path for path in files if not os.path.lexists(root / path)]
    try:
        for path, data in files.items():
            _write(root, path, data)
        if provisional:
            _note_pending(repo, [prefix + path for path in (*new, *removed)])
        _update_index(repo, prefix, files, removed)
    except SurfexError:
        _delete(root, new)
        raise
    if not provisional:
        _delete(root, removed)


def is_partial_commit() -> bool:
    """For `git commit PATH` alone, git hands its hooks an index of this name."""
    return os.path.basename(os.getenv("GIT_INDEX_FILE", "")).startswith("next-index")


def delete_leftovers(repo: Repo) -> None:
    """Once a commit is made or given up, delete the pending files that the index does not have."""
    journal = repo.git_dir / _PENDING
    if journal.exists():
        pending = fields(journal.read_bytes())
        real = {"GIT_INDEX_FILE": str(repo.git_dir / "index")}
        kept = fields(repo.git("ls-files", "-z", "--", *pending, env=real)) if pending else []
        _delete(repo.top, set(pending) - set(kept))
        journal.unlink()


def _is_provisional() -> bool:
    """Whether the index is a temporary one, as under `git commit -a` or `git commit PATH`.


    Git drops it if the commit is given up. The old index then needs its files again, so none is
    deleted until `delete_leftovers`.
    """
    return os.getenv("GIT_INDEX_FILE", "").endswith(".lock")


def _note_pending(repo: Repo, paths: list[str]) -> None:
    with (repo.git_dir / _PENDING).open("ab") as journal:
        journal.write(os.fsencode("".join(f"{path}\0" for path in paths)))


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
    update, info = ("update-index", "--add", "-z", "--index-info"), os.fsencode("".join(lines))
    repo.change(*update, input=info)
    if is_partial_commit() and (next_real := repo.git_dir / "index.lock").exists():
        # It becomes the real index if the commit is made, just as the one that `-a` hands us does.
        repo.change(*update, input=info, env={"GIT_INDEX_FILE": str(next_real)})


def _store(repo: Repo, prefix: str, paths: Collection[str]) -> list[str]:
    files = [prefix + path for path in paths]
    return repo.change("hash-object", "-w", "--", *files).decode().split()
