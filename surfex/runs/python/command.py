"""Finds the project's own pytest."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

_ENVIRONMENT_FOLDERS = (".venv", "venv", "env", ".env")


def pytest_command(root: Path, configured: Sequence[str] | None) -> list[str]:
    """`runners.python`, or else the pytest of the active environment, the project's or ours."""
    if configured:
        program, *arguments = configured
        is_in_project = os.path.dirname(program) and (root / program).exists()
        return [str(root / program) if is_in_project else program, *arguments]
    folders = [os.environ.get("VIRTUAL_ENV"), *(root / name for name in _ENVIRONMENT_FOLDERS)]
    # Conda's base environment is active in every shell, so a project's own comes before it.
    is_base = os.environ.get("CONDA_DEFAULT_ENV") == "base"
    folders.insert(len(folders) if is_base else 1, os.environ.get("CONDA_PREFIX"))
    for folder in filter(None, folders):
        for python in ("bin/python", "Scripts/python.exe", "python.exe"):
            if os.path.isfile(Path(folder, python)):
                return [str(Path(folder, python)), "-m", "pytest"]
    script = shutil.which("pytest")
    if script and Path(script).parent != Path(sys.executable).parent:
        return [script]
    return [sys.executable, "-m", "pytest"]
