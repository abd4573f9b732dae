"""Pieces of terminal text. Whatever a user wrote goes through `plain`."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from surfex.model.text import plain

T = TypeVar("T")

SHOWN = 10  # lines of one kind, before the rest are only counted
_COLOURS = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")


def style(text: str, fg: str | None = None, bold: bool = False, dim: bool = False) -> str:
    """Like `click.style`. `status` and the hooks use this, as importing click is slow."""
    codes = filter(None, (fg and 30 + _COLOURS.index(fg), bold and 1, dim and 2))
    return "".join(f"\x1b[{code}m" for code in codes) + f"{text}\x1b[0m"


def unstyled(text: str) -> str:
    return re.sub(r"\x1b\[\d+m", "", text)


def heading(title: str, count: int, colour: str) -> str:
    return style(f"{title} ({count:,})", fg=colour, bold=True)


def dim(text: str) -> str:
    return style(plain(text), dim=True)


def next_step(command: str) -> str:
    return f"    next: {style(plain(command), fg='cyan')}"


def warning(text: str) -> str:
    return f"{style('surfex: warning:', fg='yellow', bold=True)} {text}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def more(
    things: Sequence[T], limit: int | None, hint: str = " (--all lists them)"
) -> Iterator[str]:
    if limit is not None and len(things) > limit:
        yield dim(f"  and {len(things) - limit:,} more{hint}")


def with_next_steps(rows: Sequence[tuple[str, str | None]]) -> Iterator[str]:
    """Each row's text. Adjacent rows with the same `next:` command show it once."""
    for index, (text, fix) in enumerate(rows, 1):
        yield text
        if fix and (index == len(rows) or rows[index][1] != fix):
            yield next_step(fix)
