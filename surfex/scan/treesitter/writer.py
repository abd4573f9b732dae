"""Writes a definition as normalized text, whose digest goes into its version.

The text is made of the source's own tokens and of brackets for how they group, so layout and
comments leave it unchanged. No name of a node goes into it, so a grammar may rename its nodes
without changing a version.
"""

import re
from collections.abc import Iterable
from typing import Any

from tree_sitter import Node

from surfex.scan.digest import digest
from surfex.scan.treesitter.facts import Definition, Reference
from surfex.scan.treesitter.syntax import NESTING, TOO_DEEP, UnreadableSource, text, tokens

# Sources hold no NUL, so nothing that they say can look like these.
_GAP, _HERE, _LOCAL, _OPEN, _NEXT, _CLOSE = "\0?", "\0!", "\0#", "\0(", "\0,", "\0)"
_LONGEST_PATH = 250
_PATH = re.compile(r"\S+|[^\n]*(/\S+|\.\w+)")


def group(*texts: str) -> str:
    """Texts that belong together. One alone needs no brackets, so wrapper nodes don't count."""
    kept = [each for each in texts if each]
    return f"{_OPEN}{_NEXT.join(kept)}{_CLOSE}" if len(kept) > 1 else "".join(kept)


class Writer:
    """Writes one definition's normalized text, and collects its references and strings.

    A subclass has a `visit_TYPE` method for each type of node that is more than its tokens.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self.references: list[Reference] = []
        self.literals: dict[str, None] = {}
        self.runs_unknown_code = False
        self.keeps_names = False  # for text whose variables are used from outside it
        self._numbers: dict[str, int] = {}
        self._replaced: dict[int, str] = {}
        self._depth = 0

    def write(self, node: Node | None) -> str:
        if node is None:
            return ""
        if node.id in self._replaced:
            return self._replaced[node.id]
        if self._depth == NESTING:
            raise UnreadableSource(node, TOO_DEEP)
        self._depth += 1
        visit = getattr(self, f"visit_{node.type}", self.plain) if node.is_named else self.plain
        written = visit(node)
        self._depth -= 1
        return written

    def each(self, nodes: Iterable[Node]) -> list[str]:
        return [self.write(node) for node in nodes]

    def plain(self, node: Node) -> str:
        return self.joined(tokens(node)) if node.child_count else text(node)

    def joined(self, nodes: list[Node]) -> str:
        """Tokens, less semicolons and a trailing comma, which formatters add and remove."""
        kept = [node for node in nodes if node.type != ";"]
        if len(kept) > 3 and kept[-2].type == "," and kept[-3].is_named and not kept[-1].is_named:
            del kept[-2]
        return group(*self.each(kept))

    def refer(self, reference: Reference) -> str:
        """Records a reference, and returns the gap that stands for it in the text."""
        self.references.append(reference)
        return _GAP

    def note_string(self, value: str) -> None:
        """Keep a string that could be a path. A NUL stands for what is interpolated."""
        if len(value) <= _LONGEST_PATH and _PATH.fullmatch(value):
            self.literals[value] = None

    def local(self, name: str) -> str:
        """A local variable is written as a number, so that renaming it changes nothing."""
        if self.keeps_names:
            return name
        return f"{_LOCAL}{self._numbers.setdefault(name, len(self._numbers))}"

    def omit(self, *nodes: Node | None) -> None:
        self._replaced.update({node.id: "" for node in nodes if node})

    def around(self, statement: Node, inner: list[Node], here: Node | None) -> str:
        """The text of a loop or a condition, less the `inner` definitions, with `here` marked."""
        self.keeps_names = True
        self.omit(*inner)
        if here:
            self._replaced[here.id] = _HERE
        return self.write(statement)

    def define(
        self, key: str, name: str, role: str, node: Node, written: str, **facts: Any
    ) -> Definition:
        lines = node.start_point.row + 1, node.end_point.row + bool(node.end_point.column)
        references = tuple(self.references)
        facts |= {"literals": tuple(self.literals), "runs_unknown_code": self.runs_unknown_code}
        return Definition(key, name, role, digest(written), references, self.path, *lines, **facts)
