"""Code spans, fences, prose and tables in markdown, escaped so that users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from surfex.model.text import plain, ticks_around


def code(text: str) -> str:
    """A code span that the text cannot end."""
    text, ticks = plain(text), ticks_around(text)
    return f"{ticks} {text} {ticks}" if len(ticks) > 1 else f"`{text}`"


def fenced(language: str, lines: Sequence[str]) -> list[str]:
    """The lines of a fence that its text cannot close."""
    ticks = ticks_around("\n".join(lines)).ljust(3, "`")
    return [f"{ticks}{language}", *(plain(line.expandtabs(4)) for line in lines), ticks]


def prose(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&~@#$]", r"\\\g<0>", plain(text))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(map(_row, (header, ["---"] * len(header), *rows)))


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
