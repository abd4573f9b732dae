"""Reads JavaScript's expressions and patterns, whichever way they are written."""

import html
import re
from collections.abc import Iterator

from tree_sitter import Node

from surfex.scan.treesitter.facts import Reference
from surfex.scan.treesitter.syntax import field, named, search, text

FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
FUNCTION_DECLARATIONS = ("function_declaration", "generator_function_declaration")
CLASSES = ("class", "class_declaration", "abstract_class_declaration")
VARIABLES = ("lexical_declaration", "variable_declaration")
SUBSTITUTIONS = ("template_substitution", "template_type")
TRANSPARENT = ("parenthesized_expression", "as_expression", "satisfies_expression")
CHAIN_LINKS = ("member_expression", "subscript_expression", "call_expression")

_ESCAPE = re.compile(r"\\(?:x(\w\w)|u\{(\w+)\}|u(\w{4})|([0-3][0-7]{0,2}|[4-7][0-7]?)|(.))", re.S)
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "\n": ""}
_ACTIONS = (
    *("call_expression", "new_expression", "await_expression", "assignment_expression"),
    *("member_expression", "subscript_expression", "spread_element", "object_pattern"),
    *("array_pattern", "decorator", "class_static_block"),
)
_STUB = re.compile(r"(?s)throw\b.*|(return\b)?\s*(undefined|null)?\s*;?")


def bare(node: Node, types: tuple[str, ...] = ("parenthesized_expression",)) -> Node:
    """Without parentheses."""
    while node.type in types:
        node = named(node)[0]
    return node


def value_of(node: Node) -> Node:
    """Without parentheses, or what only tells the compiler its type."""
    return bare(node, TRANSPARENT)


def has_effects(node: Node) -> bool:
    """Whether evaluating it may run other code, throw, or give a value another name."""
    if value_of(node.child_by_field_name("value") or node).type == "identifier":
        return True
    closed = (*FUNCTIONS, *FUNCTION_DECLARATIONS, "method_definition")
    return bool(search(node, lambda each: each.type in _ACTIONS, closed))


def is_stub(function: Node) -> bool:
    """Whether it does nothing, only throws, or only returns nothing. A signature does nothing."""
    value = function.child_by_field_name("value")
    body = (value_of(value) if value else function).child_by_field_name("body")
    statements = [body] if body and body.type != "statement_block" else named(body)
    return len(statements) < 2 and all(_STUB.fullmatch(text(each)) for each in statements)


def chain(node: Node) -> tuple[Node, list[str]]:
    """`a.b.c` as the node `a` and the names after it. It stops at a `?.`."""
    names: list[str] = []
    node = bare(node)
    while node.type == "member_expression" and not node.child_by_field_name("optional_chain"):
        inner = field(node, "object")
        if inner.type == "parenthesized_expression" and is_optional(bare(inner)):
            break
        names.insert(0, text(field(node, "property")))
        node = bare(inner)
    return node, names


def dotted(node: Node) -> str:
    root, names = chain(node)
    return ".".join((text(root), *names)) if root.type == "identifier" else ""


def is_optional(node: Node) -> bool:
    """Whether it ends a chain with a `?.`, which parentheses would cut short."""
    while node.type in CHAIN_LINKS:
        if any(child.type in ("optional_chain", "?.") for child in node.children):
            return True
        node = bare(named(node)[0], ("non_null_expression",))
    return False


def arguments(call: Node) -> list[Node]:
    found = call.child_by_field_name("arguments")
    return [value_of(each) for each in named(found)] if found and found.type == "arguments" else []


def unescaped(raw: str) -> str:
    return _ESCAPE.sub(_character, raw)


def _character(match: re.Match[str]) -> str:
    if match[5] is not None:
        return _LETTERS.get(match[5], match[5])
    try:
        return chr(int(match[4], 8) if match[4] else int(match[1] or match[2] or match[3], 16))
    except (ValueError, OverflowError):
        return match[0]  # only a tagged template can hold it


def string(node: Node) -> str:
    """The value of a string literal."""
    in_markup = node.parent is not None and node.parent.type == "jsx_attribute"
    return (html.unescape if in_markup else unescaped)(text(node)[1:-1])


def template(node: Node, gap: str) -> str:
    """A template's raw text, with a gap for each substitution."""
    inner = node.children[1:-1]
    return "".join(gap if each.type in SUBSTITUTIONS else text(each) for each in inner)


def number(node: Node) -> str:
    spelt = text(node).replace("_", "").lower()
    is_decimal = re.fullmatch(r"(?!0\d)[\d.]+(e[-+]?\d+)?", spelt)
    return repr(float(spelt)).removesuffix(".0") if is_decimal else spelt


def key(node: Node) -> str | None:
    """The name of a property, with or without quotes, unless it is computed."""
    match node.type:
        case "computed_property_name":
            return None
        case "string":
            return string(node)
        case "number":
            return number(node)
    return text(node)


def declarators(statement: Node) -> list[Node]:
    """The `a = 1` and `b` of `let a = 1, b`. Any other statement has none."""
    return named(statement) if statement.type in VARIABLES else []


def bound_by(pattern: Node | None) -> list[Node]:
    """The names that a parameter, a declarator or a pattern declares."""
    if pattern is None or pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
        return [pattern] if pattern else []
    if pattern.type in ("formal_parameters", "object_pattern", "array_pattern", "rest_pattern"):
        return [name for each in named(pattern) for name in bound_by(each)]
    slots = ("value",) if pattern.type == "pair_pattern" else ("pattern", "left", "name")
    return bound_by(next(filter(None, map(pattern.child_by_field_name, slots)), None))


def imported_module(node: Node) -> Reference | None:
    """What `require("m").a` or `await import("m")` gives."""
    root, names = chain(value_of(node))
    root = bare(root, ("await_expression", *TRANSPARENT))
    if root.type != "call_expression" or text(field(root, "function")) not in ("require", "import"):
        return None
    first = arguments(root)[:1]
    is_literal = first and first[0].type == "string"
    return Reference("name", ".".join(names), (string(first[0]),)) if is_literal else None


def imported_names(declarator: Node) -> Iterator[tuple[str, Reference]]:
    """The names that a declarator imports, as in `const {a, b: c} = require("m")`."""
    value, pattern = declarator.child_by_field_name("value"), field(declarator, "name")
    module = imported_module(value) if value else None
    if module and pattern.type == "identifier":
        yield text(pattern), module
    elif module and pattern.type == "object_pattern":
        imported = []
        for entry in named(pattern):
            name = key(entry.child_by_field_name("key") or entry)
            local = entry.child_by_field_name("value") or entry
            if not name or bound_by(local) != [local]:
                return  # a computed key, a default or a nested pattern makes it plain code
            imported.append((text(local), member_reference(module, [name])))
        yield from imported


def member_reference(reference: Reference, names: list[str]) -> Reference:
    """A reference to a member of what another refers to."""
    name = ".".join(filter(None, (reference.name, *names)))
    return Reference(reference.kind, name, reference.via)
