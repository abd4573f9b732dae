"""Which test of the scan each case of a report is."""

from collections.abc import Iterable

from surfex.scan.treesitter.facts import ANY_TEXT


class CaseMatcher:
    """By its id or, failing that, by the computed name that has the most text in common."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._exact = {_spaced(id): id for id in ids}
        computed = [
            (spaced.split(ANY_TEXT), id) for spaced, id in self._exact.items() if ANY_TEXT in id
        ]
        self._computed = sorted(computed, key=lambda each: -sum(map(len, each[0])))

    def test_of(self, case: str) -> str | None:
        case = _spaced(case)
        fitting = (id for pieces, id in self._computed if _fits(case, pieces))
        return self._exact.get(case) or next(fitting, None)


def _spaced(id: str) -> str:
    """XML turns the line breaks of an attribute into spaces."""
    return id.replace("\n", " ").replace("\t", " ")


def _fits(text: str, pieces: list[str]) -> bool:
    first, *middle, last = pieces
    if not text.startswith(first):
        return False
    at = len(first)
    for piece in middle:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return text[at:].endswith(last)
