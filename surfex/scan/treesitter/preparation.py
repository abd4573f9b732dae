"""Which of a test's calls only prepare the input of another."""

from collections.abc import Callable, Collection

from tree_sitter import Node

from surfex.scan.treesitter.dialect import Dialect
from surfex.scan.treesitter.syntax import text

_NO_RESULT = ("_", "err", "ok")  # checking these says only that the preparation worked


def calls_that_prepare(
    dialect: Dialect, root: Node, is_in_test: Callable[[int], bool], called: Collection[str]
) -> set[str]:
    """The called names whose results are used only as arguments of the other called names.

    In `check(parse(text))`, `parse` only prepares an input, so it is no entry point.
    """
    is_preparation: dict[str, bool] = {}
    pending = [root]
    for node in pending:
        first, last = node.start_point.row + 1, node.end_point.row + 1
        if not any(map(is_in_test, range(first, last + 1))):
            continue
        pending += node.named_children
        if (call := dialect.call(node)) and call.name in called:
            others = set(called) - {call.name}
            is_preparation[call.name] = is_preparation.get(call.name, True) and _is_only_input(
                dialect, node, others
            )
    return {name for name, prepares in is_preparation.items() if prepares}


def _is_only_input(dialect: Dialect, value: Node, callees: set[str]) -> bool:
    """Whether a value goes only into calls of these names, directly or through variables."""
    node = value
    while (outer := node.parent) and outer.type not in dialect.bodies:
        call, assignment = dialect.call(outer), dialect.assignment(outer)
        if call and call.name in callees:
            return any(_contains(argument, value) for argument in call.arguments)
        if assignment and _contains(assignment.value, value):
            variables = [each for each in assignment.variables if text(each) not in _NO_RESULT]
            occurrences = [use for variable in variables for use in dialect.uses_of(variable)]
            uses = [use for use in occurrences if use.start_byte >= outer.end_byte]
            return bool(uses) and all(_is_only_input(dialect, use, callees) for use in uses)
        node = outer
    return False


def _contains(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte
