"""Maps lines between a file's last text that could be parsed and its half-typed one."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from surfex.model.editor import Cursor, Span


class LineMap:
    def __init__(self, good: Sequence[str], typed: Sequence[str]) -> None:
        self._typed = typed
        self._opcodes = SequenceMatcher(None, good, typed).get_opcodes()

    def in_typed(self, span: Span) -> Span:
        """A span on a line that was edited covers all of the line that took its place."""
        index = span.line - 1
        for tag, start, end, new_start, new_end in self._opcodes:
            if start <= index < end:
                moved = new_start + index - start
                if tag == "equal":
                    return replace(span, line=moved + 1)
                moved = max(min(moved, new_end - 1), 0)
                return Span(span.file, moved + 1, 0, len(self._typed[moved]))
        return span

    def in_good(self, cursor: Cursor) -> Cursor | None:
        """None on a line that was edited."""
        index = cursor.line - 1
        for tag, start, _, new_start, new_end in self._opcodes:
            if tag == "equal" and new_start <= index < new_end:
                return replace(cursor, line=start + index - new_start + 1)
        return None
