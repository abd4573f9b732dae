"""Commands that reports tell users to run, safe to paste into a shell."""

import re
from collections.abc import Iterable
from shlex import quote

NOTE = "--note '…'"
SUGGEST = "git surfex suggest --accept"
PROVE = "git surfex prove"

_CONFIRM_UNIT = re.compile(rf"git surfex confirm ((?:(?! --type ).)+) {NOTE}")
_UNITS_CONFIRMED = 10  # more than this are too many to vouch for in one note


def word(text: str) -> str:
    """One shell word that holds no control character."""
    if text.isprintable():
        return quote(text)
    escaped = text.encode("unicode_escape").decode().replace("'", "\\'")
    return f"$'{escaped}'"


def command(name: str, *ids: str, options: str = "") -> str:
    words = [word(id) for id in ids]
    if any(id.startswith("-") for id in ids):
        return " ".join(filter(None, ("git surfex", name, options, "--", *words)))
    return " ".join(filter(None, ("git surfex", name, *words, options)))


def with_one_confirm(commands: Iterable[str]) -> dict[str, str]:
    """For each of these commands that confirms a reworded unit, one that confirms them all."""
    units = {}
    for each in commands:
        if found := _CONFIRM_UNIT.fullmatch(each):
            units[each] = found[1]
    if len(units) > _UNITS_CONFIRMED:
        return {}
    return dict.fromkeys(units, f"git surfex confirm {' '.join(units.values())} {NOTE}")


def on_relation(name: str, key: tuple[str, str, str], options: str = NOTE) -> str:
    type, source, target = key
    return command(name, source, target, options=f"--type {type} {options}".strip())
