import pytest

from surfex.git.repo import Repo
from surfex.model.errors import SurfexError
from tests.git.storage import opened
from tests.sandbox import Sandbox


def test_a_folder_outside_any_repository_is_refused(tmp_path):
    with pytest.raises(SurfexError, match="not a git repository"):
        Repo.discover(tmp_path)


def test_a_sha256_repository_is_refused(tmp_path):
    with pytest.raises(SurfexError, match="SHA-256"):
        opened(Sandbox.create(tmp_path / "new", "--object-format=sha256"))


def test_a_checkout_that_git_calls_unsafe_is_refused_with_gits_remedy(repo, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "\n    git config --global --add safe.directory" in repo.surfex("status", code=2)


def test_a_repository_with_a_line_break_in_its_path_is_refused(tmp_path):
    with pytest.raises(SurfexError, match="line break"):
        opened(Sandbox.create(tmp_path / "two\nlines"))


def test_a_machine_without_git_gets_a_message(repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(SurfexError, match="cannot run git"):
        opened(repo)


@pytest.mark.parametrize("revision", ["--all", "nowhere", "HEAD^{tree}", "a\0b"])
def test_a_revision_that_is_no_commit_is_refused(repo, revision):
    repo.commit()
    with pytest.raises(SurfexError, match=r"is not a commit|cannot give git"):
        opened(repo).commit(revision)
