"""Completion, by pressing Tab in real shells."""

import os
import pty
import select
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.recipes import RECV

GIT_COMPLETION = Path("/usr/share/bash-completion/completions/git")
SPACED = "spec.md#Messaging/It's big & slow"
SHELLS = {
    "bash": (("bash", "--norc", "--noprofile", "-i"), f"source {GIT_COMPLETION}"),
    "zsh": (("zsh", "-f", "-i"), "autoload -U compinit; compinit -u -D"),
}
TYPED = {
    "git surfex expla\t": ["surfex", "explain"],
    "git surfex status --no-m\t--format sa\t": [
        "surfex",
        "status",
        "--no-marks",
        "--format",
        "sarif",
    ],
    "surfex status --format=mar\t": ["status", "--format=markdown"],
    "git surfex validate tests/test_wren.py::test_r\t": ["surfex", "validate", RECV],
    "surfex review spec.md#rec\t": ["review", "spec.md#receiving"],
    "surfex explain code:wren.m\t": ["explain", "code:wren.max_len"],
    "surfex mark spec.md#Messaging/I\t": ["mark", SPACED],
    "surfex mark \"spec.md#Messaging/It's b\t": ["mark", SPACED],
    "surfex report -o pypro\t": ["report", "-o", "pyproject.toml"],
}


@contextmanager
def terminal(repo, command):
    """Gives a function that types a line, and returns what is printed between << and >>."""
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    env = os.environ | {"TERM": "dumb"}
    shell = subprocess.Popen(command, cwd=repo.path, env=env, start_new_session=True, **streams)
    os.close(theirs)

    def type_line(line):
        os.write(ours, f"{line}\n".encode())
        shown = ""
        while ">>" not in shown:
            assert select.select([ours], [], [], 60)[0], shown
            shown += os.read(ours, 4096).decode()
        return shown.partition("<<")[2].partition(">>")[0]

    try:
        yield type_line
    finally:
        shell.kill()
        shell.wait()
        os.close(ours)


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_options_files_and_awkward_ids(wren, shell):
    if not shutil.which(shell) or (shell == "bash" and not GIT_COMPLETION.exists()):
        pytest.skip(f"{shell}, or git's completion for it, is not installed")
    wren.append("spec.md", "\n## It's big & slow\n\nText.\n")
    command, setup = SHELLS[shell]
    # A line is not run: its words are printed, as the shell has read them.
    wren.write(
        {
            "rc": f"""
                {setup}
                eval "$(git surfex completion {shell})"
                words() {{ printf '<<'; printf '%s|' "$@"; printf '>>'; }}
                surfex() {{ words "$@"; }}
                git() {{ if [ "$1" = surfex ]; then words "$@"; else command git "$@"; fi; }}
                words ready
            """
        }
    )
    with terminal(wren, command) as type_line:
        assert type_line("source ./rc") == "ready|"
        assert {line: type_line(line).split("|")[:-1] for line in TYPED} == TYPED
