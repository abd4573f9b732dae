"""Normalizes Go, so that the text is the same before and after gofmt."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from surfex.scan.treesitter.facts import Reference
from surfex.scan.treesitter.syntax import field, named, text, tokens
from surfex.scan.treesitter.writer import Writer, group

_COLLECTIONS = ("map_type", "slice_type", "array_type", "implicit_length_array_type")


def type_name(node: Node | None) -> str:
    """`T` or `pkg.T`, after a `*` for a pointer, if a type or a literal is that simple."""
    match node and node.type:
        case "type_identifier" if node:
            return text(node)
        case "qualified_type":
            return ".".join(map(text, named(node)))
        case (
            "generic_type" | "composite_literal" | "parenthesized_type" | "parenthesized_expression"
        ):
            return type_name(named(node)[0])
        case "pointer_type" | "unary_expression" if name := type_name(named(node)[0]):
            return f"*{name}"
    return ""


def names_in(declaration: Node) -> Sequence[Node]:
    return [name for name in declaration.children_by_field_name("name") if name.is_named]


def statements(node: Node, block: str) -> list[Node]:
    """The statements of the block in this field of a node."""
    return [each for inner in named(node.child_by_field_name(block)) for each in named(inner)]


def _bare(node: Node) -> Node:
    while node.type in ("parenthesized_expression", "literal_element"):
        node = named(node)[0]
    return node


class GoWriter(Writer):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._scopes: list[dict[str, str]] = [{}]  # each variable's type, where that is known

    def declare(self, names: Sequence[Node], type: str = "") -> None:
        for name in names:
            if name.type == "identifier" and text(name) != "_":
                self._scopes[-1].setdefault(text(name), type)

    def _type_of(self, name: str) -> str | None:
        return next((scope[name] for scope in reversed(self._scopes) if name in scope), None)

    @contextmanager
    def _scope(self) -> Iterator[None]:
        self._scopes.append({})
        yield
        self._scopes.pop()

    def visit_identifier(self, node: Node) -> str:
        name = text(node)
        if self._type_of(name) is not None:
            return self.local(name)
        return name if name == "_" else self.refer(Reference("name", name))

    def visit_type_identifier(self, node: Node) -> str:
        return self.visit_identifier(node)  # the grammar can't always tell `a[b]` from a type

    def visit_qualified_type(self, node: Node) -> str:
        return self._selected(*named(node))

    def visit_selector_expression(self, node: Node) -> str:
        return self._selected(_bare(field(node, "operand")), field(node, "field"))

    def _selected(self, operand: Node, member: Node) -> str:
        is_name = operand.type in ("identifier", "package_identifier")
        type = self._type_of(text(operand)) if is_name else type_name(operand)
        if type is None:
            return self.refer(Reference("name", f"{text(operand)}.{text(member)}"))
        value = self.local(text(operand)) if is_name else self.write(operand)
        return group(value, ".", self.refer(Reference("member", text(member), (type,))))

    def visit_composite_literal(self, node: Node) -> str:
        type = field(node, "type")
        return group(self.write(type), self._literal(field(node, "body"), type))

    def visit_literal_value(self, node: Node) -> str:
        return self._literal(node, None)

    def _literal(self, body: Node, type: Node | None) -> str:
        return group("{", *[self._element(element, type) for element in named(body)], "}")

    def _element(self, element: Node, type: Node | None) -> str:
        """Only the literal's type says whether a key is a field or a variable, so both count."""
        key = _bare(named(element)[0]) if element.type == "keyed_element" else None
        if key is None or key.type != "identifier" or (type and type.type in _COLLECTIONS):
            return self.write(element)
        name = text(key)
        as_field = self.refer(Reference("maybe", name, (type_name(type),)))
        as_variable = "" if self._type_of(name) is None else self.local(name)
        return group(as_field, as_variable, ":", self.write(named(element)[1]))

    def visit_parenthesized_expression(self, node: Node) -> str:
        return self.write(named(node)[0])

    visit_parenthesized_type = visit_parenthesized_expression

    def visit_interpreted_string_literal(self, node: Node) -> str:
        self.note_string(text(node)[1:-1])
        return text(node)

    visit_raw_string_literal = visit_interpreted_string_literal

    def visit_int_literal(self, node: Node) -> str:
        return text(node).lower()

    visit_float_literal = visit_int_literal

    def visit_imaginary_literal(self, node: Node) -> str:
        return text(node).lower().lstrip("0_")

    def visit_empty_statement(self, node: Node) -> str:
        return ""

    def visit_func_literal(self, node: Node) -> str:
        """Any signature. The parameters' names are not in scope in their types."""
        result = node.child_by_field_name("result")
        lists = [field(node, "parameters"), *filter(None, [result])]
        generic = [each for each in named(node) if each.type == "type_parameter_list"]
        parameters = [each for list in lists for each in _parameters(list)]
        types = [self.write(type) for _, type, _ in parameters]
        with self._scope():
            for name, type, _ in parameters:
                self.declare([name] if name else [], type_name(type))
            written = [
                group(self.write(name), marks, type)
                for (name, _, marks), type in zip(parameters, types, strict=True)
            ]
            count = len(_parameters(lists[0]))
            body = self.write(node.child_by_field_name("body"))
        signature = "func", *self.each(generic), "(", *written[:count], ")", *written[count:]
        return group(*signature, body)

    visit_function_declaration = visit_method_declaration = visit_function_type = visit_func_literal

    def visit_method_elem(self, node: Node) -> str:
        return group(text(field(node, "name")), self.visit_func_literal(node))

    def member(self, node: Node) -> str:
        """A struct's field or an interface's method, less its name."""
        if node.type == "method_elem":
            return self.visit_func_literal(node)
        return group(*self.each(each for each in named(node) if each.type != "field_identifier"))

    def visit_block(self, node: Node) -> str:
        """Any statement or clause with a scope of its own."""
        has_initializer = node.child_by_field_name("initializer") is not None
        with self._scope():
            return group(self.plain(node), ";" * has_initializer)

    visit_if_statement = visit_for_statement = visit_expression_switch_statement = visit_block
    visit_expression_case = visit_type_case = visit_default_case = visit_block
    visit_communication_case = visit_block

    def visit_type_switch_statement(self, node: Node) -> str:
        initializer, value = node.child_by_field_name("initializer"), field(node, "value")
        with self._scope():
            head = self.write(initializer), ";", self.write(value)
            self.declare(named(node.child_by_field_name("alias")))
            self.omit(initializer, value)
            return group(*head, self.plain(node))

    def visit_for_clause(self, node: Node) -> str:
        slots = "initializer", "condition", "update"
        first, condition, last = [self.write(node.child_by_field_name(slot)) for slot in slots]
        return group(first, ";", condition, ";", last) if first or last else condition

    def visit_short_var_declaration(self, node: Node) -> str:
        if not any(token.type == ":=" for token in node.children):
            return self.plain(node)
        return self._declaration(node, named(field(node, "left")), field(node, "right"))

    visit_range_clause = visit_receive_statement = visit_short_var_declaration

    def visit_var_spec(self, node: Node) -> str:
        return self._declaration(node, names_in(node), node.child_by_field_name("value"))

    visit_const_spec = visit_var_spec

    def _declaration(self, node: Node, names: Sequence[Node], value: Node | None) -> str:
        """A variable is in scope only after its declaration: `max := max(a, b)`."""
        type = node.child_by_field_name("type")
        written = self.write(type), "=", self.write(value)
        values = named(value) if value and value.type == "expression_list" else []
        for index, name in enumerate(names):
            own = values[index] if len(values) == len(names) else None
            self.declare([name], type_name(type or own))
        self.omit(type, value)
        return group(self.joined(tokens(node)), *written)


def _parameters(node: Node) -> list[tuple[Node | None, Node, str]]:
    """The name, the type and the `...` of each, from a list or from a lone result."""
    if node.type != "parameter_list":
        return [(None, node, "")]
    return [
        (name, field(each, "type"), "..." * (each.type == "variadic_parameter_declaration"))
        for each in named(node)
        for name in names_in(each) or (None,)
    ]
