import random
from collections import Counter

import pytest

from surfex.git import repo as git_repo
from tests.faults.recorders import assert_sound, finish, marking, prepare
from tests.faults.size import scaled
from tests.git.storage import configured, notes


@pytest.fixture
def repo(repo):
    repo.write({f"padding/{number}": "" for number in range(20)})  # the index is the largest write
    configured(repo).surfex(*marking("first"))
    return repo


def state(repo):
    return notes(repo), repo.git("status", "--short", "--untracked-files")


def test_a_write_that_runs_out_of_room_changes_nothing(repo):
    chance, outcomes = random.Random(0), Counter()
    index_size = (repo.path / ".git/index").stat().st_size
    limits = [0, 300, index_size // 2, *(chance.randrange(index_size) for _ in range(197))]
    for limit in limits[: scaled(3, 200)]:
        before = state(repo)
        code, said = finish(prepare(repo, "refused", file_size_limit=limit))
        assert (code, state(repo)) == (2, before), said
        assert "File too large" in said or "unable to write" in said.lower()
        outcomes[" ".join(said.split()[1:3])] += 1
        assert_sound(repo)
    repo.surfex(*marking("again"))
    assert notes(repo) == ["again", "first"]
    print(dict(outcomes))


@pytest.mark.parametrize("lock", ["index.lock", "refs/surfex/log.lock"])
def test_a_lock_that_stays_held_is_named_and_changes_nothing(repo, lock, monkeypatch):
    monkeypatch.setattr(git_repo, "_RETRY_SECONDS", 0.1)
    if repo.git("config", "extensions.refStorage", code=None) and "refs" in lock:
        lock = "reftable/tables.list.lock"
    before = state(repo)
    (repo.path / ".git" / lock).touch()
    assert "lock" in repo.surfex(*marking("refused"), code=2)
    assert state(repo) == before
    (repo.path / ".git" / lock).unlink()
    assert_sound(repo)
    repo.surfex(*marking("again"))
    assert notes(repo) == ["again", "first"]
