"""Notes on commits: what they say, and that sharing them never loses one."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from surfex.git import all_pins, notes
from surfex.git.repo import Repo
from surfex.model.errors import SurfexError
from surfex.model.ports import NoCache
from surfex.workspace.indexes import commits_by_recording
from tests.team.clones import NOTES, RUNS


def repo_of(clone):
    return Repo.discover(clone.path)


def noted_commit(clone):
    clone.commit()
    clone.surfex("hooks", "run", "post-commit")
    return clone.head()


def runs_at(clone, commit="HEAD"):
    return sorted(data for _, data in notes.attached_runs(repo_of(clone), commit))


def test_git_log_shows_each_commits_entries_as_plain_text(solo):
    first, second = solo.relate("ab"), solo.relate("cd", "two\n\nlines \x1b[31m\x9b")
    with_pin = noted_commit(solo)
    noted_commit(solo)

    shown = solo.git("log", "--notes=surfex")

    assert solo.noted() == {with_pin}
    assert shown.index(f"recording {first}") < shown.index(f"recording {second}")
    assert "relate depends_on spec.md#c @" in shown
    assert "(judgement): two  lines  [31m\n" in shown


def test_a_pack_and_its_revert_bring_in_nothing_old(solo):
    old = [solo.land("ab"), solo.land("cd")]
    solo.surfex("log", "--pack", "HEAD")
    noted_commit(solo)
    assert not any(recording in solo.note() for recording in old)

    solo.git("revert", "--no-edit", "HEAD")
    solo.surfex("hooks", "run", "post-commit")

    assert solo.head() not in solo.noted()


def test_a_shallow_boundary_gets_no_note_of_all_that_it_seems_to_add(team):
    team.ours.land("ab")
    team.ours.commit("Adds no pin")
    team.ours.share()
    shallow = team.clone("shallow", "--depth=1")

    shallow.surfex("fetch")
    shallow.surfex("push")

    assert shallow.noted() == team.remote.noted() == {team.ours.git("rev-parse", "HEAD~")}


def test_notes_that_differ_are_united_and_one_removed_elsewhere_stays(team):
    ours = team.ours
    ours.land("ab")
    recording = ours.land("cd")
    ours.share()
    ours.git("notes", f"--ref={NOTES}", "append", "--message", "Ours")
    team.remote.git("notes", f"--ref={NOTES}", "append", "--message", "Theirs")
    team.remote.git("notes", f"--ref={NOTES}", "remove", "HEAD~")

    ours.surfex("fetch")

    assert ours.note().endswith("\n\nOurs\n\nTheirs")
    assert ours.note().count(recording) == 1
    assert len(ours.noted()) == 2


def test_the_commit_behind_a_recording_is_found_from_history_or_else_from_notes(team):
    ours = team.ours
    included, pinned = ours.relate("ab"), ours.land("cd")
    first, later = ours.head(), ours.land("ef")
    second = ours.head()
    ours.surfex("log", "--pack", "HEAD")
    ours.commit()
    ours.relate("ac")
    (pack,) = ours.git("ls-tree", "--name-only", "HEAD:.surfex/pins").split()
    expected = {included: first, pinned: first, later: second, pack: ours.head()}
    assert commits_by_recording(repo_of(ours), "", NoCache()) == expected

    ours.share()
    team.remote.git("config", "uploadpack.allowFilter", "true")
    for name, option in {"shallow": "--depth=1", "treeless": "--filter=tree:0"}.items():
        clone = team.clone(name, option)
        clone.surfex("fetch")
        assert commits_by_recording(repo_of(clone), "", NoCache()) == expected


def test_jobs_that_attach_to_one_commit_and_push_at_once_all_survive(team):
    jobs = [team.clone(f"job{number}", "--depth=1") for number in range(4)]
    runs = [f"{job.path.name}\n\n\0".encode() for job in jobs]
    for job, run in zip(jobs, runs, strict=True):
        notes.attach_run(repo_of(job), "HEAD", run)

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda job: job.git("surfex", "push"), jobs))

    team.ours.surfex("fetch")
    assert runs_at(team.ours) == runs
    (key,) = {key for key, _ in notes.attached_runs(repo_of(team.ours), "HEAD")}
    assert key in team.ours.read(".surfex/allowed_signers")


def test_the_runs_of_an_unpushed_commit_stay_here(team):
    ours = team.ours
    ours.switch("--create", "secret")
    ours.commit()
    notes.attach_run(repo_of(ours), "secret", b"secret")
    notes.attach_run(repo_of(ours), "main", b"public")
    ours.switch("main")

    ours.surfex("push")

    assert team.remote.noted(RUNS) == {ours.head()}


def test_what_is_not_a_signed_run_is_not_carried_from_a_fork_to_upstream(team):
    fork = team.clone("fork")
    notes.attach_run(repo_of(fork), "HEAD", b"green")
    fork.git("notes", f"--ref={RUNS}", "append", "--message", "ran it by hand")

    team.ours.surfex("fetch", str(fork.path))
    team.ours.surfex("push")

    teammate = team.clone()
    teammate.surfex("fetch")
    assert runs_at(teammate) == [b"green"]


def test_a_run_that_is_copied_to_another_commit_or_altered_is_an_error(solo):
    notes.attach_run(repo_of(solo), "HEAD", b"red")
    solo.commit()
    assert runs_at(solo) == []
    genuine = solo.git("notes", f"--ref={RUNS}", "show", "HEAD~")

    for commit, text in (
        ("HEAD", genuine),
        ("HEAD~", genuine.replace("cmVk", "b2sh")),
        ("HEAD", "junk"),
    ):
        solo.git("notes", f"--ref={RUNS}", "add", "--force", "--message", text, commit)
        with pytest.raises(SurfexError, match="bad signature"):
            runs_at(solo, commit)


def test_comparing_commits_in_several_processes_finds_the_same_pins(solo, monkeypatch):
    expected = {}
    for relation in ("ab", "cd", "ef"):
        recording = solo.land(relation)
        expected[solo.head()] = all_pins.PinChange({recording})
    monkeypatch.setattr(all_pins, "_COMMITS_PER_PROCESS", 2)
    assert all_pins.pin_changes(repo_of(solo), solo.git("rev-list", "HEAD").split()) == expected
