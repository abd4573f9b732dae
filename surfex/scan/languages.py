"""Which scanner reads which file."""

from collections.abc import Callable
from importlib import import_module

from surfex.scan.language import Scanner, Sources

_BY_EXTENSION = {"py": "python"}
_SCANNERS = {"python": "surfex.scan.python:PythonScanner"}


def language_of(path: str) -> str | None:
    return _BY_EXTENSION.get(path.rpartition(".")[2])


def scanner_class(language: str) -> Callable[[Sources], Scanner]:
    module, _, name = _SCANNERS[language].partition(":")
    found: Callable[[Sources], Scanner] = getattr(import_module(module), name)
    return found
