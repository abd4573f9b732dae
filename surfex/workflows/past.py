"""Looking back: an item's history, and the snapshots that entries were recorded on."""

from collections.abc import Collection, Iterator
from graphlib import TopologicalSorter

from surfex.engine import ids
from surfex.engine.ledger import key_of
from surfex.git import log, notes
from surfex.model.entries import Logged
from surfex.model.errors import SurfexError
from surfex.model.work import Event
from surfex.workspace.root import Workspace
from surfex.workspace.state import State


def states_behind(workspace: Workspace, recordings: Collection[str]) -> Iterator[State]:
    """The snapshots likely to hold what these recordings saw, leaving out unreadable ones."""
    for revision in _revisions(workspace, recordings):
        try:
            state = workspace.at(revision) if revision else workspace.staged()
            state.scan  # noqa: B018 (scanning finds out whether it can be read)
        except SurfexError:
            continue
        yield state


def _revisions(workspace: Workspace, recordings: Collection[str]) -> Iterator[str | None]:
    yield from ("HEAD", None)
    commits = notes.commit_of(workspace.repo, workspace.prefix, recordings)
    yield from sorted(set(commits.values()))


def history(state: State, typed: str) -> list[Event]:
    """Every entry in view that is about one item, oldest first."""
    repo, prefix = state.workspace.repo, state.workspace.prefix
    graph = state.graph()
    id = ids.logged_end(graph, typed).id
    entries = {
        entry.id: entry
        for recording in log.read(repo, state.pins)
        for entry in recording.entries
        if any(end.id == id for end in entry.ends)
    }
    commits = notes.commit_of(repo, prefix, {entry.recording for entry in entries.values()})
    tips = {tip.id for key in map(key_of, entries.values()) for tip in graph.tips_at(key)}
    return [
        Event(
            *(entry.id, entry.op, entry.type, entry.ends, entry.basis),
            *(entry.by, entry.at, entry.note, entry.id in tips),
            *(entry.recording, commits.get(entry.recording)),
        )
        for entry in oldest_first(entries)
    ]


def oldest_first(entries: dict[str, Logged]) -> list[Logged]:
    """By time, except that no entry comes before its parent, whatever the clocks said."""
    parents = {id: [p for p in entry.parents if p in entries] for id, entry in entries.items()}
    place: dict[str, tuple[str, int]] = {}
    for id in TopologicalSorter(parents).static_order():
        after = [(place[parent][0], place[parent][1] + 1) for parent in parents[id]]
        place[id] = max([(entries[id].at, 0), *after])
    return sorted(entries.values(), key=lambda entry: place[entry.id])
