import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from surfex.git import identity, keys
from surfex.model.entries import Stamp
from surfex.model.errors import SurfexError
from tests.git.storage import enrolled, make_key, opened, record, sign_with, verify_commit, view


def assert_signs_as(repo, public):
    id = record(enrolled(repo), "a")
    assert [found.key for found in view(repo)] == [public]
    assert "Good" in verify_commit(repo, id)


@pytest.fixture
def agent(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        command = ["ssh-agent", "-D", "-a", f"{folder}/agent"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            process.stdout.readline()  # it is listening
            monkeypatch.setenv("SSH_AUTH_SOCK", f"{folder}/agent")
            yield
            process.terminate()


def test_the_generated_key_is_private_and_openssh_can_read_it(repo, home):
    public = keys.signing_key(opened(repo), create=True).public
    path = home / ".config/surfex/id_ed25519"
    assert list(path.parent.iterdir()) == [path]
    assert path.stat().st_mode & 0o777 == 0o600
    assert repo.run("ssh-keygen", "-y", "-f", path).strip() == public


def test_the_generated_key_goes_under_xdg_config_home(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    keys.signing_key(opened(repo), create=True)
    assert (tmp_path / "config/surfex/id_ed25519").exists()


def test_racing_to_make_the_key_gives_everyone_the_same_one(repo):
    here = opened(repo)
    with ThreadPoolExecutor(8) as pool:
        made = set(pool.map(lambda _: keys.signing_key(here, create=True).public, range(8)))
    assert made == {keys.signing_key(here).public}


def test_recording_without_a_key_names_init(repo):
    with pytest.raises(SurfexError, match="git surfex init"):
        record(repo, "a")


def test_a_damaged_key_is_named_and_never_replaced(repo):
    path = keys.generated_key_path()
    path.parent.mkdir(parents=True)
    path.write_text("junk")
    with pytest.raises(SurfexError, match="id_ed25519 is not an Ed25519 key"):
        keys.signing_key(opened(repo), create=True)
    assert path.read_text() == "junk"


def test_a_gpg_signing_key_is_not_used(repo):
    repo.git("config", "user.signingkey", "ABCDEF01")
    assert_signs_as(repo, keys.signing_key(opened(repo), create=True).public)


@pytest.mark.parametrize(
    "options", ["-t ed25519", "-t ecdsa -b 384", "-t ecdsa -m PEM", "-t rsa -b 1024"]
)
def test_the_users_own_key_file_signs(repo, home, options):
    public = make_key(home / "my key", *options.split())
    if "PEM" not in options:
        (home / "my key.pub").unlink()
    sign_with(repo, "~/my key")
    assert_signs_as(repo, public)
    assert not keys.generated_key_path().exists()


@pytest.mark.parametrize("form", ["key::{public}", "{public}", "~/key.pub"])
def test_a_key_held_only_by_an_agent_signs(repo, home, agent, form):
    public = make_key(home / "key")
    repo.run("ssh-add", home / "key")
    (home / "key").unlink()
    sign_with(repo, form.format(public=public))
    assert_signs_as(repo, public)


def test_a_passphrase_is_asked_for_once_and_only_to_sign(repo, home, monkeypatch):
    public = make_key(home / "key", "-t", "ed25519", "-a", "1", passphrase="sesame")
    (home / "ask").write_text("#!/bin/sh\necho asked >> ~/asked\necho sesame\n")
    (home / "ask").chmod(0o755)
    monkeypatch.setenv("SSH_ASKPASS", str(home / "ask"))
    monkeypatch.setenv("SSH_ASKPASS_REQUIRE", "force")
    sign_with(repo, home / "key")
    assert_signs_as(repo, public)
    assert (home / "asked").read_text() == "asked\n"


def test_a_certificate_signs_as_the_key_that_it_certifies(repo, home):
    public = make_key(home / "key")
    make_key(home / "authority")
    repo.run("ssh-keygen", "-s", home / "authority", "-I", "tester", home / "key.pub")
    sign_with(repo, home / "key-cert.pub")
    assert_signs_as(repo, public)


@pytest.mark.parametrize(("key", "program"), [("absent", "ssh-keygen"), ("key", "false")])
def test_a_failure_to_sign_names_the_setting_and_records_nothing(repo, home, key, program):
    make_key(home / "key")
    sign_with(repo, home / key)
    repo.git("config", "gpg.ssh.program", program)
    with pytest.raises(SurfexError, match=r"cannot sign with user\.signingkey"):
        record(repo, "a")
    assert repo.git("for-each-ref") == repo.git("status", "--short") == ""


def test_a_stamp_has_gits_committer_and_date_in_utc(repo, monkeypatch):
    repo.commit()
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2030-01-01T01:00:00+0100")
    by, head = "Tester <tester@example.invalid>", repo.git("rev-parse", "HEAD")
    assert identity.stamp(opened(repo)) == Stamp(by, "2030-01-01T00:00:00Z", head)
