import pytest

from surfex.git import pins
from surfex.model.errors import SurfexError
from tests.git.storage import enrolled, notes, opened, pinned, record


@pytest.fixture
def repo(repo):
    return enrolled(repo)


def at_head(sandbox):
    return pins.at(opened(sandbox), "HEAD", "")


def test_a_pin_is_committed_with_commit_all_though_its_folder_is_ignored(repo):
    repo.write({".gitignore": ".*\n"})
    id = record(repo, "a")
    repo.git("commit", "--all", "--message", "Mark")
    assert at_head(repo) == {id}


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_pins_outside_a_sparse_cone_are_kept_replaced_and_committed(repo, index):
    old = record(repo, "old")
    repo.commit()
    repo.git("sparse-checkout", "set", "--cone", index, "src")
    record(repo, "a")
    new = record(repo, "b")
    repo.git("commit", "--all", "--message", "Mark")
    assert at_head(repo) == pinned(repo) == {old, new}
    assert notes(repo) == ["a", "b", "old"]


def test_a_stash_takes_the_pin_away_and_brings_it_back(repo):
    record(repo, "a")
    repo.git("stash")
    assert notes(repo) == []
    repo.git("stash", "pop")
    assert notes(repo) == ["a"]


def test_line_end_settings_and_filters_do_not_touch_a_pin(repo):
    repo.git("config", "core.autocrlf", "true")
    repo.git("config", "filter.shout.clean", "tr a-z A-Z")
    repo.write({".gitattributes": "* text eol=crlf\n.surfex/pins/* filter=shout\n"})
    id = record(repo, "a")
    repo.commit()
    assert at_head(repo) == {id}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_newline_added_by_an_end_of_file_fixer_does_no_harm(repo, newline):
    id = record(repo, "a")
    repo.write({f".surfex/pins/{id}": (id + newline).encode()})
    repo.commit()
    assert at_head(repo) == pinned(repo) == {id}


@pytest.mark.parametrize(
    ("name", "content"),
    [("a" * 40, "b" * 40), ("a" * 40, ""), ("A" * 40, "A" * 40), ("pyvenv.cfg", ""), ("d/e", "")],
)
def test_a_malformed_pin_is_named(repo, name, content):
    repo.write({f".surfex/pins/{name}": content})
    repo.git("add", "--all")
    with pytest.raises(SurfexError, match=f"pins/{name}' is not a pin"):
        pinned(repo)


def test_no_pin_is_written_through_a_link(repo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (repo.path / ".surfex/pins").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(SurfexError, match="is a symbolic link"):
        record(repo, "a")
    assert list((tmp_path / "elsewhere").iterdir()) == []
