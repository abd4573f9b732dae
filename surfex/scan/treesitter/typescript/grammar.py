"""Chooses the grammar for a file, and rewrites the valid TypeScript that the grammars refuse."""

import re

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Parser

_BLANK_LINES = rb"(?>(?:[ \t]*+(?://.*+)?\n|[ \t]*+/\*(?s:.{0,4000}?)\*/){1,50})"
_TYPE_PARAMETERS = rb"<(?:\n|(?:const )?[A-Z]\w*(?: extends | = |, |>\())"

# None of these changes what runs, or the number of a line.
_RESPELLINGS = (
    (rb"(?m)^export type \*", b"export *"),
    (rb"""(?m)^(export .* from ['"].*['"]) with \{.*\}""", rb"\1"),
    (rb"([<,]\s*+)(?>(?:in |out )+)(?=[A-Z]\w*(?:[,>\n]| extends | = ))", rb"\1"),
    # An overload `<T>(...)`, after a signature with no semicolon.
    (rb"""([\w>\])}'"])(?=%b[ \t]++%b)""" % (_BLANK_LINES, _TYPE_PARAMETERS), rb"\1;"),
)
_IMPORT = rb"""import\(\s*['"]([^'"\n]*)['"]\s*(?:,[^()]*)?\)"""
_IMPORTED_TYPE = re.compile(
    rb"(?<=typeof )%b|\b%b(?=\.(?!then\b|catch\b|finally\b))" % (_IMPORT, _IMPORT)
)
_AMPERSAND = re.compile(rb"&(?!#\d{1,5};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z]{1,30};)")


def grammar_for(path: str) -> object:
    if path.endswith("tsx"):
        return tree_sitter_typescript.language_tsx()
    if path.endswith("ts"):
        return tree_sitter_typescript.language_typescript()
    return tree_sitter_javascript.language()


def _respell(source: bytes, _: Parser) -> bytes:
    for pattern, replacement in _RESPELLINGS:
        source = re.sub(pattern, replacement, source)
    return source


def _name_imported_types(source: bytes, _: Parser) -> bytes:
    """`import("x").T<U>` becomes `NAME.T<U>`, with a name that stands for that module."""

    def name(found: re.Match[bytes]) -> bytes:
        module = (found[1] or found[2] or b"").hex().encode()
        return b"import_" + module + b"\n" * found[0].count(b"\n")

    return _IMPORTED_TYPE.sub(name, source)


def _escape_ampersands(source: bytes, parser: Parser) -> bytes:
    """The grammar refuses a lone `&` in JSX, where it means `&amp;`.

    `|` is valid wherever `&` is, so a parse with `|` in their places shows which are in JSX.
    """
    root = parser.parse(_AMPERSAND.sub(b"|", source)).root_node

    def escaped(found: re.Match[bytes]) -> bytes:
        node = root.descendant_for_byte_range(*found.span())
        if node and node.type == "string_fragment" and node.parent:
            node = node.parent.parent
        return b"&amp;" if node and node.type in ("jsx_text", "jsx_attribute") else b"&"

    return _AMPERSAND.sub(escaped, source)


# A new one goes last, so that a file which could be read before keeps its versions.
WORKAROUNDS = (_respell, _name_imported_types, _escape_ampersands)
