"""Cuts one Elixir file into definitions, going through each module's body as the compiler does."""

from dataclasses import dataclass, field, replace
from typing import Any

import tree_sitter_elixir
from tree_sitter import Node

from surfex.scan.treesitter.elixir import forms
from surfex.scan.treesitter.elixir.attributes import PendingAttributes
from surfex.scan.treesitter.elixir.forms import (
    Head,
    attribute,
    bare,
    called,
    operator,
    option,
    split,
)
from surfex.scan.treesitter.elixir.scope import DIRECTIVES, ElixirScope, bound_by
from surfex.scan.treesitter.elixir.writer import STRUCT, USING, ElixirWriter, setup_key
from surfex.scan.treesitter.facts import ANY_TEXT, UNIQUE, FileDefinitions, Reference, defined
from surfex.scan.treesitter.syntax import named, parsed, search, text
from surfex.scan.treesitter.writer import group

_FUNCTIONS = {
    **dict.fromkeys(("def", "defp", "defdelegate"), "function"),
    **dict.fromkeys(("defmacro", "defmacrop", "defguard", "defguardp"), "macro"),
}
_MODULES = ("defmodule", "defprotocol", "defimpl")
_TESTS = ("test", "property")
_SETUPS = ("setup", "setup_all")
_DEFINERS = {*_FUNCTIONS, *_MODULES, *_SETUPS, *DIRECTIVES, "use", "using"}
_IN_SCRIPTS = {*_TESTS, "describe"}
_TYPES = ("type", "typep", "opaque", "callback", "macrocallback")
_SETTINGS = ("behaviour", "callback", "macrocallback", "derive", "enforce_keys", "on_load")


class ElixirFile(FileDefinitions):
    types: list[str]  # `Module.name` of types and callbacks, which may be cited but are no items
    implementations: list[str]  # the modules that are named after a protocol


@dataclass
class _Body:
    """A module's body, or a `describe` in it, as far as it has been read."""

    scope: ElixirScope
    attributes: PendingAttributes = field(default_factory=PendingAttributes)
    group: str = ""  # the name of the `describe`
    around: tuple[str, ...] = ()  # the keys of the loops and conditions that this is in
    is_conditional: bool = False
    accumulates: bool = False  # an attribute that is set again may keep its earlier values
    unread: dict[str, str] = field(default_factory=dict)  # attributes, by key


def read(path: str, data: bytes) -> ElixirFile:
    with parsed(path, data, tree_sitter_elixir.language()) as root:
        reader = _Reader(path)
        reader.statements(named(root), _Body(ElixirScope()))
        return reader.file


class _Reader:
    def __init__(self, path: str) -> None:
        self.file = ElixirFile([], [], [])
        self._path = path

    def statements(self, nodes: list[Node], body: _Body) -> None:
        for node in map(bare, nodes):
            verb, (name, value) = called(node), attribute(node)
            if name:
                self._attribute(node, name, value, body)
            elif not self._is_definer(node):
                self._other(node, body)
            elif verb in _MODULES:
                self._module(node, body)
            elif verb in _FUNCTIONS:
                self._function(node, body)
            elif verb == "using":
                self._using(node, body)
            elif verb in _TESTS:
                self._test(node, body)
            elif verb in _SETUPS:
                self._setup(node, body)
            elif verb == "describe":
                self._describe(node, body)
            else:
                self._directive(node, body)

    def _is_definer(self, node: Node) -> bool:
        """Outside a script, `test` or `property` is a word of some other macro."""
        verbs = _DEFINERS | _IN_SCRIPTS if self._path.endswith(".exs") else _DEFINERS
        return called(node) in verbs and bool(forms.arguments(node))

    def _definitions_in(self, statement: Node) -> list[Node]:
        def is_outermost(node: Node) -> object:
            return self._is_definer(node) or attribute(node)[0] or called(node) == "quote"

        return [node for node in search(statement, is_outermost) if called(node) != "quote"]

    def _writer(self, body: _Body) -> ElixirWriter:
        return ElixirWriter(self._path, body.scope)

    def _add(
        self, writer: ElixirWriter, body: _Body, key: str, role: str, node: Node, *texts: str,
        **facts: Any,
    ) -> None:  # fmt: skip
        written = group(*texts, *[writer.refer(defined(outer)) for outer in body.around])
        name = key.removeprefix(f"{body.scope.module}.").partition(UNIQUE)[0]
        name = key if role in ("module", "test") else name
        self.file.definitions.append(writer.define(key, name, role, node, written, **facts))
        for used in (each.via[0] for each in writer.references if each.kind == "defined"):
            body.unread.pop(used, None)

    def _statement(self, writer: ElixirWriter, body: _Body, node: Node, written: str) -> None:
        """Adds a statement as one more piece of the module's own definition."""
        facts = {"public": True, "runs_on_load": True}
        if body.scope.module:
            self._add(writer, body, body.scope.module, "module", node, written, **facts)

    def _module(self, node: Node, outer: _Body) -> None:
        names = _module_names(node, outer)
        if not names:  # it is computed
            self._other(node, outer, holds_definitions=False)
        for name in names:
            self.file.implementations += [name] * (called(node) == "defimpl")
            accumulates = b"accumulate" in (node.text or b"")
            body = _Body(replace(outer.scope, module=name, values={}), around=outer.around)
            body.is_conditional = outer.is_conditional
            self._statement(self._writer(body), body, node, called(node))
            body.around, body.accumulates = (), accumulates
            self.statements(option(node, "do"), body)
            # An attribute that no function reads is there for a macro, so the module has it.
            for key, setting in list(body.unread.items()):
                writer = self._writer(body)
                self._statement(writer, body, node, group(setting, writer.refer(defined(key))))

    def _directive(self, node: Node, body: _Body) -> None:
        if called(node) == "use":
            writer = self._writer(body)
            self._statement(writer, body, node, written := writer.write(node))
            if body.scope.modules_in(node) != ["ExUnit.Case"]:
                self._add(writer, body, setup_key(body.scope.module), "setup", node, written)
        body.scope = body.scope.after(node)

    def _attribute(self, node: Node, name: str, value: list[Node], body: _Body) -> None:
        writer, module = self._writer(body), body.scope.module
        if name in _TYPES and (heads := search(node, lambda each: operator(each) == "::")):
            head = named(heads[0])[0]
            self.file.types.append(f"{module}.{called(head) or text(head)}")
        if body.attributes.note(name, value) or name in forms.DOCUMENTATION:
            return
        key = f"{module}.@{name}{UNIQUE}{node.start_byte}"
        earlier = body.scope.values.get(f"@{name}")
        if name in _SETTINGS:
            self._statement(writer, body, node, writer.write(node))
        builds_on = earlier and (body.accumulates or body.around)
        before = writer.refer(defined(earlier)) if earlier and builds_on else ""
        writer.hide_variables(node, [])
        self._add(writer, body, key, "constant", node, before, *writer.each(value))
        body.scope = body.scope.with_values([f"@{name}"], key)
        if name not in _SETTINGS:
            body.unread[key] = name

    def _function(self, node: Node, body: _Body) -> None:
        head, (hidden, is_callback) = Head.of(node), body.attributes.take_documentation()
        if not head.name:  # it is computed
            self._other(node, body, holds_definitions=False)
            return
        verb, module, writer = called(node), body.scope.module, self._writer(body)
        *other_keys, key = (f"{module}.{head.name}/{arity}" for arity in head.arities)
        public = not (verb.endswith("p") or hidden or head.name.startswith("_"))
        facts = {
            "public": public,
            "owner": module,
            "other_keys": tuple(other_keys),
            "is_stub": _is_stub(node),
        }
        self._add(writer, body, key, _FUNCTIONS[verb], node, writer.clause(node, head), **facts)
        if is_callback and hidden:  # nothing in the project calls it, and it is no item
            writer = self._writer(body)
            self._statement(writer, body, node, group(head.name, writer.refer(defined(key))))

    def _using(self, node: Node, body: _Body) -> None:
        """`using do ... end` is how an ExUnit case template defines its `__using__`."""
        writer, module = self._writer(body), body.scope.module
        self._add(
            writer, body, f"{module}.{USING}", "macro", node, writer.write(node), owner=module
        )

    def _describe(self, node: Node, outer: _Body) -> None:
        body = replace(
            outer, attributes=outer.attributes.inner(), group=_title(forms.arguments(node)[0])
        )
        self.statements(option(node, "do"), body)
        outer.scope = replace(outer.scope, values=body.scope.values)  # attributes outlast it

    def _setup(self, node: Node, body: _Body) -> None:
        writer, positional = self._writer(body), split(node)[0]
        writer.hide_variables(node, positional)
        steps = [step for each in positional for step in forms.elements(each)]
        functions = filter(None, (_setup_step(step, body.scope) for step in steps))
        calls = [writer.refer(function) for function in functions]
        written = group(writer.write(node), *calls)
        self._add(writer, body, setup_key(_place(body)), "setup", node, written)
        self._statement(writer, body, node, written)

    def _test(self, node: Node, body: _Body) -> None:
        writer, (title, *context) = self._writer(body), forms.arguments(node)
        writer.hide_variables(node, [each for each in context if each.type != "do_block"])
        writer.omit(title)
        skips = body.attributes.skips()
        tags, options = body.attributes.take_tags()
        setups = [setup_key(place) for place in dict.fromkeys((body.scope.module, _place(body)))]
        writer.references += map(defined, setups)
        written = writer.keywords(options), writer.arguments(node)
        key = f"{_place(body)}: {_title(title)}"
        self._add(writer, body, key, "test", node, *written, **tags.facts())
        test = self.file.definitions[-1]
        test.labels = tuple(name for name, _ in options if isinstance(name, str))
        test.always_skips = any(each.type in ("atom", "boolean", "string") for each in skips)
        test.skip = group(*self._writer(body).each(skips), "if" * body.is_conditional)

    def _other(self, node: Node, body: _Body, holds_definitions: bool = True) -> None:
        """Any other statement. A loop or a condition counts for each definition in it."""
        inner = self._definitions_in(node) if holds_definitions else []
        writer, module, around = self._writer(body), body.scope.module, body.around
        was_conditional = body.is_conditional
        self._statement(writer, body, node, written := writer.around(node, inner, None))
        if called(node) in ("defstruct", "defexception"):
            self._add(writer, body, f"{module}.{STRUCT}", "function", node, written, owner=module)
        if operator(node) == "=":
            key = f"{module}.(variables){UNIQUE}{node.start_byte}"
            self._add(writer, body, key, "setup", node, written)
            body.scope = body.scope.with_values(bound_by(named(node)[0]), key)
        for here in inner:
            writer, key = self._writer(body), f"{module}.(condition){UNIQUE}{here.start_byte}"
            self._add(writer, body, key, "setup", node, writer.around(node, inner, here))
            body.around = (key,)
            body.is_conditional |= called(node) in ("if", "unless", "case", "cond")
            self.statements([here], body)
            body.around, body.is_conditional = around, was_conditional


def _module_names(node: Node, outer: _Body) -> list[str]:
    """The modules that a statement defines. A nested one also gets an alias in the outer one."""
    scope, first = outer.scope, forms.arguments(node)[0]
    name = scope.module_named(first)
    if called(node) == "defimpl":
        types = [each for value in option(node, "for") for each in forms.elements(value)]
        found = [scope.module_named(each) for each in types] if types else [scope.module]
        return [f"{name}.{type}" for type in found if name and type]
    if scope.module and first.type == "alias" and not text(first).startswith("Elixir."):
        short = text(first).partition(".")[0]
        outer.scope = scope.with_alias(short, f"{scope.module}.{short}")
        return [f"{scope.module}.{text(first)}"]
    return [name] if name else []


def _is_stub(clause: Node) -> bool:
    """Whether it does nothing, only raises, or only returns nil."""
    body = option(clause, "do")
    is_empty = all(text(each) == "nil" or called(each) == "raise" for each in body)
    return len(body) < 2 and is_empty and called(clause) != "defdelegate"


def _setup_step(step: Node, scope: ElixirScope) -> Reference | None:
    """The function in `setup :name` or `setup {Module, :name}`."""
    if step.type == "atom":
        return scope.call(text(step)[1:], 1)
    inner = named(step) if step.type == "tuple" else []
    module = scope.module_named(inner[0]) if len(inner) == 2 else None
    return Reference("name", f"{text(inner[1])[1:]}/1", (module,)) if module else None


def _place(body: _Body) -> str:
    return f"{body.scope.module}: {body.group}" if body.group else body.scope.module


def _title(node: Node) -> str:
    if operator(node := bare(node)) == "<>":
        return "".join(map(_title, named(node)))
    return forms.value_of(node, ANY_TEXT) or ANY_TEXT
