"""Calls, assignments, assertions and tables in TypeScript and JavaScript."""

import re
from contextlib import AbstractContextManager

from tree_sitter import Node

from surfex.scan.treesitter.dialect import Assignment, CallSyntax, Dialect
from surfex.scan.treesitter.syntax import field, named, parsed, text
from surfex.scan.treesitter.typescript import forms
from surfex.scan.treesitter.typescript.grammar import WORKAROUNDS, grammar_for

_ASSERTS = re.compile(r"(await\s+)?(\w+\.)?(expect|assert)\w*\s*[.(<]")


class ScriptDialect(Dialect):
    bodies, tables = ("statement_block", "program"), ("array",)
    hoisted = (*forms.FUNCTION_DECLARATIONS, "variable_declaration")

    def parsed(self, path: str, data: bytes) -> AbstractContextManager[Node]:
        return parsed(path, data, grammar_for(path), WORKAROUNDS)

    def call(self, node: Node) -> CallSyntax | None:
        if node.type not in ("call_expression", "new_expression"):
            return None
        callee = field(node, "function" if node.type == "call_expression" else "constructor")
        name = callee.child_by_field_name("property") or callee
        return CallSyntax(text(name), forms.arguments(node))

    def assignment(self, node: Node) -> Assignment | None:
        if node.type == "assignment_expression":
            return Assignment(forms.bound_by(field(node, "left")), field(node, "right"))
        value = node.child_by_field_name("value") if node.type == "variable_declarator" else None
        return Assignment(forms.bound_by(node), value) if value else None

    def is_assertion(self, statement: Node) -> bool:
        outer = statement.parent
        is_arrows_body = outer is not None and outer.type == "arrow_function"
        is_statement = statement.type == "expression_statement" or is_arrows_body
        return is_statement and bool(_ASSERTS.match(text(statement)))

    def is_wrapper(self, node: Node) -> bool:
        return node.type in forms.TRANSPARENT

    def loop_over(self, value: Node) -> Node | None:
        """`for (row of rows)`, `rows.forEach(...)` or `test.each(rows)(...)`."""
        outer = value.parent
        if outer is None or outer.type == "for_in_statement":
            return outer
        call = outer.parent
        found = self.call(call) if call else None
        if not (call and found):
            return None
        if outer.type == "member_expression":
            return call if found.name == "forEach" else None
        return call.parent if found.name in ("each", "for") and named(outer) == [value] else None
