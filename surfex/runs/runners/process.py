"""Starting a configured program, with no shell."""

import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from surfex.model.errors import SurfexError
from surfex.workspace.root import Workspace


def run_program(
    workspace: Workspace,
    command: Sequence[str],
    folder: str = "",
    variables: Mapping[str, str] | None = None,
    listener: Callable[[str], None] | None = None,
) -> int:
    """Its exit code. A listener gets each line that it prints, in place of the terminal."""
    # Under a hook these point at our repository, and would mislead tests that make their own.
    local = workspace.repo.git("rev-parse", "--local-env-vars").decode().split()
    env = {name: value for name, value in os.environ.items() if name not in local}
    options: dict[str, Any] = {"cwd": workspace.root / folder, "env": {**env, **(variables or {})}}
    if listener:
        options |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    try:
        process = subprocess.Popen(command, encoding="utf-8", errors="replace", **options)
    except (OSError, ValueError) as error:
        raise SurfexError(f"cannot run {command[0]}: {error}") from None
    with process:
        while listener and process.stdout and (line := process.stdout.readline()):
            listener(line)
    return process.returncode


def show(output: str) -> None:
    print(output, end="", flush=True)
