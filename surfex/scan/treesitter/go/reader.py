"""Cuts one Go file into definitions."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from posixpath import dirname

import tree_sitter_go
from tree_sitter import Node, Parser

from surfex.scan.treesitter.facts import UNIQUE, Definition, FileDefinitions, Reference, defined
from surfex.scan.treesitter.go import testing
from surfex.scan.treesitter.go.writer import GoWriter, names_in, statements, type_name
from surfex.scan.treesitter.syntax import UnreadableSource, field, named, parsed, search, text
from surfex.scan.treesitter.tags import TagComments
from surfex.scan.treesitter.writer import group

_CONSTRAINT = re.compile(r"//(?:go:| *\+)build\s(.*)")
_DIRECTIVE = re.compile(r"//go:(embed|linkname)\s")
_ZERO = r"""(nil|0|0\.0|""|false|[\w.\[\]]+\{\}|errors\.New\("(?i:.*implemented|todo)"\))"""
_STUB = re.compile(rf"(?s)panic\(.*\)|return(\s+{_ZERO}(,\s*{_ZERO})*)?")


class GoFile(FileDefinitions):
    package: str
    imports: list[tuple[str, str]]  # the name that it is given, if any, and the path


def scope_of(path: str, package: str) -> str:
    """What the keys of a package start with. Its external tests are a package of their own."""
    return f"{dirname(path) or '.'}{' (external tests)' * package.endswith('_test')}::"


def parsed_go(path: str, data: bytes) -> AbstractContextManager[Node]:
    return parsed(path, data, tree_sitter_go.language(), [_bracket_new])


def read(path: str, data: bytes) -> GoFile:
    with parsed_go(path, data) as root:
        reader = _Reader(path, root)
        if reader.constraint == "ignore":
            return GoFile([], "", [])
        definitions = [each for node in named(root) for each in reader.definitions(node)]
        reader.comments.require_all_taken()
        for definition in definitions:
            definition.variant = reader.constraint
        declarations = [node for node in named(root) if node.type == "import_declaration"]
        imports = [
            (text(spec.child_by_field_name("name")), text(field(spec, "path"))[1:-1])
            for declaration in declarations
            for spec in _specs(declaration)
        ]
        return GoFile(definitions, reader.package, imports)


def _bracket_new(source: bytes, parser: Parser) -> bytes:
    """Go 1.26 allows `new(value)`, which the grammar reads only as `(new)(value)`."""

    def is_refused(node: Node) -> bool:
        call = node.parent if text(node) == "new" else None
        return bool(call and call.type == "call_expression" and call.has_error)

    root = parser.parse(source).root_node
    for name in reversed(search(root, lambda node: node.type == "identifier" and is_refused(node))):
        source = b"%b(new)%b" % (source[: name.start_byte], source[name.end_byte :])
    return source


class _Reader:
    def __init__(self, path: str, root: Node) -> None:
        clauses = [node for node in named(root) if node.type == "package_clause"]
        self.package = text(named(clauses[0])[0]) if clauses else ""
        self.constraint = _constraint(root)
        self.comments = TagComments(root)
        self._path, self._scope = path, scope_of(path, self.package)
        self._folder, self._in_tests = scope_of(path, ""), testing.is_test_file(path)

    def definitions(self, node: Node) -> Iterator[Definition]:
        match node.type:
            case "function_declaration":
                yield from self._function(node)
            case "method_declaration":
                yield from self._method(node)
            case "type_declaration":
                yield from (each for spec in named(node) for each in self._type(spec))
            case "var_declaration":
                yield from (each for spec in _specs(node) for each in self._values(spec, spec))
            case "const_declaration":
                yield from self._constants(named(node))

    def _function(self, node: Node) -> Iterator[Definition]:
        name, writer = text(field(node, "name")), GoWriter(self._path)
        if self._in_tests and testing.is_test(node):
            yield self._test(name, node, writer)
            return
        written = group(*_directives(node), writer.write(node))
        writer.runs_unknown_code = node.child_by_field_name("body") is None  # assembly, or linked
        if self._in_tests and name in ("TestMain", "init"):
            yield writer.define(f"{self._folder}(set-up)", name, "setup", node, written)
            return
        function = self._top_level(writer, name, "function", node, written)
        function.is_stub = _is_stub(node)
        yield function
        if self._in_tests and (output := testing.example_output(node)):
            yield self._test(name, node, GoWriter(self._path), output)
        elif self._in_tests and testing.is_fuzz_test(node):
            yield self._test(name, node, GoWriter(self._path))

    def _test(self, name: str, node: Node, writer: GoWriter, *more: str) -> Definition:
        writer.omit(skip := testing.opening_skip(node))
        written = group(writer.write(node), writer.refer(defined(f"{self._folder}(set-up)")), *more)
        tags = self.comments.take(node, node.end_byte).facts()
        test = writer.define(f"{self._folder}{name}()", name, "test", node, written, **tags)
        skipper = GoWriter(self._path)
        skipper.keeps_names = True
        marks = skipper.write(skip), *(each.name for each in skipper.references)
        test.skip = group(*marks, self.constraint, testing.platform_of(self._path))
        test.always_skips = skip is not None and skip.type != "if_statement"
        return test

    def _method(self, node: Node) -> Iterator[Definition]:
        if not (receivers := named(field(node, "receiver"))):
            raise UnreadableSource(node, "syntax error: this method has no receiver")
        writer, receiver = GoWriter(self._path), receivers[0]
        variable, type = receiver.child_by_field_name("name"), type_name(field(receiver, "type"))
        writer.declare([variable] if variable else [], type)
        generic = search(receiver, lambda each: each.type == "type_arguments")
        head = writer.write(variable), "*" * type.startswith("*"), *writer.each(generic)
        name, written = text(field(node, "name")), group(*head, writer.write(node))
        method = self._member(writer, type.lstrip("*"), name, node, written)
        method.is_stub = _is_stub(node)
        yield method
        if self._in_tests and testing.is_suite_test(node):
            writer = GoWriter(self._path)
            writer.declare([variable] if variable else [], type)
            hooks = [writer.refer(Reference("member", it, (type,))) for it in testing.SUITE_HOOKS]
            test = self._test(f"{type.lstrip('*')}.{name}", node, writer, *hooks)
            test.suite = method.owner
            yield test

    def _type(self, spec: Node) -> Iterator[Definition]:
        name, type = text(field(spec, "name")), field(spec, "type")
        writer = GoWriter(self._path)
        writer.omit(field(spec, "name"))
        definition = self._top_level(writer, name, "type", spec, writer.write(spec))
        definition.bases = tuple(Reference("name", base.lstrip("*")) for base in _bases(type))
        yield definition
        for member in _members(type):
            for each in names_in(member):
                writer = GoWriter(self._path)
                yield self._member(writer, name, text(each), member, writer.member(member))

    def _constants(self, specs: list[Node]) -> Iterator[Definition]:
        """A constant with no value repeats the last one, with the next `iota`."""
        valued = specs[0] if specs else None
        for iota, spec in enumerate(specs):
            valued = spec if spec.child_by_field_name("value") or not valued else valued
            counts = search(valued, lambda node: node.type == "iota")
            yield from self._values(spec, valued, str(iota) if counts else "")

    def _values(self, spec: Node, valued: Node, iota: str = "") -> Iterator[Definition]:
        names = [text(name) for name in names_in(spec)]
        values = named(valued.child_by_field_name("value"))
        for index, name in enumerate(names):
            writer = GoWriter(self._path)
            type = writer.write(valued.child_by_field_name("type"))
            if len(values) == len(names):
                own = [writer.write(values[index])]
            else:
                own = [*writer.each(values), str(index)] if values else []
            is_variable = spec.type == "var_spec"
            written = group("var" * is_variable, *_directives(spec), type, "=", *own, iota)
            for pattern in _embedded(spec):
                writer.note_string(f"./{pattern}")
            definition = self._top_level(writer, name, "constant", spec, written)
            definition.mutable = is_variable
            definition.runs_on_load = is_variable and any(map(_calls_something, values))
            yield definition

    def _top_level(
        self, writer: GoWriter, name: str, role: str, node: Node, written: str
    ) -> Definition:
        if name in ("init", "_"):
            key = f"{self._path}::{name}{UNIQUE}{node.start_byte}"
            return writer.define(key, name, "effect", node, written, runs_on_load=name == "init")
        public = name[0].isupper() and not self._in_tests
        return writer.define(self._scope + name, name, role, node, written, public=public)

    def _member(
        self, writer: GoWriter, type: str, name: str, node: Node, written: str
    ) -> Definition:
        role = "field" if node.type == "field_declaration" else "method"
        key, owner = f"{self._scope}{type}.{name}", self._scope + type
        facts = {"public": name[0].isupper(), "abstract": node.type == "method_elem"}
        return writer.define(key, name, role, node, written, owner=owner, **facts)


def _specs(declaration: Node) -> list[Node]:
    return search(declaration, lambda node: node.type.endswith("_spec"))


def _members(type: Node) -> list[Node]:
    """A struct's fields or an interface's methods, with the types that it embeds."""
    if type.type == "struct_type":
        return named(named(type)[0])
    return named(type) if type.type == "interface_type" else []


def _bases(type: Node) -> list[str]:
    """The types whose fields or methods this one gets."""
    embedded = [named(member)[0] for member in _members(type) if not names_in(member)]
    return list(filter(None, map(type_name, (type, *embedded))))


def _is_stub(function: Node) -> bool:
    """Whether it does nothing, only panics, or only returns zero values."""
    body = statements(function, "body")
    return len(body) < 2 and all(_STUB.fullmatch(text(each)) for each in body)


def _calls_something(value: Node) -> bool:
    return bool(search(value, lambda node: node.type == "call_expression", ["func_literal"]))


def _directives(node: Node) -> list[str]:
    """The comments above a declaration that tell the compiler what it holds."""
    alone = node.parent and node.parent.type == "var_declaration"
    above, found = (node.parent if alone and node.parent else node).prev_named_sibling, []
    while above and above.type == "comment":
        found += [" ".join(text(above).split())] if _DIRECTIVE.match(text(above)) else []
        above = above.prev_named_sibling
    return found


def _embedded(spec: Node) -> list[str]:
    """The patterns of its `//go:embed` lines."""
    lines = [line for line in _directives(spec) if line.startswith("//go:embed")]
    words = [word for line in lines for word in re.findall(r""""[^"]*"|`[^`]*`|\S+""", line)[1:]]
    return [word.strip('"`').removeprefix("all:") for word in words]


def _constraint(root: Node) -> str:
    """A file's build constraint. `// +build` wins, so that gofmt adding `//go:build` is no edit."""
    lines: list[re.Match[str]] = []
    for node in root.named_children:
        if node.type != "comment":
            break
        lines += filter(None, [_CONSTRAINT.match(text(node))])
    old = [line for line in lines if not line[0].startswith("//go:")]
    return " ".join(word for line in old or lines for word in line[1].replace("|", " |").split())
