"""Surfex's hooks live beside the user's, whichever came first."""

import os

import pytest

from surfex.model.team import HOOKS

THEIRS = 'echo "their $(basename "$0") $1 read: $(cat)"; ! [ -e .git/refuse ]'


def hook_files(clone):
    files = (path for path in (clone.path / ".git").glob("hooks*/**/*") if path.is_file())
    return {path: (path.read_bytes(), path.lstat().st_mode) for path in files}


@pytest.mark.verifies("other-hooks")
def test_an_earlier_hook_runs_under_its_own_name_and_either_can_fail(solo):
    solo.land("ab")
    solo.hook("pre-commit", THEIRS)
    solo.hooked().write({".git/refuse": ""})
    assert "their pre-commit" in solo.commit(code=1)

    (solo.path / ".git/refuse").unlink()
    solo.reword("a")
    output = solo.commit(code=1)

    assert "their pre-commit" in output
    assert "Dangling" in output


def test_earlier_and_appended_pre_push_lines_all_get_the_input(team):
    ours = team.ours
    recording = ours.land("ab")
    ours.hook("pre-push", THEIRS)
    script = ours.hooked().read(".git/hooks/pre-push")
    ours.write(
        {".git/hooks/pre-push": script + 'echo "appended read: $(cat)"\n', ".git/refuse": ""}
    )
    ours.git("push", code=1)
    assert team.remote.kept() == set()

    (ours.path / ".git/refuse").unlink()
    output = ours.hooked().git("push")

    assert f"their pre-push origin read: refs/heads/main {ours.head()}" in output
    assert f"appended read: refs/heads/main {ours.head()}" in output
    assert team.remote.kept() == {recording}


def test_a_linked_hook_still_finds_its_target_and_its_neighbours(solo):
    solo.hook("dispatch", '. "$(dirname "$0")/$(basename "$0").sh"')
    solo.write({".git/hooks/pre-commit.sh": "echo from the neighbour"})
    (solo.path / ".git/hooks/pre-commit").symlink_to("dispatch")
    before = hook_files(solo)

    assert "from the neighbour" in solo.hooked().commit()

    solo.surfex("hooks", "uninstall")
    assert hook_files(solo) == before


def test_without_the_right_to_make_links_no_hook_is_lost(solo, monkeypatch):
    def refuse(*_):
        raise OSError(1314, "A required privilege is not held by the client")  # as Windows does

    solo.hook("pre-commit", '. "$(dirname "$0")/lib/say.sh"')
    solo.write({".git/hooks/lib/say.sh": "echo from the neighbour"})
    before = hook_files(solo)
    monkeypatch.setattr(os, "symlink", refuse)

    assert "from the neighbour" in solo.hooked().commit()

    solo.surfex("hooks", "uninstall")
    assert hook_files(solo) == before


@pytest.mark.verifies("other-hooks")
def test_installing_twice_and_uninstalling_leaves_all_as_it_was(solo):
    for name in HOOKS[1:]:
        solo.hook(name, THEIRS)
    (solo.path / ".git/hooks/post-merge").chmod(0o644)
    before = hook_files(solo)

    installed = hook_files(solo.hooked())
    assert hook_files(solo.hooked()) == installed != before

    solo.surfex("hooks", "uninstall")
    assert hook_files(solo) == before


def test_uninstalling_keeps_appended_lines_and_the_earlier_hook_running(solo):
    solo.hook("pre-commit", THEIRS)
    script = solo.hooked().read(".git/hooks/pre-commit")
    solo.write({".git/hooks/pre-commit": script + "echo appended\n"})

    solo.surfex("hooks", "uninstall")

    assert "surfex" not in solo.read(".git/hooks/pre-commit")
    assert solo.commit().startswith("their pre-commit  read: \nappended")


def test_a_hook_that_overwrote_ours_is_noticed_and_chained_and_none_is_lost(solo):
    solo.hook("pre-commit", "echo first")
    solo.hooked().hook("pre-commit", "echo second")
    assert "not run by pre-commit" in solo.surfex("doctor", code=1)

    assert solo.hooked().commit().startswith("second")
    assert "first" in solo.read(".git/hooks.chained/pre-commit.replaced-1")


def test_git_lfs_is_run_once_whether_or_not_it_has_a_hook(team, tmp_path, monkeypatch):
    ours = team.ours
    ours.hook("git-lfs", 'echo "lfs $1 read: $(cat)"', ".git/bin")
    monkeypatch.setenv("PATH", str(ours.path / ".git/bin"), prepend=os.pathsep)
    (ours.path / ".git/lfs/objects").mkdir(parents=True)
    said = "lfs pre-push read: refs/heads/main"

    assert ours.hooked().git("push", "origin", "main:one").count(said) == 1
    ours.hook("pre-push", 'git lfs pre-push "$@"')
    assert ours.hooked().git("push", "origin", "main:two").count(said) == 1


@pytest.mark.parametrize("shared", [False, True], ids=["tracked", "shared by all repositories"])
def test_a_hooks_path_is_left_alone_and_the_printed_lines_work(team, home, shared):
    ours, folder = team.ours, str(home / "hooks") if shared else ".githooks"
    recording = ours.land("ab")
    ours.hook("pre-push", THEIRS, folder)
    ours.git("config", *(["--global"] if shared else []), "core.hooksPath", folder)

    output = ours.surfex("init")

    assert os.listdir(ours.path / folder) == ["pre-push"]
    assert "core.hooksPath" in ours.surfex("doctor", code=1)
    for name, lines in zip(HOOKS, output.split("\n\n")[1::2], strict=True):
        ours.hook(name, f"{lines}\n{THEIRS}", folder)
    assert "their pre-push origin read: refs/heads/main" in ours.git("push")
    assert team.remote.kept() == {recording}
    assert "core.hooksPath" not in ours.surfex("init")
    assert "remove the lines that call it" in ours.surfex("hooks", "uninstall")
