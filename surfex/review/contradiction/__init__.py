"""Compares the facts that the spec states with those in the unit's Python.

A conflict needs both sides: the spec states one thing, and the code has another in its place. What
only one of them has is an omission, and is never reported.

The spec is read by `spec_terms`, `quantities` and `stated_values`. The code is read by
`parsed_code`, and `code_facts` gathers what is found in it. `scalars`, `failures`, `lists` and
`names` each compare one kind of fact: their `check` yields None for a fact on which both sides
agree, and a `Conflict` for one on which they differ.
"""

from surfex.model.review import Conflict
from surfex.review.contradiction import failures, lists, names, scalars
from surfex.review.contradiction.code_facts import CodeFacts
from surfex.review.contradiction.parsed_code import ParsedCode
from surfex.review.contradiction.spec_terms import SpecText
from surfex.review.contradiction.value_groups import value_groups
from surfex.review.inputs import ReviewInput


def compare(inputs: ReviewInput) -> tuple[int, list[Conflict]]:
    """How many facts were found on both sides, and those that differ."""
    code = CodeFacts(ParsedCode(inputs.root, inputs.code))
    spec = SpecText(inputs.statements, code.topics)
    groups_in_code = value_groups(code)
    results = [
        *scalars.check(spec, code),
        *failures.check(spec, code),
        *lists.check(spec, code, groups_in_code),
        *names.check(spec, code, groups_in_code),
    ]
    # Two checks may object to the same words. The first is kept.
    conflicts = {(each.spec, each.says): each for each in reversed(results) if each}
    return len(results), sorted(conflicts.values(), key=lambda each: (each.spec.line, each.says))
