"""Settles a conflict by recording one of its tips again. That validates nothing new."""

from collections.abc import Collection

from surfex.engine.graph import Graph, Link
from surfex.engine.recorder import Recorder
from surfex.model.entries import Logged
from surfex.model.errors import SurfexError

_SHORTEST_PICK = 4


def conflicts(graph: Graph) -> list[Link]:
    found = (link for link in graph.links.values() if link.state == "conflicted")
    return sorted(found, key=lambda link: link.key)


def picked(links: list[Link], prefix: str) -> tuple[Link, Logged]:
    """The one tip, among these conflicts, whose id starts like this."""
    tips = {tip.id: (link, tip) for link in links for tip in link.tips}
    found = [pair for id, pair in tips.items() if id.startswith(prefix)]
    if len(found) != 1 or len(prefix) < _SHORTEST_PICK:
        choices = ", ".join(id[:12] for id in list(tips)[:8]) or "none"
        raise SurfexError(f"--pick {prefix} does not name one tip of a conflict. Tips: {choices}")
    return found[0]


def on_side(link: Link, side: Collection[str], other: Collection[str]) -> Logged:
    """The tip that one side of the merge brought and the other did not have."""
    tips = [tip for tip in link.tips if tip.recording in side]
    own = [tip for tip in tips if tip.recording not in other] or tips
    if len({(tip.op, tip.basis, tip.ends) for tip in own}) != 1:
        raise SurfexError(f"that side has no single tip of {' '.join(link.key)}: use --pick")
    return own[0]


def settle(recorder: Recorder, tip: Logged) -> None:
    if not recorder.graph.trusts(tip):
        raise SurfexError(f"the tip {tip.id[:12]} is by an unlisted key: endorse that key first")
    recorder.repeat(tip, f"chose {tip.id[:12]}, by {tip.by} at {tip.at}")
