"""Gathers what the report shows."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import chain

from surfex.engine import trace
from surfex.engine.completeness import measure
from surfex.engine.graph import Graph
from surfex.engine.status import judge
from surfex.git import snapshots
from surfex.git.sshkeys import fingerprint
from surfex.model.changes import Change
from surfex.model.entries import End, Logged
from surfex.model.errors import SurfexError
from surfex.model.status import Checks
from surfex.model.trace import RecordingOrigin, ReportedChange, ReportOrigin, Trace
from surfex.report.csv import matrix_csv
from surfex.report.html import report_html
from surfex.workflows.edits import change_since, outdated_ends, part_change_since
from surfex.workflows.history import History, oldest_first
from surfex.workflows.texts import Texts
from surfex.workspace.project_snapshot import ProjectSnapshot

_MOST_DIFFS = 200  # each may need an old commit to be scanned; the page names the rest

_Pending = tuple[ReportedChange, Callable[[], Change]]  # with the way to find its diff


def matrix(snapshot: ProjectSnapshot) -> str:
    graph = snapshot.graph()
    return matrix_csv(trace.matrix(graph, judge(graph, Checks()), measure(graph)))


def page(snapshot: ProjectSnapshot) -> str:
    graph, texts, history = snapshot.graph(), Texts(snapshot), History(snapshot)
    status, completeness = judge(graph, Checks(all=True)), measure(graph)
    tips = {tip.id: tip for tip in snapshot.ledger.tips if tip.ends}
    entries = {entry.id: entry for entry in history.recent_entries() if entry.ends} | tips
    parents = {parent for entry in entries.values() for parent in entry.parents}
    footprints = graph.footprints.of_each(snapshot.scan.tests)
    known = Trace(
        origin=_origin(snapshot),
        status=status,
        completeness=completeness,
        rows=trace.matrix(graph, status, completeness),
        texts={
            it.id: texts.excerpt(it).text for it in snapshot.scan.items() if it.role != "module"
        },
        changes=_changes(snapshot, history, graph),
        footprints={test: list(parts) for test, parts in footprints.items()},
        changed_parts=graph.footprints.changed,
        entries=oldest_first(entries),
        whole_history=parents <= entries.keys(),
        in_force=set(tips),
        recordings={
            id: _recording_origin(snapshot, history, graph, id)
            for id in sorted({entry.recording for entry in entries.values()})
        },
    )
    return report_html(known, snapshot.contents, snapshot.config.requirements)


def _origin(snapshot: ProjectSnapshot) -> ReportOrigin:
    workspace = snapshot.workspace
    head = workspace.repo.head()
    committed = snapshots.at(workspace.repo, head, workspace.prefix).files if head else {}
    # An untracked file that Surfex never read, such as an earlier report, is no edit.
    paths = snapshot.contents.seen | committed.keys()
    with suppress(SurfexError):  # an index with conflicts cannot be listed
        paths.update(workspace.staged().contents)
    files = snapshot.contents.files
    edited = [path for path in paths if files.get(path) != committed.get(path)]
    made = datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
    return ReportOrigin(workspace.root.name, made, head, sorted(edited))


def _recording_origin(
    snapshot: ProjectSnapshot, history: History, graph: Graph, id: str
) -> RecordingOrigin:
    key = snapshot.ledger.recordings[id].signer
    return RecordingOrigin(fingerprint(key), id not in graph.untrusted, history.commits.get(id))


def _changes(snapshot: ProjectSnapshot, history: History, graph: Graph) -> list[ReportedChange]:
    """A changed function is both an item and a part, and one diff of it is enough."""
    changes: list[ReportedChange] = []
    by_diff: dict[tuple[str, ...], ReportedChange] = {}
    found = chain(
        _changed_items(snapshot, history, graph), _changed_parts(snapshot, history, graph)
    )
    for number, (reported, look_up) in enumerate(found):
        reported.change = look_up() if number < _MOST_DIFFS else None
        edits = reported.change.edits if reported.change else []
        diffs = [(edit.location.file, *edit.diff) for edit in edits]
        if reported.due and diffs and diffs[0] in by_diff:
            by_diff[diffs[0]].due += reported.due
        else:
            changes.append(reported)
            by_diff |= dict.fromkeys(diffs, reported)
    return changes


def _changed_items(snapshot: ProjectSnapshot, history: History, graph: Graph) -> Iterator[_Pending]:
    tips: dict[End, Logged] = {}
    affected: dict[End, set[str]] = {}
    for link in graph.links.values():
        for end, tip in outdated_ends(graph, [link]).items():
            tips[end] = tip
            affected.setdefault(end, {end.id}).update((link.source, link.target))
    for end, tip in tips.items():
        reported = ReportedChange(end.id, sorted(affected[end]), [])
        yield reported, partial(change_since, snapshot, history, end, tip)


def _changed_parts(snapshot: ProjectSnapshot, history: History, graph: Graph) -> Iterator[_Pending]:
    footprints = graph.footprints
    for part in footprints.stale_parts:
        for record in footprints.table.records(part):
            tests = [id for id in footprints.table.members(record.tests) if id in graph.declared]
            if tests and record.version and record.version != footprints.now(part):
                recorded = record.version, record.recording
                look_up = partial(part_change_since, snapshot, history, part, *recorded)
                yield ReportedChange(part, [], tests), look_up
