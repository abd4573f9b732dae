"""The names of code that prose mentions."""

import re
from collections.abc import Iterator

from surfex.model.items import Citation
from surfex.scan.markdown.inline import COMMENT

# Escapes and comments come first only so that nothing inside them is taken for a span.
_INLINE = re.compile(
    r"(?=[\\<{:`\[\]])"  # trying each form at every character would be three times as slow
    rf"(?:\\.|{COMMENT.pattern}"
    r"|(?:[{:](?:py:)?(?P<role>\w+)[}:])?(?<!`)(?P<ticks>`{1,16})(?!`)(?P<span>.+?)(?<!`)(?P=ticks)(?!`)"
    r"|(?:\]\[|^::: +)(?P<reference>\w+(?:\.\w+)+)(?:\]|$)"
    r"|\[(?P<shortcut>\w+(?:\.\w+)+)\]\[\])",
    re.DOTALL | re.MULTILINE,
)
_NAME = re.compile(r"(?:@|await |new )?([\w$]+(?:\.[\w$]+)*[?!]?(?:/\d+)?)(?:\(.*\))?", re.DOTALL)
_PATH = re.compile(r"[\w./@+-]+")
_CODE_ROLES = {"any", "attr", "class", "const", "data", "deco", "exc", "func", "meth", "mod", "obj"}
_CURRENT_MODULE = re.compile(r"(?:\{|\.\. )(?:py:)?(?:current)?module(?:\}|::) +([\w.]+)")


def current_module(directive: str) -> str | None:
    """The module that a Sphinx or MyST directive makes the default for later roles."""
    found = _CURRENT_MODULE.findall(directive)
    return found[-1] if found else None


def citations(
    inline: str, line: int, module: str | None, paths: bool = False
) -> Iterator[Citation]:
    """Code spans, Sphinx and MyST roles, and mkdocstrings references. With `paths`, files too."""
    position = 0
    for match in _INLINE.finditer(inline):
        line += inline.count("\n", position, match.start())
        position = match.start()
        text = match["span"] or match["reference"] or match["shortcut"] or ""
        if match["role"]:
            if match["role"] not in _CODE_ROLES:
                continue
            text = text.rpartition("<")[2].removesuffix(">").lstrip("~.")
        if named := _NAME.fullmatch(text.strip()):
            yield Citation(named[1], line)
            if match["role"] and module:
                yield Citation(f"{module}.{named[1]}", line, guessed=True)
        elif paths and _PATH.fullmatch(text):
            yield Citation(text, line)


def without_spans(inline: str) -> str:
    return _INLINE.sub(lambda match: "" if match["span"] else match[0], inline)
