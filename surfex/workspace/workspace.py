"""One project in one worktree: where it is, its caches, and its snapshots."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from hashlib import sha256
from os import fsencode
from pathlib import Path

from surfex.git import history, pins, snapshots
from surfex.git.repo import Repo
from surfex.model.config import CONFIG_FILE, PYPROJECT, config_table
from surfex.model.errors import SurfexError
from surfex.workspace.cache import DiskCache
from surfex.workspace.project_snapshot import ProjectSnapshot


class Workspace:
    """One project: the folder of a config, in one worktree."""

    def __init__(self, repo: Repo, prefix: str, ignored_pins: Collection[str] = ()) -> None:
        self.ignored_pins = ignored_pins  # left out of every snapshot
        self.repo = repo
        self.prefix = prefix  # "" or "sub/dir/"
        self.root = repo.top / prefix

    @classmethod
    def find(cls, folder: Path) -> Workspace | None:
        """The nearest project at or above a folder."""
        repo = Repo.discover(folder)
        here = folder.resolve()
        for root in (here, *here.parents):
            if root.is_relative_to(repo.top) and _is_root(root):
                return cls(repo, "".join(f"{part}/" for part in root.relative_to(repo.top).parts))
        return None

    @classmethod
    def open(cls, folder: Path) -> Workspace:
        if found := cls.find(folder):
            return found
        roots = ", ".join(workspace.prefix or "." for workspace in cls.every(Repo.discover(folder)))
        remedy = f"the index has projects in {roots}" if roots else "run `git surfex init`"
        raise SurfexError(f"no {CONFIG_FILE} or [tool.surfex] at or above {folder}: {remedy}")

    @classmethod
    def every(cls, repo: Repo, commit: str | None = None) -> list[Workspace]:
        """The projects in the index or a commit, counting one whose pins have lost their config."""
        marks = (CONFIG_FILE, PYPROJECT, f"{snapshots.FOLDER}allowed_signers", f"{snapshots.PINS}*")
        prefixes, enrolled = set(), set()
        for path in history.paths_matching(repo, [f"**/{mark}" for mark in marks], commit):
            prefix, _, rest = path.rpartition(".surfex")
            if path.endswith(PYPROJECT):
                if config_table(path, history.file_content(repo, path, commit)) is not None:
                    prefixes.add(path.removesuffix(PYPROJECT))
            elif rest == "/allowed_signers":
                enrolled.add(prefix)
            else:
                prefixes.add(prefix)
        found: list[Workspace] = []
        for prefix in sorted(prefixes):
            if prefix in enrolled or not any(outer._excludes(prefix, commit) for outer in found):
                found.append(cls(repo, prefix))
        return found

    def _excludes(self, prefix: str, commit: str | None) -> bool:
        """An excluded config that has no signers is a test's data, not a project."""
        if not prefix.startswith(self.prefix):
            return False
        inner = prefix.removeprefix(self.prefix)
        excluded = (self.at(commit) if commit else self.staged()).tree.selection.excluded
        return inner + CONFIG_FILE in excluded or inner + PYPROJECT in excluded

    @cached_property
    def data(self) -> Path:
        """Where this project's caches and runs are kept."""
        name = sha256(fsencode(self.prefix)).hexdigest()[:12] if self.prefix else "root"
        return self.repo.git_dir / "surfex" / name

    @cached_property
    def _cache_home(self) -> Path:
        return self.data

    @cached_property
    def cache(self) -> DiskCache:
        return DiskCache(self._cache_home / "cache")

    @cached_property
    def past_cache(self) -> DiskCache:
        """For commits, so that scanning one does not replace the worktree's cached scan."""
        return DiskCache(self._cache_home / "cache-past", fallback=self.cache)

    @contextmanager
    def with_empty_caches(self) -> Iterator[Workspace]:
        """The same project, with caches that last only for the block."""
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(prefix="surfex-", ignore_cleanup_errors=True) as folder:
            other = Workspace(self.repo, self.prefix, self.ignored_pins)
            other._cache_home = Path(folder)
            yield other

    def worktree(self) -> ProjectSnapshot:
        return ProjectSnapshot(
            self, snapshots.worktree(self.repo, self.prefix).without_pins(self.ignored_pins)
        )

    def staged(self) -> ProjectSnapshot:
        return ProjectSnapshot(
            self, snapshots.staged(self.repo, self.prefix).without_pins(self.ignored_pins)
        )

    def at(self, revision: str) -> ProjectSnapshot:
        snapshot = snapshots.at(self.repo, revision, self.prefix)
        return ProjectSnapshot(self, snapshot.without_pins(self.ignored_pins), self.past_cache)

    def without_unavailable(self) -> Workspace:
        """A workspace that ignores the committed pins whose recordings the last fetch lacked."""
        unavailable = pins.unavailable(self.repo, self.prefix)
        return Workspace(self.repo, self.prefix, unavailable) if unavailable else self


def _is_root(folder: Path) -> bool:
    if (folder / CONFIG_FILE).is_file():
        return True
    shared = folder / PYPROJECT
    return shared.is_file() and config_table(str(shared), shared.read_bytes()) is not None
