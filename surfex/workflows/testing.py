"""Starts the project's tests."""

import os
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec

from surfex.engine import ids
from surfex.model.errors import SurfexError
from surfex.workspace.root import Workspace


def run_tests(workspace: Workspace, unit: str | None, deviations: bool) -> bool:
    """Run all the tests, or those of one unit, and say whether they passed."""
    state = workspace.worktree()
    installed = (sys.executable, "-m", "pytest") if find_spec("pytest") else ("pytest",)
    command = [*state.config.runners.get("python", installed)]
    if unit is not None:
        command.append(f"--verifies={ids.unit(state.scan, unit).id}")
    if deviations:
        command.append("--deviations")
    return start(workspace, command) == 0


def start(workspace: Workspace, command: Sequence[str]) -> int:
    """Run a configured program in the project's root, with no shell."""
    # Under a hook these point at our repository, and would mislead tests that make their own.
    local = workspace.repo.git("rev-parse", "--local-env-vars").decode().split()
    env = {name: value for name, value in os.environ.items() if name not in local}
    try:
        return subprocess.run(command, cwd=workspace.root, env=env, check=False).returncode
    except (OSError, ValueError) as error:
        raise SurfexError(f"cannot run {command[0]}: {error}") from None
