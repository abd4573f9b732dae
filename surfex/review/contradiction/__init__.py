"""Compares the facts that prose states with those that Python holds.

A conflict needs both sides: the spec states one thing, and the code has another in its place. What
only one of them mentions is an omission, and is never reported.
"""

from surfex.model.review import Conflict
from surfex.review.contradiction import failures, lists, names, scalars
from surfex.review.contradiction.groups import groups
from surfex.review.contradiction.holdings import Holdings
from surfex.review.contradiction.mentions import Section
from surfex.review.contradiction.program import Program
from surfex.review.subject import Subject


def compare(subject: Subject) -> tuple[int, list[Conflict]]:
    """How many facts were found on both sides, and those that differ."""
    holdings = Holdings(Program(subject.root, subject.code))
    section = Section(subject.statements, holdings.subjects)
    sets = groups(holdings)
    results = [  # a fact that agrees is a None
        *scalars.check(section, holdings),
        *failures.check(section, holdings),
        *lists.check(section, holdings, sets),
        *names.check(section, holdings, sets),
    ]
    conflicts = {(each.spec, each.says): each for each in reversed(results) if each}
    return len(results), sorted(conflicts.values(), key=lambda each: (each.spec.line, each.says))
