"""Words, reduced until prose and identifiers can be compared: `MAX_RETRIES`, "most retried"."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

Words = frozenset[str]

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_FILLER = """
    a an the and or but if then else of to in on at by for from with as into is are was were be been
    being it its this that these those there their they them which who what when while where has
    have had do does did will would can could may must shall should not no any each every all so
    than also only such self cls s you your we one up out per via use used uses using given call
    called calls
"""
# The words of a line are taken as one.
_ALIKE = """
    max maxlen maxsize maximum most cap capped ceiling upper largest longest highest
    min minimum least floor lower smallest shortest lowest
    len length long longer short shorter
    char character chars
    sec second secs
    ms millisecond millis msec
    retry retried reattempt
    attempt try tries tried
    delay wait sleep pause
    error exception exc err
    fail failure
    config configuration cfg
    msg message
    num number count
    conn connection
    dir directory folder
    ext extension suffix
    sep separator delimiter delimited separated
    expire expiry expiration ttl lifetime live
    pct percent percentage
    qty quantity
    param parameter arg argument
    init initial
    id identifier
    allow permit accept support
    cancel cancelled cancellation
    temp temperature
    req request
    idx index
    int integer whole
    str string
    bool boolean
    dict dictionary mapping
    duplicate already twice exist
    missing unknown absent
    empty blank
    large big oversized
    limit bound
    capacity hold
    age older younger
    worker thread
    keep retain retention kept
"""
_ENDING = re.compile(r"(?<=.[^aeiou])(?:ies|ied|y)$|(?<=...)(?:ing|ed|es|(?<![su])s|e)$")


def _root(word: str) -> str:
    root = _ENDING.sub(lambda found: "i" * (found[0] in ("ies", "ied", "y")), word)
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] and root.isalpha() else root


_IGNORED = frozenset(_FILLER.split())
_FIRST = {
    _root(word): _root(line.split()[0]) for line in _ALIKE.splitlines() for word in line.split()
}


@lru_cache(4096)
def words(text: str) -> Words:
    found = {word.lower() for word in _WORD.findall(text)} - _IGNORED
    return frozenset(_FIRST.get(root, root) for root in map(_root, found))


def words_of_prose(text: str) -> Words:
    """Of a dotted name only the last part counts, as the rest is the same all over a project."""
    return words(re.sub(r"`(?:\w+\.)+", "`", text))


def written(node: ast.AST, deep: bool = True) -> Iterator[str]:
    """The names and literals in a piece of code."""
    for each in ast.walk(node) if deep else [node]:
        match each:
            case ast.Name(id=name) | ast.Attribute(attr=name) | ast.arg(arg=name):
                yield name
            case ast.keyword(arg=str(name)) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                yield name
            case ast.AsyncFunctionDef(name=name) | ast.alias(name=name):
                yield name
            case ast.Constant(value=str() | int() | float() | None as value):
                yield str(value)
            case ast.Constant(value=bytes(data)):
                yield data.decode("latin-1")


def words_in(*nodes: ast.AST | None) -> Words:
    return words(" ".join(text for node in nodes if node for text in written(node)))
