"""Parallel judgements of one relation are reported, block the next commit, and can be settled."""

import pytest

from surfex.git import merge_sides
from surfex.git.repo import Repo


def disagree(ours, theirs, to_theirs=lambda: None, to_ours=lambda: None):
    """One side retires ab; the other rewords a, and confirms ab. Returns their recordings."""
    to_theirs()
    retired = theirs.retire("ab", "a stands alone now")
    theirs.commit("Retire")
    to_ours()
    ours.reword("a")
    confirmed = ours.record("confirm", "ab", "--note", "a still needs b")
    ours.commit("Reword")
    return confirmed, retired


@pytest.fixture
def parted(solo):
    solo.land("ab")
    solo.recordings = disagree(
        solo, solo, lambda: solo.switch("--create", "topic"), lambda: solo.switch("main")
    )
    return solo


def assert_both_sides(output):
    for part in ("Conflicted", "a stands alone now", "a still needs b", "Tester", "--pick"):
        assert part in output


@pytest.mark.verifies("conflicts")
def test_a_merge_reports_both_sides_and_blocks_commits_until_settled(parted):
    assert_both_sides(parted.hooked().git("merge", "--no-edit", "topic"))
    assert "Conflicted" in parted.commit("Next", code=1)

    parted.surfex("resolve", "--ours")

    parted.commit("Settle")
    assert parted.seen() == {"ab": "current"}


def test_pull_with_rebase_fetches_and_reports_and_has_no_sides(team):
    ours = team.ours
    ours.land("ab")
    ours.share()
    theirs = team.clone()
    disagree(ours, theirs)
    theirs.share()

    assert_both_sides(ours.hooked().git("pull", "--rebase"))

    assert ours.head() in ours.noted()
    assert "Conflicted" in ours.commit("Next", code=1)
    assert "--pick" in ours.surfex("resolve", "--theirs", code=2)


@pytest.fixture
def in_text_conflict(parted):
    for branch in ("topic", "main"):
        parted.switch(branch)
        parted.write({"readme.txt": branch})
        parted.commit()
    parted.hooked().git("merge", "topic", code=1)
    parted.write({"readme.txt": "both"})
    return parted


def test_a_merge_finished_by_hand_is_blocked_and_can_be_settled_within_it(in_text_conflict):
    merging = in_text_conflict
    assert_both_sides(merging.commit("Merge", code=1))

    before = merging.pins()
    merging.surfex("resolve", "--theirs")
    (settled,) = merging.pins() - before

    assert "surfex" not in merging.commit("Merge")
    assert merging.seen() == {"ab": "retired"}
    assert merging.note().count("recording ") == 1
    assert settled in merging.note()


def test_a_merge_finished_without_pre_commit_is_still_reported(in_text_conflict):
    assert_both_sides(in_text_conflict.commit("Merge", "--no-verify"))


def test_tips_that_agree_are_no_conflict_and_the_merge_is_quiet(solo):
    solo.switch("--create", "topic")
    solo.land("ab", "one reason")
    solo.switch("main")
    solo.land("ab", "another")

    assert "surfex:" not in solo.hooked().git("merge", "--no-edit", "topic")
    assert solo.seen() == {"ab": "current"}


def test_a_merge_reports_what_it_leaves_dangling(solo):
    solo.switch("--create", "topic")
    solo.reword("a")
    solo.commit()
    solo.switch("main")
    solo.land("ab")

    output = solo.hooked().git("merge", "--no-edit", "topic")

    assert "Dangling" in output
    assert "git surfex confirm" in output


def sides_of(clone):
    found = merge_sides.of(Repo.discover(clone.path), "", clone.recordings)
    return found and [view & set(clone.recordings) for view in found]


def test_the_sides_are_those_of_the_merge_that_joined_the_tips(parted):
    ours, theirs = parted.recordings
    parted.switch("--create", "release", "main~2")
    parted.land("cd")
    parted.switch("main")
    parted.git("merge", "--no-edit", "topic")
    parted.land("ef")
    parted.switch("release")

    parted.git("merge", "--no-commit", "main")
    assert sides_of(parted) == [{ours}, {theirs}]
    parted.commit("A later merge, from the other direction")
    assert sides_of(parted) == [{ours}, {theirs}]


@pytest.mark.parametrize("command", ["merge --squash topic", "cherry-pick topic"])
def test_tips_that_met_outside_a_merge_have_no_sides(parted, command):
    parted.switch("--create", "other", "main~2")
    parted.land("cd")
    parted.switch("main")
    parted.git("merge", "--no-edit", "other")
    parted.git(*command.split())
    parted.commit()

    assert sides_of(parted) is None


def test_a_cherry_pick_reports_the_conflict_that_it_makes(parted):
    assert_both_sides(parted.hooked().git("cherry-pick", "topic"))


@pytest.mark.parametrize("command", ["rebase main topic", "cherry-pick topic"])
def test_discard_in_a_stopped_replay_keeps_what_the_replayed_commit_recorded(solo, command):
    solo.switch("--create", "topic")
    solo.write({"clash.txt": "theirs"})
    replayed = solo.land("ab")
    solo.switch("main")
    solo.write({"clash.txt": "ours"})
    solo.commit()
    solo.git(*command.split(), code=1)
    solo.relate("cd")

    solo.surfex("log", "--discard")

    assert solo.pins() == {replayed}


def test_a_clone_that_lacks_the_trees_to_write_notes_still_reports(team):
    team.remote.git("config", "uploadpack.allowFilter", "true")
    treeless = team.clone("treeless", "--filter=tree:0")
    team.ours.land("ab")
    team.ours.reword("a")
    team.ours.commit()
    team.ours.share()

    assert "Dangling" in treeless.hooked().git("pull")
