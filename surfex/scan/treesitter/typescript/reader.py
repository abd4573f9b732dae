"""Cuts one TypeScript or JavaScript file into definitions, imports and exports."""

import json
from collections import ChainMap
from collections.abc import Iterator
from posixpath import basename

from tree_sitter import Node

from surfex.scan.digest import digest
from surfex.scan.files import decode_text
from surfex.scan.treesitter.facts import UNIQUE, Definition, FileDefinitions, Reference, defined
from surfex.scan.treesitter.syntax import field, named, parsed, text
from surfex.scan.treesitter.tags import TagComments
from surfex.scan.treesitter.typescript import forms
from surfex.scan.treesitter.typescript.block import Block, declared_by
from surfex.scan.treesitter.typescript.grammar import WORKAROUNDS, grammar_for
from surfex.scan.treesitter.typescript.suite import SETUP, Suite

WHOLE = "module.exports"  # the name under which a module exports one value in place of names


_ES_ONLY = ("import_statement", "export_statement")


class ScriptFile(FileDefinitions):
    exports: dict[str, Reference]
    stars: list[str]  # the modules of its `export * from`
    imports: list[str]  # every module that it names
    types: list[str]  # the types that it exports, which may be cited but are no items
    is_commonjs: bool = True  # then its default export is all of its exports


def read(path: str, data: bytes) -> ScriptFile:
    if path.endswith(".json"):
        return _data(path, decode_text(path, data))
    with parsed(path, data, grammar_for(path), WORKAROUNDS) as root:
        return _Reader(path, root).read()


def _data(path: str, source: str) -> ScriptFile:
    """An imported JSON file is one constant."""
    try:
        text_digest = digest(json.dumps(json.loads(source)))
    except (ValueError, RecursionError):
        text_digest = digest(source)  # the test runner will report it
    value = Definition(f"{path}::data", "data", "constant", text_digest, (), path, 1, 1)
    return ScriptFile([value], {WHOLE: defined(value.key)}, [], [], [])


class _Reader:
    def __init__(self, path: str, root: Node) -> None:
        self._root, self._file = root, ScriptFile([], {}, [], [], [])
        itself = Reference("name", "", (f"./{basename(path)}",))
        self._block = Block(path, path, ChainMap({"exports": itself}), self._file.definitions)
        self._comments = TagComments(root)
        self._suite = Suite(self._block, self._comments)

    def read(self) -> ScriptFile:
        statements = [(_unwrapped(span), span) for span in named(self._root)]
        for statement, _ in statements:
            self._block.declare(statement)
            self._block.names.update(_imported(statement))
        for statement, span in statements:
            self._statement(statement, span)
        self._comments.require_all_taken()
        self._file.is_commonjs = not any(span.type in _ES_ONLY for _, span in statements)
        self._suite.finish()
        self._mark_exported()
        self._split_effects()
        references = [each for piece in self._file.definitions for each in piece.references]
        references += [*self._block.names.values(), *self._file.exports.values()]
        sources = [each.via[0] for each in references if each.via and each.kind != "defined"]
        self._file.imports = sorted({*sources, *self._file.stars})
        return self._file

    def _statement(self, statement: Node, span: Node) -> None:
        if statement.type == "export_statement":
            self._export(statement)
        elif statement.type == "import_statement":
            self._import_for_effects(statement)
        elif not self._assignment(statement):
            self._suite.read(statement, span)
            self._export_declared(statement, span)

    def _import_for_effects(self, statement: Node) -> None:
        if [source := _source(statement)] == named(statement):
            writer = self._block.writer()
            module = writer.refer(Reference("module", "", (forms.string(source),)))
            self._block.add(writer, SETUP, "setup", statement, module, runs_on_load=True)

    def _export_declared(self, statement: Node, span: Node) -> None:
        block, file = self._block, self._file
        if span.type == "export_statement":
            for name in declared_by(statement):
                file.exports["default" if _has(span, "default") else name] = block.names[name]
            if not declared_by(statement):
                file.types.append(text(statement.child_by_field_name("name")))
        for declarator in forms.declarators(statement):
            value = declarator.child_by_field_name("value")
            if value and _is_exports(_assigned(value)):  # `var app = module.exports = {}`
                file.exports[WHOLE] = defined(block.key(text(field(declarator, "name"))))

    def _export(self, statement: Node) -> None:
        source, file = statement.child_by_field_name("source"), self._file
        via = (forms.string(source),) if source else ()
        clause = next(each for each in named(statement) if each.type != "decorator")
        if clause == source:
            file.stars += via
        elif clause.type == "namespace_export":
            file.exports[forms.key(named(clause)[0]) or ""] = Reference("name", "", via)
        elif clause.type == "export_clause":
            for specifier in named(clause):
                self._export_name(specifier, via, _has(statement, "type"))
        elif not _has(statement, "namespace"):  # `export as namespace` is for the compiler
            self._export_value(
                "default" if _has(statement, "default") else WHOLE, clause, statement
            )

    def _export_name(self, specifier: Node, via: tuple[str, ...], is_type: bool) -> None:
        local, public = (forms.key(named(specifier)[at]) or "" for at in (0, -1))
        meaning = Reference("name", local, via) if via else self._block.names.get(local)
        if meaning and not is_type and not _has(specifier, "type"):
            self._file.exports[public] = meaning
        else:
            self._file.types.append(public)

    def _export_value(self, name: str, value: Node, span: Node) -> None:
        root, *rest = forms.dotted(value).split(".")
        meaning = self._block.names.get(root) or forms.imported_module(value)
        if meaning and not (rest and meaning.kind == "defined"):
            self._file.exports[name] = forms.member_reference(meaning, rest)
            return
        own = text(forms.value_of(value).child_by_field_name("name"))
        local = f"{(own or 'default') if name in ('default', WHOLE) else name}{UNIQUE}0"
        self._block.define_value(local, value, span)
        self._file.exports[name] = defined(self._block.key(local))

    def _assignment(self, statement: Node) -> bool:
        """CommonJS exports by assigning. `C.prototype.m = ...` adds to a definition."""
        inner = (
            forms.bare(named(statement)[0]) if statement.type == "expression_statement" else None
        )
        if inner is None or inner.type != "assignment_expression":
            return False
        left, value = forms.dotted(field(inner, "left")), field(inner, "right")
        while _is_exports(left) and _is_exports(_assigned(value)):  # `exports = module.exports = x`
            value = field(forms.bare(value), "right")
        root, _, name = left.removeprefix("module.").partition(".")
        if _is_exports(left):
            self._export_all(value, statement)
        elif root == "exports" and "." not in name:
            self._export_value(name, value, statement)
        elif name and self._block.names.get(root) == defined(self._block.key(root)):
            self._block.extend(root, name, value, statement)
        else:
            return False
        return True

    def _export_all(self, value: Node, span: Node) -> None:
        value = forms.value_of(value)
        entries = named(value) if value.type == "object" else []
        names = [_entry_name(entry) or "" for entry in entries]
        if value.type != "object" or not all(names):
            self._export_value(WHOLE, value, span)
            return
        for name, entry in zip(names, entries, strict=True):
            if entry.type == "shorthand_property_identifier" and name in self._block.names:
                self._file.exports[name] = self._block.names[name]
            else:
                self._export_value(name, entry.child_by_field_name("value") or entry, entry)

    def _mark_exported(self) -> None:
        """A definition takes its first exported name. A default export keeps its own name."""
        names: dict[str, str] = {}
        for name, meaning in sorted(self._file.exports.items()):
            if meaning.kind == "defined" and not names.get(meaning.via[0]):
                names[meaning.via[0]] = "" if name in ("default", WHOLE) else name
        for piece in self._file.definitions:
            if piece.key in names:
                piece.public = True
                piece.name = names[piece.key] or piece.name.partition(UNIQUE)[0]

    def _split_effects(self) -> None:
        """In a file with no tests, each loose statement is an effect, and no test's set-up."""
        if not self._file.has_tests:
            for number, piece in enumerate(self._file.definitions):
                if piece.role == "setup":
                    piece.key, piece.role = f"{piece.key}{UNIQUE}{number}", "effect"
                    piece.runs_on_load = True


def _unwrapped(statement: Node) -> Node:
    """The declaration after an `export`. The grammar takes a namespace for an expression."""
    statement = statement.child_by_field_name("declaration") or statement
    inner = named(statement)[0] if statement.type == "expression_statement" else statement
    return inner if inner.type == "internal_module" else statement


def _has(node: Node, keyword: str) -> bool:
    return any(token.type == keyword for token in node.children)


def _source(statement: Node) -> Node:
    """The module in `import ... from "m"`, or in `import a = require("m")`."""
    return statement.child_by_field_name("source") or field(named(statement)[0], "source")


def _imported(statement: Node) -> Iterator[tuple[str, Reference]]:
    if statement.type != "import_statement":
        return
    via = (forms.string(_source(statement)),)
    for clause in (each for each in named(statement) if each.type.endswith("_clause")):
        for part in named(clause):
            if part.type == "identifier":
                name = "default" if clause.type == "import_clause" else ""
                yield text(part), Reference("name", name, via)
            elif part.type == "namespace_import":
                yield text(named(part)[0]), Reference("name", "", via)
            elif part.type == "named_imports":
                for names in map(named, named(part)):
                    yield text(names[-1]), Reference("name", forms.key(names[0]) or "", via)


def _is_exports(name: str) -> bool:
    return name in ("exports", WHOLE)


def _assigned(node: Node) -> str:
    inner = forms.bare(node)
    return forms.dotted(field(inner, "left")) if inner.type == "assignment_expression" else ""


def _entry_name(entry: Node) -> str | None:
    name = entry.child_by_field_name("key") or entry.child_by_field_name("name")
    if entry.type == "shorthand_property_identifier":
        return text(entry)
    return forms.key(name) if name else None
