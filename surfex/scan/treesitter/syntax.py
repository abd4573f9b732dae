"""Parses a file with tree-sitter, and finds nodes in its tree."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager

from tree_sitter import Language, Node, Parser

from surfex.model.errors import SurfexError, error_at
from surfex.scan.files import decode_text

NESTING = 1000
TOO_DEEP = f"nested more than {NESTING} deep: simplify it, or add the file to `exclude`"

Workaround = Callable[[bytes, Parser], bytes]

_COMMENTS = ("comment", "html_comment", "hash_bang_line")
_FRAMES_PER_LEVEL = 12


class UnreadableSource(Exception):
    """Raised at a node that cannot be read. `parsed` turns it into an error with the file."""

    def __init__(self, node: Node, message: str) -> None:
        super().__init__(message)
        self.line = node.start_point.row + 1


class UnreadableTag(UnreadableSource):
    """A tag that is miswritten or misplaced."""


class TagError(SurfexError):
    """An `UnreadableTag` with its file. Unlike a syntax error, it stops the scan."""


@contextmanager
def parsed(
    path: str, data: bytes, grammar: object, workarounds: Iterable[Workaround] = ()
) -> Iterator[Node]:
    """A file's tree. `UnreadableSource`, raised while it is read, becomes an error that names it.

    Each of `workarounds` rewrites some valid syntax that the grammar refuses. They are tried in
    order until the file parses.
    """
    parser, source = Parser(Language(grammar)), f"{decode_text(path, data)}\n".encode()
    root = parser.parse(source).root_node
    for workaround in workarounds:
        if root.has_error:
            source = workaround(source, parser)
            root = parser.parse(source).root_node
    # The writers recurse. A fixed depth makes a file readable, or not, on every machine alike.
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + NESTING * _FRAMES_PER_LEVEL)
    try:
        if root.has_error:
            raise _syntax_error(root)
        yield root
    except UnreadableTag as fault:
        raise TagError(f"{path}:{fault.line}: {fault}", path, fault.line) from None
    except UnreadableSource as fault:
        raise error_at(path, fault.line, str(fault)) from None
    except RecursionError:
        raise error_at(path, 1, TOO_DEEP) from None
    finally:
        sys.setrecursionlimit(limit)


def _syntax_error(node: Node) -> UnreadableSource:
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    near = text(node).strip().partition("\n")[0][:40]
    cause = f"{node.type!r} is missing" if node.is_missing else f"near {near!r}"
    remedy = "fix it or, if the syntax is newer than the grammar, add the file to `exclude`"
    return UnreadableSource(node, f"syntax error, {cause}: {remedy}")


def text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def tokens(node: Node) -> list[Node]:
    """A node's children, without comments."""
    return [child for child in node.children if child.type not in _COMMENTS]


def named(node: Node | None) -> list[Node]:
    """A node's children, without comments, keywords and punctuation."""
    return [child for child in node.named_children if child.type not in _COMMENTS] if node else []


def field(node: Node, name: str) -> Node:
    """A child that the grammar requires."""
    child = node.child_by_field_name(name)
    if child is None:
        raise UnreadableSource(node, f"cannot read this {node.type}: add the file to `exclude`")
    return child


def search(
    root: Node, wanted: Callable[[Node], object], closed: Collection[str] = ()
) -> list[Node]:
    """The outermost wanted nodes, in order, without looking inside nodes of the closed types."""
    found, pending = [], [root]
    while pending:
        node = pending.pop()
        if wanted(node):
            found.append(node)
        elif node.type not in closed:
            pending += reversed(node.named_children)
    return found
