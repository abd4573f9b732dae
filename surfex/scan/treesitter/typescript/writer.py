"""Normalizes TypeScript and JavaScript, so that the text is the same before and after Prettier."""

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from json import dumps

from tree_sitter import Node

from surfex.scan.treesitter.facts import Reference
from surfex.scan.treesitter.syntax import field, named, text, tokens
from surfex.scan.treesitter.typescript import forms, jsx
from surfex.scan.treesitter.typescript.forms import bare, bound_by
from surfex.scan.treesitter.writer import Writer, group

_MOCKS = re.compile(r"(vi|jest)\.(mock|doMock|unstable_mockModule)|(\w+\.)?mock\.module")
_HAVE_BODIES = (*forms.FUNCTIONS, *forms.FUNCTION_DECLARATIONS, "method_definition")
_NAMED_DECLARATIONS = (*forms.FUNCTION_DECLARATIONS, *forms.CLASSES, "enum_declaration")

# What a local name is: a plain variable, one whose name shows when the code runs, or an import.
_VARIABLE, _KEEPS_NAME = "variable", "shown"
Meaning = Reference | str


class ScriptWriter(Writer):
    def __init__(self, path: str, names: Mapping[str, Reference]) -> None:
        """`names` are the module's own, with `this` and `super` inside a class."""
        super().__init__(path)
        self._names: ChainMap[str, Meaning] = ChainMap(dict[str, Meaning](), names)  # type: ignore[arg-type]

    @contextmanager
    def _scope(self, declared: Iterable[tuple[str, Meaning]]) -> Iterator[None]:
        self._names = self._names.new_child(dict(declared))
        yield
        self._names = self._names.parents

    def _use(self, name: str, members: list[str]) -> str:
        meaning = self._names.get(name) or Reference("name", name)
        if isinstance(meaning, Reference):
            return self.refer(forms.member_reference(meaning, members))
        return self._selected(name if meaning == _KEEPS_NAME else self.local(name), members)

    def _selected(self, value: str, members: list[str]) -> str:
        return group(value, *[self.refer(Reference("member", name)) for name in members])

    def visit_identifier(self, node: Node) -> str:
        return self._use(text(node), [])

    visit_this = visit_super = visit_identifier

    def visit_member_expression(self, node: Node) -> str:
        root, members = forms.chain(node)
        if not members:
            value = self.write(field(node, "object"))
            dot = "?." if node.child_by_field_name("optional_chain") else "."
            return self._selected(group(value, dot), [text(field(node, "property"))])
        if root.type in ("identifier", "this", "super"):
            return self._use(text(root), members)
        module = forms.imported_module(node)
        return self.refer(module) if module else self._selected(self.write(root), members)

    def visit_call_expression(self, node: Node) -> str:
        if module := forms.imported_module(node):
            return self.refer(module)
        self.runs_unknown_code |= text(field(node, "function")) in ("import", "require")
        first = forms.arguments(node)[:1]
        if first and _MOCKS.fullmatch(forms.dotted(field(node, "function"))):
            via = (forms.string(first[0]),) if first[0].type == "string" else ()
            return group(self.refer(Reference("mock", "", via)) if via else "", self.plain(node))
        return self.plain(node)

    def visit_new_expression(self, node: Node) -> str:
        no_arguments = "" if node.child_by_field_name("arguments") else group("(", ")")
        return group(*self.each(tokens(node)), no_arguments)

    def visit_parenthesized_expression(self, node: Node) -> str:
        inner, outer = named(node), node.parent
        # `(a?.b).c` throws where `a?.b.c` does not, so these parentheses count.
        is_in_chain = outer is not None and outer.type in forms.CHAIN_LINKS
        if is_in_chain and outer and named(outer)[0] == node and forms.is_optional(bare(node)):
            is_plain = not any(each.type in ("optional_chain", "?.") for each in outer.children)
            return group("(" * is_plain, self.write(bare(node)))
        return group(*self.each(inner))

    def visit_parenthesized_type(self, node: Node) -> str:
        return self.write(named(node)[0])

    def visit_binary_expression(self, node: Node) -> str:
        sign = text(field(node, "operator"))
        if sign not in ("&&", "||", "??"):
            return self.plain(node)
        return group(sign, *self.each(_operands(node, sign)))

    def visit_union_type(self, node: Node) -> str:
        sign = "|" if node.type == "union_type" else "&"
        members = self.each(_operands(node, sign))
        return group(sign * (len(members) > 1), *members)

    visit_intersection_type = visit_union_type

    def visit_object_type(self, node: Node) -> str:
        """A type's members may end with commas or with semicolons, so both are left out."""
        return group(*self.each(each for each in tokens(node) if each.type not in (",", ";")))

    visit_interface_body = visit_object_type

    def visit_empty_statement(self, node: Node) -> str:
        return ""

    def visit_arrow_function(self, node: Node) -> str:
        """Any function or signature. A lone parameter may do without its parentheses."""
        lone = node.child_by_field_name("parameter")
        parameters = lone or node.child_by_field_name("parameters")
        declared = [(text(name), _meaning_of(name)) for name in bound_by(parameters)]
        if node.type in forms.FUNCTIONS and (name := node.child_by_field_name("name")):
            declared.insert(0, (text(name), _KEEPS_NAME))
        with self._scope(declared):
            written = [
                group("(", self.write(each), ")") if each == lone else self.write(each)
                for each in tokens(node)
                if each.type != ";"
            ]
        return group(*written)

    visit_function_expression = visit_function_declaration = visit_arrow_function
    visit_generator_function = visit_generator_function_declaration = visit_arrow_function
    visit_method_definition = visit_method_signature = visit_function_type = visit_arrow_function
    visit_function_signature = visit_abstract_method_signature = visit_arrow_function

    def visit_statement_block(self, node: Node) -> str:
        # A `var` in an inner block is seen outside it too, so there it keeps its name.
        is_body = node.parent is not None and node.parent.type in _HAVE_BODIES
        with self._scope(_declared(named(node), with_var=is_body)):
            return group("do", self.plain(node))  # or `() => {}` would be `() => ({})`

    def visit_switch_body(self, node: Node) -> str:
        with self._scope(_declared(each for case in named(node) for each in named(case))):
            return self.plain(node)

    def visit_for_statement(self, node: Node) -> str:
        slots = [
            node.child_by_field_name(slot) for slot in ("initializer", "condition", "increment")
        ]
        with self._scope(_declared(filter(None, slots[:1]))):
            first, condition, last = [self.write(slot) for slot in slots]
            return group("for", first, ";", condition, ";", last, self.write(field(node, "body")))

    def visit_for_in_statement(self, node: Node) -> str:
        declares = text(node.child_by_field_name("kind")) in ("const", "let")
        return self._with_variables(node, field(node, "left") if declares else None)

    def visit_catch_clause(self, node: Node) -> str:
        return self._with_variables(node, node.child_by_field_name("parameter"))

    def _with_variables(self, node: Node, pattern: Node | None) -> str:
        with self._scope((text(name), _VARIABLE) for name in bound_by(pattern)):
            return self.plain(node)

    def visit_variable_declarator(self, node: Node) -> str:
        """`const {a} = require("m")` is only an import of "m". `a` counts where it is used."""
        names = dict(forms.imported_names(node))
        if names and all(self._names.get(name) == each for name, each in names.items()):
            return self.refer(Reference("module", "", names.popitem()[1].via))
        return self.plain(node)

    def visit_shorthand_property_identifier(self, node: Node) -> str:
        return group(dumps(text(node)), ":", self.visit_identifier(node))

    visit_shorthand_property_identifier_pattern = visit_shorthand_property_identifier

    def visit_object_assignment_pattern(self, node: Node) -> str:
        """`{a = 1}` is `{a: a = 1}`."""
        left, default = field(node, "left"), field(node, "right")
        value = group(self.visit_identifier(left), "=", self.write(default))
        return group(dumps(text(left)), ":", value)

    def visit_property_identifier(self, node: Node) -> str:
        return dumps(text(node))

    def visit_string(self, node: Node) -> str:
        self.note_string(value := forms.string(node))
        return dumps(value)

    def visit_number(self, node: Node) -> str:
        """As a property's key, a number is the same with quotes or without."""
        outer = node.parent
        is_key = outer and node in map(outer.child_by_field_name, ("key", "name", "property"))
        return dumps(forms.number(node)) if is_key else forms.number(node)

    def visit_template_string(self, node: Node) -> str:
        inner = [each for each in named(node) if each.type in forms.SUBSTITUTIONS]
        self.note_string(raw := forms.template(node, "\0"))
        return group("`" + dumps(raw), *self.each(inner))

    visit_template_literal_type = visit_template_string

    def visit_regex(self, node: Node) -> str:
        flags = sorted(text(node.child_by_field_name("flags")))
        return f"/{text(field(node, 'pattern'))}/{''.join(flags)}"

    def visit_jsx_opening_element(self, node: Node) -> str:
        name = node.child_by_field_name("name")
        if name and name.type == "identifier" and not text(name)[0].isupper():
            self.omit(name)  # a tag of HTML, whatever variables there are
            return group(text(name), self.plain(node))
        return self.plain(node)

    visit_jsx_self_closing_element = visit_jsx_opening_element

    def visit_jsx_element(self, node: Node) -> str:
        inside = [field(node, "open_tag"), *jsx.children(node)]
        return group(
            *[dumps(it) if isinstance(it, str) else self.write(it) for it in inside], "</>"
        )


def _operands(node: Node, sign: str) -> list[Node]:
    """The operands of `a && b && c`, however it is bracketed: Prettier regroups such chains."""
    found, pending = [], [node]
    while pending:
        each = bare(pending.pop(), ("parenthesized_expression", "parenthesized_type"))
        if each.type == node.type and any(child.type == sign for child in each.children):
            pending += reversed(named(each))
        else:
            found.append(each)
    return found


def _meaning_of(parameter: Node) -> str:
    """In `constructor(private size)`, the name is that of a field too."""
    beside = parameter.parent.children if parameter.parent else []
    is_field = any(each.type in ("accessibility_modifier", "readonly") for each in beside)
    return _KEEPS_NAME if is_field else _VARIABLE


def _declared(statements: Iterable[Node], with_var: bool = False) -> Iterator[tuple[str, Meaning]]:
    for statement in statements:
        if statement.type in _NAMED_DECLARATIONS:
            yield text(statement.child_by_field_name("name")), _KEEPS_NAME
        elif statement.type == "lexical_declaration" or (
            with_var and statement.type in forms.VARIABLES
        ):
            for declarator in named(statement):
                yield from ((text(name), _VARIABLE) for name in bound_by(declarator))
                yield from forms.imported_names(declarator)
