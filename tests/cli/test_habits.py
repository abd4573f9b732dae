"""What users of git and Python expect of any program."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import surfex
from tests.recipes import MODULE

ROOT = Path(__file__).parents[2]


def imported_by(repo, *args):
    lines = repo.run(sys.executable, "-X", "importtime", *args).splitlines()
    return {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time")}


@pytest.mark.parametrize(
    "program", [("git", "surfex"), ("surfex",), (sys.executable, "-m", "surfex")]
)
def test_each_way_to_start_it_gives_the_version(repo, program):
    assert repo.run(*program, "--version") == f"surfex {surfex.__version__}\n"


@pytest.mark.parametrize("args", [("scan",), ("report",), ("-h",)])
def test_a_closed_pipe_ends_it_quietly(wren, args):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(["surfex", *args], cwd=wren.path, **streams) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_importing_the_package_loads_none_of_it(repo):
    assert {name for name in imported_by(repo, "-c", "import surfex") if "surfex" in name} == {
        "surfex"
    }
    assert surfex.Project.__module__ == "surfex.project"
    with pytest.raises(ImportError):
        from surfex import Projects  # noqa: F401


def test_a_warm_status_imports_no_other_interface(wren):
    wren.surfex("status")
    names = imported_by(wren, "-m", "surfex", "status")
    assert "surfex.report.text" in names
    heavy = ("mcp", "markdown", "html", "sarif", "explain", "compar", "click", "difflib")
    assert [name for name in names if any(word in name for word in heavy)] == []


@pytest.mark.skipif(not shutil.which("pre-commit"), reason="pre-commit is not installed")
def test_the_real_pre_commit_runs_the_published_hooks(wren, repo):
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", repo.path)
    repo.commit()
    # "system" runs the Surfex under test, where "python" would install another from the network.
    config = f"""
        repos:
        - repo: {repo.path}
          rev: {repo.git("rev-parse", "HEAD")}
          hooks:
          - {{id: surfex, language: system}}
          - {{id: surfex-post-commit, language: system}}
    """
    wren.write({".pre-commit-config.yaml": config})
    wren.run("pre-commit", "install", "-t", "pre-commit", "-t", "post-commit")
    wren.edit(MODULE, "return _LIMIT", "return _LIMIT + 0")
    assert "wren.max_len implements" in wren.commit(code=1)
    wren.loop()
    wren.commit()
    assert "implements wren.max_len" in wren.git("notes", "--ref=surfex", "show")
