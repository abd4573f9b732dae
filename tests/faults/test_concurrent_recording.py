import pytest

from surfex.git import log
from tests.faults.recorders import assert_sound, finish, prepare
from tests.faults.size import scaled
from tests.git.storage import configured, notes, opened, pinned
from tests.sandbox import Sandbox

PROCESSES = scaled(4, 16)
ROUNDS = scaled(1, 10)


def record_at_once_during_gc(repo, jobs):
    """Returns how many times gc ran."""
    processes = [prepare(worktree, note) for note, worktree in jobs.items()]
    for process in processes:
        process.stdin.close()
    collections = 0
    while any(process.poll() is None for process in processes):
        repo.git("gc", "--quiet", code=None)  # it may lose a race for a lock; we must not
        collections += 1
    assert [said for code, said in map(finish, processes) if code] == []
    return collections


@pytest.mark.parametrize("count", [1, PROCESSES // 2])
def test_no_acknowledged_entry_is_lost_in_one_worktree_or_several(repo, tmp_path, count):
    configured(repo)
    worktrees = [Sandbox(tmp_path / f"worktree-{number}") for number in range(count)]
    for worktree in worktrees:
        repo.git("worktree", "add", str(worktree.path))
    recorded, collections = {}, 0
    for round in range(ROUNDS):
        jobs = {f"{round}.{number}": worktrees[number % count] for number in range(PROCESSES)}
        collections += record_at_once_during_gc(repo, jobs)
        recorded |= jobs
    repo.git("gc", "--prune=now")
    for worktree in worktrees:
        assert notes(worktree) == sorted(note for note in recorded if recorded[note] == worktree)
        assert len(pinned(worktree)) == 1
        assert_sound(worktree)
    assert len(log.recordings(opened(repo), log.tip(opened(repo)))) == len(recorded)
    print(f"{len(recorded)} recordings in {count} worktrees, during {collections} runs of gc")
