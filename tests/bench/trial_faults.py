"""Trial faults a second, in `prove` and in `review`, beside mutmut on the same real module."""

import ast

from tests.bench.rows import Row
from tests.real import faults

_TARGET = "1×; 2×"
# It prints how many faults were tried. One that is tried on two versions of a test counts twice.
_COUNTED_PROVE = """
from surfex.project import Project

totals = []
proved = Project().prove(progress=lambda it: it.done == it.total and totals.append(it.total))
assert not proved.failing, proved.failing
print(sum(totals))
"""


def trial_faults(lab):
    """Each rate is over the whole command, with its start-up."""
    project = faults.project_in(lab.home)
    their_count, _, their_seconds = faults.theirs(project)
    their_rate = their_count / their_seconds
    review_count, _, review_seconds = faults.ours(project)
    for command, (count, seconds) in {
        "prove": _in_prove(lab),
        "review": (review_count, review_seconds),
    }.items():
        rate = count / seconds
        yield Row(
            f"Trial faults in `{command}`: {count}, in humanize's number.py",
            seconds,
            f"{rate / their_rate:.2f}× mutmut: {rate:.1f} a second against {their_rate:.1f} (once)",
            _TARGET,
        )


def _in_prove(lab):
    place = lab.real("humanize", "faults")
    _edit_every_test(place.root / faults.TESTS)
    (script := place.root.parent / "counted_prove.py").write_text(_COUNTED_PROVE)
    cost = place.run(f"python {script}")
    count = int(cost.output.split()[-1])
    assert count, "`prove` tried no fault"
    return count, cost.seconds


def _edit_every_test(file):
    """A new first statement is more than an addition, so each test has to be tried on faults."""
    lines = file.read_text().splitlines(keepends=True)
    for node in reversed(ast.parse("".join(lines)).body):
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test_"):
            lines.insert(node.body[0].lineno - 1, "    _edited = True\n")
    file.write_text("".join(lines))
