"""Validated tests that have no green run on today's code."""

from collections.abc import Iterator

from surfex.engine import support
from surfex.engine.graph import Graph
from surfex.model.commands import PROVE, command
from surfex.model.footprints import describe_part
from surfex.model.items import Test
from surfex.model.status import Finding

_NAMED_AT_MOST = 3


def findings(graph: Graph) -> Iterator[Finding]:
    footprints, tests = graph.footprints, graph.scan.tests
    skipping = footprints.skipping()
    for id in footprints.outdated | skipping:
        test = tests[id]
        if test.deviation is not None or id not in graph.declared:
            continue
        if not support.is_validated(graph, test):
            continue  # its `verifies` relation says so
        if id in skipping:
            yield _skipped(test)
        elif footprints.is_due(test):
            yield _due(graph, test)
        else:
            message = "it fails, as expected until its code is written"
            yield Finding("red", id, False, message, PROVE, test.location)


def _skipped(test: Test) -> Finding:
    remedy = "remove the skip or xfail, or mark the test as a deviation"
    if test.skips == "sometimes":
        remedy = f"run it where it is not skipped, {remedy}"
    message = f"it has gained a skip or an xfail: {remedy}"
    fix = PROVE if test.skips == "sometimes" else command("info", "deviations")
    return Finding("skipped", test.id, True, message, fix, test.location, changed={"": test.skip})


def _due(graph: Graph, test: Test) -> Finding:
    footprints = graph.footprints
    changed = {part: footprints.now(part) for part in footprints.changed.get(test.id, ())}
    names = [describe_part(part) for part in list(changed)[:_NAMED_AT_MOST]]
    rest = len(changed) - len(names)
    listed = ", ".join(names) + (f" and {rest:,} more" if rest else "")
    message = f"{listed} changed since it last ran" if changed else "this version has not run"
    if not footprints.may_wait(test):
        return Finding("due", test.id, True, message, PROVE, test.location, changed=changed)
    why = "only CI runs it" if footprints.is_ci_only(test) else "it does not run everywhere"
    message = f"{message}; {why}"
    return Finding("unchecked", test.id, False, message, None, test.location, changed=changed)
