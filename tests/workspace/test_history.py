"""Finding old versions, and the indexes that keep that quick."""

from surfex.engine.recorder import end_of
from surfex.model.changes import INDEX
from surfex.model.entries import End
from surfex.model.ports import NoCache
from surfex.workflows.history import History
from surfex.workspace.indexes import commits_by_recording
from surfex.workspace.workspace import Workspace
from tests.recipes import SEND, TEST_FILE
from tests.team.clones import project


def test_a_version_is_found_in_the_index_or_else_the_newest_commit_that_has_it(wren):
    workspace = Workspace.open(wren.path)
    validated = end_of(workspace.worktree().scan.tests[SEND])

    def found(end=validated):
        old = History(workspace.worktree()).newest_with(end)
        assert old is None or old.snapshot.scan.tests[SEND].version == end.version
        return old and old.revision

    wren.commit("Leave the test alone")
    last = wren.git("rev-parse", "HEAD")
    wren.edit(TEST_FILE, 'queue == ["a"]', "queue")
    assert found() == INDEX
    wren.git("add", "--all")
    assert found() == last
    wren.commit("Weaken the test")
    wren.commit("Go on")
    assert found() == last
    assert found(End("test", SEND, "0" * 16)) is None


def test_a_version_that_a_fixture_changed_is_found_where_it_was_recorded(wren):
    workspace, recorded = Workspace.open(wren.path), wren.git("rev-parse", "HEAD")
    validated = end_of(workspace.worktree().scan.tests[SEND])
    wren.edit("tests/conftest.py", "return []", "return list()")
    wren.commit()

    assert History(workspace.worktree()).newest_with(validated).revision == recorded


def test_the_indexes_follow_commits_amends_and_switches(tmp_path):
    solo = project(tmp_path / "solo")
    workspace = Workspace.open(solo.path)
    steps = [
        lambda: solo.land("ab"),
        lambda: solo.switch("--create", "side"),
        lambda: solo.land("ac"),
        lambda: solo.git("commit", "--amend", "--message", "Reworded"),
        lambda: solo.switch("main"),
        lambda: solo.land("ad"),
        lambda: solo.git("merge", "--no-edit", "side"),
    ]
    for step in steps:
        step()
        cached = commits_by_recording(workspace.repo, "", workspace.cache)
        assert cached == commits_by_recording(workspace.repo, "", NoCache())
        assert {event["recording"] for event in solo.json("history", "a")} == solo.pins()
