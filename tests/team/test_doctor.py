"""`doctor` checks the pytest that `prove` would start. Surfex need not be installed beside it."""

import sys

import pytest


@pytest.fixture
def project(solo, monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    return solo.hooked()


def test_a_pytest_without_surfex_is_no_problem(project):
    project.hook("python", f'exec {sys.executable} "$@" -p no:surfex', ".venv/bin")

    assert ".venv/bin/python -m pytest are stored only when" in project.surfex("doctor")


def test_an_environment_without_pytest_is_a_problem(project):
    project.run(sys.executable, "-m", "venv", "--without-pip", ".venv")

    assert ".venv/bin/python -m pytest does not run" in project.surfex("doctor", code=1)


def test_a_configured_runner_is_looked_for_and_not_run(project):
    project.append(".surfex.toml", 'runners.python = ["tools/run"]\n')
    assert "tools/run: not found" in project.surfex("doctor", code=1)

    project.hook("run", f"touch {project.path}/ran", "tools")

    project.surfex("doctor")
    assert not (project.path / "ran").exists()
