"""Settles a conflict by recording one of its tips again. That validates nothing new."""

from collections.abc import Collection

from surfex.engine.graph import Graph, Link
from surfex.engine.ledger import key_of
from surfex.engine.recorder import Recorder
from surfex.model.basis import is_shown_by_runs
from surfex.model.commands import PROVE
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
    if validated := _to_try_again(recorder.graph, tip):
        recorder.repeat(validated, "the deleted test must still pass on the merged code")
        recorder.result.remarks.append(f"To run it, and then retire it: {PROVE}")
        return
    recorder.repeat(tip, f"chose {tip.id[:12]}, by {tip.by} at {tip.at}")


def _to_try_again(graph: Graph, tip: Logged) -> Logged | None:
    """If a run retired a deleted test, it did so on other code. Returns the other side's tip."""
    if (tip.op, tip.type) != ("retire", "verifies") or not is_shown_by_runs(tip.basis):
        return None
    _, test, unit = key = key_of(tip)
    if unit not in graph.scan.units or unit in graph.declared.get(test, ()):
        return None
    if any(link.tip.ends[0].version == tip.ends[0].version for link in _others(graph, unit, test)):
        return None  # it was only renamed
    return next((it for it in graph.tips_at(key) if it.op == "relate" and graph.trusts(it)), None)


def _others(graph: Graph, unit: str, test: str) -> list[Link]:
    return [link for link in graph.into_or_within("verifies", unit) if link.source != test]
