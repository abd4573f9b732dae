"""Finds the assertions, rows and closing statements that an edit added to a test.

It only proposes them. The edit did nothing else if, without them, the test has its old version.
"""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from surfex.scan.treesitter.dialect import Dialect
from surfex.scan.treesitter.syntax import named, search, text

_JUMPS = {"break", "continue", "goto", "return"}
_FAILURES = {"Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"}
# Vitest and Jest move a mock to the top of its file, wherever it is written.
_ACTS_ON_THE_WHOLE_TEST = re.compile(r"\.(Skip(f|Now)?|skip)\(|\b(vi|jest)\.(mock|hoisted)\(")


def without_additions(
    dialect: Dialect, old: Node, new: Node, is_in_test: Callable[[int], bool]
) -> bytes:
    """The new file's source. `is_in_test` takes the number of a line in it."""
    source = bytearray(b" " * new.start_byte + (new.text or b""))
    rules = _Rules(dialect, is_in_test)
    for node, is_last in _added(old, new):
        if rules.is_row(node) or rules.is_harmless_statement(node, is_last):
            after = node.next_sibling
            end = after.end_byte if after and after.type in (",", ";") else node.end_byte
            source[node.start_byte : end] = b" " * (end - node.start_byte)
    return bytes(source)


def _added(old: Node, new: Node) -> Iterator[tuple[Node, bool]]:
    """Each node that the old tree lacks, and whether it comes after all its old siblings."""
    children = [(child, _words(child)) for child in named(new)]
    at = 0
    for child in named(old):
        words, ahead = _words(child), range(at, len(children))
        same = next((i for i in ahead if children[i][1] == words), None)
        grown = (i for i in ahead if children[i][0].type == child.type)
        found = next((i for i in grown if _within(words, children[i][1])), None)
        if (index := found if same is None else same) is None:
            continue
        yield from ((node, False) for node, _ in children[at:index])
        if same is None:
            yield from _added(child, children[index][0])
        at = index + 1
    yield from ((node, True) for node, _ in children[at:])


def _words(node: Node) -> list[str]:
    words, pending = [], [node]
    while pending:
        each = pending.pop()
        if each.child_count:
            pending += reversed(each.children)
        elif each.type not in ("comment", ",", ";"):
            words.append(text(each))
    return words


def _may_jump_silently(words: list[str]) -> bool:
    """`t.Error(...); return` is a check. A `return` that comes first skips the checks after it."""
    return next((word for word in words if word in _JUMPS | _FAILURES), "") in _JUMPS


def _within(fewer: list[str], more: list[str]) -> bool:
    rest = iter(more)
    return all(word in rest for word in fewer)


class _Rules:
    def __init__(self, dialect: Dialect, is_in_test: Callable[[int], bool]) -> None:
        self._dialect, self._is_in_test = dialect, is_in_test

    def is_row(self, node: Node) -> bool:
        """Any other list may be one of allowed answers, which a new element makes weaker."""
        dialect, table = self._dialect, node.parent
        if table is None or table.type not in dialect.tables:
            return False
        value = dialect.wrapped(table)
        assignment = dialect.assignment(value.parent) if value.parent else None
        if not assignment:
            return self._is_checked_row_by_row(value)
        uses = [use for variable in assignment.variables for use in dialect.uses_of(variable)]
        return bool(uses) and all(self._is_checked_row_by_row(dialect.wrapped(it)) for it in uses)

    def _is_checked_row_by_row(self, value: Node) -> bool:
        loop = self._dialect.loop_over(value)
        return bool(loop and search(loop, self._dialect.is_assertion))

    def is_harmless_statement(self, node: Node, is_last: bool) -> bool:
        """Whether it can't change what the old assertions see, or keep them from running."""
        dialect, around = self._dialect, self._around(node)
        is_statement = bool(around) and around[0].type in dialect.bodies
        if not is_statement or node.type in dialect.hoisted:
            return False
        if any(map(dialect.is_assertion, around)):
            return False
        if _ACTS_ON_THE_WHOLE_TEST.search(text(node)):
            return False
        in_order = _words(node)
        words = set(in_order)
        if dialect.is_assertion(node) and "=" not in words and not _may_jump_silently(in_order):
            return True
        holders = [each for each in around if each.parent in around]
        outer = [each for each in holders if each.parent and each.parent.type in dialect.bodies]
        is_at_end = is_last and all(named(each.parent)[-1] == each for each in outer)
        return is_at_end and not (outer and words & _JUMPS)

    def _around(self, node: Node) -> list[Node]:
        """The nodes of the test that hold this one, innermost first."""
        around = []
        while (outer := node.parent) and outer.parent and self._holds(outer):
            around.append(node := outer)
        return around

    def _holds(self, node: Node) -> bool:
        return all(self._is_in_test(point.row + 1) for point in (node.start_point, node.end_point))
