"""A test's tags, and the comments that hold them in languages that have no other place."""

import re
from bisect import bisect_left
from typing import Any, NamedTuple

from tree_sitter import Node

from surfex.scan.treesitter.syntax import UnreadableTag

_TAG = re.compile(rb"(?://|/\*|^[ \t]*\*)[ \t*]*surfex:[ \t]*(\w*)(.*?)(?:\*/|$)", re.MULTILINE)
_USAGE = "write `// surfex: verifies ID` or `// surfex: deviation REFERENCE`"


class Tags(NamedTuple):
    verifies: tuple[str, ...] = ()
    deviation: str | None = None

    def under(self, outer: "Tags") -> "Tags":
        """These tags, with those of the group or the module around the test."""
        verifies = tuple(dict.fromkeys((*outer.verifies, *self.verifies)))
        return Tags(verifies, self.deviation or outer.deviation)

    def facts(self) -> dict[str, Any]:
        return {"tags": self.verifies, "deviation": self.deviation}


class TagComments:
    """The tag comments of one file. Each must be taken by a test, or it would verify nothing."""

    def __init__(self, root: Node) -> None:
        self._untaken: list[tuple[Node, Tags]] = []
        for match in _TAG.finditer(root.text or b""):
            at = root.start_byte + match.start(1) - 1
            comment = root.descendant_for_byte_range(at, at + 1)
            if comment and comment.type == "comment":
                self._untaken.append((comment, _read(comment, match[1], match[2].decode().strip())))

    def take(self, statement: Node, end: int) -> Tags:
        """The tags on the lines above a statement, and in it up to a byte."""
        first = statement
        while self._untaken and (before := first.prev_named_sibling) and _stands_alone(before):
            first = before
        low, high = (
            bisect_left(self._untaken, byte, key=lambda tag: tag[0].start_byte)
            for byte in (first.start_byte, end)
        )
        taken = Tags()
        for _, tags in self._untaken[low:high]:
            taken = tags.under(taken)
        del self._untaken[low:high]
        return taken

    def require_all_taken(self) -> None:
        if self._untaken:
            raise UnreadableTag(
                self._untaken[0][0], "this tag is on no test: put it on the line above one"
            )


def _read(comment: Node, verb: bytes, value: str) -> Tags:
    if not value or verb not in (b"verifies", b"deviation"):
        raise UnreadableTag(comment, f"cannot read this tag: {_USAGE}")
    return Tags((value,)) if verb == b"verifies" else Tags(deviation=value)


def _stands_alone(node: Node) -> bool:
    """Whether a node is a comment on a line of its own, and not after a statement."""
    before = node.prev_named_sibling
    trails = before and before.type != "comment" and before.end_point.row == node.start_point.row
    return node.type == "comment" and not trails
