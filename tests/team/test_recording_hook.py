"""pre-commit records what the stored runs justify, in the very commit that it judges."""

import os
import pty
import shutil
import subprocess
from contextlib import suppress

import pytest

from tests import recipes
from tests.recipes import MODULE, RECEIVING
from tests.team.clones import Clone

RECORDED = "recorded with this commit"


def refactored_wren(repo):
    """With the hooks, an edit that is not staged, and a green run of it."""
    recipes.validated_wren(repo)
    repo.surfex("hooks", "install")
    repo.edit(MODULE, "queue.append(message)", "queue += [message]")
    repo.pytest()


@pytest.fixture
def refactored(copy_of):
    return Clone(copy_of(refactored_wren).path)


def commit(clone, *args, **options):
    return clone.git("commit", "--quiet", "--message", "Change", *args, **options)


def assert_committed_whole(clone):
    assert clone.git("status", "--porcelain") == ""
    clone.surfex("status", "--verify", "--rev=HEAD")


@pytest.mark.parametrize("args", [[], ["--all"], ["--all", "--amend"], [MODULE]], ids=str)
def test_after_a_green_run_any_kind_of_commit_goes_through_with_its_pin(refactored, args):
    before = refactored.pins()
    if not args:
        refactored.git("add", MODULE)

    assert commit(refactored, *args) == f"surfex: {RECORDED}: 1 test run"

    (new,) = refactored.pins() - before
    assert new in refactored.note()
    assert_committed_whole(refactored)


@pytest.mark.verifies("hook-records")
def test_a_commit_of_a_path_keeps_what_else_was_staged_and_needs_no_post_commit(refactored):
    (refactored.path / ".git/hooks/post-commit").unlink()
    refactored.write({"notes.txt": "for later"})
    refactored.git("add", "notes.txt")

    commit(refactored, MODULE)

    assert refactored.git("status", "--porcelain") == "A  notes.txt"
    refactored.surfex("status", "--rev=HEAD")


def test_the_pre_commit_framework_takes_the_new_pin_for_no_edit_of_its_files(refactored):
    hook = "{id: surfex, name: surfex, entry: git-surfex hooks run pre-commit, language: system"
    config = f"repos:\n- repo: local\n  hooks:\n  - {hook}, pass_filenames: false}}\n"
    refactored.write({".pre-commit-config.yaml": config})
    refactored.git("add", ".pre-commit-config.yaml")
    refactored.run("pre-commit", "install", "--overwrite")

    commit(refactored, "--all")

    assert_committed_whole(refactored)


def test_a_merge_finished_by_hand_records_too(refactored):
    refactored.switch("--create", "side")
    commit(refactored, "--allow-empty", "--no-verify")
    refactored.switch("main")
    refactored.git("merge", "--no-ff", "--no-commit", "side")

    assert RECORDED in commit(refactored, "--all")
    assert_committed_whole(refactored)


@pytest.mark.verifies("hook-records")
def test_a_run_of_other_code_than_is_staged_justifies_nothing(refactored):
    tested, before = refactored.read(MODULE), refactored.log_state()
    refactored.edit(MODULE, "[message]", "[]")
    refactored.git("add", MODULE)
    refactored.write({MODULE: tested})

    assert "commit blocked" in commit(refactored, code=1)
    assert refactored.log_state() == before


def test_a_commit_that_stays_blocked_records_nothing_and_shows_only_what_is_left(refactored):
    refactored.edit("spec.md", "takes the next", "removes the next")
    before = refactored.log_state()

    output = commit(refactored, "--all", code=1)

    assert RECEIVING in output
    assert "send" not in output
    assert refactored.log_state() == before
    assert refactored.git("ls-files", "--others", ".surfex") == ""


def test_a_commit_given_up_after_the_hook_loses_no_earlier_recording(refactored):
    before = refactored.pins()
    refactored.surfex("relate", "sending", "receiving", "--type=depends_on", "--note=in turn")
    refactored.hook("commit-msg", "exit 1")
    commit(refactored, "--all", code=1)
    refactored.hook("commit-msg", "exit 0")

    assert "warning" not in commit(refactored, "--all")

    assert len(refactored.pins() - before) == 1
    assert len(refactored.bases("depends_on")) == 1
    assert_committed_whole(refactored)


def test_with_no_new_run_a_passing_commit_loads_neither_runs_nor_keys(refactored):
    commit(refactored, "--all")
    refactored.write({"notes.txt": "prose"})
    refactored.git("add", "notes.txt")

    imports = refactored.run(
        "git-surfex", "hooks", "run", "pre-commit", "--", env={"PYTHONPROFILEIMPORTTIME": "1"}
    )

    assert "surfex.workflows.pre_commit" in imports
    assert "surfex.runs.store" not in imports
    assert "cryptography" not in imports


def test_a_key_that_is_not_listed_records_nothing(refactored, home):
    shutil.rmtree(home / ".config/surfex")
    refactored.surfex("init")
    refactored.git("checkout", "HEAD", "--", ".surfex/allowed_signers")
    before = refactored.log_state()

    assert "next: git surfex init" in commit(refactored, "--all", code=1)
    assert refactored.log_state() == before


def test_a_passphrase_is_asked_on_a_terminal_and_without_one_the_command_is_named(refactored, home):
    refactored.run("ssh-keygen", "-q", "-a1", "-ted25519", "-N", "open sesame", "-f", home / "key")
    refactored.git("config", "gpg.format", "ssh")
    refactored.git("config", "user.signingkey", str(home / "key"))
    refactored.surfex("init")
    command = ["git", "commit", "--all", "--message", "Change"]
    env = {**os.environ, "DISPLAY": ":99", "SSH_ASKPASS": str(home / "no-askpass")}
    where = {"cwd": refactored.path, "env": env, "start_new_session": True}

    blocked = subprocess.run(command, input=b"", capture_output=True, check=False, **where)
    assert blocked.returncode == 1
    assert b"next: git surfex prove" in blocked.stderr

    screen, terminal = pty.openpty()
    # A session leader that opens a terminal takes it as its own.
    in_terminal = ["sh", "-c", 'exec "$@" <>"$0" >&0 2>&0', os.ttyname(terminal), *command]
    with subprocess.Popen(in_terminal, **where) as process:
        shown = os.read(screen, 1000)
        os.close(terminal)
        assert b"Enter passphrase" in shown
        os.write(screen, b"open sesame\n")
        with suppress(OSError):
            while os.read(screen, 1000):
                pass
    os.close(screen)
    assert process.returncode == 0
    assert_committed_whole(refactored)


def test_block_push_lets_commits_through_and_judges_the_pushed_tips(team):
    ours = team.ours
    ours.land("ab")
    ours.write({".surfex.toml": 'hooks.block = "push"\n' + ours.read(".surfex.toml")})
    ours.hooked().reword("a")
    assert commit(ours, "--all") == ""
    ours.switch("--create", "elsewhere", "origin/main")

    assert "push blocked: the status of refs/heads/main" in ours.git(
        "push", "origin", "main", code=1
    )
    assert team.remote.kept() == set()

    ours.switch("main")
    ours.record("confirm", "ab", "--note", "still so")
    commit(ours)
    ours.git("push")
    assert team.remote.git("rev-parse", "main") == ours.head()


@pytest.mark.parametrize("linked", [False, True], ids=["main worktree", "linked worktree"])
def test_a_hook_that_changes_directory_gets_the_same_verdict(solo, tmp_path, linked):
    solo.write({"docs/readme.txt": "Hello"})
    solo.land("ab")
    solo.hook("pre-commit", "cd docs && git surfex hooks run pre-commit")
    if linked:
        solo.git("worktree", "add", str(tmp_path / "linked"))
        solo = Clone(tmp_path / "linked")
    solo.reword("a")
    solo.git("add", "spec.md")

    assert "spec.md#a" in commit(solo, code=1)


def test_only_this_clones_own_config_makes_the_hook_run_the_tests(refactored):
    refactored.edit(MODULE, "queue.pop(0)", "queue.pop(1 - 1)")
    refactored.write({"tracked.gitconfig": "[surfex]\nprove = true\n"})
    refactored.git("config", "include.path", "../tracked.gitconfig")
    refactored.git("config", "--global", "surfex.prove", "true")
    refactored.commit(code=1)

    refactored.git("config", "surfex.prove", "true")

    assert RECORDED in refactored.commit()
    assert_committed_whole(refactored)


def test_a_test_that_the_hook_ran_and_that_failed_is_shown_and_nothing_is_kept(refactored):
    refactored.git("config", "surfex.prove", "true")
    refactored.edit(MODULE, "queue.pop(0)", "queue.pop()")
    before = refactored.pins()

    assert "test_recv: it failed" in commit(refactored, "--all", code=1)

    assert refactored.pins() == before
    assert refactored.git("status", "--porcelain") == f"M {MODULE}"


def test_what_a_bot_left_due_only_warns_until_a_commit_touches_it(refactored):
    refactored.git("restore", MODULE)
    refactored.edit(MODULE, "_LIMIT = 512", "_LIMIT = 2**9")
    commit(refactored, "--all", "--no-verify")

    assert "do not block this one" in commit(refactored, "--allow-empty")

    refactored.edit(MODULE, "2**9", "2**8")
    assert "commit blocked" in commit(refactored, "--all", code=1)
