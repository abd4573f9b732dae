"""Python trusts a .pyc whose source still has the same size and the same second."""

import marshal
import warnings
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path

import pytest

# The flags of PEP 552. A third kind is checked against the source's hash, so it is never stale.
_BY_TIME, _UNCHECKED = 0, 1
_HEADER_BYTES = 16


def stale_bytecode(source: Path) -> Iterator[Path]:
    """The compiled forms of a source that would be used, though made from an earlier text."""
    plain = Path(cache_from_source(str(source)))
    with suppress(OSError):
        if _may_be_stale(plain, source) and not _is_compiled_from(plain, source):
            yield plain
    # Pytest's own, with rewritten asserts, can't be compared with the source.
    rewritten = plain.with_name(f"{plain.stem}-pytest-{pytest.__version__}.pyc")
    with suppress(OSError):
        older = rewritten.stat().st_mtime_ns < source.stat().st_mtime_ns
        if older and _may_be_stale(rewritten, source):
            yield rewritten


def _may_be_stale(pyc: Path, source: Path) -> bool:
    """Whether the source was touched after it was compiled, in a way that Python would miss."""
    stat = source.stat()
    if stat.st_ctime_ns < pyc.stat().st_mtime_ns:
        return False
    accepted = _header(_BY_TIME, int(stat.st_mtime), stat.st_size), _header(_UNCHECKED)
    return pyc.read_bytes().startswith(accepted)


def _header(*fields: int) -> bytes:
    return MAGIC_NUMBER + b"".join((field & 0xFFFFFFFF).to_bytes(4, "little") for field in fields)


def _is_compiled_from(pyc: Path, source: Path) -> bool:
    with warnings.catch_warnings(action="ignore"):
        fresh = compile(source.read_bytes(), source, "exec", dont_inherit=True)
    return bool(fresh == marshal.loads(pyc.read_bytes()[_HEADER_BYTES:]))
