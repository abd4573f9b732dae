"""Installs, removes and checks the hooks, and says what is left for the user to do."""

from surfex.git.hooks import HookFolder, lines_to_add
from surfex.git.repo import Repo
from surfex.model.commands import command
from surfex.model.team import HOOKS, SetupStep

_INSTALL = command("hooks", "install")
_ESSENTIAL = ("pre-commit", "pre-push")  # the others only write notes and report


def install_hooks(repo: Repo) -> list[SetupStep]:
    folder = HookFolder.of(repo)
    if not folder.private:
        return _steps_by_hand(folder) or [SetupStep("hooks", f"those in {folder.path} call Surfex")]
    displaced = [
        SetupStep("hooks", f"your {name} hook still runs, from {folder.chained / name}")
        for name in folder.install()
    ]
    return [SetupStep("hooks", f"installed {', '.join(HOOKS)}"), *displaced]


def add_to_husky(repo: Repo) -> list[SetupStep]:
    """husky's scripts are tracked, so only `hooks install` edits them, and `init` does not."""
    folder = HookFolder.of(repo)
    if not folder.is_huskys:
        return []
    idle = [name for name in HOOKS if not folder.caller_of(name)]
    for name in idle:
        folder.add_lines(name)
    message = f"added Surfex to {', '.join(idle)} in {folder.path.parent}: commit that"
    return [SetupStep("hooks", message)] if idle else []


def displacement(repo: Repo) -> list[str]:
    """A warning if the hooks were installed, and `core.hooksPath` has since led git elsewhere."""
    if not HookFolder.usual(repo).caller_of("pre-commit"):
        return []
    folder = HookFolder.of(repo)
    if folder.caller_of("pre-commit"):
        return []
    return [f"Commits are not checked, as git now runs the hooks in {folder.path}: {_INSTALL}"]


def uninstall_hooks(repo: Repo) -> list[SetupStep]:
    active = HookFolder.of(repo)
    # Ours may lie idle in the usual folder, if core.hooksPath was set after they went in.
    folders = {active, HookFolder.usual(repo)}
    removed = [name for folder in folders if folder.private for name in folder.uninstall()]
    left = [
        SetupStep("hooks", f"Surfex did not write {file}: remove the lines that call it", "note")
        for file in dict.fromkeys(filter(None, map(active.caller_of, HOOKS)))
    ]
    return [SetupStep("hooks", f"removed {', '.join(removed) or 'none'}"), *left]


def check_hooks(repo: Repo) -> list[SetupStep]:
    folder = HookFolder.of(repo)
    idle = [name for name in HOOKS if not folder.caller_of(name)]
    if idle and not folder.private:
        return _steps_by_hand(folder)
    if not folder.finds_surfex():
        return [SetupStep("hooks", "the Surfex that installed them has moved", "problem", _INSTALL)]
    if not idle:
        return [SetupStep("hooks", f"all call Surfex, in {folder.path}")]
    message = f"Surfex is not run by {', '.join(idle)}"
    by_framework = folder.caller_of("pre-commit") == folder.pre_commit_config
    is_harmless = by_framework and set(idle).isdisjoint(_ESSENTIAL)
    return [SetupStep("hooks", message, "note" if is_harmless else "problem", _INSTALL)]


def _steps_by_hand(folder: HookFolder) -> list[SetupStep]:
    """What the user must add, where the hooks are in a tracked or shared folder."""
    idle = [name for name in HOOKS if not folder.caller_of(name)]
    if idle and folder.is_huskys:
        message = f"git runs husky's hooks, and Surfex is not in {', '.join(idle)}"
        return [SetupStep("hooks", message, "problem", _INSTALL)]
    steps = []
    for name in idle:
        script = folder.script(name)
        how = "add at the top of" if script.exists() else "make an executable `sh` script,"
        message = f"git runs your own hooks (core.hooksPath); {how} {script}:"
        steps.append(SetupStep("hooks", message, "problem", lines_to_add(name)))
    return steps
