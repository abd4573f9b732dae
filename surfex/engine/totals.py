"""The counts in a status, and the notes that state them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from surfex.engine.ledger import Link
from surfex.model.basis import can_lapse
from surfex.model.commands import command
from surfex.model.config import Config
from surfex.model.entries import RELATION_TYPES
from surfex.model.requirements import Standing, Tally
from surfex.model.status import Checks, Finding

# Relations by their type and state, requirements by their standing, and what rests on the
# baseline. The totals of two parts of a project add up to those of the whole.
Totals = Counter[tuple[str, str]]

_REQUIREMENT = "requirement"
_ON_BASELINE = "baseline", ""


def count(links: Collection[Link], standings: Iterable[Standing]) -> Totals:
    totals: Totals = Counter([(link.type, link.state) for link in links])
    totals.update([(_REQUIREMENT, standing) for standing in standings])
    totals[_ON_BASELINE] = len(on_baseline(links))
    return totals


def on_baseline(links: Iterable[Link]) -> list[Link]:
    """The current relations that prove a unit only by the baseline."""
    proofs = ("implements", "verifies")
    current = [link for link in links if link.state == "current" and link.type in proofs]
    return [link for link in current if can_lapse(link.basis)]


def refuses_baseline(config: Config, checks: Checks) -> bool:
    return checks.no_baseline or config.baseline == "fail"


def by_type_and_state(totals: Totals) -> dict[str, dict[str, int]]:
    counts: dict[str, dict[str, int]] = {type: {} for type in RELATION_TYPES}
    for (type, state), number in sorted(totals.items()):
        if type in counts and number:
            counts[type][state] = number
    return {type: states for type, states in counts.items() if states}


def tally(totals: Totals) -> Tally:
    standings = {name: number for (what, name), number in totals.items() if what == _REQUIREMENT}
    return Tally(
        total=sum(standings.values()) - standings.get("classed", 0),
        proven=standings.get("proven", 0),
        inspected=standings.get("inspected", 0),
        backlog=standings.get("backlog", 0),
        deferred=standings.get("deferred", 0),
        classed=standings.get("classed", 0),
    )


def notes(totals: Totals, config: Config, checks: Checks) -> Iterator[Finding]:
    if backlog := tally(totals).backlog:
        message = f"requirements in the backlog, which have no test yet: {backlog:,}"
        yield Finding("backlog", "spec", False, message, command("completeness"), None)
    if (trusted := totals[_ON_BASELINE]) and not refuses_baseline(config, checks):
        mode = config.adoption if isinstance(config.adoption, str) else "by area"
        message = f"relations that rest only on the baseline: {trusted:,} (adoption: {mode})"
        fix = command("status", options="--no-baseline")
        yield Finding("baseline", "adoption", False, message, fix, None)
