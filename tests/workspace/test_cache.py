"""The cache may only ever save time: with it or without it, a status says the same."""

import shutil
import sys
from collections import Counter
from pathlib import Path
from random import Random

import pytest

import surfex
from tests.faults.size import scaled
from tests.recipes import CODE, HINT, LIMITS, MODULE, RECEIVING, RECV, SEND, SENDING, TEST_FILE
from tests.workspace.shop import judge_in_parts

NOTE = "--note=checked"
QUESTIONS = [(), (), ("--all",), ("--staged",), ("--rev=HEAD",), ("--no-marks",), ("--evidence",)]

# In a file, two texts that take turns. Most are of one size, which hides them from a stat.
SWAPS = [
    (MODULE, "512", "513"),
    (MODULE, "pop(0)", "pop(1)"),
    (MODULE, "def recv", "def take"),
    (MODULE, "def send", "def send!"),
    ("spec.md", "## Limits", "## Bounds"),
    ("spec.md", "a peer", "a host"),
    ("spec.md", "`wren.max_len`", "`wren.max_age`"),
    (TEST_FILE, '== "a"', '== "b"'),
    (TEST_FILE, "def test_send", "def test_post"),
    (TEST_FILE, '"sending-queues"', '"sending-queues", "receiving"'),
    ("tests/conftest.py", "return []", "return ()"),
    (".surfex.toml", "test_hint =", "section   ="),
    (".surfex/allowed_signers", "tester@", "#ester@"),
]
COMING_AND_GOING = {
    "wren/extra.py": "def max_age():\n    return 1\n",
    "conftest.py": "import pytest\n@pytest.fixture(autouse=True)\ndef slow():\n    pass\n",
    "tests/test_more.py": "import pytest\n@pytest.mark.verifies('receiving')\ndef test_x(): ...\n",
}
RECORDINGS = [
    ("suggest", "--accept"),
    ("suggest", "--accept"),
    ("confirm", "--evidence"),
    ("confirm", SEND, HINT, "--type=verifies", NOTE),
    ("relate", SENDING, LIMITS, "--type=depends_on", NOTE),
    ("relate", "wren.send", RECEIVING, "--type=implements"),
    ("retire", RECV, RECEIVING, "--type=verifies", NOTE),
    ("retire", "wren.send", SENDING, "--type=implements", NOTE),
    ("mark", RECEIVING, "--needs-update", NOTE),
    ("log", "--discard"),
]
MOVES = [
    ("switch", "--force", "main"),
    ("switch", "--force", "side"),
    ("merge", "-Xours", "--no-edit", "main"),
    ("merge", "-Xours", "--no-edit", "side"),
    ("revert", "--no-edit", "HEAD"),
    ("reset", "--hard"),
    ("add", "--all"),
]
DAMAGES = {
    "emptied": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "altered, yet well formed": lambda data: data.replace(b"wren", b"wrem"),
}


def answer(repo, *question):
    result = repo.invoke("status", "--format=json", *question)
    return result.exit_code, result.output


def cache_files(repo):
    found = sorted(repo.path.glob(".git/surfex/*/cache*/*/*"))
    assert found
    return found


def edit(repo, random):
    file, *texts = random.choice(SWAPS)
    old, new = texts[::-1] if texts[1] in repo.read(file) else texts
    repo.edit(file, old, new)


def add_or_remove(repo, random):
    file = random.choice(list(COMING_AND_GOING))
    if (repo.path / file).exists():
        (repo.path / file).unlink()
    else:
        repo.write({file: COMING_AND_GOING[file]})


def record(repo, random):
    repo.surfex(*random.choice(RECORDINGS), code=None)


def commit(repo, random):
    repo.commit()


def move(repo, random):
    repo.git(*random.choice(MOVES), code=None)


def damage(repo, random):
    file = random.choice(cache_files(repo))
    file.write_bytes(random.choice(list(DAMAGES.values()))(file.read_bytes()))


ACTIONS = [edit, edit, edit, add_or_remove, record, record, record, commit, move, move, damage]


@pytest.mark.parametrize("seed", range(scaled(2, 25)))
def test_cached_and_uncached_agree_after_edits_recordings_commits_and_switches(
    wren, seed, monkeypatch
):
    if seed % 2:
        judge_in_parts(monkeypatch)
    random, exits = Random(seed), Counter()
    wren.commit("Leave something to revert, other than the whole project")
    wren.git("branch", "side")
    wren.surfex("status")
    for step, action in enumerate(random.choices(ACTIONS, k=scaled(25, 40))):
        action(wren, random)
        question = random.choice(QUESTIONS)
        uncached = answer(wren, *question, "--verify")
        assert answer(wren, *question) == uncached, (step, action, question)
        exits[uncached[0]] += 1
        if uncached[0] == 2:  # a syntax error would hide all that comes after it
            wren.write({MODULE: CODE})
    assert exits[1], "nothing was ever out of line"


@pytest.mark.parametrize("question", [(), ("--staged",)], ids=["worktree", "index"])
def test_edits_of_one_size_within_a_second_are_each_seen(wren, question):
    for old, new, code in [("512", "513", 1), ("513", "512", 0)] * scaled(3, 50):
        wren.edit(MODULE, old, new)
        if question or not code:  # so each change to the worktree comes just after a `git add`
            wren.git("add", MODULE)
        wren.surfex("status", *question, code=code)


def test_the_order_in_which_recordings_reached_the_cache_does_not_show(wren):
    wren.append("spec.md", "\n## Size {#size}\n\n`wren.max_len` never changes.\n")
    for test in (RECV, SEND):
        wren.surfex("relate", test, "size", "--type=verifies")
    wren.surfex("relate", "wren.max_len", "size", "--type=implements")
    assert answer(wren) == answer(wren, "--verify")


@pytest.mark.parametrize("how", DAMAGES)
def test_a_damaged_cache_costs_only_time(wren, how):
    wren.edit(MODULE, "512", "513")
    expected = answer(wren)
    for file in cache_files(wren):
        file.write_bytes(DAMAGES[how](file.read_bytes()))
    assert answer(wren) == expected == answer(wren, "--verify")


@pytest.mark.parametrize("blocked", ["each file", "the folder"])
def test_a_cache_that_cannot_be_written_costs_only_time(wren, blocked):
    # Permissions do not stop root, but a folder in a file's place does, and the reverse.
    wren.surfex("status")
    files = cache_files(wren)
    if blocked == "each file":
        for file in files:
            file.unlink()
            file.mkdir()
    else:
        folder = files[0].parent.parent
        shutil.rmtree(folder)
        folder.touch()
    wren.edit("spec.md", "takes the next", "removes the next")
    wren.surfex("confirm", RECV, RECEIVING, "--type=verifies", NOTE)
    assert answer(wren) == answer(wren, "--verify")
    wren.surfex("confirm", "--evidence")
    wren.surfex("status")


def test_an_edit_to_any_of_surfexs_own_modules_leaves_the_cache_behind(repo):
    shutil.copytree(Path(surfex.__file__).parent, repo.path / "surfex")
    script = (
        "import pathlib, surfex.workspace.cache as m; print(m.DiskCache(pathlib.Path()).folder)"
    )
    before = repo.run(sys.executable, "-c", script)
    assert repo.run(sys.executable, "-c", script) == before

    repo.append("surfex/engine/flags/policy.py", "# edited\n")

    assert repo.run(sys.executable, "-c", script) != before
