"""Fetch and push lose nothing, and publish only what the pushed commits pin."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.team.clones import LOG, NOTES


@pytest.fixture
def secret(team):
    """A recording on a branch that is never pushed, with its note."""
    ours = team.ours
    ours.switch("--create", "secret")
    recording = ours.land("ef", "for our eyes only")
    ours.surfex("hooks", "run", "post-commit")
    ours.switch("main")
    return recording


def test_git_push_publishes_its_commits_recordings_and_notes_and_no_others(team, secret):
    ours = team.ours
    included, pinned = ours.relate("ab"), ours.land("cd")
    staged = ours.relate("ac")

    assert "published 2 recordings and 1 note" in ours.hooked().git("push")

    assert team.remote.kept() == {included, pinned}
    assert team.remote.noted() == {ours.head()}
    assert not team.remote.has(secret)
    assert not team.remote.has(staged)


def test_a_recording_that_only_an_earlier_commit_pins_is_published_too(team):
    reverted = team.ours.land("ab")
    team.ours.git("revert", "--no-edit", "HEAD")

    team.ours.hooked().git("push")

    assert team.remote.kept() == {reverted}


def test_a_teammate_needs_only_init(team, monkeypatch, tmp_path):
    team.ours.land("ab")
    team.ours.share()
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "their-config"))
    theirs = team.clone()

    assert "fetched 1 recording and 1 note" in theirs.surfex("init")
    theirs.land("cd")
    theirs.git("push")
    team.ours.hooked().git("pull")

    assert team.ours.seen() == {"ab": "current", "cd": "current"}
    assert team.ours.json("status")["ok"]
    assert team.ours.note() == theirs.note()


@pytest.mark.verifies("fetching")
def test_fetch_adds_to_unpublished_work_and_leaves_the_rest_of_git_alone(team, secret):
    theirs = team.clone()
    shared = theirs.land("ab")
    theirs.git("tag", "v1")
    theirs.share("main", "v1")
    ours, config = team.ours, team.ours.read(".git/config")
    noted = ours.noted()

    ours.surfex("fetch")

    assert ours.kept() == {secret, shared}
    assert ours.noted() == noted | {theirs.head()}
    assert ours.git("tag") == ""
    assert ours.read(".git/config") == config
    assert not (ours.path / ".git/FETCH_HEAD").exists()


def test_repeating_push_or_fetch_changes_nothing(team):
    team.ours.land("ab")
    team.ours.share()
    before = team.ours.refs(), team.remote.refs()

    assert "up to date" in team.ours.surfex("push")
    assert "up to date" in team.ours.surfex("fetch")
    assert (team.ours.refs(), team.remote.refs()) == before


def test_a_push_that_loses_the_race_is_built_again(team):
    theirs = team.clone()
    recordings = {team.ours.land("ab"), theirs.land("cd")}
    overtake = f'unset GIT_DIR; cd "{theirs.path}" && git surfex push'
    team.remote.hook("pre-receive", f'rm "$0"; env -i PATH="$PATH" sh -c \'{overtake}\'', "hooks")

    team.ours.surfex("push")

    assert team.remote.kept() == recordings
    assert team.remote.noted() == {team.ours.head(), theirs.head()}


def test_clones_that_push_at_once_lose_nothing(team):
    clones = [team.clone(pair) for pair in ("ab", "cd", "ef")]
    recordings = {clone.land(clone.path.name) for clone in clones}

    def push(clone):
        clone.git("push", "origin", f"HEAD:refs/heads/{clone.path.name}")

    with ThreadPoolExecutor() as pool:
        list(pool.map(push, [clone.hooked() for clone in clones]))

    assert team.remote.kept() == recordings
    assert team.remote.noted() == {clone.head() for clone in clones}


def test_a_dry_run_publishes_nothing(team):
    ours, before = team.ours, team.remote.refs()
    ours.land("ab")
    ours.hooked().git("config", "alias.try", "push -fn")

    ours.git("push", "--dry-run")
    ours.git("try")

    assert team.remote.refs() == before


@pytest.mark.parametrize(
    "arguments", ["--mirror", LOG, NOTES, f"{LOG}:refs/heads/log", f":{LOG}", "refs/*:refs/*"]
)
def test_a_push_that_carries_the_refs_as_they_stand_is_refused(team, secret, arguments):
    team.ours.land("ab")
    team.ours.share()
    before = team.remote.refs()

    output = team.ours.hooked().git("push", "--force", "origin", arguments, code=1)

    assert "git surfex push" in output
    assert team.remote.refs() == before
    assert not team.remote.has(secret)


def test_tags_carry_their_commits_recordings_and_deletions_carry_nothing(team, secret):
    ours = team.ours
    ours.git("tag", "--annotate", "--message=Secret", "unpushed", "secret")
    ours.git("tag", "a-blob", "HEAD:spec.md")
    ours.git("push", "origin", "main:doomed")
    tagged = ours.land("ab")
    ours.git("tag", "--annotate", "--message=One", "v1")

    ours.hooked().git("push", "origin", ":doomed", "a-blob")
    assert team.remote.kept() == set()
    ours.git("push", "origin", "v1")
    assert team.remote.kept() == {tagged}
    ours.git("-c", "push.followTags=true", "push")

    assert team.remote.git("tag").split() == ["a-blob", "v1"]
    assert not team.remote.has(secret)


def test_the_log_goes_where_the_push_goes(team):
    ours = team.ours
    recording = ours.land("ab")
    by_url, by_push_url, new_home = map(team.other_remote, ("url", "push-url", "new-home"))

    ours.hooked().git("push", str(by_url.path), "main")
    ours.git("-c", f"remote.origin.pushurl={by_push_url.path}", "push")
    assert team.remote.kept() == set()
    ours.git("revert", "--no-edit", "HEAD")
    ours.git("push")
    ours.git("remote", "set-url", "origin", str(new_home.path))
    ours.git("push")

    assert by_url.kept() == by_push_url.kept() == new_home.kept() == {recording}


def test_a_remote_that_refuses_the_log_stops_the_push(team):
    before = team.remote.refs()
    team.remote.hook(
        "update", 'case $1 in refs/heads/*) ;; *) echo "branches only"; exit 1; esac', "hooks"
    )
    team.ours.land("ab")

    output = team.ours.hooked().git("push", code=1)

    assert "cannot publish the log to origin" in output
    assert "branches only" in output
    assert team.remote.refs() == before


def test_a_pin_that_names_an_ordinary_commit_publishes_nothing(team, secret):
    ours = team.ours
    commit = ours.git("rev-parse", "secret")
    ours.write({f".surfex/pins/{commit}": commit})
    ours.commit()

    assert "not a recording" in ours.surfex("push", code=2)
    ours.git("revert", "--no-edit", "HEAD")
    ours.share()

    assert not team.remote.has(commit)


def test_a_lost_recording_stops_the_push_until_its_pin_is_removed(team):
    team.ours.land("ab")
    team.ours.git("push")
    theirs = team.clone()
    (lost,) = theirs.pins()
    assert lost in theirs.surfex("fetch")
    assert "git surfex fetch" in theirs.surfex("push", code=2)

    theirs.git("rm", "--quiet", f".surfex/pins/{lost}")
    kept = theirs.land("cd")

    assert lost in theirs.surfex("push")
    assert team.remote.kept() == {kept}
    assert kept in theirs.note()


@pytest.mark.verifies("publishing")
def test_push_by_hand_restores_what_the_remote_lost(team, secret):
    ours = team.ours
    ours.switch("--create", "topic")
    on_topic = ours.land("cd")
    ours.share()
    ours.switch("main")
    on_main = ours.land("ab")
    ours.share()
    noted = team.remote.noted()
    team.remote.git("update-ref", "--stdin", input=f"delete {LOG}\ndelete {NOTES}\n")
    team.remote.git("gc", "--prune=now")

    ours.surfex("fetch")
    ours.surfex("push")

    assert team.remote.kept() == {on_topic, on_main}
    assert team.remote.noted() == noted


def test_a_forks_recordings_reach_upstream_but_only_those_that_were_merged(team):
    fork, contributor = team.other_remote("fork"), team.clone("contributor")
    contributor.git("remote", "set-url", "origin", str(fork.path))
    merged = contributor.land("ab")
    contributor.share()
    contributor.switch("--create", "rejected")
    contributor.land("cd")
    contributor.share()

    assert "git surfex fetch" in team.ours.hooked().git("pull", str(fork.path), "main")
    team.ours.surfex("fetch", str(fork.path))
    team.ours.git("push")

    assert team.remote.kept() == {merged}


def test_fetch_asks_other_remotes_only_while_something_is_missing(team):
    recording = team.ours.land("ab")
    team.ours.share()
    theirs = team.clone()
    theirs.git("remote", "add", "upstream", str(team.remote.path))
    theirs.git("remote", "set-url", "origin", str(team.other_remote("fork").path))

    assert "upstream: fetched 1 recording" in theirs.surfex("fetch")
    assert "upstream" not in theirs.surfex("fetch")
    assert theirs.kept() == {recording}


@pytest.mark.parametrize("command", ["fetch", "push"])
def test_a_remote_that_is_absent_or_looks_like_an_option_is_an_error(solo, command, tmp_path):
    assert "no remote" in solo.surfex(command, code=2)
    assert "nowhere.git" in solo.surfex(command, str(tmp_path / "nowhere.git"), code=2)
    solo.surfex(command, "--", "--upload-pack=touch ran", code=2)
    assert not (solo.path / "ran").exists()


@pytest.mark.verifies("fetching")
def test_a_ci_clone_with_no_history_key_or_identity_needs_only_fetch(team, home, monkeypatch):
    team.ours.land("ab")
    team.ours.land("cd")
    team.ours.share()
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "no-key"))
    ci = team.clone("ci", "--depth=1")
    ci.switch("--detach")
    assert "not fetched" in ci.surfex("status", code=2)

    ci.surfex("fetch")

    assert ci.seen("--verify") == {"ab": "current", "cd": "current"}
    assert ci.note() == team.ours.note()
    assert "up to date" in ci.surfex("push")
    assert not (home / "no-key").exists()


def test_fetch_puts_pinned_recordings_back_on_a_deleted_ref(solo):
    recordings = {solo.relate("ab"), solo.land("cd")}
    solo.git("update-ref", "-d", LOG)

    solo.surfex("fetch")

    assert solo.kept() == recordings


def test_a_password_in_a_url_is_neither_shown_nor_stored(team):
    url = "https://job:sesame@example.invalid/wren.git"
    team.ours.land("ab")
    team.ours.git("config", f"url.{team.remote.path}.insteadOf", url)

    output = team.ours.surfex("push", url) + team.ours.surfex("fetch", url)

    assert "example.invalid/wren.git: published" in output
    assert "sesame" not in output + team.ours.refs()
