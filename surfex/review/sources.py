"""Reads a project's source files as text."""

from importlib.util import decode_source
from pathlib import Path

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
