"""A review, and the findings of lint."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from surfex.model.review import Advice, Settings, UnitReview
from surfex.model.text import plain
from surfex.report.terminal import counted, dim, style

_COLOURS = {"ok": "green", "not fully judged": "yellow", "flagged": "red", "error": "red"}


def review_records(results: Sequence[UnitReview]) -> list[dict[str, Any]]:
    return [{"name": result.name} | msgspec.to_builtins(result) for result in results]


def review_text(results: Sequence[UnitReview], settings: Settings) -> str:
    if not results:
        return "No changed unit has code to review. `git surfex diff` shows all that changed."
    outcomes = [_outcome(result, settings) for result in results]
    blocks = [
        "\n".join(_unit(result, outcome, settings))
        for result, outcome in zip(results, outcomes, strict=True)
    ]
    tally = ", ".join(f"{count:,} {outcome}" for outcome, count in Counter(outcomes).items())
    return "\n\n".join([*blocks, f"{counted(len(results), 'unit')}: {tally}"])


def lint_text(findings: Sequence[Advice]) -> str:
    lines = []
    for each in findings:
        rule = style(each.rule, fg="yellow", bold=True)
        lines.append(f"{plain(str(each.location))}: {rule}: {plain(each.message)}")
        lines.append(dim(f"    {each.remedy}"))
    return "\n".join([*lines, counted(len(findings), "finding")])


def _outcome(result: UnitReview, settings: Settings) -> str:
    if result.failing:
        return "error" if result.error else "flagged"
    return "loaded" if settings.dry_run else "ok" if result.complete else "not fully judged"


def _unit(result: UnitReview, outcome: str, settings: Settings) -> Iterator[str]:
    yield f"{style(plain(result.name), bold=True)}: {style(outcome, fg=_COLOURS.get(outcome))}"
    if result.error:
        lines = [result.error]
    else:
        lines = [_sizes(result)] if settings.dry_run else [*_answers(result)]
    yield from (f"  {plain(line)}" for line in (*lines, *_remarks(result, settings)))
    yield from (style(f"  flag: {plain(flag)}", fg="red") for flag in result.flags)


def _sizes(result: UnitReview) -> str:
    code, tests = result.implementation_bytes, result.tests_bytes
    return f"bytes: spec {result.spec_bytes:,}, code {code:,}, tests {tests:,}"


def _answers(result: UnitReview) -> Iterator[str]:
    facts = f"{counted(result.facts_checked, 'fact')} compared" if result.facts_checked else ""
    yield _answer("contradicts_spec", result.contradicts_spec, facts)
    yield from (f"  {conflict}" for conflict in result.conflicts)
    for each in result.behaviors:
        yield _answer(each.id, each.covered, each.behavior)
        if each.reason:
            yield f"  {each.reason}"
    weakest = f"weakest area: {result.weakest_area}" if result.weakest_area else ""
    yield _answer("thoroughness", result.thoroughness, weakest)
    if result.unnoticed:
        yield f"  no test noticed {len(result.unnoticed)} of {counted(result.mutants, 'fault')}:"
    for change in result.unnoticed:
        unreached = "" if change.reached else "  (no test runs this line)"
        yield f"  {change.location}: {change.description}{unreached}"


def _answer(question: str, value: float | None, detail: str) -> str:
    shown = "not judged" if value is None else f"{value:.2f}"
    return f"{question:<18}{shown:<12}{detail}".rstrip()


def _remarks(result: UnitReview, settings: Settings) -> Iterator[str]:
    yield from (f"not judged: {reason}" for reason in result.not_judged)
    if not (result.tests_bytes or result.error):
        yield "it has no tests"
    if result.truncated:
        budget = settings.max_state_bytes // 2
        yield f"truncated: the jev judge sees only {budget:,} bytes each of code and tests"
    if result.cached:
        yield "cached: these versions were judged before"
    yield from (f"note: {note}" for note in result.notes)
    yield from (f"stale acceptance: {accepted}" for accepted in result.stale_acceptances)
