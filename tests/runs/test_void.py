"""Runs of other code than what was scanned."""

import os
import py_compile
import shutil

import pytest

from tests.runs.harness import SEND_TEST, TAGGED, run
from tests.sandbox import Sandbox

EDITING = f"""{TAGGED}
import os
from pathlib import Path

import wren


def test_edits():
    exec(os.environ["EDIT"])
"""

IN_CHILD = f"""{TAGGED}
import subprocess
import sys


def test_send():
    assert subprocess.call([sys.executable, "-c", "import wren; wren.recv()"]) == 0
"""


@pytest.mark.parametrize(
    ("edit", "path"),
    [
        ("open('spec.md', 'a').write('More.')", "spec.md"),
        ("Path('wren/new.py').touch()", "wren/new.py"),
        ("f = Path(wren.__file__); f.write_bytes(f.read_bytes())", "wren/__init__.py"),
    ],
    ids=["edited", "added", "edited and put back"],
)
def test_a_source_that_changes_under_the_run_voids_it(project, edit, path):
    project.write({"tests/test_edits.py": EDITING})
    ran = run(project, env={"EDIT": edit})
    assert ran.run.void.startswith(f"{path} changed while the tests ran")
    assert f"surfex: this run is void: {ran.run.void}\n" in ran.output


def test_other_files_and_a_wrecked_environment_do_not_void_it(project):
    project.write({"tests/test_edits.py": EDITING})
    edit = "Path('out.txt').touch(); os.environ.update(PATH='', GIT_DIR='/none'); os.chdir('..')"
    ran = run(project, env={"EDIT": edit})
    assert (ran.run.void, ran.outcomes) == ("", {"test_edits": "passed"})


@pytest.mark.parametrize("test", [SEND_TEST, IN_CHILD], ids=["itself", "in a child"])
def test_a_linked_worktree_that_imports_the_main_checkout_is_void(project, tmp_path, test):
    project.write({"tests/test_send.py": test})
    project.commit()
    linked = Sandbox(tmp_path / "linked")
    project.git("worktree", "add", str(linked.path))
    ran = run(linked, env={"PYTHONSAFEPATH": "1", "PYTHONPATH": str(project.path)})
    assert f"wren was imported from {project.path}/wren/__init__.py, not from" in ran.run.void


def test_an_installed_copy_counts_while_it_is_the_same_to_the_byte(project):
    project.write({"tests/test_send.py": SEND_TEST, ".gitignore": ".tox/"})
    installed = project.path / ".tox/lib/site-packages"
    shutil.copytree(project.path / "wren", installed / "wren")
    env = {"PYTHONSAFEPATH": "1", "PYTHONPATH": str(installed)}
    ran = run(project, env=env)
    assert (ran.run.void, ran.exercised("test_send")) == ("", {"wren", "wren.send"})
    project.edit("wren/__init__.py", "len(message)", "0")
    assert "which differs from wren/__init__.py" in run(project, env=env).run.void


def test_bytecode_that_missed_a_quick_edit_voids_one_run(project):
    project.write({"tests/test_send.py": SEND_TEST})
    source = project.path / "wren/__init__.py"
    before = source.stat()
    py_compile.compile(source, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run(project).run.void == ""
    project.edit("wren/__init__.py", "len(message)", "str(message)")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "wren/__init__.py ran from stale bytecode" in run(project).run.void
    assert run(project, code=1).outcomes == {"test_send": "failed"}


def test_a_run_without_asserts_is_void(project):
    project.write({"tests/test_send.py": SEND_TEST})
    assert "no assert runs" in run(project, "--assert=plain", env={"PYTHONOPTIMIZE": "1"}).run.void
