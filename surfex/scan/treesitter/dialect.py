"""The interface by which the core recognizes calls, assignments, assertions and tables."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from typing import ClassVar, NamedTuple

from tree_sitter import Node

from surfex.scan.treesitter.syntax import search, text


class CallSyntax(NamedTuple):
    name: str  # the last word of what is called
    arguments: list[Node]


class Assignment(NamedTuple):
    variables: list[Node]
    value: Node


class Dialect(ABC):
    bodies: ClassVar[tuple[str, ...]]  # the types of node whose children are statements
    tables: ClassVar[tuple[str, ...]]  # the types of node whose children may be a table's rows
    hoisted: ClassVar[tuple[str, ...]] = ()  # statements that take effect before those above them

    @abstractmethod
    def parsed(self, path: str, data: bytes) -> AbstractContextManager[Node]: ...

    @abstractmethod
    def call(self, node: Node) -> CallSyntax | None: ...

    @abstractmethod
    def assignment(self, node: Node) -> Assignment | None: ...

    @abstractmethod
    def is_assertion(self, statement: Node) -> bool: ...

    @abstractmethod
    def is_wrapper(self, node: Node) -> bool:
        """Whether a node, such as a pair of parentheses, has the value of the one in it."""

    @abstractmethod
    def loop_over(self, value: Node) -> Node | None:
        """The loop that goes through this value."""

    def wrapped(self, node: Node) -> Node:
        while node.parent and self.is_wrapper(node.parent):
            node = node.parent
        return node

    def uses_of(self, variable: Node) -> list[Node]:
        """The other occurrences of a variable in the body where it is assigned."""
        scope, name = variable, text(variable)
        while scope.parent and scope.type not in self.bodies:
            scope = scope.parent
        occurrences = search(scope, lambda node: not node.child_count and text(node) == name)
        return [node for node in occurrences if node != variable and "identifier" in node.type]
