"""Pieces of terminal text. Whatever a user wrote goes through `plain`."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from click import style

T = TypeVar("T")

SHOWN = 10  # lines of one kind, before the rest are only counted


def plain(text: str) -> str:
    """One line with no control characters: they are shown as escapes."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def heading(title: str, count: int, colour: str) -> str:
    return style(f"{title} ({count:,})", fg=colour, bold=True)


def dim(text: str) -> str:
    return style(plain(text), dim=True)


def next_step(command: str) -> str:
    return f"    next: {style(plain(command), fg='cyan')}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def more(things: Sequence[T], limit: int | None) -> Iterator[str]:
    if limit is not None and len(things) > limit:
        yield dim(f"  and {len(things) - limit:,} more (--all lists them)")


def with_next_steps(rows: Sequence[tuple[str, str | None]]) -> Iterator[str]:
    """Each row, with one command under a run of rows that share it."""
    for index, (text, fix) in enumerate(rows, 1):
        yield text
        if fix and (index == len(rows) or rows[index][1] != fix):
            yield next_step(fix)
