"""Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from surfex.report.terminal import plain


def code(text: str) -> str:
    """A code span that the text cannot end, nor a table split."""
    text = plain(text).replace("|", "\\|")
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if len(ticks) > 1 else f"`{text}`"


def prose(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~@#$]", r"\\\g<0>", plain(text))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
