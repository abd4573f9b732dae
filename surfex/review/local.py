"""The judge that stays on this machine, answers the same each time, and gives its reasons."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain, zip_longest
from zlib import crc32

from surfex.model.review import Behavior, Reading, Settings
from surfex.review.contradiction import compare
from surfex.review.mutation.copies import Unmeasurable
from surfex.review.mutation.lab import Findings, experiment
from surfex.review.mutation.mutants import Mutant, mutants
from surfex.review.mutation.ties import Ties, area
from surfex.review.sources import is_python
from surfex.review.subject import Progress, Subject, behavior_id
from surfex.review.words import words


class LocalJudge:
    def __init__(self, settings: Settings, runner: Sequence[str], progress: Progress) -> None:
        self._settings, self._runner, self._progress = settings, runner, progress

    def read(self, subject: Subject) -> Reading:
        reading = Reading.blank()
        if foreign := [each.path for each in subject.code if not is_python(each.path)]:
            reading.not_judged.append(f"only Python is read, and not {', '.join(foreign)}")
        _judge_facts(reading, subject)
        self._judge_tests(reading, subject)
        return reading

    def _judge_tests(self, reading: Reading, subject: Subject) -> None:
        possible = _possible(subject)
        scattered = sorted(possible, key=_fixed_shuffle)
        tied = list(Ties(scattered).of(subject.behaviors))
        chosen = _sample(scattered, tied, self._settings.max_mutants)
        findings = self._try(subject, chosen)
        sampled = [[mutant for mutant in each if mutant in chosen] for each in tied]
        if any(each and not sample for each, sample in zip(tied, sampled, strict=True)):
            findings.gaps.append("it has more behaviors than --max-mutants allows changes")
        reading.behaviors = [
            _behavior(index, text, sampled[index], findings, is_tied=bool(tied[index]))
            for index, text in enumerate(subject.behaviors)
        ]
        _judge_whole(reading, [*dict.fromkeys(chain(*sampled))] or chosen, findings)
        reading.not_judged += findings.gaps
        reading.mutants = len(findings.noticed)
        reading.unnoticed = [
            mutant.change(reached=mutant not in findings.unreached)
            for mutant in possible
            if findings.noticed.get(mutant) is False
        ]

    def _try(self, subject: Subject, chosen: list[Mutant]) -> Findings:
        if not chosen:
            return Findings(gaps=["its code has nothing that can be changed"])
        if not subject.test_ids:
            return Findings(dict.fromkeys(chosen, False), set(chosen))
        progress = partial(self._progress, subject.name)
        try:
            return experiment(subject, chosen, self._runner, self._settings.unit_seconds, progress)
        except Unmeasurable as why:
            return Findings(gaps=[str(why)])


def _judge_facts(reading: Reading, subject: Subject) -> None:
    reading.facts_checked, reading.conflicts = compare(subject)
    if reading.facts_checked:
        reading.contradicts_spec = 1.0 if reading.conflicts else 0.0
    else:
        reading.not_judged.append("the spec states no fact that could be found in the code")


def _possible(subject: Subject) -> list[Mutant]:
    logging = not words("log warn warning").isdisjoint(words(str(subject.spec)))
    python = (each for each in subject.code if is_python(each.path))
    return [mutant for each in python for mutant in mutants(each, logging)]


def _fixed_shuffle(mutant: Mutant) -> int:
    """So that a sample comes from all over the code, and is the same each time."""
    return crc32(repr(mutant.change(reached=True)).encode())


def _sample(possible: list[Mutant], tied: list[list[Mutant]], most: int) -> list[Mutant]:
    """Each behavior's closest changes in turn, then the others."""
    in_turn = (mutant for row in zip_longest(*tied) for mutant in row if mutant)
    return [*dict.fromkeys((*in_turn, *possible))][:most]


def _share_noticed(changes: Sequence[Mutant], findings: Findings) -> float | None:
    """None unless all were tried, so that a slow machine gives no different answer."""
    if not changes or any(mutant not in findings.noticed for mutant in changes):
        return None
    return sum(findings.noticed[mutant] for mutant in changes) / len(changes)


def _behavior(
    index: int, text: str, tried: Sequence[Mutant], findings: Findings, is_tied: bool
) -> Behavior:
    share = _share_noticed(tried, findings)
    if share is None:
        reason = "no change was tied to it" if findings.noticed and not is_tied else ""
        return Behavior(behavior_id(index), text, None, reason)
    places = sorted({(mutant.excerpt.path, mutant.node.lineno) for mutant in tried})
    lines = ", ".join(f"{path}:{line}" for path, line in places[:4]) + ", ..." * (len(places) > 4)
    reason = f"tests noticed {round(share * len(tried))} of {len(tried)} changes at {lines}"
    return Behavior(behavior_id(index), text, round(share, 2), reason)


def _judge_whole(reading: Reading, changes: Sequence[Mutant], findings: Findings) -> None:
    if (share := _share_noticed(changes, findings)) is not None:
        missed = Counter(area(mutant) for mutant in changes if not findings.noticed[mutant])
        reading.thoroughness = round(3 * share, 2)
        reading.weakest_area = min(missed, key=lambda name: (-missed[name], name), default="none")
