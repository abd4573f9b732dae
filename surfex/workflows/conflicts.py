"""Lists and settles the relations that parallel branches judged differently."""

from collections.abc import Sequence
from typing import Literal

from surfex.engine import ids
from surfex.engine.advice import Advisor
from surfex.engine.graph import Graph, Link
from surfex.engine.record import conflicts
from surfex.engine.status import describe
from surfex.git import merge_sides
from surfex.model.entries import Logged
from surfex.model.errors import SurfexError
from surfex.model.status import Checks, Relation
from surfex.model.work import Recorded
from surfex.workflows.recording import recording
from surfex.workspace.workspace import Workspace


class Conflicts:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def open(self, relation: tuple[str, str, str] | None = None) -> list[Relation]:
        """The conflicted relations, or one (from, to, type), each with its sides."""
        advisor = Advisor(self._workspace.worktree().graph())
        return [describe(advisor, link, Checks()) for link in _chosen(advisor.graph, relation)]

    def resolve(
        self,
        relation: tuple[str, str, str] | None = None,
        *,
        picks: Sequence[str] = (),
        side: Literal["ours", "theirs"] | None = None,
        note: str | None = None,
    ) -> Recorded:
        """Choose tips by id, or by their side of the merge, in one (from, to, type) or in all."""
        with recording(self._workspace, "resolve", note) as (_, recorder):
            links = _chosen(recorder.graph, relation)
            if side:
                tips = self._on_side(links, side)
            else:
                chosen = [conflicts.picked(links, pick) for pick in picks]
                tips = list({link.key: tip for link, tip in chosen}.values())
                if len(tips) < len(set(picks)):
                    raise SurfexError("two of the picks are tips of one relation: keep one")
            for tip in tips:
                conflicts.settle(recorder, tip)
        return recorder.result

    def _on_side(self, links: list[Link], side: str) -> list[Logged]:
        workspace, tips = self._workspace, []
        # Different merges may have made these conflicts.
        merges: dict[frozenset[str], tuple[set[str], set[str]] | None] = {}
        for link in links:
            recordings = frozenset(tip.recording for tip in link.tips)
            if recordings not in merges:
                merges[recordings] = merge_sides.of(workspace.repo, workspace.prefix, recordings)
            if (views := merges[recordings]) is None:
                raise SurfexError(
                    f"no merge joined the tips of {' '.join(link.key)}, as after a rebase or a "
                    "squash, so there are no sides: choose with --pick"
                )
            tips.append(conflicts.on_side(link, *(views if side == "ours" else views[::-1])))
        return tips


def _chosen(graph: Graph, relation: tuple[str, str, str] | None) -> list[Link]:
    if relation is None:
        return conflicts.conflicts(graph)
    link = ids.relation(graph, *relation)
    if link.state != "conflicted":
        raise SurfexError(f"{' '.join(link.key)} is {link.state}, not conflicted")
    return [link]
