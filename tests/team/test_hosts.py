"""Hosts that refuse some refs, and teammates whose recordings never arrive."""

import pytest

from tests.team.clones import LOG

BRANCH = "refs/heads/surfex-log"


def refuse(remote, pattern, hook="update"):
    """`update` refuses one ref at a time, and `pre-receive` the whole push."""
    refs = 'echo "$1"' if hook == "update" else "cut -d' ' -f3"
    remote.hook(hook, f"if {refs} | grep -qE '{pattern}'; then echo not here; exit 1; fi", "hooks")


@pytest.mark.parametrize("hook", ["update", "pre-receive"])
def test_a_remote_that_refuses_notes_gets_a_warning_and_the_push_goes_through(team, hook):
    refuse(team.remote, "^refs/notes/", hook)
    recording = team.ours.land("ab")

    assert "refused Surfex's git notes" in team.ours.hooked().git("push")

    assert team.remote.kept() == {recording}
    assert team.remote.git("rev-parse", "main") == team.ours.head()


@pytest.fixture
def strict(team):
    """Its remote takes only branches and tags, and the team has done as the refusal says."""
    ours = team.ours
    refuse(team.remote, "^refs/(surfex|notes)/", "pre-receive")
    ours.land("ab")
    setting = ours.surfex("push", code=2).split("`")[1]
    ours.write({".surfex.toml": f"{setting}\n{ours.read('.surfex.toml')}"})
    ours.commit("Share the log as branches")
    return team


def test_sharing_as_branches_publishes_only_what_is_pushed_and_loses_no_race(strict):
    ours, remote = strict.ours, strict.remote
    ours.switch("--create", "secret")
    secret = ours.land("ef")
    ours.switch("main")
    ours.hooked().git("push")
    theirs = strict.clone()
    theirs.surfex("init")
    theirs.land("cd")
    theirs.git("push")
    ours.land("ac")

    ours.git("push", "origin", "HEAD:topic")

    assert not remote.has(secret)
    kept = remote.git("rev-list", "--grep=^Surfex-Format", BRANCH).split()
    assert set(kept) == ours.pins() | theirs.pins()
    assert remote.git("for-each-ref", LOG) == ""
    assert "nothing is waiting to go to origin" in ours.surfex("doctor", code=None)
    assert "git surfex push" in ours.git("push", "--force", "origin", f"main:{BRANCH}", code=1)


@pytest.mark.parametrize("options", ["--depth=1 --no-single-branch", "--filter=blob:none"])
def test_a_clone_that_took_only_part_of_those_branches_needs_only_fetch(strict, options):
    strict.ours.share()
    strict.ours.land("cd")
    strict.ours.share()
    strict.remote.git("config", "uploadpack.allowFilter", "true")
    ci = strict.clone("ci", *options.split())

    ci.surfex("fetch")

    assert ci.seen("--verify") == {"ab": "current", "cd": "current"}
    assert strict.ours.head() in ci.noted()
    ci.surfex("log", "--verify")


def test_a_teammates_missing_recording_stops_the_status_but_not_other_peoples_work(team):
    ours = team.ours
    ours.land("ab")
    ours.land("cd")
    ours.share()
    theirs = team.clone()
    theirs.git("config", "user.name", "Forgetful")
    theirs.surfex("fetch")
    theirs.reword("a")
    lost = theirs.record("confirm", "ab", "--note", "still so")
    theirs.commit()
    theirs.git("push")
    ours.hooked().git("pull")

    assert f"{lost}, pinned by Forgetful" in ours.commit("Unrelated")
    ours.reword("c")
    assert "spec.md#c" in ours.commit(code=1)
    ours.record("confirm", "cd", "--note", "still so")
    ours.commit()
    ours.git("push")
    assert lost in ours.surfex("status", code=2)

    theirs.surfex("push")
    ours.surfex("fetch")
    assert ours.seen() == {"ab": "current", "cd": "current"}
    assert "warning" not in ours.commit("All is here")


@pytest.mark.parametrize("reachable", [True, False], ids=["not published", "remote is down"])
def test_init_is_not_ready_without_a_pinned_recording(team, reachable):
    team.ours.land("ab")
    team.ours.git("push")
    theirs = team.clone()
    if not reachable:
        theirs.git("remote", "set-url", "origin", str(team.folder / "nowhere.git"))

    result = theirs.invoke("init")

    assert result.exit_code
    assert " ready " not in result.output
    assert "git surfex fetch" in result.output


def test_a_pull_requests_pins_are_folded_away_and_one_command_makes_them_one(team):
    ours = team.ours
    old = ours.land("ab")
    ours.share()
    for pair in ("ac", "ad", "ae"):
        pin = ".surfex/pins/" + ours.land(pair)
    seen = ours.seen()
    assert (
        ours.git("check-attr", "linguist-generated", "gitlab-generated", "--", pin).count("set")
        == 2
    )

    assert "Packed 3 pins" in ours.surfex("log", "--pack", "origin/main..")

    assert len(ours.pins() - {old}) == 1
    assert old in ours.pins()
    assert ours.seen() == seen
