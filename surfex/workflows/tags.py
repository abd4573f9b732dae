"""Rewrites the tags that moves outdate. It comes first: a move waits for its tags."""

from bisect import bisect_left
from collections.abc import Mapping

from surfex.engine.graph import Graph
from surfex.engine.moves import find_moves
from surfex.engine.outdated_tags import OutdatedTag, outdated_tags
from surfex.model.errors import SurfexError
from surfex.model.items import Item, Test
from surfex.scan.tags import TagSpan, constants_in, spelling, tags_in
from surfex.workspace.project_snapshot import ProjectSnapshot


def rewrite_outdated(
    snapshot: ProjectSnapshot, graph: Graph, moves: Mapping[str, Item] | None = None
) -> list[str]:
    """For a worktree. Returns the paths that it changed, after which that must be scanned again."""
    by_file: dict[str, list[OutdatedTag]] = {}
    for outdated in outdated_tags(graph, find_moves(graph) if moves is None else moves):
        by_file.setdefault(outdated.test.file, []).append(outdated)
    tests: dict[str, list[Test]] = {path: [] for path in by_file}
    for test in snapshot.scan.tests.values() if by_file else ():
        tests.get(test.file, []).append(test)
    changed = []
    for path, tags in sorted(by_file.items()):
        file = snapshot.workspace.root / path
        try:
            # As bytes, so that the line ends and all else stay as they are.
            text = file.read_bytes().decode(errors="surrogateescape")
            if (rewritten := _rewritten(path, text, tags, tests[path])) != text:
                file.write_bytes(rewritten.encode(errors="surrogateescape"))
                changed.append(path)
        except OSError as error:
            raise SurfexError(f"cannot rewrite the tags in {path}: {error.strerror}") from None
    return changed


def _rewritten(path: str, text: str, outdated: list[OutdatedTag], tests: list[Test]) -> str:
    """Only each test's own tag: a new test may have that tag for the text that has it now."""
    line_ends = [at for at, character in enumerate(text) if character == "\n"]
    test_ends = sorted({test.end_line for test in tests})
    spans: dict[str, list[tuple[int, TagSpan]]] = {}  # by tag, with its line
    for span in tags_in(path, text):
        spans.setdefault(span.tag, []).append((bisect_left(line_ends, span.start) + 1, span))
    edits: dict[TagSpan, str] = {}
    for each in outdated:
        earlier = test_ends[: bisect_left(test_ends, each.test.line)]
        for span in _spans_of(each, spans.get(each.tag, []), earlier[-1] if earlier else 0, text):
            edits[span] = spelling(path, text, span, each.new_tag)
    for span in sorted(edits, key=lambda span: -span.start):
        text = text[: span.start] + edits[span] + text[span.end :]
    return text


def _spans_of(
    outdated: OutdatedTag, spans: list[tuple[int, TagSpan]], previous_end: int, text: str
) -> list[TagSpan]:
    """The test's own, else that of the group or the module around it, else a constant's."""
    test = outdated.test
    own = [span for line, span in spans if previous_end < line <= test.end_line]
    above = [span for line, span in spans if line <= previous_end]
    constants = constants_in(text) if not spans and test.observed else []
    elsewhere = [span for _, span in spans] + [it for it in constants if it.tag == outdated.tag]
    return own or above[-1:] or (elsewhere if len(elsewhere) == 1 else [])
