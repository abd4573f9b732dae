"""A file that notes which of its statements run, in any thread or child process.

That spares a run for each change that no test would reach, and proves that the tests import the
copy: had they imported the original, every change would seem to go unnoticed.
"""

import ast
from pathlib import Path

from surfex.review.sources import parse
from surfex.review.subject import Excerpt
from surfex.review.syntax import Function, is_docstring, walk

# The functions of `os` are bound now, since a test may mock them.
_PROLOGUE = """
import os as __os__
def __surfex_ran__(line, seen=set(), open=__os__.open, close=__os__.close, create=__os__.O_CREAT):
    if line not in seen:
        seen.add(line)
        close(open({folder!r} + "/%d" % line, create))
__surfex_ran__(0)
"""


def with_probes(excerpt: Excerpt, folder: Path) -> str:
    """The source, which makes a file in the folder for each line that runs, and `0` on import."""
    module = parse.__wrapped__(excerpt.path, excerpt.text)  # a tree of our own
    for node, trail in [*walk(module)]:
        if any(isinstance(each, Function) for each in (*trail, node)):
            for field in ("body", "orelse", "finalbody"):
                if isinstance(block := getattr(node, field, None), list):
                    block[:] = [each for statement in block for each in _probed(statement)]
    start = next((at for at, each in enumerate(module.body) if not _must_lead(each)), 0)
    module.body[start:start] = ast.parse(_PROLOGUE.format(folder=str(folder))).body
    return ast.unparse(module)


def lines_run(folder: Path) -> set[int]:
    return {int(file.name) for file in folder.iterdir()}


def _probed(statement: ast.stmt) -> list[ast.stmt]:
    if is_docstring(statement):
        return [statement]
    return [*ast.parse(f"__surfex_ran__({statement.lineno})").body, statement]


def _must_lead(statement: ast.stmt) -> bool:
    return is_docstring(statement) or getattr(statement, "module", None) == "__future__"
