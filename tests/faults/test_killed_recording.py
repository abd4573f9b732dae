import os
import random
import signal
import time
from collections import Counter

from surfex.git import log
from tests.faults.recorders import assert_sound, finish, marking, prepare
from tests.faults.size import scaled
from tests.git.storage import configured, notes, opened


def seconds_to_record(repo, note):
    process = prepare(repo, note)
    start = time.monotonic()
    assert finish(process)[0] == 0
    return time.monotonic() - start


def kill_after(process, seconds):
    process.stdin.close()
    time.sleep(seconds)
    os.killpg(process.pid, signal.SIGKILL)
    return finish(process)[0] == -signal.SIGKILL


def kept(repo):
    return len(log.recordings(opened(repo), log.tip(opened(repo))))


def test_a_killed_command_records_all_or_nothing_and_can_be_run_again(repo):
    chance, outcomes = random.Random(0), Counter()
    start = configured(repo).git("rev-parse", "HEAD")
    while outcomes.total() < scaled(4, 200):
        repo.git("reset", "--hard", start)
        earlier = f"earlier {chance.random()}"  # its pin is staged, and is to be replaced
        duration, before = seconds_to_record(repo, earlier), kept(repo)
        # Most kills come late, where the writes are.
        if not kill_after(prepare(repo, "killed"), chance.triangular(0, duration, duration)):
            continue
        assert_sound(repo)
        repo.surfex(*marking("again"))
        repo.git("commit", "--all", "--message", "Mark")
        whole = ["again", earlier, "killed"]
        assert notes(repo) in (whole, whole[:2])
        stage = "kept, not pinned" if kept(repo) == before + 2 else "not kept"
        outcomes["pinned" if notes(repo) == whole else stage] += 1
        repo.commit("Add whatever was left lying")
        assert notes(repo) in (whole, whole[:2])
    print(dict(outcomes))
