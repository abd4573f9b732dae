"""Surfex starts pytest itself: for some tests or all, in the worktree or in a copy."""

import shutil
import sys
from contextlib import suppress
from subprocess import PIPE

import psutil
import pytest

from surfex.model.errors import SurfexError
from surfex.runs.launch import run_tests
from surfex.runs.process import started
from surfex.runs.python.command import pytest_command
from surfex.runs.python.standby import StandbyPytest
from surfex.workspace.workspace import Workspace
from tests.runs.harness import SEND_TEST, TAGGED, stored

SEND = "tests/test_send.py::test_send"
NEIGHBOURS = """

def test_fails():
    assert wren.send("hi") == 3


def test_unwanted():
    assert False
"""
HANGS = f"""{TAGGED}
import subprocess
import sys
import time


def test_hangs():
    sleeper = "import subprocess as s; print(s.Popen(['sleep', '100']).pid, file=open('pid', 'w'))"
    subprocess.run([sys.executable, "-c", sleeper], start_new_session=True)
    time.sleep(100)
"""


@pytest.fixture
def project(project, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    project.write({"tests/test_send.py": SEND_TEST + NEIGHBOURS})
    return project


def state_of(sandbox):
    return Workspace.open(sandbox.path).worktree()


def test_only_the_chosen_tests_run_and_are_stored_once(project, capfd):
    project.write(
        {
            "pytest.ini": "[pytest]\naddopts = -x -p surfex --strict-markers tests\n",
            "tests/test_a_red.py": f"{TAGGED}from wren import ack\n\ndef test_ack():\n    ack()\n",
            "tests/test_other.py": "raise SystemExit",
        }
    )
    fails, lacks = "tests/test_send.py::test_fails", "tests/test_a_red.py::test_ack"
    finished = run_tests(state_of(project), [SEND, fails, lacks], quiet=True)
    outcomes = {id: (r.outcome, r.lacked_code) for id, r in finished.results.items()}
    assert outcomes == {SEND: ("passed", False), fails: ("failed", False), lacks: ("failed", True)}
    assert "assert 2 == 3" in finished.messages[fails]
    assert "1 failed, 1 passed" in finished.output
    assert (finished.passed, capfd.readouterr().out) == (False, "")
    assert stored(project) == finished.runs


def test_a_copy_shadows_the_worktree_on_the_import_path(project, tmp_path):
    project.edit(".surfex.toml", "wren/**", "src/wren/**")
    shutil.move(project.path / "wren", project.path / "src/wren")
    project.commit()
    copy = shutil.copytree(project.path, tmp_path / "copy", ignore=shutil.ignore_patterns(".git"))
    project.edit("src/wren/__init__.py", "len(message)", "0")
    snapshot, path = Workspace.open(project.path).at("HEAD"), {"PYTHONPATH": f"{project.path}/src"}
    finished = run_tests(snapshot, [SEND], folder=copy, quiet=True, store=False, variables=path)
    assert finished.passed, finished.output
    assert "src/wren/__init__.py::send" in finished.results[SEND].footprint
    assert stored(project) == []


def test_the_time_limit_ends_the_test_and_even_an_orphan_that_it_started(project):
    project.write({"tests/test_hangs.py": HANGS})
    for seconds in (2, 10, 60):  # a busy machine may not get as far as the test
        id, pid = "tests/test_hangs.py::test_hangs", project.path / "pid"
        finished = run_tests(state_of(project), [id], quiet=True, seconds=seconds)
        if pid.exists() and pid.read_text():
            break
    assert (finished.timed_out, finished.results[id].outcome) == (True, "error")
    with suppress(psutil.NoSuchProcess):
        assert psutil.Process(int(pid.read_text())).status() != psutil.STATUS_SLEEPING


def test_an_interrupt_ends_what_a_finished_program_left_running(tmp_path):
    script = "import subprocess as s; print(s.Popen(['sleep', '100']).pid)"
    command = [sys.executable, "-c", script]
    with suppress(KeyboardInterrupt), started(command, tmp_path, output=PIPE) as process:
        with process.stdout:
            orphan = psutil.Process(int(process.stdout.readline()))
        process.wait()
        raise KeyboardInterrupt
    with suppress(psutil.NoSuchProcess):
        assert orphan.status() != psutil.STATUS_SLEEPING


def test_an_environment_without_pytest_is_named(project):
    project.append(".surfex.toml", f"runners.python = {[sys.executable, '-S', '-m', 'pytest']}\n")
    with pytest.raises(SurfexError, match=r"ran no tests .*No module named pytest"):
        run_tests(state_of(project), [SEND], quiet=True)


def test_the_active_environment_comes_before_the_projects_own(tmp_path, monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    for name in (".venv", "active"):
        (tmp_path / name / "bin").mkdir(parents=True)
        (tmp_path / name / "bin/python").touch()
    assert pytest_command(tmp_path, None) == [f"{tmp_path}/.venv/bin/python", "-m", "pytest"]
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    assert pytest_command(tmp_path, None)[0] == f"{tmp_path}/active/bin/python"
    assert pytest_command(tmp_path, ["uv", "run", "pytest"]) == ["uv", "run", "pytest"]


def test_a_pytest_on_standby_gives_the_same_run_as_one_started_afresh(project):
    """The test passes only in a process that looks like `python -m pytest`."""
    looks = "assert sys.modules['__main__'].__package__ == 'pytest' and os.getcwd() in sys.path"
    project.write(
        {"conftest.py": f"import os, sys\n{looks}\nprint(os.getpid(), file=open('pid', 'w'))"}
    )
    ids = [SEND, "tests/test_send.py::test_fails"]
    afresh = run_tests(state_of(project), ids, quiet=True, store=False)
    before = set(psutil.Process().children())
    with StandbyPytest(project.path.resolve()) as standby:
        (waiting,) = set(psutil.Process().children()) - before
        told = run_tests(state_of(project), ids, quiet=True, store=False, standby=standby)
    assert int((project.path / "pid").read_text()) == waiting.pid
    assert told.results == afresh.results
    assert [told.results[id].outcome for id in ids] == ["passed", "failed"]


def test_a_pytest_on_standby_ends_if_it_is_not_needed(project):
    before = set(psutil.Process().children())
    with StandbyPytest(project.path) as standby:
        (waiting,) = set(psutil.Process().children()) - before
        assert not standby.serves(["tox", "--"])
    assert not waiting.is_running()
