"""Functions of Python and pytest that the observer replaces for a while."""

from __future__ import annotations


class Patches:
    def __init__(self) -> None:
        self._made: list[tuple[object, str, object, object]] = []

    def put(self, owner: object, name: str, replacement: object) -> None:
        self._made.append((owner, name, getattr(owner, name), replacement))
        setattr(owner, name, replacement)

    def undo(self) -> None:
        """Another tool may have wrapped a replacement since. Then both stay."""
        for owner, name, original, replacement in self._made:
            if getattr(owner, name) is replacement:
                setattr(owner, name, original)
        self._made.clear()
