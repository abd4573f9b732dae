import ast

import pytest

from surfex.review.fault_matching import FaultMatcher
from surfex.runs.trials.faults import emptied, small_changes
from surfex.runs.trials.probes import Probes

AWKWARD = '''\
"""Ünits."""
from __future__ import annotations
import logging

__all__ = ["pick"]
WIDE = {"é": -1, **{"b": (2
    + 3)}}

async def pick(items: list["int"], *, most=2 ** 3) -> "int":
    """Documented."""
    logging.info("picking %s", 1)
    if not items: raise ValueError(f"none of {most + 1}")
    elif (n := len(items)) > most and 0 < n <= 9:
        del items[1:]; most -= 1
    match items:
        case [0] if most: return "ü" "x"
    try:
        return min(sorted(items))
    except (TypeError, KeyError):
        return
'''
QUEUE = """\
def send(queue, message):
    queue.append(message)

def recv(queue):
    return queue.pop(0)
"""


def changes(source, **options):
    return list(small_changes("unit.py", source, frozenset(range(99)), **options))


def test_every_change_compiles_and_differs_from_the_original_and_the_others():
    sources = [AWKWARD, *(mutant.source() for mutant in changes(AWKWARD))]
    for source in sources:
        compile(source, "unit.py", "exec")
    assert len({ast.dump(ast.parse(source)) for source in sources}) == len(sources) > 25


def test_types_messages_and_exports_are_left_alone_and_logging_unless_the_spec_speaks_of_it():
    for kept in ('["pick"]', 'list["int"]', '-> "int"', "Documented", 'info("picking %s", 1)'):
        assert all(kept in mutant.source() for mutant in changes(AWKWARD))
    assert len(changes(AWKWARD, logging=True)) == len(changes(AWKWARD)) + 1


def test_probes_note_the_lines_that_ran_and_change_nothing_else(tmp_path):
    names = {}
    faults = [*changes(AWKWARD), *emptied("unit.py", AWKWARD, frozenset(range(99)))]
    probes = Probes(faults, tmp_path)
    exec(probes.sources()["unit.py"], names)
    with pytest.raises(ValueError, match="none of 9"):
        names["pick"]([]).send(None)
    assert probes.take() == {"surfex-0-0", "surfex-0-11", "surfex-0-12"}
    assert (names["__doc__"], names["pick"].__doc__) == ("Ünits.", "Documented.")


def test_naming_a_function_again_does_not_borrow_its_coverage():
    behaviors = ["`recv` takes the oldest.", "`recv` is thread-safe.", "`send` queues a message."]
    tied = FaultMatcher(changes(QUEUE)).of(behaviors)
    assert [{mutant.node.lineno for mutant in each} for each in tied] == [{5}, set(), {2}]


def test_a_behavior_does_not_borrow_the_guard_of_another():
    code = (
        "def total(prices):\n"
        "    if len(prices) > 10:\n        raise ValueError('too many items')\n"
        "    if min(prices) < 0:\n        raise ValueError('negative')\n"
        "    return sum(prices)\n"
    )
    behaviors = ["A negative price raises `ValueError`.", "Over 10 items raise `ValueError`."]
    tied = FaultMatcher(changes(code)).of(behaviors)
    assert [{mutant.node.lineno for mutant in each} for each in tied] == [{4, 5}, {2, 3}]
