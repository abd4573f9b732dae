"""The default verdict on a snapshot, from as little of the project as will do."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from surfex.engine.graph import Graph
from surfex.engine.status import assess, judge, sum_up
from surfex.model.errors import SurfexError
from surfex.model.status import Checks, Status
from surfex.workspace.project_snapshot import ProjectSnapshot
from surfex.workspace.reach import last_verdict
from surfex.workspace.reach.last_verdict import LostPiece, OutOfReach

if TYPE_CHECKING:
    from surfex.engine.recorder import Recorder


def judge_snapshot(
    snapshot: ProjectSnapshot, may_keep: bool, also: Iterable[str] = ()
) -> tuple[Graph, Status]:
    """The status is that of the whole project. The graph holds at least the items in `also`.

    With `may_keep`, a whole verdict is cached for later ones to start from.
    """
    if reach := snapshot.reach:
        try:
            return reach.judge(also)
        except LostPiece:
            pass
        except OutOfReach:  # until more is recorded, a new verdict would have the same ties
            may_keep = may_keep and bool(reach.recordings)
    graph = snapshot.graph()
    found = assess(graph, Checks())
    if may_keep and last_verdict.item_count(graph.scan) >= last_verdict.FEWEST_ITEMS:
        from surfex.workspace.reach.keeping import keep_verdict

        with suppress(SurfexError):  # it may read a file that the verdict did not need
            keep_verdict(snapshot, graph, found)
    return graph, sum_up(found, graph.scan, graph.config, Checks())


def judge_unsigned(snapshot: ProjectSnapshot, recorder: Recorder) -> Status:
    """The status that the snapshot will have once a recorder's entries are in its view."""
    if recorder.graph.scan is snapshot.scan:
        return judge(recorder.graph, Checks())
    with suppress(OutOfReach):
        if snapshot.reach:
            return snapshot.reach.judge(recorder=recorder)[1]
    graph = snapshot.graph()
    for entry in recorder.logged:
        graph.add(entry)
    return judge(graph, Checks())
