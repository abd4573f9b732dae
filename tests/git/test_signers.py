import pytest

from surfex.git import keys, signers, snapshots
from surfex.model.errors import SurfexError
from tests.git.storage import enrolled, opened

KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINkE8ERNbCxaj3SR+71LHd39cmDwPQ6LKdkQr69NZbZC"


def listed(sandbox, take=snapshots.worktree):
    return signers.listed(take(opened(sandbox), ""))


@pytest.fixture
def enrol_as(repo, tmp_path, monkeypatch):
    def enrol(role):
        monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / role))
        return keys.signing_key(opened(enrolled(repo))).public

    return enrol


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        (f"a@example.invalid {KEY}", True),
        (f"\ufeff# comment\r\n\r\n  a,b\t{KEY} it's a 3\" comment\r\n", True),
        (f'"two words" namespaces="file,git" {KEY}', True),
        (f'ssh-admin NAMESPACES="g?t" {KEY}', True),
        (f'a namespaces="file" {KEY}', False),
        (f'a namespaces="*,!git" {KEY}', False),
        (f'a namespaces="[g]it" {KEY}', False),
        (f'* cert-authority,namespaces="git" {KEY}', False),
        (f"# a {KEY}", False),
    ],
)
def test_a_line_lists_its_key_only_for_signing_as_git(repo, line, counts):
    repo.write({signers.FILE: line.encode()})
    assert listed(repo) == ({KEY} if counts else set())


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (f'a valid-before="29990101" {KEY}', "valid-before cannot be honoured"),
        (f'a namespaces="git",valid-after="20000101" {KEY}', "valid-after cannot be honoured"),
        (f"a no-such-option {KEY}", "unknown option"),
        (f'a namespaces="git {KEY}', "quote"),
        (f"a namespaces=git {KEY}", "quote"),
        (KEY, "it has no key"),
        (f"a {KEY[:-4]}", "cut short"),
        (f"a {KEY.replace('ed25519', 'rsa')}", "not of the type"),
        ("<<<<<<< HEAD", "it has no key"),
    ],
)
def test_a_line_that_cannot_be_honoured_is_an_error_with_its_number(repo, line, said):
    repo.write({signers.FILE: f"# first\n{line}\n"})
    with pytest.raises(SurfexError, match=f"allowed_signers:2: .*{said}"):
        listed(repo)


def test_without_the_file_nobody_is_listed(repo):
    assert listed(repo) == set()


def test_enrolling_stages_the_key_once_even_in_an_ignored_folder(repo):
    repo.write({".gitignore": ".surfex\n", signers.FILE: f"a {KEY}"})
    assert [signers.enrol(opened(repo), "") for _ in range(2)] == [True, False]
    assert listed(repo, snapshots.staged) == {KEY, keys.signing_key(opened(repo)).public}


def test_enrolling_outside_a_sparse_cone_keeps_the_other_keys(repo, enrol_as):
    first = enrol_as("first")
    repo.git("sparse-checkout", "set", "src")
    second = enrol_as("second")
    assert listed(repo) == {first, second}


def test_enrolling_under_autocrlf_only_adds_lines(repo, enrol_as):
    enrol_as("first")
    repo.git("config", "core.autocrlf", "true")
    (repo.path / signers.FILE).unlink()
    repo.git("checkout", "--", signers.FILE)
    enrol_as("second")
    assert repo.git("diff", "--numstat", "HEAD~").split() == ["2", "0", signers.FILE]


@pytest.mark.parametrize("founders", [[], ["founder"]])
def test_teammates_who_enrol_on_parallel_branches_merge_cleanly(repo, enrol_as, founders):
    repo.commit()
    everyone = set(map(enrol_as, founders))
    for branch in ("one", "two"):
        repo.git("switch", "--create", branch, "main")
        everyone.add(enrol_as(branch))
    repo.git("merge", "--no-edit", "one")
    assert listed(repo) == everyone


def test_a_removed_key_stays_removed_when_a_parallel_branch_enrols(repo, enrol_as):
    leaver = enrol_as("leaver")
    repo.git("switch", "--create", "joining")
    joiner = enrol_as("joiner")
    repo.git("switch", "main")
    repo.edit(signers.FILE, f'tester@example.invalid namespaces="git" {leaver}\n', "")
    repo.commit()
    repo.git("merge", "--no-edit", "joining")
    assert listed(repo) == {joiner}
