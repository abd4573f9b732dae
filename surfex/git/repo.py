"""A repository, and the one place that starts git."""

import os
import signal
import subprocess
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from surfex.model.errors import SurfexError

# Git gives these to hooks relative to the directory that it starts them in.
_PATH_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")

_LOCK_SECONDS = 3  # how long another git may hold a lock before we give up


def run_git(
    cwd: Path,
    *args: str,
    input: bytes = b"",
    env: Mapping[str, str] | None = None,
    network: bool = False,
    detached: bool = False,
) -> subprocess.CompletedProcess[bytes]:
    """Run git in the C locale. It can reach a remote, even lazily, only with `network`."""
    environment = {
        **os.environ,
        **{name: os.path.abspath(path) for name in _PATH_VARIABLES if (path := os.getenv(name))},
        "LC_ALL": "C",
        "GIT_LITERAL_PATHSPECS": "1",
        "GIT_NO_REPLACE_OBJECTS": "1",
        "GIT_OPTIONAL_LOCKS": "0",
        **({} if network else {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}),
        **(env or {}),
    }
    try:
        return subprocess.run(
            ("git", *args),
            cwd=cwd,
            env=environment,
            input=input,
            capture_output=True,
            check=False,
            start_new_session=detached,
        )
    except OSError as error:
        raise SurfexError(f"cannot run git in {cwd}: {error.strerror}") from None


def complaint(result: subprocess.CompletedProcess[bytes]) -> str:
    said = result.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
    if not said and result.returncode < 0:
        return signal.strsignal(-result.returncode) or "killed"
    return said


@dataclass(frozen=True)
class Repo:
    top: Path
    git_dir: Path  # this worktree's own
    common_dir: Path  # shared by all worktrees
    objects: Path

    @classmethod
    def discover(cls, folder: Path) -> "Repo":
        asked = "--show-toplevel --git-dir --git-common-dir --git-path objects --show-object-format"
        result = run_git(folder, "rev-parse", "--path-format=absolute", *asked.split())
        if result.returncode:
            raise SurfexError(f"{folder}: {complaint(result)}")
        *paths, object_format = os.fsdecode(result.stdout).splitlines()
        if object_format != "sha1":
            raise SurfexError("this is a SHA-256 repository; Surfex supports only SHA-1 ones")
        return cls(*map(Path, paths))

    def git(
        self,
        *args: str,
        input: bytes = b"",
        env: Mapping[str, str] | None = None,
        network: bool = False,
    ) -> bytes:
        """The output of a git command that must succeed."""
        result = run_git(self.top, *args, input=input, env=env, network=network)
        if result.returncode:
            raise SurfexError(f"git {args[0]} failed: {complaint(result)}")
        return result.stdout

    def change(self, *args: str, input: bytes = b"") -> None:
        """Run a command that takes one of git's locks, waiting while another git holds it."""
        deadline = time.monotonic() + _LOCK_SECONDS
        # Detached, so that killing our process group does not leave the lock behind.
        while (result := run_git(self.top, *args, input=input, detached=True)).returncode:
            if b".lock': File exists" not in result.stderr or time.monotonic() > deadline:
                raise SurfexError(f"git {args[0]} failed: {complaint(result)}")
            time.sleep(0.02)

    def ask(self, *args: str) -> str | None:
        """The answer of a git command whose failure means "there is none"."""
        result = run_git(self.top, *args)
        return None if result.returncode else os.fsdecode(result.stdout).removesuffix("\n")

    def resolve(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--quiet", "--verify", "--end-of-options", revision)

    def commit(self, revision: str) -> str:
        """The commit that a user's revision names."""
        if id := self.resolve(f"{revision}^{{commit}}"):
            return id
        raise SurfexError(f"{revision!r} is not a commit in this repository")

    def head(self) -> str | None:
        return self.resolve("HEAD")

    def merge_heads(self) -> list[str]:
        """The commits being merged into HEAD, if a merge is under way."""
        try:
            return (self.git_dir / "MERGE_HEAD").read_text().split()  # a file under reftable too
        except FileNotFoundError:
            return []
