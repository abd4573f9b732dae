"""Which scanner reads which file. Nothing is imported for a language until a file needs it."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, cast

from surfex.model.errors import SurfexError
from surfex.scan.language import Scanner, Sources

ENTRY_POINTS = "surfex.scanners"
SCRIPT_EXTENSIONS = ("ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs")

_BY_EXTENSION = {
    "py": "python",
    "ex": "elixir",
    "exs": "elixir",
    "go": "go",
    **dict.fromkeys(SCRIPT_EXTENSIONS, "typescript"),
}
_SCANNERS = {
    "python": "surfex.scan.python:PythonScanner",
    "elixir": "surfex.scan.treesitter.elixir:ElixirScanner",
    "go": "surfex.scan.treesitter.go:GoScanner",
    "typescript": "surfex.scan.treesitter.typescript:TypeScriptScanner",
}


def language_of(path: str) -> str | None:
    extension = path.rpartition(".")[2]
    return _BY_EXTENSION.get(extension) or next(
        (name for name, added in _added().items() if extension in added.extensions), None
    )


def is_known(language: str) -> bool:
    return language in _SCANNERS or language in _added()


def scanner_class(language: str) -> Callable[[Sources], Scanner]:
    found = _ours(language) if language in _SCANNERS else _added()[language]
    return cast(Callable[[Sources], Scanner], found)


def _ours(language: str) -> Any:
    module, _, name = _SCANNERS[language].partition(":")
    try:
        return getattr(import_module(module), name)
    except ModuleNotFoundError as error:
        if not (error.name or "").startswith("tree_sitter"):
            raise
        raise SurfexError(
            f"`code` or `tests` matches {language} files, and {error.name} is not installed: "
            f"run `pip install 'surfex[{language}]'`, or add the files to `exclude`"
        ) from None


@cache
def _added() -> dict[str, Any]:
    """The scanner classes of other packages, by language. Each lists its `extensions`."""
    from importlib.metadata import entry_points

    added = {}
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            added[entry.name] = scanner = entry.load()
            if entry.name in _SCANNERS or not isinstance(scanner.extensions, tuple):
                raise TypeError("it needs a name of its own, and a tuple of `extensions`")
        except Exception as error:
            raise SurfexError(
                f"cannot load the {entry.name} scanner, {entry.value}: {error}; "
                "repair or uninstall its package"
            ) from None
    return added
