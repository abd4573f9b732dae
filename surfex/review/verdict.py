"""Compares a judge's answers with the thresholds, and applies the unit's acceptances."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import asdict

from surfex.model.errors import SurfexError
from surfex.model.review import Reading, Settings, UnitReview
from surfex.review.inputs import BudgetedText, Judge, ReviewInput


def review(
    name: str,
    load: Callable[[], ReviewInput],
    judge: Judge | None,
    settings: Settings,
    notes: Sequence[str] = (),
) -> UnitReview:
    """Reviews one unit. An error goes into its result, so the other units are still reviewed.

    With no judge, as in a dry run, the unit is only loaded and measured.
    """
    blank = asdict(Reading.blank())
    result = UnitReview(name=name, truncated=False, flags=[], failing=False, **blank)
    result.notes = list(notes)
    try:
        inputs = load()
        _measure(result, inputs, settings)
        if judge:
            result = UnitReview(**asdict(result) | asdict(judge.read(inputs)))
            _flag(result, inputs.accepted, settings)
    except SurfexError as error:
        result.error, result.failing = str(error), True
    except RecursionError:
        result.error, result.failing = "its code is nested too deeply to review", True
    return result


def _measure(result: UnitReview, inputs: ReviewInput, settings: Settings) -> None:
    code, tests = (
        BudgetedText(each, settings.max_state_bytes) for each in (inputs.code, inputs.tests)
    )
    result.spec_bytes = len(str(inputs.spec).encode())
    result.implementation_bytes, result.tests_bytes = code.size, tests.size
    result.truncated = code.truncated or tests.truncated


def _flag(result: UnitReview, accepted: Sequence[str], settings: Settings) -> None:
    missed = list(_thresholds_missed(result, settings))
    result.flags = [flag + " (accepted)" * (key in accepted) for key, flag in missed]
    result.failing = any(key not in accepted for key, _ in missed)
    result.stale_acceptances = sorted(set(accepted) - dict(missed).keys() - _unanswered(result))


def _thresholds_missed(reading: Reading, settings: Settings) -> Iterator[tuple[str, str]]:
    """For each missed threshold, the text in `accepted` that excuses it, and the flag."""
    for each in reading.behaviors:
        if each.covered is not None and each.covered < settings.min_cover:
            shortfall = f"coverage {each.covered:.2f} < {settings.min_cover:.2f}"
            yield each.behavior, f'{each.id}: {shortfall} for "{each.behavior}"'
    if (odds := reading.contradicts_spec) is not None and odds > settings.max_contradict:
        yield "contradicts_spec", f"contradicts_spec: {odds:.2f} > {settings.max_contradict:.2f}"
    if (score := reading.thoroughness) is not None and score < settings.min_thorough:
        yield "thoroughness", f"thoroughness: {score:.2f} < {settings.min_thorough:.2f}"


def _unanswered(reading: Reading) -> set[str]:
    """The questions that were not judged. Their acceptances are not reported as stale."""
    answers = {each.behavior: each.covered for each in reading.behaviors}
    answers |= {"contradicts_spec": reading.contradicts_spec, "thoroughness": reading.thoroughness}
    return {key for key, answer in answers.items() if answer is None}
