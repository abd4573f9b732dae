"""A repository, and the one place that starts git."""

import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from msgspec import Struct

from surfex.model.errors import SurfexError

GitResult = subprocess.CompletedProcess[bytes]

GLOBS = {"GIT_LITERAL_PATHSPECS": "0"}  # for a command whose paths are patterns

_BRANCHES = "refs/heads/"

# Git reads these relative to the folder that it starts in, which we change, so we make them
# absolute. GIT_INDEX_FILE needs no such care: git reads it relative to the top of the worktree.
_PATH_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE")

_RETRY_SECONDS = 3  # how long to wait for a lock that another git holds
_WORTH_RETRYING = re.compile(
    rb"\.lock': File exists"
    rb"|cannot lock references"  # reftable's way to say the same
    rb"|unable to create temporary file: No such file"  # gc removed an empty folder of objects
)


def run_git(
    cwd: Path,
    *args: str,
    input: bytes = b"",
    env: Mapping[str, str] | None = None,
    network: bool = False,
    detached: bool = False,
) -> GitResult:
    """Run git in the C locale. It can reach a remote, even lazily, only with `network`."""
    return _finish(start_git(cwd, args, env, network, detached), input)


def start_git(
    cwd: Path,
    args: Sequence[str],
    env: Mapping[str, str] | None = None,
    network: bool = False,
    detached: bool = False,
    stderr: int = subprocess.PIPE,
) -> subprocess.Popen[bytes]:
    environment = {
        **os.environ,
        **{name: os.path.abspath(path) for name in _PATH_VARIABLES if (path := os.getenv(name))},
        "LC_ALL": "C",
        "GIT_LITERAL_PATHSPECS": "1",
        "GIT_NO_REPLACE_OBJECTS": "1",
        "GIT_OPTIONAL_LOCKS": "0",
        **({} if network else {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}),
        **(env or {}),
    }
    try:
        return subprocess.Popen(
            ("git", *args),
            cwd=cwd,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=detached,
            restore_signals=False,  # or a file-size limit would kill git, leaving its lock behind
        )
    except OSError as error:
        raise SurfexError(f"cannot run git in {cwd}: {error.strerror}") from None
    except ValueError as error:
        raise SurfexError(f"cannot give git {args[-1]!r}: {error}") from None


def _finish(process: subprocess.Popen[bytes], input: bytes = b"") -> GitResult:
    with process:
        stdout, stderr = process.communicate(input)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def _output(result: GitResult) -> bytes:
    if result.returncode:
        name = result.args[3 if result.args[1] == "-c" else 1]
        raise SurfexError(f"git {name} failed: {complaint(result)}")
    return result.stdout


def fields(output: bytes) -> list[str]:
    """What a command printed under `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def complaint(result: GitResult) -> str:
    """Why a program failed, in its own words."""
    said = result.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
    said = said.replace("\t", "    ")  # git indents commands so, and we show a tab as an escape
    if not said and result.returncode < 0:
        return signal.strsignal(-result.returncode) or "killed"
    return said


@cache
def repository_variables() -> frozenset[str]:
    """The environment variables, such as GIT_DIR, by which git points a hook at its repository."""
    listed = run_git(Path(sys.prefix), "rev-parse", "--local-env-vars")
    return frozenset(listed.stdout.decode().split())


def branch_ref(name: str) -> str:
    return _BRANCHES + name


def branch_name(ref: str) -> str:
    return ref.removeprefix(_BRANCHES)


def _top_for_git_dir(folder: Path) -> Path:
    """The top of the worktree that GIT_DIR belongs to, or else the folder itself.

    A linked worktree's hooks get GIT_DIR without GIT_WORK_TREE, and git then takes whatever folder
    it starts in for the top.
    """
    if (git_dir := os.getenv("GIT_DIR")) and not os.getenv("GIT_WORK_TREE"):
        for top in (folder.resolve(), *folder.resolve().parents):
            if (top / ".git").exists():
                own = run_git(top, "rev-parse", "--resolve-git-dir", ".git").stdout.rstrip(b"\n")
                if (top / os.fsdecode(own)).resolve() == Path(git_dir).resolve():
                    return top
    return folder


class Repo(Struct, frozen=True):
    top: Path
    git_dir: Path  # this worktree's own
    common_dir: Path  # shared by all worktrees

    @classmethod
    def discover(cls, folder: Path) -> "Repo":
        asked = "--show-toplevel --git-dir --git-common-dir --show-object-format"
        start = _top_for_git_dir(folder)
        result = run_git(start, "rev-parse", "--path-format=absolute", *asked.split())
        if result.returncode:
            raise SurfexError(f"{folder}: {complaint(result)}")
        *paths, object_format = os.fsdecode(result.stdout).removesuffix("\n").split("\n")
        if len(paths) != 3:
            raise SurfexError(f"{str(folder)!r}: the repository's path has a line break in it")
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
        return _output(run_git(self.top, *args, input=input, env=env, network=network))

    def together(self, *commands: Sequence[str], env: Mapping[str, str]) -> list[bytes]:
        """The outputs of git commands that run at the same time."""
        started = [start_git(self.top, command, env) for command in commands]
        results = [_finish(process) for process in started]
        return [_output(result) for result in results]

    def change(self, *args: str, input: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        """Run a command that writes, trying again while another git holds its lock."""
        deadline = time.monotonic() + _RETRY_SECONDS
        # Detached, so that killing our process group does not leave a lock behind.
        while (result := run_git(self.top, *args, input=input, env=env, detached=True)).returncode:
            if not _WORTH_RETRYING.search(result.stderr) or time.monotonic() > deadline:
                break
            time.sleep(0.02)
        return _output(result)

    def swap(self, ref: str, old: str | None, new: str) -> bool:
        """Move a ref from the tip that was read. False if someone else moved it first."""
        try:
            self.change("update-ref", ref, new, old or "")
        except SurfexError:
            if self.resolve(ref) == old:
                raise
            return False
        return True

    def ask(self, *args: str) -> str | None:
        """The answer of a git command whose failure means "there is none"."""
        result = run_git(self.top, *args)
        return None if result.returncode else os.fsdecode(result.stdout).removesuffix("\n")

    def is_switched_on(self, key: str) -> bool:
        """Whether this clone's own config file, and nothing that it includes, sets a key true."""
        return self.ask("config", "--local", "--no-includes", "--type=bool", key) == "true"

    def resolve(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--quiet", "--verify", "--end-of-options", revision)

    def find_commit(self, revision: str) -> str | None:
        return self.resolve(f"{revision}^{{commit}}")

    def commit(self, revision: str) -> str:
        """The commit that a user's revision names."""
        if id := self.find_commit(revision):
            return id
        raise SurfexError(f"{revision!r} is not a commit in this repository")

    def head(self) -> str | None:
        return self.resolve("HEAD")

    def is_ancestor(self, earlier: str, later: str) -> bool:
        """A commit counts as its own ancestor. False if either is not here."""
        return (
            earlier == later or self.ask("merge-base", "--is-ancestor", earlier, later) is not None
        )

    def merge_base(self, first: str, second: str) -> str | None:
        return self.ask("merge-base", first, second)

    def merge_bases(self, revision: str, other: str | None = None) -> list[str]:
        """Those of a revision and `other`, which defaults to the next commit's parents."""
        parents = (other,) if other else ("HEAD", *self.merge_heads())
        if bases := self.ask("merge-base", "--all", self.commit(revision), *parents):
            return bases.split()
        raise SurfexError(
            f"{revision!r} and {other or 'HEAD'} have no commit in common here: "
            "in a shallow clone, run `git fetch --unshallow`"
        )

    def merge_heads(self) -> list[str]:
        """The commits being merged into HEAD, if a merge is under way."""
        try:
            return (self.git_dir / "MERGE_HEAD").read_text().split()  # a file under reftable too
        except FileNotFoundError:
            return []

    def is_rebasing(self) -> bool:
        return any((self.git_dir / name).is_dir() for name in ("rebase-merge", "rebase-apply"))

    def replayed(self) -> str | None:
        """The commit that a rebase or a cherry-pick is applying."""
        return self.resolve("REBASE_HEAD" if self.is_rebasing() else "CHERRY_PICK_HEAD")
