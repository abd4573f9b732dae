"""`explain`: an item's relations and what has changed under them, and a requirement's texts."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from surfex.engine import ids, trace
from surfex.engine.advice import Advisor
from surfex.engine.comparison import judged
from surfex.engine.graph import Graph, Link
from surfex.engine.recorder import end_of
from surfex.engine.requirements import Requirements
from surfex.engine.status import SCHEMA, describe
from surfex.model.changes import Change, Explanation, Judged, Requirement
from surfex.model.items import Item, Unit
from surfex.model.status import Checks, Status
from surfex.workflows.edits import change_since, outdated_ends, part_changes
from surfex.workflows.history import History
from surfex.workflows.status import check
from surfex.workflows.texts import Texts
from surfex.workspace.project_snapshot import ProjectSnapshot


def explain(snapshot: ProjectSnapshot, typed: str) -> Explanation:
    """The relations of an item and of the claims in it, and what changed under them."""
    status = check(snapshot, Checks())
    item = ids.find(snapshot.scan, typed)
    subject = end_of(item) if item else ids.logged_end(snapshot.graph(), typed)
    about = {subject.id, *(_claims_in(snapshot, item) if item else ())}
    graph = _graph_about(snapshot, about)
    links = sorted(graph.links.values(), key=lambda link: link.key)
    history = History(snapshot)
    relations = [*_judged(graph, links, status, history.commits)]
    changes = [
        change_since(snapshot, history, end, tip)
        for end, tip in outdated_ends(graph, links).items()
    ]
    tests = {link.source for link in links if link.type == "verifies" and link.state != "retired"}
    changes += _not_yet_shown(changes, part_changes(snapshot, history, graph, tests).values())
    findings = [
        each
        for each in status.findings
        if each.id in about or each.other in about or (each.flag == "due" and each.id in tests)
    ]
    excerpt = Texts(snapshot).excerpt(item) if item else None
    footprint = graph.footprints.of(subject.id)
    standing = Requirements(graph).why_untested(item) if isinstance(item, Unit) else ""
    said = subject.kind, subject.id, excerpt, relations, changes, findings
    return Explanation(SCHEMA, *said, footprint=footprint, standing=standing)


def _not_yet_shown(shown: list[Change], of_parts: Iterable[Change]) -> list[Change]:
    """A changed function is both an item and a part, and one diff of it is enough."""
    seen = {line for change in shown for line in _changed_lines(change)}
    new = []
    for change in of_parts:
        lines = _changed_lines(change)
        if not lines or lines - seen:
            new.append(change)
    return new


def _changed_lines(change: Change) -> set[tuple[str, str]]:
    lines = ((edit.location.file, line) for edit in change.edits for line in edit.diff)
    return {(file, line) for file, line in lines if line.startswith(("+", "-"))}


def _judged(
    graph: Graph, links: list[Link], status: Status, commits: Mapping[str, str]
) -> Iterator[Judged]:
    """A failing relation's advice depends on other items too, so it is taken from the status."""
    advised = {(each.type, each.ends[0].id, each.ends[1].id): each for each in status.relations}
    for link in links:
        relation = advised.get(link.key) or describe(Advisor(graph), link, Checks())
        yield judged(relation, link, commits.get(link.tip.recording))


def _claims_in(snapshot: ProjectSnapshot, item: Item) -> Iterator[str]:
    for unit in snapshot.scan.units.values():
        if unit.file == item.file and item in snapshot.scan.enclosing(unit):
            yield unit.id


def _graph_about(snapshot: ProjectSnapshot, ids: Collection[str]) -> Graph:
    """Only these items' relations, which is much quicker to make than all of them."""
    ledger, trusted = snapshot.ledger.with_relations_of(ids), snapshot.tree.selection.trusted
    return Graph(snapshot.scan, ledger, snapshot.config, snapshot.signers, trusted)


def requirement(snapshot: ProjectSnapshot, typed: str) -> Requirement:
    """A unit's text with its claims, and the text of its tests and its code."""
    scan, excerpt = snapshot.scan, Texts(snapshot).excerpt
    unit = ids.unit(scan, typed)
    tests, code = trace.corners(snapshot.graph(), unit.id)
    return Requirement(
        excerpt(unit),
        [excerpt(scan.tests[id]) for id in tests if id in scan.tests],
        [excerpt(scan.code[id]) for id in code if id in scan.code],
    )
