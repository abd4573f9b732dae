"""The progress line, on a real terminal."""

import os
import pty
import re
import subprocess
import sys

import pytest

from tests.cli.test_output import on_terminal

ERASE = "\x1b[J"
DRAWING = re.compile("\x1b\\[J\x1bD\x1bM\x1b7\x1bE\x1b\\[\\?7l(.*?)\x1b\\[\\?7h\x1b8")
PROGRAM = """
import os, sys, time
from surfex import progress

progress._QUIET_SECONDS, progress._REDRAW_SECONDS = {quiet}, 0.01
wait = lambda: time.sleep(0.1)
with progress.shown():
    {body}
"""


def shown_by(body, quiet=0.01, **env):
    ours, theirs = pty.openpty()
    program = [sys.executable, "-c", PROGRAM.format(body=body, quiet=quiet)]
    env = os.environ | {"TERM": "xterm"} | env
    subprocess.run(program, stdout=theirs, stderr=theirs, env=env, check=True)
    os.write(theirs, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(ours, 2**16)
    os.close(ours)
    os.close(theirs)
    return shown.decode().removesuffix("$")


def labels(shown):
    return {text.rpartition(" (")[0] for text in DRAWING.findall(shown)}


def test_work_that_names_no_step_is_shown_and_the_line_goes_before_any_output():
    shown = shown_by("wait(); sys.stdout.buffer.write(b'out'); wait(); sys.stderr.write('err')")
    assert labels(shown) == {"Working"}
    assert DRAWING.sub("", shown) == f"{ERASE}out{ERASE}err"


def test_steps_are_counted_and_their_labels_stay_text():
    shown = shown_by(r"[wait() for _ in progress.counted('ab', 'Reading \x1b[2J', 2)]")
    assert {r"Reading \x1b[2J: 1/2", r"Reading \x1b[2J: 2/2"} <= labels(shown)
    assert shown.endswith(ERASE)


def test_nothing_is_drawn_while_paused():
    shown = shown_by("with progress.paused(): print('<', end=''); wait(); print('>')")
    assert "<>" in shown


@pytest.mark.parametrize(("quiet", "terminal"), [(60, "xterm"), (0.01, "dumb")])
def test_a_quick_command_and_a_dumb_terminal_get_only_the_output(quiet, terminal):
    body = "print(*progress.counted('ab', 'Reading')); wait()"
    assert shown_by(body, quiet, TERM=terminal) == "a b\r\n"


def test_a_pipe_gets_only_the_output():
    program = PROGRAM.format(body="wait(); print(*progress.counted('ab', 'Reading'))", quiet=0.01)
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert (done.stdout, done.stderr) == (b"a b\n", b"")


def test_a_slow_remote_is_shown(repo, tmp_path):
    repo.git("init", "--bare", str(tmp_path / "remote"))
    repo.git("remote", "add", "origin", str(tmp_path / "remote"))
    repo.git("config", "remote.origin.uploadpack", "sleep 1.3; git-upload-pack")
    shown = on_terminal(repo, "fetch", TERM="xterm")
    assert "Fetching the log from origin" in labels(shown)
    assert DRAWING.split(shown)[-1].startswith(f"{ERASE}origin: ")
