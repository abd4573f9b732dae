"""What an editor shows and offers. It writes nothing: edits are handed to the editor to make."""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from surfex.model.editor import (
    Candidate,
    CodeAction,
    Cursor,
    Diagnostic,
    Lens,
    Replacement,
    Span,
    Tooltip,
)
from surfex.model.errors import SurfexError
from surfex.workflows.editor import actions, completion, diagnostics, hover, navigation, rename
from surfex.workflows.editor.analysis import Analysis
from surfex.workflows.editor.buffers import Buffers
from surfex.workflows.editor.line_map import LineMap
from surfex.workspace.workspace import Workspace


class Editor:
    """The worktree with the open files laid over it. Paths start at `root`, and use `/`."""

    def __init__(self, workspace: Workspace) -> None:
        self.root: Path = workspace.root
        self._buffers = Buffers(workspace)
        self._advice: dict[str, tuple[object, list[Diagnostic]]] = {}  # with what lint read

    def edit(self, path: str, text: str) -> None:
        """Open a file, or replace its text."""
        self._buffers.edit(path, text)

    def close(self, path: str) -> None:
        self._buffers.close(path)
        self._advice.pop(path, None)

    def refresh(self) -> bool:
        """Look at the disk and the log again, and say whether they changed."""
        changed = self._buffers.refresh()
        if changed:
            self._advice.clear()
        return changed

    def unsaved(self) -> list[str]:
        return sorted(self._buffers.unsaved)

    def line(self, path: str, number: int) -> str:
        """The text that a span's columns count in."""
        if lines := self._buffers.lines.get(path):
            return "".join(lines[number - 1 : number])
        analysis = self._buffers.analysis()
        return analysis.line(path, number) if analysis else ""

    def diagnostics(self) -> dict[str, list[Diagnostic]]:
        """By file: what `status` says of the project, and `lint` of the open spec files."""
        buffers = self._buffers
        found: list[Diagnostic] = []
        if analysis := buffers.analysis():
            found += diagnostics.of_status(analysis, buffers.lines)
            for path in analysis.spec_files.intersection(buffers.lines):
                found += self._advice_on(analysis, path)
        spans = self._in_typed(each.span for each in found)
        found = [replace(each, span=span) for each, span in zip(found, spans, strict=True)]
        found += (diagnostics.of_error(e, buffers.paths(), buffers.lines) for e in buffers.errors())
        by_file: dict[str, list[Diagnostic]] = {}
        for each in found:
            by_file.setdefault(each.span.file, []).append(each)
        return by_file

    def hover(self, cursor: Cursor) -> Tooltip | None:
        place = self._in_good(cursor)
        tooltip = hover.tooltip(*place) if place else None
        return replace(tooltip, span=self._in_typed([tooltip.span])[0]) if tooltip else None

    def definitions(self, cursor: Cursor) -> list[Span]:
        place = self._in_good(cursor)
        return self._in_typed(navigation.definitions(*place)) if place else []

    def references(self, cursor: Cursor, with_declaration: bool = False) -> list[Span]:
        place = self._in_good(cursor)
        return self._in_typed(navigation.references(*place, with_declaration)) if place else []

    def completions(self, cursor: Cursor) -> list[Candidate]:
        analysis, lines = self._buffers.analysis(), self._buffers.lines.get(cursor.file)
        return completion.complete(analysis, cursor, lines) if analysis and lines else []

    def lenses(self, path: str) -> list[Lens]:
        analysis = self._buffers.analysis()
        lenses = list(hover.lenses(analysis, path)) if analysis else []
        spans = self._in_typed(lens.span for lens in lenses)
        return [replace(lens, span=span) for lens, span in zip(lenses, spans, strict=True)]

    def actions(self, cursor: Cursor) -> list[CodeAction]:
        """An edit to a file that is half typed would land in the wrong place, and is left out."""
        place, line_maps = self._in_good(cursor, whole=False), self._line_maps()
        offered = actions.actions(*place) if place else ()
        return [each for each in offered if line_maps.keys().isdisjoint(_files(each))]

    def renamable(self, cursor: Cursor) -> Replacement | None:
        """The text at the cursor that stands for a requirement, with that requirement's name."""
        place = self._in_good(cursor)
        found = rename.renamable(*place) if place else None
        return replace(found[0], span=self._in_typed([found[0].span])[0]) if found else None

    def rename(self, cursor: Cursor, name: str) -> list[Replacement]:
        analysis, errors = self._buffers.whole_analysis(), self._buffers.errors()
        if errors or analysis is None:
            raise SurfexError(f"a rename could miss a tag until this is fixed: {errors[0]}")
        found = rename.renamable(analysis, cursor)
        return rename.rename(analysis, found[1], name, self._buffers.with_texts) if found else []

    def _advice_on(self, analysis: Analysis, path: str) -> list[Diagnostic]:
        """Lint parses the file anew, so it is run again only if what it reads has changed."""
        tied = [navigation.tied_to(analysis, unit) for unit in analysis.units_in(path)]
        read = analysis.lines(path), tied
        if path not in self._advice or self._advice[path][0] != read:
            self._advice[path] = read, diagnostics.of_lint(analysis, path)
        return self._advice[path][1]

    def _line_maps(self) -> dict[str, LineMap]:
        """For the open files whose text is not the one that was analysed."""
        analysis, buffers = self._buffers.analysis(), self._buffers
        if not (analysis and buffers.errors()):
            return {}
        return {
            path: LineMap(analysis.lines(path), typed)
            for path, typed in buffers.lines.items()
            if path in analysis.overlay.seen and analysis.lines(path) != typed
        }

    def _in_typed(self, spans: Iterable[Span]) -> list[Span]:
        line_maps = self._line_maps()
        return [
            line_maps[span.file].in_typed(span) if span.file in line_maps else span
            for span in spans
        ]

    def _in_good(self, cursor: Cursor, whole: bool = True) -> tuple[Analysis, Cursor] | None:
        analysis = self._buffers.whole_analysis() if whole else self._buffers.analysis()
        line_map = self._line_maps().get(cursor.file)
        moved = line_map.in_good(cursor) if line_map else cursor
        return (analysis, moved) if analysis and moved else None


def _files(action: CodeAction) -> set[str]:
    return {each.span.file for each in action.replacements}
