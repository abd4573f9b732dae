"""The demo's folder, with its own key and git config, and the edits and commands made in it."""

import os
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import entry_points
from pathlib import Path

from surfex.model.errors import SurfexError
from surfex.model.work import Scene


class DemoFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        programs = [sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0]))]
        plugins = entry_points(group="pytest11").names
        self._env = {
            **{k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "PYTEST_"))},
            "PATH": os.pathsep.join([*programs, os.environ.get("PATH", os.defpath)]),
            # Other plugins would slow each of the many runs, and could change what is printed.
            "PYTEST_ADDOPTS": " ".join(f"-p no:{name}" for name in sorted(plugins - {"surfex"})),
            "XDG_CONFIG_HOME": str(folder / ".git" / "demo-config"),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "PYTHONDONTWRITEBYTECODE": "1",  # a .pyc would miss an edit within the same second
        }

    def add(self, name: str, text: str) -> Iterator[Scene]:
        """Write at the end of a file."""
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.write(text)
        yield Scene("file", "\n".join([name, *(f"+ {line}" for line in text.strip().splitlines())]))

    def edit(self, name: str, old: str, new: str) -> Iterator[Scene]:
        path = self.folder / name
        path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
        yield Scene("file", f"{name}\n- {old}\n+ {new}")

    def run(self, command: str, exits: int = 0) -> Iterator[Scene]:
        """Show a command and its real output. The demo stops if the exit code is not `exits`."""
        yield Scene("command", command)
        result = subprocess.run(
            shlex.split(command),
            cwd=self.folder,
            env=self._env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
        if output := result.stdout.decode(errors="replace").rstrip():
            yield Scene("output", output)
        if result.returncode != exits:
            raise SurfexError(f"`{command}` exited with {result.returncode}, not with {exits}")
