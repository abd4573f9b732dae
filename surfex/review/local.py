"""The judge that stays on this machine, answers the same each time, and gives its reasons."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest

from surfex.model.items import Location
from surfex.model.review import Behavior, Reading, Settings, SmallChange
from surfex.review.contradiction import compare
from surfex.review.fault_matching import FaultMatcher, area_of
from surfex.review.inputs import Progress, ReviewInput, behavior_id
from surfex.review.sources import is_python
from surfex.review.stems import stems
from surfex.review.trials import FaultResults, try_faults
from surfex.runs.trials.choice import shuffled
from surfex.runs.trials.faults import Fault, small_changes


class LocalJudge:
    def __init__(
        self, settings: Settings, runner: Sequence[str] | None, progress: Progress
    ) -> None:
        self._settings, self._runner, self._progress = settings, runner, progress

    def read(self, inputs: ReviewInput) -> Reading:
        reading = Reading.blank()
        if foreign := [each.path for each in inputs.code if not is_python(each.path)]:
            reading.not_judged.append(f"only Python is read, and not {', '.join(foreign)}")
        _judge_facts(reading, inputs)
        self._judge_tests(reading, inputs)
        return reading

    def _judge_tests(self, reading: Reading, inputs: ReviewInput) -> None:
        possible = _possible_faults(inputs)
        in_fixed_order = shuffled(possible)
        matched = list(FaultMatcher(in_fixed_order).of(inputs.behaviors))
        chosen = _sample(in_fixed_order, matched, self._settings.max_mutants)
        results = self._try(inputs, chosen)
        sampled = [[fault for fault in each if fault in chosen] for each in matched]
        if any(each and not sample for each, sample in zip(matched, sampled, strict=True)):
            results.not_judged.append("it has more behaviors than --max-mutants allows faults")
        reading.behaviors = [
            _behavior(index, text, sampled[index], results, has_faults=bool(matched[index]))
            for index, text in enumerate(inputs.behaviors)
        ]
        _judge_thoroughness(reading, [*dict.fromkeys(chain(*sampled))] or chosen, results)
        reading.not_judged += results.not_judged
        reading.mutants = len(results.noticed)
        reading.unnoticed = [
            _change(fault, reached=fault not in results.unreached)
            for fault in possible
            if results.noticed.get(fault) is False
        ]

    def _try(self, inputs: ReviewInput, chosen: list[Fault]) -> FaultResults:
        if not chosen:
            return FaultResults(not_judged=["no fault can be made in its code"])
        if not inputs.test_ids:
            return FaultResults(dict.fromkeys(chosen, False), set(chosen))
        seconds = self._settings.unit_seconds
        return try_faults(inputs, chosen, self._runner, seconds, self._progress)


def _judge_facts(reading: Reading, inputs: ReviewInput) -> None:
    reading.facts_checked, reading.conflicts = compare(inputs)
    if reading.facts_checked:
        reading.contradicts_spec = 1.0 if reading.conflicts else 0.0
    else:
        reading.not_judged.append("the spec states no fact that could be found in the code")


def _possible_faults(inputs: ReviewInput) -> list[Fault]:
    # Logging is broken only where the spec says something of it.
    logging = not stems("log warn warning").isdisjoint(stems(str(inputs.spec)))
    faults: list[Fault] = []
    for excerpt in inputs.code:
        if is_python(excerpt.path):
            faults += small_changes(excerpt.path, excerpt.text, excerpt.lines, logging)
    return faults


def _change(fault: Fault, reached: bool) -> SmallChange:
    line = fault.node.lineno
    return SmallChange(Location(fault.path, line, line), fault.description, reached)


def _sample(possible: list[Fault], matched: list[list[Fault]], most: int) -> list[Fault]:
    """At most `most` faults: the best match of each behavior, then the second best, and so on."""
    in_turn = filter(None, chain(*zip_longest(*matched)))
    return [*dict.fromkeys((*in_turn, *possible))][:most]


def _share_noticed(changes: Sequence[Fault], results: FaultResults) -> float | None:
    """The share that tests noticed. None unless all were tried, so speed changes no answer."""
    if not changes or any(fault not in results.noticed for fault in changes):
        return None
    return sum(results.noticed[fault] for fault in changes) / len(changes)


def _behavior(
    index: int, text: str, tried: Sequence[Fault], results: FaultResults, has_faults: bool
) -> Behavior:
    share = _share_noticed(tried, results)
    if share is None:
        reason = "no fault matches its words" if results.noticed and not has_faults else ""
        return Behavior(behavior_id(index), text, None, reason)
    places = sorted({(fault.path, fault.node.lineno) for fault in tried})
    lines = ", ".join(f"{path}:{line}" for path, line in places[:4]) + ", ..." * (len(places) > 4)
    reason = f"tests noticed {round(share * len(tried))} of {len(tried)} faults at {lines}"
    return Behavior(behavior_id(index), text, round(share, 2), reason)


def _judge_thoroughness(reading: Reading, changes: Sequence[Fault], results: FaultResults) -> None:
    if (share := _share_noticed(changes, results)) is not None:
        missed = Counter(area_of(fault) for fault in changes if not results.noticed[fault])
        reading.thoroughness = round(3 * share, 2)
        reading.weakest_area = min(missed, key=lambda name: (-missed[name], name), default="none")
