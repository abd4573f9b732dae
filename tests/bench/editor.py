"""The language server: a keystroke's diagnostics against a status, and its memory over time."""

import asyncio
import statistics
import time
from itertools import cycle, islice

import psutil

from tests.bench.place import Cost
from tests.bench.rows import Row, within
from tests.editor.client import connected

SPEC, CODE, TESTS = "spec/spec_0002.md", "shop/mod_0002.py", "tests/test_mod_0002.py"
# Each is a file, a text in it, and what that becomes. No two edits give the same file.
KEYSTROKES = {
    "in code": (CODE, "    return ", "    assert {}\n    return "),
    "in a test": (TESTS, "    assert ", "    assert {}\n    assert "),
    "in the spec": (SPEC, "` returns ", "` returns {} times "),
    "in a definition's name": (CODE, "def fn_", "def fn{}_"),
    "that breaks the syntax": (CODE, "    return ", "    assert ({}\n    return "),
}
_PAUSE_SECONDS = 0.15  # between the keys of a quick typist


async def _press(session, keystroke, number):
    """The seconds from sending an edit to having its diagnostics. It is then taken back."""
    path, old, new = keystroke
    start = time.perf_counter()
    await session.type(path, old, new.format(number))
    seconds = time.perf_counter() - start
    assert any(map(session.errors, (SPEC, CODE, TESTS)))
    await session.type(path, new.format(number), old)
    return seconds


async def _measure(place, other, rounds, edits):
    async with connected(place.root, (str(place.programs / "git-surfex"), "lsp")) as session:
        for path in (SPEC, CODE, TESTS):
            await session.open(path)
        times = {kind: [] for kind in (*KEYSTROKES, "status")}
        for number in range(rounds):  # by turns, as the machine's speed drifts
            for kind, keystroke in KEYSTROKES.items():
                await asyncio.sleep(_PAUSE_SECONDS)
                times[kind].append(await _press(session, keystroke, number))
            await asyncio.sleep(_PAUSE_SECONDS)
            other.edit()
            times["status"].append(other.run("git surfex status", codes=(1,)).seconds)
        server, megabytes = psutil.Process(session.client._server.pid), []
        for number, keystroke in enumerate(islice(cycle(KEYSTROKES.values()), edits // 2), rounds):
            await _press(session, keystroke, number)
            megabytes.append(server.memory_info().rss / 2**20)
    return {
        kind: Cost(statistics.median(each), 0, rounds=rounds) for kind, each in times.items()
    }, megabytes


def keystrokes(place, other, is_quick):
    """`place` and `other` are copies of one project: the server's, and the status's."""
    rounds, edits = (5, 60) if is_quick else (15, 1_000)
    costs, megabytes = asyncio.run(_measure(place, other, rounds, edits))
    status = costs.pop("status")
    for kind, cost in costs.items():
        yield within(f"A keystroke {kind}", cost, status, "a status after one edit")
    tenth = len(megabytes) // 10
    first, last = max(megabytes[:tenth]), max(megabytes[-tenth:])
    result = f"{first:.0f} MB in the first tenth of {edits:,} edits, {last:.0f} MB in the last"
    yield Row("… the server's memory", None, result)
