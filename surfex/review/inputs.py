"""What a judge is given of one unit, and the interface of a judge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Protocol

from surfex.model.review import Reading
from surfex.review.prose import Statement

Progress = Callable[[str, int, int], None]  # a unit's name, the steps done, and of how many


@dataclass(frozen=True)
class SourceExcerpt:
    """The lines of one file that belong to a unit."""

    path: str  # from `ReviewInput.root`
    text: str  # of the whole file
    lines: frozenset[int]

    @classmethod
    def whole(cls, path: str, text: str) -> "SourceExcerpt":
        return cls(path, text, frozenset(range(1, text.count("\n") + 2)))

    def __str__(self) -> str:
        """The unit's lines, with a blank line wherever some are left out."""
        text, lines = _split(self.text), sorted(self.lines)
        gaps = {after for before, after in pairwise(lines) if after > before + 1}
        return "\n".join("\n" * (line in gaps) + "".join(text[line - 1 : line]) for line in lines)


@lru_cache(64)
def _split(text: str) -> list[str]:
    return text.split("\n")


@dataclass(frozen=True)
class ReviewInput:
    name: str
    root: Path
    spec: SourceExcerpt
    statements: Sequence[Statement]
    behaviors: Sequence[str]
    code: Sequence[SourceExcerpt]
    tests: Sequence[SourceExcerpt]
    test_ids: Sequence[str]  # as the test runner takes them
    version: str  # changes when any of the above does, layout aside
    accepted: Sequence[str] = ()


class Judge(Protocol):
    def read(self, subject: ReviewInput) -> Reading:
        """The judge's answers about one unit. It raises `SurfexError` if it has none."""


def behavior_id(index: int) -> str:
    return f"covers_{index:02d}"


class BudgetedText:
    """Excerpts as one text, cut at half of the budget: code and tests each get one half."""

    def __init__(self, excerpts: Sequence[SourceExcerpt], max_state_bytes: int) -> None:
        self._data = "".join(f"# file: {each.path}\n{each}\n\n" for each in excerpts).encode()
        self.budget = max_state_bytes // 2
        self.size = len(self._data)
        self.truncated = self.size > self.budget

    def __str__(self) -> str:
        kept = self._data[: self.budget].decode(errors="ignore")
        return f"{kept}\n# (cut here to fit)\n" if self.truncated else kept
