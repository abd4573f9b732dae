"""Holds a judge's reading against the thresholds and the acceptances."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import asdict

from surfex.model.errors import SurfexError
from surfex.model.review import Reading, Settings, UnitReview
from surfex.review.subject import Bundle, Judge, Subject


def review(
    name: str,
    load: Callable[[], Subject],
    judge: Judge | None,
    settings: Settings,
    notes: Sequence[str] = (),
) -> UnitReview:
    """An error ends only its own unit. With no judge, the unit is only loaded and measured."""
    blank = asdict(Reading.blank())
    result = UnitReview(name=name, truncated=False, flags=[], failing=False, **blank)
    result.notes = list(notes)
    try:
        subject = load()
        _measure(result, subject, settings)
        if judge:
            result = UnitReview(**asdict(result) | asdict(judge.read(subject)))
            _flag(result, subject.accepted, settings)
    except SurfexError as error:
        result.error, result.failing = str(error), True
    except RecursionError:
        result.error, result.failing = "its code is nested too deeply to review", True
    return result


def _measure(result: UnitReview, subject: Subject, settings: Settings) -> None:
    code, tests = (Bundle(each, settings.max_state_bytes) for each in (subject.code, subject.tests))
    result.spec_bytes = len(str(subject.spec).encode())
    result.implementation_bytes, result.tests_bytes = code.size, tests.size
    result.truncated = code.truncated or tests.truncated


def _flag(result: UnitReview, accepted: Sequence[str], settings: Settings) -> None:
    crossed = list(_crossed(result, settings))
    result.flags = [flag + " (accepted)" * (key in accepted) for key, flag in crossed]
    result.failing = any(key not in accepted for key, _ in crossed)
    result.stale_acceptances = sorted(set(accepted) - dict(crossed).keys() - _unanswered(result))


def _crossed(reading: Reading, settings: Settings) -> Iterator[tuple[str, str]]:
    """Each flag, after the text that would accept it."""
    for each in reading.behaviors:
        if each.covered is not None and each.covered < settings.min_cover:
            shortfall = f"coverage {each.covered:.2f} < {settings.min_cover:.2f}"
            yield each.behavior, f'{each.id}: {shortfall} for "{each.behavior}"'
    if (odds := reading.contradicts_spec) is not None and odds > settings.max_contradict:
        yield "contradicts_spec", f"contradicts_spec: {odds:.2f} > {settings.max_contradict:.2f}"
    if (score := reading.thoroughness) is not None and score < settings.min_thorough:
        yield "thoroughness", f"thoroughness: {score:.2f} < {settings.min_thorough:.2f}"


def _unanswered(reading: Reading) -> set[str]:
    """An acceptance of what was not judged may still be needed."""
    answers = {each.behavior: each.covered for each in reading.behaviors}
    answers |= {"contradicts_spec": reading.contradicts_spec, "thoroughness": reading.thoroughness}
    return {key for key, answer in answers.items() if answer is None}
