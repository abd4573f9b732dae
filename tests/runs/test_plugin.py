"""When the plugin acts, and in which project."""

import shutil

import pytest

from tests.runs.harness import BASE, CONFIG, SEND_TEST, TAGGED, run, stored
from tests.sandbox import Sandbox

DEVIATION = """
import pytest


@pytest.mark.deviation("#119")
def test_deviation():
    assert False
"""

IDLE = f"""{TAGGED}
import sys


@pytest.mark.deviation("#119")
def test_idle():
    ours = {{name for name in sys.modules if name.startswith(("surfex", "msgspec"))}}
    assert not {{"msgspec", "surfex.model", "surfex.runs.observe.observer"}} & ours
"""

GENERATED = """
import pytest


def make():
    def made():
        pass

    return made


globals()["test_plain"] = make()
globals()["test_tagged"] = getattr(pytest.mark, "VERIFIES".lower())("sending")(make())


def test_written():
    pass
"""


def test_outside_a_project_it_only_registers_its_markers(repo):
    repo.write({"test_idle.py": IDLE})
    output = repo.pytest("--strict-markers")
    assert "1 passed" in output
    assert "surfex:" not in output
    assert not (repo.path / ".git/surfex").exists()


def test_a_project_that_cannot_be_scanned_still_runs_its_tests(project):
    project.write({"tests/test_send.py": SEND_TEST, "wren/bad.py": "def (:\n"})
    project.commit()
    output = project.pytest()
    assert "1 passed" in output
    assert "surfex: this run was not stored: wren/bad.py:1" in output
    assert stored(project) == []


def test_a_source_archive_without_git_keeps_its_expected_failures(project):
    project.write({"tests/test_deviation.py": DEVIATION})
    shutil.rmtree(project.path / ".git")
    output = project.pytest()
    assert "1 xfailed" in output
    assert "this run was not stored" in output


def test_a_store_that_cannot_be_written_leaves_the_exit_code_alone(project):
    project.write({"tests/test_send.py": SEND_TEST, ".git/surfex/root/runs": "in the way"})
    assert "this run was not stored: cannot store the run" in project.pytest()


@pytest.mark.parametrize("mode", ["--collect-only", "--setup-only"])
def test_a_mode_that_runs_no_test_records_nothing(project, mode):
    project.write({"tests/test_send.py": SEND_TEST, "tests/test_red.py": "from wren import ack"})
    assert "surfex:" not in project.pytest(mode, code=2)
    assert stored(project) == []


def test_ids_start_at_the_project_wherever_pytest_starts(project):
    project.write({"tests/é 1/test_send.py": SEND_TEST, "tests/é 1/pytest.ini": ""})
    below = Sandbox(project.path / "tests/é 1")
    ran = run(project, "-W", "error", at=below, env={"PYTHONPATH": str(project.path)})
    assert ran["test_send"].test == "tests/é 1/test_send.py::test_send"
    assert ran.exercised("test_send") == {"wren", "wren.send"}


@pytest.mark.parametrize("options", [(), ("-p", "xdist", "-n", "1", "--verifies", "sending")])
def test_one_run_above_two_projects_is_stored_in_each(repo, options):
    files = BASE | {"tests/test_wren.py": SEND_TEST}
    for name in ("wren", "lark"):
        for path, text in files.items():
            repo.write({f"{name}-app/{path.replace('wren', name)}": text.replace("wren", name)})
    (repo.path / "lark-app/.surfex.toml").unlink()
    repo.write({"lark-app/pyproject.toml": f"[tool.surfex]{CONFIG.replace('wren', 'lark')}"})
    repo.commit()
    output = repo.pytest(*options, env={"PYTHONPATH": "wren-app:lark-app"})
    for name in ("wren", "lark"):
        ((result,),) = (each.results for each in stored(Sandbox(repo.path / f"{name}-app")))
        assert result.test == f"tests/test_{name}.py::test_send"
        assert result.exercised == (name, f"{name}.send")
        assert f"surfex ({name}-app): stored 1 test; tagged: 1 green" in output


def test_tests_made_at_run_time_are_reported_and_loudly_if_tagged(project):
    project.write({"tests/test_made.py": GENERATED})
    ran = run(project)
    assert list(ran.outcomes) == ["test_written"]
    assert "in the source: tests/test_made.py::test_plain\n" in ran.output
    assert "WARNING: these verify nothing" in ran.output
    assert "tests/test_made.py::test_tagged" in ran.output
