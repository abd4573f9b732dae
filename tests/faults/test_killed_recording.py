import os
import random
import signal
import time
from collections import Counter

from tests.faults.recorders import assert_sound, finish, marking, prepare
from tests.faults.size import scaled
from tests.git.storage import configured, notes


def seconds_to_record(repo):
    process = prepare(repo, "timed")
    start = time.monotonic()
    assert finish(process)[0] == 0
    return time.monotonic() - start


def kill_after(process, seconds):
    process.stdin.close()
    time.sleep(seconds)
    os.killpg(process.pid, signal.SIGKILL)
    return finish(process)[0] == -signal.SIGKILL


def test_a_killed_command_records_all_or_nothing_and_can_be_run_again(repo):
    chance, outcomes = random.Random(0), Counter()
    configured(repo).surfex(*marking("first"))
    longest = seconds_to_record(repo)
    while outcomes.total() < scaled(6, 200):
        note, before = str(chance.random()), notes(repo)
        killed = kill_after(prepare(repo, note), chance.uniform(0, longest))
        assert_sound(repo)
        repo.surfex(*marking(f"{note} again"))
        repo.git("commit", "--all", "--message", "Mark")
        repo.git("clean", "--force")
        without = sorted([*before, f"{note} again"])
        assert notes(repo) in (without, sorted([*without, note]))
        if killed:
            outcomes["whole" if note in notes(repo) else "not at all"] += 1
        else:
            assert note in notes(repo)
        repo.surfex(*marking(f"{note} staged"))  # so that the next one has a pin to replace
    print(dict(outcomes))
