"""From the cursor to the item that it is on, and from an item to the places tied to it."""

from collections.abc import Iterator

from surfex.engine import trace
from surfex.model.editor import Cursor, Span
from surfex.model.items import Code, Item, Test, Unit
from surfex.workflows.editor import mentions
from surfex.workflows.editor.analysis import Analysis
from surfex.workflows.editor.mentions import Mention


def subject_at(analysis: Analysis, cursor: Cursor) -> Mention | None:
    """What a tag, a citation or a link names, or else the item that is declared there."""
    return mention_at(analysis, cursor) or _declared_at(analysis, cursor)


def mention_at(analysis: Analysis, cursor: Cursor) -> Mention | None:
    found = mentions.in_file(analysis, cursor.file)
    return next((mention for mention in found if mention.span.holds(cursor)), None)


def _declared_at(analysis: Analysis, cursor: Cursor) -> Mention | None:
    """In code, only the line with the name counts: the rest is for the language's own server."""
    if unit := analysis.unit_at(cursor.file, cursor.line):
        return Mention(analysis.line_span(cursor.file, cursor.line), unit, "declaration")
    for item in sorted(analysis.items_in(cursor.file), key=lambda item: item.role == "module"):
        if item.line <= cursor.line <= item.end_line:
            span = analysis.span_of(item)
            is_unnamed = span == analysis.line_span(item.file, 1)  # as a Python module is
            if span.line == cursor.line and not is_unnamed:
                return Mention(span, item, "declaration")
    return None


def definitions(analysis: Analysis, cursor: Cursor) -> list[Span]:
    """On a unit's own lines, they are its code. On a test's or a function's name, its units."""
    if mention := mention_at(analysis, cursor):
        return [analysis.span_of(mention.item)]
    declared = _declared_at(analysis, cursor)
    tied = tied_to(analysis, declared.item) if declared else []
    for kind in ("code", "test") if declared and declared.item.kind == "spec" else ("spec",):
        if found := [analysis.span_of(item) for item in tied if item.kind == kind]:
            return found
    return []


def references(analysis: Analysis, cursor: Cursor, with_declaration: bool) -> list[Span]:
    """Where an item is named, and the items tied to it that do not name it."""
    subject = subject_at(analysis, cursor)
    if subject is None:
        return []
    item = subject.item
    spans = {mention.span for mention in mentions.of_item(analysis, item)}
    tied = [other for other in tied_to(analysis, item) if not _names(analysis, other, item)]
    spans.update(map(analysis.span_of, tied))
    return [analysis.span_of(item)] * with_declaration + sorted(spans)


def tied_to(analysis: Analysis, item: Item) -> list[Item]:
    """The items that a relation, a tag or a citation ties to this one."""
    ids = dict.fromkeys(_tied_ids(analysis, item))
    return [found for id in ids if (found := analysis.item(id))]


def units_running(analysis: Analysis, name: Span) -> list[Unit]:
    """The units whose tests have the definition of this name in their footprints."""
    graph, table = analysis.graph, analysis.graph.footprints.table
    parts = [part for part, span in analysis.parts_in(name.file).items() if span == name]
    records = [record for part in parts for record in table.records(part) if record.version]
    tests = [test for record in records for test in table.members(record.tests)]
    ids = sorted({unit for test in tests for unit in graph.declared.get(test, ())})
    return [analysis.scan.units[id] for id in ids]


def _tied_ids(analysis: Analysis, item: Item) -> Iterator[str]:
    for ids in trace.ties(analysis.graph, item):
        yield from ids
    if isinstance(item, Unit):
        yield from (test.id for test in analysis.graph.tagging.get(item.id, ()))
        yield from analysis.scan.cited_by(item)
    elif isinstance(item, Test):
        yield from analysis.scan.declared(item)
    elif isinstance(item, Code):
        yield from (unit.id for unit in mentions.citing(analysis, item))


def _names(analysis: Analysis, item: Item, named: Item) -> bool:
    if isinstance(item, Test):
        return named.id in analysis.scan.declared(item)
    return isinstance(item, Unit) and named.id in analysis.scan.cited_by(item)
