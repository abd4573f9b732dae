"""Keeps users' text from acting on the terminal or the page that shows it."""

import re


def plain(text: str) -> str:
    """One line with no control characters: they are shown as escapes."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def plain_lines(text: str) -> str:
    return "\n".join(map(plain, text.split("\n")))


def ticks_around(text: str) -> str:
    """A run of backticks that is longer than any in the text."""
    return "`" + max(re.findall("`+", text), key=len, default="")
