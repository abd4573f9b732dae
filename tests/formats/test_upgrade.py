"""A history recorded by the real 0.1.0. See `0.1.0/record.sh`."""

import json
import re
from pathlib import Path

import pytest

from surfex.workspace.judging import judge_snapshot
from surfex.workspace.workspace import Workspace
from tests.workspace.shop import judge_in_parts

RECORDED = Path(__file__).parent / "0.1.0"
STATES = json.loads((RECORDED / "states.json").read_text())
FIRING = ("verifies", "tests/test_kiln.py::test_firing", "spec.md#firing")
OLD_FLAGS = ("baseline", "broken", "mark", "new", "untrusted")


@pytest.fixture
def kiln(repo):
    bundle = str(RECORDED / "history.bundle")
    repo.git("fetch", "--quiet", bundle, "main:old", "refs/surfex/log:refs/surfex/log")
    repo.git("checkout", "--quiet", "old")
    return repo


def record_something(kiln):
    kiln.surfex("init")
    kiln.surfex("hooks", "uninstall")
    kiln.surfex("mark", "cooling", "--needs-update", "--note", "a first recording")


def format_with_prettier(kiln):
    kiln.edit("spec.md", "*never* hotter than __1300__", "_never_ hotter than **1300**")
    kiln.edit("spec.md", "weight * rate", "weight \\* rate")
    kiln.edit("spec.md", "*always*", "_always_")
    kiln.edit("guide.mdx", "*two*", "_two_")


def take_a_line_out_of_its_loop(kiln):
    kiln.edit("spec.md", "        cool(pot)", "    cool(pot)")


@pytest.mark.verifies("formats")
def test_every_commit_opens_with_the_states_that_0_1_printed(kiln):
    kiln.surfex("log", "--verify")
    for commit, then in STATES.items():
        now = kiln.json("status", "--all", "--rev", commit)
        form = "{ends[0][id]} {type} {ends[1][id]}: {state} by {basis}"
        # 0.1 took an MDX anchor for part of its heading.
        old = [each.replace("Loading {/* #loading */}", "loading") for each in then["relations"]]
        assert sorted(map(form.format_map, now["relations"])) == sorted(old)
        findings = [each for each in now["findings"] if each["fails"] or each["flag"] in OLD_FLAGS]
        assert sorted({"{flag} {id}".format_map(each) for each in findings}) == then["findings"]
        assert now["ok"] == then["ok"]


@pytest.mark.parametrize("recorded_first", [True, False])
def test_once_anything_is_recorded_a_formatter_changes_nothing(kiln, recorded_first):
    steps = [record_something, format_with_prettier]
    for step in steps if recorded_first else reversed(steps):
        step(kiln)

    assert kiln.unsettled() == {}
    assert kiln.flagged("mark") == ["spec.md#cooling", "spec.md#glazing"]


@pytest.mark.parametrize("recorded_first", [True, False])
def test_once_anything_is_recorded_an_edit_that_0_1_missed_dangles(kiln, recorded_first):
    steps = [record_something, take_a_line_out_of_its_loop]
    for step in steps if recorded_first else reversed(steps):
        step(kiln)

    assert kiln.unsettled()[FIRING] == "dangling"


def test_a_marker_can_be_added_before_anything_is_recorded(kiln):
    kiln.edit("spec.md", "{#glazing}\n", "{#glazing}\n<!-- surfex: deferred #7 -->\n")

    assert kiln.unsettled() == {}
    assert kiln.flagged("mark") == ["spec.md#glazing"]


def test_a_rename_that_0_1_left_orphaned_is_still_seen_as_a_move(kiln):
    kiln.git("checkout", "--quiet", list(STATES)[3])
    kiln.surfex("init")
    kiln.edit("tests/test_kiln.py", "Kiln/Venting", "Vents")

    kiln.surfex("confirm", "--evidence")

    assert kiln.unsettled() == {}
    assert (
        kiln.bases("verifies")["tests/test_kiln.py::test_venting", "spec.md#Kiln/Vents"] == "review"
    )


def test_the_old_text_of_a_dangling_unit_is_found(kiln):
    kiln.git("checkout", "--quiet", list(STATES)[5])

    assert "-* A pot cools for at least 1 hour." in kiln.surfex("explain", "slow")


def test_the_old_reader_rests_once_the_upgrade_is_recorded(kiln, monkeypatch):
    record_something(kiln)
    monkeypatch.delattr("surfex.migrations.upgrade._read")
    kiln.edit("spec.md", "hotter", "warmer")

    assert kiln.unsettled()[FIRING] == "dangling"


def test_only_a_log_that_is_all_translated_is_judged_in_parts(kiln, monkeypatch):
    judge_in_parts(monkeypatch)
    workspace = Workspace.open(kiln.path)
    judge_snapshot(workspace.worktree(), may_keep=True)
    assert workspace.worktree().reach is None

    record_something(kiln)
    judge_snapshot(workspace.worktree(), may_keep=True)
    kiln.surfex("mark", "firing", "--needs-update", "--note", "a second recording")
    take_a_line_out_of_its_loop(kiln)

    assert workspace.worktree().reach
    assert kiln.json("status") == kiln.json("status", "--verify")


def test_a_new_recording_is_in_a_format_for_which_0_1_says_upgrade_surfex(kiln):
    """0.1 reads this trailer before anything else, and refuses a number over 1."""
    record_something(kiln)
    [pin] = kiln.git("diff", "--cached", "--name-only", ".surfex/pins").split()

    commit = kiln.run("git", "cat-file", "commit", Path(pin).name)

    assert int(re.search(r"\nSurfex-Format: ([1-9][0-9]{0,8})\n\Z", commit)[1]) > 1
