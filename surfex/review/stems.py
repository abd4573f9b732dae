"""Reduces words to stems, so that `MAX_RETRIES` and "most retried" can be compared."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

Stems = frozenset[str]

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_FILLER = """
    a an the and or but if then else of to in on at by for from with as into is are was were be been
    being it its this that these those there their they them which who what when while where has
    have had do does did will would can could may must shall should not no any each every all so
    than also only such self cls s you your we one up out per via use used uses using given call
    called calls
"""
# Each word counts as the first of its line.
_SYNONYMS = """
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


def _stem(word: str) -> str:
    stem = _ENDING.sub(lambda found: "i" * (found[0] in ("ies", "ied", "y")), word)
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] and stem.isalpha() else stem


_IGNORED = frozenset(_FILLER.split())
_FIRST_SYNONYM = {
    _stem(word): _stem(line.split()[0]) for line in _SYNONYMS.splitlines() for word in line.split()
}


@lru_cache(4096)
def stems(text: str) -> Stems:
    found = {word.lower() for word in _WORD.findall(text)} - _IGNORED
    return frozenset(_FIRST_SYNONYM.get(stem, stem) for stem in map(_stem, found))


def stems_of_prose(text: str) -> Stems:
    """Drops the module from `wren.send`, as nearly every citation in a project shares it."""
    return stems(re.sub(r"`(?:\w+\.)+", "`", text))


def names_and_literals(node: ast.AST, deep: bool = True) -> Iterator[str]:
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


def stems_of_code(*nodes: ast.AST | None) -> Stems:
    texts: list[str] = []
    for node in filter(None, nodes):
        texts += names_and_literals(node)
    return stems(" ".join(texts))
