"""The three grammars, and the sound TypeScript that they refuse."""

import re

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node

_BLANK_LINES = rb"(?:[ \t]*+(?://.*+)?\n|[ \t]*+/\*(?s:.{0,4000}?)\*/){1,50}+"
_TYPE_PARAMETERS = rb"<(?:\n|(?:const )?[A-Z]\w*(?: extends | = |, |>\())"

# None of these changes what runs, or the number of a line.
_MENDS = (
    (rb"(?m)^export type \*", b"export *"),
    (rb"""(?m)^(export .* from ['"].*['"]) with \{.*\}""", rb"\1"),
    (rb"([<,]\s*+)(?:in |out )++(?=[A-Z]\w*(?:[,>\n]| extends | = ))", rb"\1"),
    # An overload `<T>(...)`, after a signature with no semicolon.
    (rb"""([\w>\])}'"])(?=%b[ \t]++%b)""" % (_BLANK_LINES, _TYPE_PARAMETERS), rb"\1;"),
)


def grammar_for(path: str) -> object:
    if path.endswith("tsx"):
        return tree_sitter_typescript.language_tsx()
    if path.endswith("ts"):
        return tree_sitter_typescript.language_typescript()
    return tree_sitter_javascript.language()


def mend(source: bytes, _: Node) -> bytes:
    for pattern, replacement in _MENDS:
        source = re.sub(pattern, replacement, source)
    return source
