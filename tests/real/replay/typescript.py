"""Finds the tests of a Jest or Vitest file without Surfex, by matching brackets."""

import re

# Regex literals are not known: one that holds a quote or an odd bracket would mislead this.
TOKEN = re.compile(r"""//[^\n]*|/\*.*?\*/|(['"`])(?:\\.|(?!\1).)*\1|\w+|[^\s;]""", re.S)
OPENING = re.compile(r"""^[ \t]*(describe|it|test)\(\s*(['"`])((?:\\.|(?!\2).)*)\2""", re.M)


def typescript_tests(source):
    """As `tests_in`. A name is the titles of the `describe`s and of the test, joined by ` > `."""
    around = []  # the title and the end of each open `describe`
    for match in OPENING.finditer(source):
        title = re.sub(r"\\(.)", r"\1", match[3])
        tokens, end = _call(source, match.end(1))
        around = [each for each in around if each[1] > match.start()]
        if match[1] == "describe":
            around.append((title, end))
        else:
            name = " > ".join([*(each[0] for each in around), title])
            yield name, source.count("\n", 0, match.start()), " ".join(tokens)


def _call(source, start):
    """The tokens of the arguments that open at `start`, without comments, and where they end."""
    tokens, depth = [], 0
    for token in TOKEN.finditer(source, start):
        if not token[0].startswith(("//", "/*")):
            tokens.append(token[0])
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0:
            return tokens, token.end()
    raise ValueError(f"the bracket at offset {start} is never closed")
