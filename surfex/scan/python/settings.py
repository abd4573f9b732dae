"""The pytest settings that decide what a test is."""

import shlex
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, NamedTuple

from surfex.model.errors import error_at
from surfex.model.ports import Snapshot
from surfex.scan.digest import digest
from surfex.scan.python.store import PYTEST_FILES

_MALFORMED = (ValueError, TypeError, AttributeError, RecursionError)


class PytestSettings(NamedTuple):
    python_functions: tuple[str, ...] = ("test",)
    python_classes: tuple[str, ...] = ("Test",)
    pythonpath: tuple[str, ...] = ()
    usefixtures: tuple[str, ...] = ()
    addopts: tuple[str, ...] = ()


def matches(name: str, patterns: tuple[str, ...]) -> bool:
    """As in pytest, a pattern is a prefix or a glob."""
    return name.startswith(patterns) or any(fnmatchcase(name, glob) for glob in _globs(patterns))


@cache
def _globs(patterns: tuple[str, ...]) -> list[str]:
    return [pattern for pattern in patterns if set(pattern) & set("*?[")]


def read_settings(snapshot: Snapshot) -> PytestSettings:
    for file in PYTEST_FILES:
        if file in snapshot.files:
            try:
                table = _table_in(snapshot, file)
                if table is not None:
                    return PytestSettings(
                        **{k: _words(table[k]) for k in PytestSettings._fields if k in table}
                    )
            except _MALFORMED as error:
                raise error_at(file, None, f"can't read the pytest settings: {error}") from None
    return PytestSettings()


def settings_version(snapshot: Snapshot, path: str) -> str:
    """Of pytest's share of a file that other tools use too."""
    try:
        table = _table_in(snapshot, path)
        return digest(*sorted(map(repr, table.items()))) if table is not None else digest()
    except _MALFORMED:
        return snapshot.files[path]


def written_settings(snapshot: Snapshot, path: str) -> dict[str, str]:
    """Each of pytest's keys in a file, with its value on one line."""
    try:
        table = _table_in(snapshot, path) if path in snapshot.files else None
        return {key: " ".join(str(value).split()) for key, value in (table or {}).items()}
    except _MALFORMED:
        return {"(unreadable)": snapshot.files[path]}


def _table_in(snapshot: Snapshot, path: str) -> Any:
    return _table(path.rpartition("/")[2], snapshot.read(path).decode("utf-8-sig", "replace"))


def _words(value: Any) -> tuple[str, ...]:
    return tuple(shlex.split(value) if isinstance(value, str) else map(str, value))


def _table(file: str, text: str) -> Any:
    """The file's settings, or None if pytest would look further."""
    fallback: dict[str, str] | None = {} if "pytest" in file else None
    if "pytest" not in text:
        return fallback
    import tomllib

    if file == "pyproject.toml":
        table = tomllib.loads(text).get("tool", {}).get("pytest")
        return table.get("ini_options", table) if table else None
    if file.endswith(".toml"):
        return tomllib.loads(text).get("pytest", fallback)
    return _ini_section(text, "tool:pytest" if file == "setup.cfg" else "pytest", fallback)


def _ini_section(text: str, section: str, fallback: object) -> object:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(error) from None
    return dict(parser[section]) if section in parser else fallback
