import stat
import threading

import pytest
from msgspec.structs import replace

from surfex.git import log, pins, signers
from surfex.git.objects import Objects
from surfex.model import limits
from surfex.model.entries import FORMAT, plain, to_line
from surfex.model.errors import SurfexError
from tests.git.storage import (
    committed,
    enrolled,
    mark,
    needs_reftable,
    notes,
    opened,
    pin,
    pinned,
    record,
    verify_commit,
    view,
)
from tests.sandbox import Sandbox


@pytest.fixture
def repo(repo):
    return enrolled(repo)


def kept(sandbox):
    return set(log.recordings(opened(sandbox), log.tip(opened(sandbox))))


@pytest.mark.verifies("recordings")
def test_a_recording_reads_back_and_stock_git_shows_and_verifies_it(repo):
    id = record(repo, "too tight")
    (found,) = view(repo)
    assert (found.id, [plain(entry) for entry in found.entries]) == (id, [mark("too tight")])
    assert found.key in repo.read(signers.FILE)
    assert repo.git("status", "--short") == f"A  .surfex/pins/{id}"
    assert repo.read(f".surfex/pins/{id}") == id
    assert verify_commit(repo, id).startswith('Good "git" signature for tester@example.invalid')
    assert len(verify_commit(repo, id).splitlines()) == 1
    assert repo.git("show", f"{id}:entries.jsonl") == to_line(mark("too tight")).decode()
    assert repo.git("show", "--no-patch", "--format=%B", id).split("\n\n") == [
        "Mark",
        "mark needs_update spec.md#limits (judgement)",
        f"Surfex-Format: {FORMAT}",
    ]
    assert repo.git("fsck", "--strict", "--no-dangling") == ""


def test_a_summary_stays_one_line_of_text(repo):
    id = log.append(opened(repo), "", [mark("x")], "-a\x1b[2J\n\nSurfex-Format: 9\n\0\udcff")
    assert repo.git("show", "--no-patch", "--format=%s", id) == "-a [2J  Surfex-Format: 9"
    assert notes(repo) == ["x"]


@pytest.mark.verifies("recordings")
def test_recordings_before_one_commit_share_one_pin(repo):
    old = committed(repo, "old")
    first, second = record(repo, "a"), record(repo, "b")
    assert pinned(repo) == {old, second}
    assert {path.name for path in (repo.path / ".surfex/pins").iterdir()} == {old, second}
    assert {found.id: found.parents for found in view(repo)} == {
        old: (),
        first: (),
        second: (first,),
    }
    assert kept(repo) == log.closure(opened(repo), pinned(repo)) == {old, first, second}
    assert [found.id for found in log.read(opened(repo), [old, second], {old, first})] == [second]


def test_the_pins_of_a_merge_under_way_are_left_alone(repo):
    repo.git("switch", "--create", "other")
    theirs = committed(repo, "theirs")
    repo.git("switch", "main")
    assert notes(repo) == []
    ours = committed(repo, "ours")
    repo.git("merge", "--no-commit", "other")
    settled = record(repo, "settled")
    assert pinned(repo) == {ours, theirs, settled}
    assert log.discard(opened(repo), "") == {settled}
    assert notes(repo) == ["ours", "theirs"]


def test_each_project_has_its_own_pins(repo):
    record(repo, "root")
    record(repo, "inner", prefix="sub dir/")
    assert (notes(repo), notes(repo, "sub dir/")) == (["root"], ["inner"])


def test_recording_needs_no_commit_and_no_identity(tmp_path, home):
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    new = Sandbox.create(tmp_path / "new")
    signers.enrol(opened(new), "")
    assert "Good" in verify_commit(new, record(new, "first"))
    assert notes(new) == ["first"]


@needs_reftable
def test_a_reftable_repository_keeps_a_log(tmp_path):
    new = enrolled(Sandbox.create(tmp_path / "new", "--ref-format=reftable"))
    ids = {committed(new, "a"), committed(new, "b")}
    new.git("gc", "--prune=now")
    assert (kept(new), notes(new)) == (ids, ["a", "b"])


def test_a_shared_repository_stays_writable_by_its_group(tmp_path):
    shared = enrolled(Sandbox.create(tmp_path / "shared", "--shared=group"))
    record(shared, "a")
    git_dir = shared.path / ".git"
    made = [*git_dir.glob("objects/??"), *git_dir.glob("refs/**/*"), *git_dir.glob("surfex*")]
    assert [path for path in made if not path.stat().st_mode & stat.S_IWGRP] == []


def test_a_discarded_recording_leaves_the_view_but_survives_gc(repo):
    committed(repo, "kept")
    first, second = record(repo, "a"), record(repo, "b")
    assert log.discard(opened(repo), "") == {second}
    assert (notes(repo), repo.git("status", "--short")) == (["kept"], "")
    repo.git("gc", "--prune=now")
    assert {found.id for found in log.read(opened(repo), [second])} == {first, second}


def test_packing_keeps_the_view_and_discarding_the_pack_brings_its_pins_back(repo):
    old = {committed(repo, "a"), committed(repo, "b")}
    target = repo.git("rev-parse", "HEAD")
    later = committed(repo, "c")
    assert log.pack(opened(repo), "", target) == old
    assert len(pinned(repo) - {later}) == 1
    assert log.pack(opened(repo), "", target) == set()
    record(repo, "d")
    assert notes(repo) == ["a", "b", "c", "d"]
    log.discard(opened(repo), "")
    assert (pinned(repo), repo.git("status", "--short")) == ({*old, later}, "")


def test_packing_does_not_bring_back_a_reverted_recording(repo):
    for note in "abc":
        committed(repo, note)
    repo.git("revert", "--no-edit", "HEAD")
    log.pack(opened(repo), "", repo.git("rev-parse", "HEAD~"))
    assert (len(pinned(repo)), notes(repo)) == (1, ["a", "b"])


def test_branches_that_both_pack_merge_without_a_conflict(repo):
    for note in "ab":
        committed(repo, note)
    base = repo.git("rev-parse", "HEAD")
    for branch in ("one", "two"):
        repo.git("switch", "--create", branch, base)
        log.pack(opened(repo), "", base)
        committed(repo, branch)
    repo.git("merge", "--no-edit", "one")
    assert notes(repo) == ["a", "b", "one", "two"]


def test_keeping_what_is_kept_already_leaves_the_ref_alone(repo):
    ids = [record(repo, "a"), record(repo, "b")]
    tip = log.tip(opened(repo))
    log.keep(opened(repo), ids)
    log.keep(opened(repo), [])
    assert log.tip(opened(repo)) == tip


@pytest.mark.verifies("reading")
def test_a_clone_that_has_not_fetched_is_told_every_missing_recording(repo, tmp_path):
    ids = {committed(repo, "a"), committed(repo, "b")}
    repo.git("config", "uploadpack.allowFilter", "true")
    for name, option in (("shallow", "--depth=1"), ("partial", "--filter=blob:none")):
        clone = repo.clone(tmp_path / name, option)
        with pytest.raises(log.MissingRecordings, match=r"not fetched.*git surfex fetch") as error:
            view(clone)
        assert error.value.ids == ids


def test_a_recording_whose_entries_are_lost_is_an_error_whose_remedy_works(repo, tmp_path):
    id = record(repo, "a")
    repo.clone(tmp_path / "copy.git", "--mirror")
    blob = repo.git("rev-parse", f"{id}:entries.jsonl")
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    with pytest.raises(SurfexError, match=id) as error:
        view(repo)

    repo.run(*str(error.value).split("`")[1].replace("REMOTE", "../copy.git").split())

    assert [recording.id for recording in view(repo)] == [id]


def test_replacement_refs_do_not_change_what_a_pin_sees(repo):
    other = record(repo, "other")
    log.discard(opened(repo), "")
    repo.git("replace", record(repo, "real"), other)
    assert notes(repo) == ["real"]


@pytest.mark.parametrize(("target", "said"), [("HEAD", "not a recording"), ("HEAD:", "is a tree")])
def test_a_pin_of_anything_but_a_recording_is_refused_and_never_kept(repo, target, said):
    pin(repo, repo.git("rev-parse", target))
    for attempt in (lambda: view(repo), lambda: record(repo, "a")):
        with pytest.raises(SurfexError, match=said):
            attempt()
    assert log.tip(opened(repo)) is None


@pytest.mark.verifies("reading")
def test_a_newer_format_asks_for_an_upgrade_before_its_signature_is_checked(repo):
    commit = opened(repo).git("cat-file", "commit", record(repo, "a"))
    pin(
        repo,
        Objects(opened(repo)).write(
            commit.replace(b"Format: %d" % FORMAT, b"Format: 99"), "commit"
        ),
    )
    with pytest.raises(SurfexError, match=r"format 99.*upgrade Surfex"):
        view(repo)


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        (replace(mark("x"), basis="evidence"), "cannot rest on evidence"),
        (mark("x" * (limits.NOTE_CHARACTERS + 1)), "longer than"),
        (mark("\udcff"), "not UTF-8"),
    ],
)
def test_an_entry_that_a_reader_would_refuse_is_never_written(repo, entry, said):
    with pytest.raises(SurfexError, match=said):
        log.append(opened(repo), "", [mark("sound"), entry], "Mark")
    assert (log.tip(opened(repo)), repo.git("status", "--short")) == (None, "")


def test_a_briefly_held_index_is_waited_for(repo):
    held = repo.path / ".git/index.lock"
    held.touch()
    threading.Timer(0.3, held.unlink).start()
    record(repo, "a")
    assert notes(repo) == ["a"]


def test_the_lock_can_be_taken_again_by_its_holder(repo):
    with pins.lock(opened(repo)), pins.lock(opened(repo)):
        record(repo, "a")
    assert notes(repo) == ["a"]
