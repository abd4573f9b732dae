"""What `prove` did and what it asks, for a terminal."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from surfex.model.commands import NOTE, PROVE, command
from surfex.model.proving import Doubt, FailingTest, Proved, Question
from surfex.model.status import Status
from surfex.model.text import plain
from surfex.model.work import Recorded, Step
from surfex.report.explanation import diff_lines
from surfex.report.recorded import steps_text
from surfex.report.terminal import SHOWN, counted, dim, heading, more, next_step, style
from surfex.report.text import problems_text, verdict_text

_LINES_SHOWN = 40  # of one diff, one text or one failure
_EDITS_SHOWN = 30
_TESTS_SHOWN = 5  # of one unit


def proved_text(proved: Proved, with_questions: bool = True) -> str:
    """What needs doing comes last, where a terminal leaves it in sight."""
    blocks = [steps_text(_news(proved.recorded)), _done(proved)]
    for fails, title, colour in (
        (False, "Failing, until their code is written", "yellow"),
        (True, "Not passing", "red"),
    ):
        if tests := [each for each in proved.failing if each.fails == fails]:
            blocks.append("\n".join(_failing(title, colour, tests)))
    blocks.append(problems_text(_unanswered(proved)))
    if with_questions:
        for number, question in enumerate(proved.questions[:SHOWN], 1):
            text = question_text(question, number, len(proved.questions))
            blocks.append(f"{text}\n{next_step(question.fix)}")
        if len(proved.questions) > SHOWN:
            blocks.append(
                dim(f"and {len(proved.questions) - SHOWN:,} more, once these are answered")
            )
        blocks.append(verdict_text(proved.status, proved.ok))
    return "\n\n".join(filter(None, blocks))


def _news(recorded: Recorded) -> Recorded:
    """Without the bookkeeping, which `_done` counts."""
    steps = [each for each in recorded.steps if not _is_bookkeeping(each)]
    return Recorded(steps, [], [])


def _is_bookkeeping(step: Step) -> bool:
    is_renewed_code = step.type == "implements" and step.is_renewal
    return is_renewed_code or step.type in ("tests", "refines", "footprint", "red_green")


def _done(proved: Proved) -> str:
    recorded, ran = proved.recorded, len(proved.ran)
    said = [f"Ran {counted(ran, 'test')}." if ran else "No test had to run."]
    if recorded.recording:
        renewed = Counter(step.type for step in recorded.steps)["footprint"]
        runs = f", with the runs of {counted(renewed, 'test')}" if renewed else ""
        said.append(f"Recorded {recorded.recording[:12]}{runs}; its pin is staged.")
    return "\n".join([" ".join(said), *map(plain, recorded.remarks)])


def _failing(title: str, colour: str, tests: list[FailingTest]) -> Iterator[str]:
    yield heading(title, len(tests), colour)
    by_message: dict[str, list[FailingTest]] = {}  # one build error can fail every test
    for test in tests[:SHOWN]:
        by_message.setdefault(test.message if test.fails else "", []).append(test)
    for message, alike in by_message.items():
        for test in alike:
            name = style(plain(test.test), bold=True)
            yield f"  {dim(str(test.location))}  {name}: it {plain(test.outcome)}"
        yield from (dim(f"    {line}") for line in message.splitlines()[-_LINES_SHOWN // 4 :])
    yield from more(tests, SHOWN, hint="")
    if tests[0].fails:
        yield f"  Fix the code or the test, then run `{PROVE}` again."


def _unanswered(proved: Proved) -> Status:
    """The failures that no question and no failing test accounts for."""
    covered = {question.fix for question in proved.questions}
    for question in proved.questions:
        covered.update(command("confirm", unit, options=NOTE) for unit in question.units)
    if covered or any(each.fails for each in proved.failing):
        covered |= {PROVE, ""}
    status = proved.status
    relations = [
        each for each in status.relations if each.fails and (each.fix or "") not in covered
    ]
    findings = [each for each in status.findings if each.fails and each.fix not in covered]
    asked = {doubt.source for question in proved.questions for doubt in question.doubts}
    waiting = ("due", "unsupported", "unrecorded", "undeclared") if covered else ()
    findings = [each for each in findings if each.flag not in waiting and each.id not in asked]
    return replace(status, relations=relations, findings=findings)


def _doubt_lines(doubts: list[Doubt]) -> Iterator[str]:
    """A unit's tests that have one reason share it, so that every unit gets a line."""
    groups: dict[tuple[str, str], list[str]] = {}
    for doubt in doubts:
        groups.setdefault((doubt.unit, doubt.why), []).append(doubt.source)
    for (unit, why), sources in list(groups.items())[:SHOWN]:
        yield f"  {style(plain(unit), bold=True)}: {plain(why)}"
        yield from (f"    {plain(source)}" for source in sources[:_TESTS_SHOWN])
        yield from (f"  {line}" for line in more(sources, _TESTS_SHOWN, hint=""))
    yield from more(list(groups), SHOWN, hint="")


def _both_ends(lines: list[str]) -> list[str]:
    """A long test often starts with a table of rows, and ends with what it asserts."""
    half, hidden = _LINES_SHOWN // 2, len(lines) - _LINES_SHOWN
    if hidden <= 1:
        return lines
    return [*lines[:half], dim(f"    ({hidden:,} more lines)"), *lines[-half:]]


def question_text(question: Question, number: int, total: int) -> str:
    title = style(f"Question {number} of {total}", fg="yellow", bold=True)
    lines = [f"{title}  {question.text}"]
    lines += _doubt_lines(question.doubts)
    for text in question.texts[:SHOWN]:
        lines.append(f"  {dim(str(text.location))}  {plain(text.id)}")
        own = text.text.strip("\n").split("\n")
        lines += _both_ends([f"    {plain(line.expandtabs(4))}" for line in own])
    lines += more(question.texts, SHOWN, hint=" texts (`--format json` has them)")
    for edit in question.edits[:_EDITS_SHOWN]:
        lines.append(f"  {dim(str(edit.location))}  {plain(edit.name)} ({edit.change})")
        lines += diff_lines(edit.diff[:_LINES_SHOWN], "    ")
        lines += more(edit.diff, _LINES_SHOWN, hint="")
    lines += more(question.edits, _EDITS_SHOWN, hint=" diffs (`--format json` has them)")
    lines.append("  If so, say what you checked. If not, correct the text, the test or the code.")
    return "\n".join(lines)
