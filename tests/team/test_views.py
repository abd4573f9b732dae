"""A branch sees exactly its own recordings, whatever git does to it."""

import pytest

CURRENT = "current"


@pytest.fixture
def forked(solo):
    """`topic` relates ab, then cd. `main`, which is checked out, relates ef."""
    solo.switch("--create", "topic")
    solo.land("ab")
    solo.land("cd")
    solo.switch("main")
    solo.land("ef")
    return solo


@pytest.mark.verifies("views")
def test_each_branch_sees_only_its_own(forked):
    assert forked.seen() == {"ef": CURRENT}
    assert forked.seen("--rev", "topic") == {"ab": CURRENT, "cd": CURRENT}
    forked.switch("topic")
    assert forked.seen() == {"ab": CURRENT, "cd": CURRENT}


@pytest.mark.parametrize(
    ("commands", "pairs"),
    [
        (["merge --no-edit topic"], "ab cd ef"),
        (["switch topic", "rebase main"], "ab cd ef"),
        (["switch topic", "rebase --apply main"], "ab cd ef"),
        (["switch topic", "rebase --onto main topic~"], "cd ef"),
        (["cherry-pick topic"], "cd ef"),
        (["revert --no-edit HEAD"], ""),
        (["merge --no-edit topic", "revert --no-edit --mainline 1 HEAD"], "ef"),
        (["switch topic", "reset --hard HEAD~"], "ab"),
        (["switch topic", "reset --soft HEAD~2"], "ab cd"),
    ],
    ids=lambda value: value if isinstance(value, str) else ", ".join(value),
)
def test_the_view_follows_the_tree(forked, commands, pairs):
    for command in commands:
        forked.git(*command.split())
    assert forked.seen() == dict.fromkeys(pairs.split(), CURRENT)


@pytest.mark.parametrize(
    ("todo", "pairs"), [("1s/pick/drop/", "cd ef"), ("2s/pick/fixup/", "ab cd ef")]
)
def test_an_interactive_rebase_keeps_what_it_keeps(forked, todo, pairs):
    editor = {"GIT_SEQUENCE_EDITOR": f"sed -i.old {todo}"}
    forked.git("rebase", "--interactive", "main", "topic", env=editor)
    assert sorted(forked.seen()) == pairs.split()


def test_an_amend_adds_to_the_commits_recordings(solo):
    solo.land("ab")
    solo.relate("cd")
    solo.commit("Both", "--amend")
    assert sorted(solo.seen("--rev", "HEAD")) == ["ab", "cd"]


@pytest.mark.verifies("views")
def test_a_stash_takes_its_recordings_away_and_back(solo):
    solo.relate("ab")
    solo.git("stash")
    assert solo.seen() == {}
    solo.relate("cd")
    solo.git("stash", "pop")
    assert sorted(solo.seen()) == ["ab", "cd"]


@pytest.mark.parametrize(
    "commands",
    [
        ["merge --squash origin/topic", "commit --message Squash"],
        ["cherry-pick main..origin/topic"],
    ],
    ids=["squash", "rebase"],
)
def test_a_forge_with_no_hooks_and_no_log_can_merge(team, commands):
    ours = team.ours
    ours.land("ef")
    ours.share()
    ours.switch("--create", "topic", "main~")
    first, _ = ours.land("ab"), ours.land("cd")
    ours.share()
    forge = team.clone("forge")
    for command in commands:
        forge.git(*command.split())
    forge.git("push", "origin", "main", ":topic")

    newcomer = team.clone("newcomer")
    newcomer.surfex("fetch")

    assert sorted(newcomer.seen()) == ["ab", "cd", "ef"]
    assert first in newcomer.git("log", "--notes=surfex", "main")
