"""The whole round, from a recording to its publication, in each kind of checkout."""

import os
import subprocess

import pytest

from tests.team.clones import SPEC, Clone


def git_has_reftable():
    usage = subprocess.run(["git", "init", "-h"], capture_output=True, text=True, check=False)
    return "ref-format" in usage.stdout + usage.stderr


def linked_worktree(team):
    team.clone().git("worktree", "add", "-b", "linked", str(team.folder / "linked"))
    return Clone(team.folder / "linked")


def sparse_index(team):
    clone = team.clone()
    clone.git("sparse-checkout", "set", "--sparse-index", "elsewhere")
    return clone


def partial(team, filter):
    team.remote.git("config", "uploadpack.allowFilter", "true")
    return team.clone("partial", f"--filter={filter}")


def reftable(team):
    if not git_has_reftable():
        pytest.skip("this git has no reftable")
    return team.clone("reftable", "--ref-format=reftable")


CHECKOUTS = {
    "linked worktree": linked_worktree,
    "sparse index": sparse_index,
    "split index": lambda team: team.clone("split", "--config=core.splitIndex=true"),
    "shared": lambda team: team.clone("shared", "--config=core.sharedRepository=group"),
    "shallow": lambda team: team.clone("shallow", "--depth=1"),
    "no blobs": lambda team: partial(team, "blob:none"),
    "no trees": lambda team: partial(team, "tree:0"),
    "reftable": reftable,
}


@pytest.mark.parametrize("kind", CHECKOUTS)
def test_init_record_commit_and_push_work_in_a(team, kind):
    first = team.ours.land("ab")
    team.ours.commit("One more, so that there is history to leave out")
    team.ours.share()
    clone = CHECKOUTS[kind](team)

    assert "fetched 1 recording" in clone.surfex("init")
    second = clone.relate("cd")
    assert clone.git("commit", "--quiet", "--all", "--message", "Relate") == ""
    clone.git("push", "origin", "HEAD:main")

    assert team.remote.kept() == {first, second}
    assert second in team.remote.note("main")
    assert clone.seen() == {"ab": "current", "cd": "current"}
    assert "up to date" in clone.surfex("push")


def test_the_first_commit_of_a_repository_is_judged_and_noted(tmp_path):
    clone = Clone.create(tmp_path / "new")
    clone.write({"spec.md": SPEC})
    clone.surfex("init")
    recording = clone.relate("ab")

    clone.commit("First")

    assert recording in clone.note()


COMMANDS = [
    ["init"],
    ["doctor"],
    ["fetch"],
    ["push"],
    ["hooks", "install"],
    ["hooks", "run", "pre-commit"],
]


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_a_repository_that_cannot_be_used_is_refused_with_the_cause(tmp_path, monkeypatch, command):
    sha256 = Clone.create(tmp_path / "sha256", "--object-format=sha256")
    assert "SHA-256" in sha256.surfex(*command, code=2)
    assert os.listdir(sha256.path) == [".git"]

    assert "not a git repository" in Clone(tmp_path).surfex(*command, code=2)

    unsafe = Clone.create(tmp_path / "unsafe")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "safe.directory" in unsafe.surfex(*command, code=2)
