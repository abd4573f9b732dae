"""A project's files as text, and where Python looks for its modules."""

import ast
import warnings
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path, PurePosixPath

from surfex.git.disk import Disk
from surfex.model.errors import SurfexError
from surfex.scan.files import decode_text


def source_text(path: str, data: bytes) -> str:
    if not is_python(path):
        return decode_text(path, data)
    try:
        return decode_source(data)
    except (SyntaxError, ValueError) as error:
        raise SurfexError(f"{path}: cannot be decoded: {error}") from None


def read_source(root: Path, path: str) -> str:
    return source_text(path, Disk(root).read(path))


def is_python(path: str) -> bool:
    return path.endswith(".py")


@lru_cache(64)
def parse(path: str, text: str) -> ast.Module:
    """The tree is shared between callers, so none may change it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        raise SurfexError(f"{path}:{error.lineno or 1}: {error.msg}") from None


def import_root(root: Path, path: str) -> PurePosixPath:
    """The folder that has to be on Python's path for a file to be imported by its name."""
    folders = PurePosixPath(path).parents
    packages = [folder for folder in folders if (root / folder / "__init__.py").is_file()]
    sources = [folder for folder in folders if folder.name == "src" and folder not in packages]
    return sources[0] if sources else packages[-1].parent if packages else folders[-1]


def module_name(root: Path, path: str) -> str:
    parts = PurePosixPath(path).relative_to(import_root(root, path)).with_suffix("").parts
    return ".".join(part for part in parts if part != "__init__")
