"""Requirements that rest on no test: those that a person inspected, and the first backlog."""

from collections.abc import Sequence

from surfex.engine import ids
from surfex.engine.recorder import Recorder, end_of
from surfex.engine.requirements import Requirements
from surfex.model.errors import SurfexError
from surfex.model.items import Unit


def inspect(recorder: Recorder, typed_unit: str, typed_items: Sequence[str]) -> None:
    """It holds until the unit or an item changes. The items include all that the unit cites."""
    graph, scan = recorder.graph, recorder.graph.scan
    unit, requirements = ids.unit(scan, typed_unit), Requirements(graph)
    if not _is_by_inspection(unit):
        raise SurfexError(
            f"{unit.id} lacks the marker `<!-- surfex: by inspection -->`: "
            "add it if no test can check the unit"
        )
    recorder.require_note("what you inspected, and what you found")
    try:
        named = [ids.item(scan, typed, ["code"]).id for typed in typed_items]
    except SurfexError as error:
        raise SurfexError(f"{error}\nA whole file needs to be in the config's `files`.") from None
    claims = [scan.units[id] for id in graph.claims.get(unit.id, ())]
    for each in filter(_is_by_inspection, (unit, *claims)):
        # Naming no item renews those of the last inspection, and does not drop them.
        last = requirements.last_inspection(each)
        again = [id for id in last.items if id in scan.code] if last else []
        items = {id: scan.code[id].version for id in (*(named or again), *scan.cited_by(each))}
        why = f"it was inspected{' in ' * bool(items)}{', '.join(items)}"
        parents = [tip.id for tip in graph.tips_at(("inspection", each.id, each.version))]
        ends = [end_of(each)]
        recorder.add("observe", "inspection", ends, "review", why, parents=parents, items=items)


def _is_by_inspection(unit: Unit) -> bool:
    return unit.marker is not None and unit.marker.kind == "inspection"


def record_backlog(recorder: Recorder) -> None:
    """Every requirement that no test tags and no marker excuses, as it reads today."""
    graph = recorder.graph
    for id, standing in Requirements(graph).standings.items():
        unit = graph.scan.units[id]
        if standing == "untested" and not unit.marker and id not in graph.tagging:
            recorder.add("observe", "backlog", [end_of(unit)], "baseline", None, parents=())
