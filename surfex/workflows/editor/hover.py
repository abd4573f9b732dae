"""What is shown of the item under the cursor, as markdown, and the lens of each requirement."""

from collections.abc import Iterator, Sequence

from surfex.engine.graph import Link
from surfex.engine.requirements import requirements_in
from surfex.model.basis import validates
from surfex.model.editor import Cursor, Lens, Tooltip
from surfex.model.entries import RelationType
from surfex.model.items import Unit
from surfex.report.markdown_syntax import code, fenced, prose
from surfex.report.terminal import counted
from surfex.workflows.editor import navigation
from surfex.workflows.editor.analysis import Analysis

_MOST_LINES = 40
_MOST_ROWS = 20


def tooltip(analysis: Analysis, cursor: Cursor) -> Tooltip | None:
    subject = navigation.subject_at(analysis, cursor)
    if subject is None:
        return _of_private_definition(analysis, cursor)
    item = subject.item
    if not isinstance(item, Unit):
        direct = [each for each in navigation.tied_to(analysis, item) if isinstance(each, Unit)]
        blocks = [code(item.id), _units(analysis, "Requirements", direct)]
        running = navigation.units_running(analysis, analysis.span_of(item))
        if others := [unit for unit in running if unit not in direct]:
            blocks.append(_units(analysis, "Other requirements whose tests run it", others))
    else:
        blocks = [f"{code(item.id)}: **{prose(_state(analysis, item))}**"]
        if subject.form != "declaration":
            blocks.append(_text(analysis, item))
        blocks += _proof(analysis, item)
    return Tooltip(subject.span, "\n\n".join(blocks))


def _of_private_definition(analysis: Analysis, cursor: Cursor) -> Tooltip | None:
    for span in analysis.parts_in(cursor.file).values():
        if span.holds(cursor) and (units := navigation.units_running(analysis, span)):
            return Tooltip(span, _units(analysis, "Requirements whose tests run it", units))
    return None


def lenses(analysis: Analysis, path: str) -> Iterator[Lens]:
    units = {unit.id: unit for unit in analysis.units_in(path)}
    requirements = {unit.id for unit in requirements_in(units)}
    for unit in units.values():
        tests = [item for item in navigation.tied_to(analysis, unit) if item.kind == "test"]
        if unit.id in requirements or unit.id in analysis.graph.tagging:
            title = _state(analysis, unit) + (f", {counted(len(tests), 'test')}" if tests else "")
            yield Lens(analysis.line_span(path, unit.line), unit.id, title)


def _state(analysis: Analysis, unit: Unit) -> str:
    """What fails it, if anything does, or else how it stands as a requirement."""
    standing = analysis.badges.requirements.standing(unit)
    word, tone = analysis.badges.of(unit, False)
    if tone == "fail" and word != "unmet":
        return word.replace("_", " ")
    return str(unit.marker) if standing in ("deferred", "classed") else standing


def _text(analysis: Analysis, unit: Unit) -> str:
    lines = analysis.texts.excerpt(unit).text.split("\n")
    shown = lines[:_MOST_LINES] + ["…"] * (len(lines) > _MOST_LINES)
    return "\n".join(fenced("markdown", shown))


def _proof(analysis: Analysis, unit: Unit) -> Iterator[str]:
    graph, tied = analysis.graph, navigation.tied_to(analysis, unit)
    around = [outer.id for outer in analysis.scan.enclosing(unit)]
    units = [unit.id, *graph.claims.get(unit.id, ()), *around]
    lists: list[tuple[str, str, RelationType, str]] = [
        ("Tests", "test", "verifies", "tagged, and not recorded yet"),
        ("Code", "code", "implements", "cited"),
    ]
    for title, kind, type, unrecorded in lists:
        rows = []
        for item in (item for item in tied if item.kind == kind):
            link = next(filter(None, (graph.live(type, item.id, id) for id in units)), None)
            rows.append(f"{code(item.id)}: {prose(_validation(link) if link else unrecorded)}")
        yield _list(title, rows)
    if inspection := analysis.badges.requirements.inspection(unit):
        yield prose(f"Inspected by {inspection.by} on {inspection.at[:10]}: {inspection.note}")


def _validation(link: Link) -> str:
    tip = link.tip
    if not validates(tip.basis):
        return f"{link.state}; nothing has validated it"
    by = tip.by if link.trusted else f"{tip.by} (not an allowed signer)"
    note = f": {tip.note}" if tip.note else ""
    return f"{link.state}; validated by {by} on {tip.at[:10]} ({tip.basis}{note})"


def _units(analysis: Analysis, title: str, units: Sequence[Unit]) -> str:
    rows = []
    for unit in units:
        heading = f" ({prose(unit.title)})" if unit.title not in unit.id else ""
        rows.append(f"{code(unit.id)}{heading}: {prose(_state(analysis, unit))}")
    return _list(title, rows)


def _list(title: str, rows: Sequence[str]) -> str:
    if not rows:
        return f"{title}: none"
    more = [f"and {len(rows) - _MOST_ROWS:,} more"] * (len(rows) > _MOST_ROWS)
    return "\n- ".join([f"{title}:", *rows[:_MOST_ROWS], *more])
