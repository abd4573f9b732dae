"""Checks a clone's set-up, without changing it or using the network."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from surfex.git import (
    all_pins,
    committing,
    keys,
    log,
    remotes,
    signers,
    sshkeys,
)
from surfex.git.remotes import Remote
from surfex.git.repo import Repo, branch_name
from surfex.model.commands import command, word
from surfex.model.errors import SurfexError
from surfex.model.team import SetupStep
from surfex.runs.process import run_program
from surfex.runs.python.command import pytest_command
from surfex.workflows.hook_setup import check_hooks
from surfex.workflows.log import LogTasks
from surfex.workflows.sharing import shares_as_branches
from surfex.workspace.workspace import Workspace

_INIT = command("init")
_OLDEST_PYTEST = 7
_SECONDS = 60


def examine(repo: Repo, workspaces: list[Workspace]) -> Iterator[SetupStep]:
    if not workspaces:
        yield SetupStep("config", "there is none here", "problem", _INIT)
    yield from map(_config, workspaces)
    yield from _key(repo, workspaces)
    yield from check_hooks(repo)
    yield from dict.fromkeys(map(_pytest, filter(_has_python_tests, workspaces)))
    for workspace in workspaces:
        yield from _view(workspace)
    for rank, name in enumerate(remotes.names(repo, pushing=True)):
        remote = replace(Remote.named(repo, name), as_branches=shares_as_branches(repo))
        yield _published(remote, pushed_to=rank == 0)


def _config(workspace: Workspace) -> SetupStep:
    where = workspace.prefix and f"{workspace.prefix}: "
    try:
        scan = workspace.worktree().scan
    except SurfexError as error:
        return SetupStep(
            "config", f"{where}{error}", "problem", "git surfex scan  # once it is edited"
        )
    found = f"spec units {len(scan.units):,}, code {len(scan.code):,}, tests {len(scan.tests):,}"
    return SetupStep("config", f"{where}{found}")


def _key(repo: Repo, workspaces: list[Workspace]) -> Iterator[SetupStep]:
    try:
        key = keys.signing_key(repo).public
    except SurfexError as error:
        yield SetupStep("key", str(error), "problem")
        return
    yield SetupStep("key", sshkeys.fingerprint(key))
    yield from (_signer(workspace, key) for workspace in workspaces)


def _signer(workspace: Workspace, key: str) -> SetupStep:
    file = workspace.prefix + signers.FILE
    try:
        listed = key in workspace.worktree().signers
    except SurfexError as error:
        return SetupStep("signer", str(error), "problem", f"$EDITOR {word(file)}")
    if listed:
        return SetupStep("signer", f"your key is in {file}")
    return SetupStep("signer", f"your key is not in {file}", "problem", _INIT)


def _has_python_tests(workspace: Workspace) -> bool:
    """True also of a project that has no test yet, since its first may be in Python."""
    with suppress(SurfexError):  # the config's step says why
        tests = workspace.worktree().scan.tests.values()
        return not tests or any(test.observed for test in tests)
    return True


def _pytest(workspace: Workspace) -> SetupStep:
    """Checks the pytest that `prove` would start, in an empty folder so as to load no conftest."""
    configured = None
    with suppress(SurfexError):  # the config's step says why
        configured = workspace.worktree().config.runners.get("python")
    pytest = pytest_command(workspace.root, configured)
    shown = " ".join(map(word, pytest))
    if configured:  # not started, as the user's command might change something
        if shutil.which(pytest[0]):
            return SetupStep("pytest", f"`runners.python` is {shown}")
        return SetupStep(
            "pytest", f"`runners.python` names {word(pytest[0])}: not found", "problem"
        )
    lines: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        run_program([*pytest, "-VV"], Path(folder), listener=lines.append, seconds=_SECONDS)
    version = re.search(r"pytest version ((\d+)[\w.]*)", said := "".join(lines))
    if not version or int(version[2]) < _OLDEST_PYTEST:
        cause = f"is {version[1]}, older than {_OLDEST_PYTEST}" if version else "does not run"
        repair = "python -m pip install --upgrade pytest  # in the project's environment"
        return SetupStep("pytest", f"{shown} {cause}", "problem", repair)
    if " surfex-" in said:
        return SetupStep("pytest", f"{shown} has Surfex, so every run of it is stored")
    return SetupStep(
        "pytest", f"runs of {shown} are stored only when `git surfex test` or `prove` starts them"
    )


def _view(workspace: Workspace) -> Iterator[SetupStep]:
    where = workspace.prefix and f"{workspace.prefix}: "
    try:
        count = LogTasks(workspace.root).verify().recordings
    except SurfexError as error:
        yield SetupStep("log", f"{where}{error}", "problem")
        return
    yield SetupStep("log", f"{where}all pinned recordings are fetched and verified: {count:,}")
    for path in committing.loose_pins(workspace.repo, workspace.prefix, workspace.worktree().pins):
        add = f"git add {word(str(workspace.repo.top / path))}"
        yield SetupStep("log", "a pin is not staged, so its recording does not count", "note", add)


def _published(remote: Remote, pushed_to: bool) -> SetupStep:
    """Whether the remote lacked any pinned recording when it was last fetched from or pushed to."""
    repo = remote.repo
    if only_here := set(log.recordings(repo, log.tip(repo))).difference(remote.recordings()):
        for ref, commit in remote.tracked().items():
            if only_here & _pinned(repo, commit):
                branch = f"{remote}/{branch_name(ref)}"
                # It names the branch, because the default, HEAD, may be private.
                push = command("push", str(remote), branch)
                message = f"{branch} pins recordings that were not seen on {remote}"
                return SetupStep("log", message, "problem", push)
        if pushed_to and (count := len(only_here & _pinned(repo, "HEAD"))):
            return SetupStep("log", f"unpublished until you push this branch: {count:,}", "note")
    return SetupStep("log", f"nothing is waiting to go to {remote}")


def _pinned(repo: Repo, commit: str) -> set[str]:
    with suppress(SurfexError):  # there is no commit yet, or a partial clone lacks its tree
        return all_pins.pins_at(repo, commit)
    return set()
