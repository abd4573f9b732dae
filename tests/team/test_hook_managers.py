"""The real pre-commit, husky and lefthook, each through a commit, a push and `doctor`."""

import re
import shutil
from pathlib import Path

import pytest

from tests.languages.toolchains import HUSKY, LEFTHOOK, require

ROOT = Path(__file__).parents[2]
THEIRS = "their check ran"
ORDERS = pytest.mark.parametrize("surfex_first", [True, False], ids=["after", "before"])

PRE_COMMIT = f"""\
default_install_hook_types: [pre-commit, pre-push]
repos:
- repo: local
  hooks:
  - {{id: theirs, name: {THEIRS}, entry: "true", language: system, always_run: true}}
"""
LEFTHOOK_JOB = "{}:\n  commands:\n    theirs:\n      run: echo " + THEIRS + "\n"


def assert_both_work(team):
    """A bad commit is blocked, a good one and its recording reach the remote."""
    ours = team.ours
    recording = ours.relate("ab")
    ours.reword("a")
    assert "commit blocked" in ours.commit(code=1)
    ours.record("confirm", "ab", "--note", "still so")
    assert THEIRS in ours.commit()
    ours.git("push")
    assert recording in team.remote.kept()
    assert "all call Surfex" in ours.surfex("doctor", code=None)


@ORDERS
def test_pre_commit(team, surfex_first):
    ours = team.ours.hooked() if surfex_first else team.ours
    ours.write({".pre-commit-config.yaml": PRE_COMMIT})
    ours.run("pre-commit", "install")
    framework = ours.read(".git/hooks/pre-commit")
    if not surfex_first:
        ours.hooked()

    assert_both_work(team)

    ours.surfex("hooks", "uninstall")
    assert ours.read(".git/hooks/pre-commit") == framework


def test_the_documented_pre_commit_recipe_needs_no_hook_of_surfexs_own(team, repo):
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", repo.path)
    repo.commit()
    recipe = re.search(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/teams.md").read_text())[1]
    recipe = recipe.replace("URL_OF_SURFEX", str(repo.path))
    recipe = recipe.replace("COMMIT_OR_TAG", repo.git("rev-parse", "HEAD"))
    # "system" runs the Surfex under test, where "python" would install another from the network.
    recipe = re.sub(r"- (id: \S+).*", r"- {\1, language: system}", recipe)
    ours = team.ours
    ours.write({".pre-commit-config.yaml": recipe})
    recordings = {ours.land("ab")}
    ours.switch("--create", "topic")
    recordings.add(ours.relate("cd"))
    ours.run("pre-commit", "install")
    ours.commit()
    assert "all call Surfex" in ours.surfex("doctor", code=None)

    ours.git("push", "--dry-run", "--all")
    assert team.remote.kept() == set()
    ours.git("push", "--quiet", "origin", "main", "topic")

    assert team.remote.kept() == recordings


@ORDERS
def test_husky(team, surfex_first):
    ours = team.ours.hooked() if surfex_first else team.ours
    ours.run(require(HUSKY))
    ours.write({".husky/pre-commit": f"echo {THEIRS}\n"})

    advice = ours.surfex("prove" if surfex_first else "init", code=None)

    assert "git surfex hooks install" in advice
    assert ours.read(".husky/pre-commit") == f"echo {THEIRS}\n"
    ours.surfex("hooks", "install")
    ours.run(HUSKY)  # as every `npm install` does
    assert "added" not in ours.surfex("hooks", "install")
    assert_both_work(team)
    assert ("removed pre-commit" in ours.surfex("hooks", "uninstall")) == surfex_first


@ORDERS
def test_lefthook_even_after_it_installs_itself_again(team, surfex_first):
    ours, lefthook = team.ours.hooked() if surfex_first else team.ours, require(LEFTHOOK)
    ours.write({"lefthook.yml": LEFTHOOK_JOB.format("pre-commit")})
    ours.run(lefthook, "install")
    if not surfex_first:
        ours.hooked()
    ours.commit()
    ours.append("lefthook.yml", LEFTHOOK_JOB.format("pre-push"))
    ours.run("touch", "-t", "200001010000", "lefthook.yml")  # it sees no edit within a second
    ours.commit()
    assert "call_lefthook" in ours.read(".git/hooks.chained/pre-push")
    ours.run(lefthook, "install", "--force")  # as its npm package does

    assert_both_work(team)

    ours.surfex("hooks", "uninstall")
    assert "call_lefthook" in ours.read(".git/hooks/pre-push")
    assert not (ours.path / ".git/hooks.chained").exists()
