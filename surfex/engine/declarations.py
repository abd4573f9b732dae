"""Changes that no test run checks: to deviations, to markers and to the config."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from surfex.model.comparison import Declaration
from surfex.model.config import Config
from surfex.model.items import Location, Test, Unit


def deviation_changes(old: Mapping[str, Test], new: Mapping[str, Test]) -> Iterator[Declaration]:
    for id in sorted({*old, *new}):
        was, now = (tests[id].deviation if id in tests else None for tests in (old, new))
        if was != now:
            yield Declaration("deviation", id, was, now, new[id].location if id in new else None)


def marker_changes(old: Mapping[str, Unit], new: Mapping[str, Unit]) -> Iterator[Declaration]:
    """A marker on a text that was reworded is shown again, since it now excuses other words."""
    unchanged = {(unit.version, _marker(unit)) for unit in old.values()}
    for id, unit in new.items():
        was, now = _marker(old[id]) if id in old else None, _marker(unit)
        is_moved = id not in old and (unit.version, now) in unchanged
        is_reworded = id in old and old[id].version != unit.version
        if unit.has_text and not is_moved and (was != now or (now and is_reworded)):
            yield Declaration("marker", id, was, now, unit.location)


def config_changes(old: Config | None, new: Config, file: str) -> Iterator[Declaration]:
    """Values are compared, not text, so moving the config to `pyproject.toml` changes nothing."""
    was, now = (_settings(config) for config in (old or Config(sources=()), new))
    for key in sorted({*was, *now}):
        if was.get(key) != now.get(key):
            yield Declaration("config", key, was.get(key), now.get(key), Location(file, 1, 1))


def _marker(unit: Unit) -> str | None:
    return str(unit.marker) if unit.marker else None


def _settings(config: Config) -> dict[str, str]:
    return dict(_flattened(msgspec.to_builtins(config), ""))


def _flattened(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value not in ((), []):
            yield prefix + key, msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
