import pytest

from surfex.git import keys, log, signers, sshkeys
from surfex.git.objects import Objects
from tests.git.storage import committed, configured, notes, opened, pin, pinned, record, view

MARK = ("mark", "limits", "--needs-update", "--note", "too tight")


@pytest.fixture
def repo(repo):
    return configured(repo)


@pytest.fixture
def stranger(repo, tmp_path, monkeypatch):
    """The key of someone unlisted, who has left a mark."""
    with monkeypatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path / "stranger"))
        key = keys.signing_key(opened(repo), create=True).public
        repo.surfex(*MARK)
    repo.commit("Mark")
    return key


def test_the_listing_shows_who_recorded_what_newest_first(repo, stranger):
    assert "(key not listed)" in repo.surfex("log")
    first, second = record(repo, "a"), record(repo, "b", "c")
    rows = {row["id"]: row for row in repo.json("log")}
    assert [id for id in rows if not rows[id]["committed"]] == [second, first]
    assert (rows[second]["entries"], rows[second]["key_listed"]) == (2, True)
    shown = repo.surfex("log")
    assert f"{second[:12]} Mark (not committed yet)\n  Tester <tester@example.invalid>, 2" in shown
    assert sshkeys.fingerprint(stranger) in shown


def test_an_empty_view_lists_and_verifies(repo):
    assert repo.surfex("log") == "No recording is in view.\n"
    assert repo.surfex("log", "--verify") == "Verified 0 recordings with 0 entries.\n"


def test_verify_finds_a_forged_recording(repo):
    id = committed(repo, "a")
    assert repo.surfex("log", "--verify") == "Verified 1 recording with 1 entry.\n"
    forged = opened(repo).git("cat-file", "commit", id).replace(b"Tester", b"Forger")
    pin(repo, Objects(opened(repo)).write(forged, "commit"))
    assert "has a bad signature" in repo.surfex("log", "--verify", code=2)


@pytest.mark.verifies("verification")
def test_verify_does_not_take_the_caches_word(repo):
    blob = repo.git("rev-parse", committed(repo, "a") + ":entries.jsonl")
    repo.surfex("status")
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert "only partly in this clone" in repo.surfex("log", "--verify", code=2)


def test_verify_notices_a_ref_that_was_wound_back(repo):
    committed(repo, "a")
    earlier = log.tip(opened(repo))
    id = committed(repo, "b")
    repo.git("update-ref", log.REF, earlier)
    assert f"{id} is pinned, but {log.REF} does not" in repo.surfex("log", "--verify", code=2)


@pytest.mark.verifies("verification")
def test_since_lists_what_left_the_view_and_fails_unless_that_is_allowed(repo):
    inner = record(repo, "a")
    outer = committed(repo, "b")
    repo.git("switch", "--create", "change")
    repo.git("revert", "--no-edit", "HEAD")
    shown = repo.surfex("log", "--verify", "--since", "main", code=1)
    assert f"Left the view (2)\n  {outer} Mark\n  {inner} Mark\n" in shown
    assert outer in repo.surfex("log", "--verify", "--since", "main", "--allow-removed")


def test_since_minds_neither_a_pack_nor_what_the_target_gained_later(repo):
    for note in "ab":
        committed(repo, note)
    repo.git("branch", "change")
    committed(repo, "later")
    repo.git("switch", "change")
    assert "Packed 2 pins" in repo.surfex("log", "--pack", "main")
    assert "Nothing to pack" in repo.surfex("log", "--pack", "main")
    assert (len(pinned(repo)), notes(repo)) == (1, ["a", "b"])
    assert repo.json("log", "--verify", "--since", "main")["removed"] == []


def test_since_lists_a_lost_recording_that_was_given_up(repo):
    pin(repo, "a" * 40)
    repo.commit()
    repo.git("rm", "-r", ".surfex/pins")
    shown = repo.surfex("log", "--verify", "--since", "HEAD", code=1)
    assert f"{'a' * 40} (not readable in this clone)" in shown


def test_since_without_a_merge_base_cannot_be_done(repo):
    unrelated = repo.git("commit-tree", "-m", "Unrelated", "HEAD:")
    assert "--unshallow" in repo.surfex("log", "--verify", "--since", unrelated, code=2)


def test_discard_undoes_what_is_not_committed(repo):
    id = record(repo, "a")
    assert id in repo.surfex("log", "--discard")
    assert "Nothing to discard" in repo.surfex("log", "--discard")
    assert repo.git("status", "--short") == ""


@pytest.mark.verifies("endorsement")
@pytest.mark.parametrize("form", ["fingerprint", "key", "file"])
def test_endorsing_a_key_makes_its_recordings_trusted(repo, stranger, form):
    assert repo.flagged("untrusted") == ["spec.md#limits"]
    assert "is not an allowed signer" in repo.surfex("log", "--verify")
    repo.write({"stranger.pub": f"{stranger} a comment\n"})
    typed = {"fingerprint": sshkeys.fingerprint(stranger), "key": stranger, "file": "stranger.pub"}
    endorse = ("log", "--endorse", typed[form], "--note", "read it all")
    assert "1 in all" in repo.surfex(*endorse)
    assert repo.flagged("untrusted") == []
    assert "Nothing to record" in repo.surfex(*endorse)


def test_a_key_can_be_endorsed_before_it_is_removed(repo, stranger):
    listed = repo.read(signers.FILE)
    repo.write({signers.FILE: f"{listed}leaver {stranger}\n"})
    repo.surfex("log", "--endorse", stranger, "--note", "leaving")
    repo.write({signers.FILE: listed})
    assert repo.flagged("untrusted") == []


def test_an_endorsement_that_would_mean_nothing_is_refused(repo, stranger):
    own = keys.signing_key(opened(repo)).public
    record(repo, "a")
    for key, said in (
        (own, "cannot endorse itself"),
        ("SHA256:abc", "no recording in view is signed by SHA256:abc"),
        ("spec.md", "is not a SHA256: fingerprint"),
        ("absent.pub", "is not a SHA256: fingerprint"),
    ):
        assert said in repo.surfex("log", "--endorse", key, "--note", "x", code=2)
    assert "needs a --note" in repo.surfex("log", "--endorse", stranger, code=2)
    repo.write({signers.FILE: ""})
    assert "yours is not" in repo.surfex("log", "--endorse", stranger, "--note", "x", code=2)
    assert len(view(repo)) == 2


@pytest.mark.parametrize(
    "args", ["--verify --discard", "--since HEAD", "--verify --allow-removed", "--note x"]
)
def test_options_that_do_not_go_together_are_refused(repo, args):
    assert "Usage:" in repo.surfex("log", *args.split(), code=2)
