"""Stores a whole verdict, if later ones could start from it."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from msgspec import msgpack

from surfex.engine.graph import Graph
from surfex.engine.needed_runs import tests_in_doubt
from surfex.engine.status import Assessment
from surfex.model.status import Finding
from surfex.scan.parts import defining_file
from surfex.workspace.project_snapshot import ProjectSnapshot
from surfex.workspace.reach import last_verdict, ties
from surfex.workspace.reach.last_verdict import LastVerdict, StoredVerdict, UnitIndex

_ITEMS_PER_PIECE = 128
# These are stored with the verdict, as each rests only on what its own item is tied to. An item
# with any other finding is judged again every time.
_KEPT_FLAGS = ("new", "triangle", "deviating", "deferred")


def keep_verdict(snapshot: ProjectSnapshot, graph: Graph, found: Assessment) -> None:
    """`found` is what the default checks found in the graph of the whole snapshot."""
    scan, most = graph.scan, last_verdict.most_reached(graph.scan)
    if not (snapshot.log_tip and _can_be_judged_in_parts(snapshot, graph, most)):
        return
    searched = [fact for fact in graph.facts.values() if fact.type not in ties.FACTS_BY_ITEM]
    unsettled = {*_with_problems(found), *ties.named_by(searched)}
    if len(unsettled) <= most // 4:
        unsettled.update(_with_work_to_record(graph))
    if len(unsettled) > most // 4:
        return
    # Advice asks whether the baseline has been taken at all.
    searched += islice((fact for fact in graph.facts.values() if fact.type == "baseline"), 1)
    files = {part: defining_file(part) for part in graph.footprints.table.versions}
    cited = {name for unit in scan.units.values() for name in ties.checked_citations(unit)}
    by_file = snapshot.tree.items_by_file()
    verdict = LastVerdict(
        token=os.urandom(8),
        piece_count=last_verdict.item_count(scan) // _ITEMS_PER_PIECE + 1,
        config=repr(snapshot.config),
        signers=snapshot.signers,
        log_tip=snapshot.log_tip,
        ledger=graph.ledger.with_only(searched),
        stamps={key: each.stamp for key, each in by_file.items()},
        totals=found.totals,
        notes=list(filter(_is_kept, found.findings)),
        unsettled=list(unsettled),
        citations={name: scan.lookup(name) for name in cited - scan.code.keys()},
        expected={part: scan.part_version(part) for part, _ in ties.expected_parts(graph)},
        files={path: snapshot.tree.parts.of_file(path) for path in set(files.values()) if path},
        suspects=[*graph.footprints.stale_parts, *(part for part in files if not files[part])],
    )
    tied = ties.all_ties(graph, found.standings)
    for key, each in by_file.items():
        tied[last_verdict.items_name(*key)].items = msgpack.encode(each.items)
    StoredVerdict(verdict, snapshot.cache).store(tied, _unit_index(graph), graph.of_type("excuses"))
    snapshot.forget_reach()


def _can_be_judged_in_parts(snapshot: ProjectSnapshot, graph: Graph, most: int) -> bool:
    """A minimum counts every item, and OpenSpec ties units by their names alone."""
    config = graph.config
    if config.completeness.min or "openspec" in config.requirements.forms:
        return False
    if graph.untrusted or snapshot.ledger_depends_on_text:
        return False
    units_by_file = Counter([unit.file for unit in graph.scan.units.values()])
    return max(units_by_file.values(), default=0) <= most


def _is_kept(finding: Finding) -> bool:
    return not finding.fails and finding.flag in _KEPT_FLAGS


def _with_problems(found: Assessment) -> Iterator[str]:
    for relation in found.relations:
        yield from (end.id for end in relation.ends)
    for finding in found.findings:
        if not _is_kept(finding):
            yield from filter(None, (finding.id, finding.other))


def _with_work_to_record(graph: Graph) -> Iterator[str]:
    """What `prove` would run or tidy up, though the status may say nothing of it."""
    scan = graph.scan
    yield from tests_in_doubt(graph)
    yield from graph.footprints.outdated
    for link in graph.of_type("tests"):
        if link.ends_exist and link.source not in graph.declared:
            yield link.source
    for unit in scan.units.values():
        if unit.within and unit.role != "rule" and not graph.live("refines", unit.id, unit.within):
            yield unit.id
    for test in scan.tests.values():
        if any(len(ties.units_named(scan, tag)) > 1 for tag in test.tags):
            yield test.id  # its tag's meaning can depend on the relations of a deleted test


def _unit_index(graph: Graph) -> UnitIndex:
    tags = {tag for test in graph.scan.tests.values() for tag in test.tags}
    named = {tag: ties.units_named(graph.scan, tag) for tag in tags}
    return UnitIndex(
        {tag: ids[0] for tag, ids in named.items() if len(ids) == 1},
        {version: ids[0] for version, ids in ties.backlog_by_version(graph).items()},
    )
