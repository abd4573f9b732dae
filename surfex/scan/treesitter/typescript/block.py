"""The definitions in a module's body, or in that of a `describe`."""

from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tree_sitter import Node

from surfex.scan.treesitter.facts import UNIQUE, Definition, Reference, defined
from surfex.scan.treesitter.syntax import field, named, search, text
from surfex.scan.treesitter.typescript import forms
from surfex.scan.treesitter.typescript.writer import ScriptWriter
from surfex.scan.treesitter.writer import group

_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_WHOLE = ("enum_declaration", "internal_module")
_FUNCTIONS = (*forms.FUNCTION_DECLARATIONS, "function_signature")
_PRIMITIVES = ("number", "string", "template_string", "true", "false", "null", "regex")
_DECLARATIONS = (*_FUNCTIONS, *_WHOLE, *forms.CLASSES)


def declared_by(statement: Node) -> list[str]:
    """The names of the values that a statement declares."""
    if statement.type in _DECLARATIONS:
        return [text(statement.child_by_field_name("name"))]
    return [text(name) for each in forms.declarators(statement) for name in forms.bound_by(each)]


@dataclass
class Block:
    path: str
    key_prefix: str
    names: ChainMap[str, Reference]
    definitions: list[Definition]  # of the whole file

    def inner(self, start: int) -> "Block":
        key_prefix = f"{self.path}{UNIQUE}{start}"
        return Block(self.path, key_prefix, self.names.new_child(), self.definitions)

    def key(self, name: str) -> str:
        return f"{self.key_prefix}::{name}"

    def writer(self) -> ScriptWriter:
        return ScriptWriter(self.path, self.names)

    def declare(self, statement: Node) -> None:
        """Names are in scope in the whole block, so this comes before anything is written."""
        self.names.update({name: defined(self.key(name)) for name in declared_by(statement)})
        for declarator in forms.declarators(statement):
            self.names.update(forms.imported_names(declarator))

    def define(self, statement: Node, span: Node) -> bool:
        """Add what a statement declares, and say whether it is a declaration."""
        if statement.type in _DECLARATIONS:
            self.define_value(declared_by(statement)[0], statement, span)
        elif statement.type in forms.VARIABLES:
            for declarator in named(statement):
                self._variables(declarator, span, text(statement.children[0]) == "const")
        return statement.type in (*_DECLARATIONS, *forms.VARIABLES)

    def define_value(self, name: str, value: Node, span: Node, *typed: Node | None) -> None:
        inner = forms.value_of(value)
        if inner.type in forms.CLASSES:
            self._class(name, inner, span)
            return
        writer = self.writer()
        if value.type in (*_DECLARATIONS, "method_definition"):
            writer.omit(value.child_by_field_name("name"))
        is_function = inner.type in (*_FUNCTIONS, *forms.FUNCTIONS, "method_definition")
        written = group(*[writer.write(each) for each in (*typed, value)])
        role, mutable = "function" if is_function else "constant", inner.type not in _PRIMITIVES
        facts = {"is_stub": forms.is_stub(inner)} if is_function else {"mutable": mutable}
        self.add(writer, name, role, span, written, runs_on_load=forms.has_effects(inner), **facts)

    def add(
        self, writer: ScriptWriter, name: str, role: str, span: Node, written: str, **facts: Any
    ) -> None:
        short = name.rpartition(".")[2] if "owner" in facts else name
        self.definitions.append(writer.define(self.key(name), short, role, span, written, **facts))

    def extend(self, owner: str, path: str, value: Node, statement: Node) -> None:
        """Adds `owner.path = value` as a method or, if it is no function, as a piece of `owner`."""
        name = path.removeprefix("prototype.")
        if "." in name or forms.value_of(value).type not in forms.FUNCTIONS:
            writer = self.writer()
            written = writer.write(statement)
            self.add(
                writer, owner, "constant", statement, written, runs_on_load=forms.has_effects(value)
            )
            return
        writer = ScriptWriter(self.path, self.names.new_child({"this": self.names[owner]}))
        written = group("static" * (name == path), writer.write(value))
        facts = {"public": not name.startswith("_"), "owner": self.key(owner)}
        facts["is_stub"] = forms.is_stub(forms.value_of(value))
        self.add(writer, f"{owner}.{name}", "method", statement, written, **facts)

    def _variables(self, declarator: Node, span: Node, is_constant: bool) -> None:
        pattern, value = field(declarator, "name"), declarator.child_by_field_name("value")
        if any(forms.imported_names(declarator)):
            return
        if value and pattern.type == "identifier" and is_constant:
            self.define_value(text(pattern), value, span, declarator.child_by_field_name("type"))
            return
        is_function = value is not None and forms.value_of(value).type in forms.FUNCTIONS
        for name in forms.bound_by(pattern):
            writer, role = self.writer(), "function" if is_function else "constant"
            facts = {"mutable": True, "runs_on_load": forms.has_effects(declarator)}
            self.add(writer, text(name), role, span, writer.write(declarator), **facts)

    def _class(self, name: str, node: Node, span: Node) -> None:
        """A class's text is all but its methods. Each field is also a definition of its own."""
        names = self.names.new_child({"this": defined(self.key(name))})
        if base := self._base(node):
            names["super"] = base
        writer, body = ScriptWriter(self.path, names), field(node, "body")
        writer.omit(node.child_by_field_name("name"), body)
        decorators = [each for each in named(span) if each.type == "decorator" and span != node]
        written, members = [*writer.each(decorators), writer.write(node)], []
        for nodes in _members(body):
            member, role = _member_name(nodes[-1]), _role(nodes[-1])
            if member:
                members.append((member, role, nodes))
            if not member or role == "field":
                written.append(group(*writer.each(nodes)))
        facts: dict[str, Any] = {"bases": (base,) if base else (), "is_stub": not named(body)}
        facts["runs_on_load"] = bool(decorators) or _has_effects_when_defined(node)
        self.add(writer, name, "class", span, group(*written), **facts)
        for member, role, nodes in members:
            writer, last = ScriptWriter(self.path, names), nodes[-1]
            writer.omit(_name_node(last))
            public = role == "method" and _is_public(member, last)
            abstract = last.type == "abstract_method_signature"
            facts = {"public": public, "abstract": abstract, "owner": self.key(name)}
            facts["is_stub"] = role == "method" and forms.is_stub(last)
            self.add(writer, f"{name}.{member}", role, last, group(*writer.each(nodes)), **facts)

    def _base(self, node: Node) -> Reference | None:
        for heritage in (each for each in named(node) if each.type == "class_heritage"):
            clause = named(heritage)[0]
            root, *rest = forms.dotted(clause.child_by_field_name("value") or clause).split(".")
            if root:
                return forms.member_reference(self.names.get(root) or Reference("name", root), rest)
        return None


def _members(body: Node) -> Iterator[list[Node]]:
    """Each member of a class, after its decorators."""
    nodes = []
    for node in named(body):
        nodes.append(node)
        if node.type != "decorator":
            yield nodes
            nodes = []


def _has_effects_when_defined(node: Node) -> bool:
    """Whether a class has decorators, static values or a computed base."""
    members = named(field(node, "body"))
    static = [each for each in members if any(it.type == "static" for it in each.children)]
    heritage = [each for each in named(node) if each.type == "class_heritage"]
    decorators = search(node, lambda each: each.type == "decorator", ["statement_block"])
    return bool(decorators) or any(map(forms.has_effects, (*static, *heritage)))


def _name_node(member: Node) -> Node | None:
    return member.child_by_field_name("name") or member.child_by_field_name("property")


def _member_name(member: Node) -> str | None:
    """A member's name. A constructor, a static block or a computed name gives None."""
    node = _name_node(member) if member.type != "index_signature" else None
    name = forms.key(node) if node else None
    return name if name and name != "constructor" and "." not in name else None


def _role(member: Node) -> str:
    value = member.child_by_field_name("value")
    holds_function = value is not None and forms.value_of(value).type in forms.FUNCTIONS
    return "method" if member.type in _METHODS or holds_function else "field"


def _is_public(name: str, member: Node) -> bool:
    modifiers = [text(each) for each in named(member) if each.type == "accessibility_modifier"]
    return not name.startswith(("#", "_")) and modifiers in ([], ["public"])
