"""Counts the statements and literals of a test, to tell whether an edit took any away."""

import re
from collections import Counter
from collections.abc import Sequence

from surfex.model.items import Location
from surfex.model.ports import Snapshot
from surfex.scan.language import Scanner
from surfex.scan.treesitter.scanner import TreeSitterScanner
from surfex.scan.treesitter.syntax import named, text

STATEMENT = "\0"  # no literal is spelt like this

_GO_MESSAGE = re.compile(r"t\.(Error|Fatal|Log)f?\(")  # its words check nothing
_LITERALS = {
    *("int_literal", "float_literal", "rune_literal", "number", "integer", "float"),
    *("interpreted_string_literal_content", "raw_string_literal_content"),
    *("string_fragment", "quoted_content", "regex_pattern"),
    *("true", "false", "boolean", "nil", "null", "atom"),
}


def contents(scanner: Scanner, snapshot: Snapshot, places: Sequence[Location]) -> Counter[str]:
    """How often each literal, and `STATEMENT`, occurs in these places."""
    assert isinstance(scanner, TreeSitterScanner)
    counts = Counter[str]()
    for path in {place.file for place in places}:
        rows = set[int]()
        for place in places:
            if place.file == path:
                rows.update(range(place.line - 1, place.end_line))
        with scanner.dialect.parsed(path, snapshot.read(path)) as root:
            pending = [(root, False)]
            while pending:
                node, is_statement = pending.pop()
                if node.start_point.row in rows:
                    counts[STATEMENT] += is_statement
                    if node.type in _LITERALS:
                        counts[text(node)] += 1
                if node.type == "call_expression" and _GO_MESSAGE.match(text(node)):
                    continue
                is_body = node.type in scanner.dialect.bodies
                pending += [(child, is_body) for child in named(node)]
    return counts
