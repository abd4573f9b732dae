"""What a run learns of the source is the same with kept answers, or answers ahead, as without."""

import random

from tests.scan.python.snapshots import Cache, Snapshot, observed, scanner

TEST = "tests/test_m.py::test_f"
# For each function, bodies of one length, so that only the content tells the versions apart.
BODIES = {
    "f": ("if not T: T.append(g())\n return T", "g()\n return T", "return P().go()\n pass"),
    "g": ("return P().go()\n pass", "return 1\n pass", "return P().stop()\n pass"),
    "once": (
        "seen = {}\n def inner():\n  if not seen: seen[0] = h()\n return inner",
        "seen = {}\n def inner():\n  return h()\n return inner",
    ),
    "test_f": ("x = g()\n assert f(x)", "x = g()\n assert f(x) == x", "g()\n f()"),
}


def project(bodies):
    code = (
        "T = []\nclass P:\n def go(s): pass\n def stop(s): pass\n"
        "def once(h):\n {once}\n@once\ndef g():\n {g}\ndef f(x=0):\n {f}\n"
    )
    test = "from m import f, g\ndef test_f():\n {test_f}\n"
    return Snapshot({"m.py": code.format(**bodies), "tests/test_m.py": test.format(**bodies)})


def answers(found):
    lines = found.part_locations("m.py")
    code = [("m.py", lines[name].line) for name in ("f", "g")]
    ran, footprints = [*code, ("tests/test_m.py", 2)], found.footprints()
    return (
        *(footprints.saved_work(TEST, [place]) for place in ran),
        observed(footprints, TEST, ran),
        found.exercised(ran, TEST),
        found.entry_points(TEST, code),
        found.checks(ran),
    )


def test_kept_answers_equal_fresh_ones_after_any_edits():
    rng, cache, seen = random.Random(1), Cache(), set()
    bodies = {name: choices[0] for name, choices in BODIES.items()}
    for _ in range(40):
        name = rng.choice(list(BODIES))
        bodies[name] = rng.choice(BODIES[name])
        found = scanner(project(bodies), cache)
        if rng.random() < 0.5:
            list(found.ask_ahead([TEST]))
        fresh = answers(scanner(project(bodies)))
        assert answers(found) == fresh
        found.keep_answers()
        seen.add(repr(fresh))
    assert len(seen) > 5


def test_a_second_run_reads_no_unchanged_file():
    bodies, cache = {name: choices[0] for name, choices in BODIES.items()}, Cache()
    first = scanner(project(bodies), cache)
    answers(first)
    first.keep_answers()
    snapshot = project(bodies)
    answers(scanner(snapshot, cache))
    assert snapshot.opened == []
