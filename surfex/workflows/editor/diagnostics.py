"""What `status` and `lint` say, each at its place in a file."""

from collections.abc import Collection, Iterator
from typing import Literal

from surfex.model.config import CONFIG_FILE, PYPROJECT
from surfex.model.editor import Diagnostic, Span
from surfex.model.errors import SurfexError
from surfex.model.footprints import describe_part, split_part
from surfex.model.items import Citation, Location
from surfex.model.status import Finding, Relation
from surfex.model.text import plain, plain_lines
from surfex.report.terminal import counted
from surfex.report.text import place_of, subject_of
from surfex.review.lint import lint
from surfex.workflows.editor import mentions
from surfex.workflows.editor.analysis import Analysis

_MOST_RELATED = 20


def of_status(analysis: Analysis, open_files: Collection[str]) -> Iterator[Diagnostic]:
    """Only open files are read, to find the columns. In the others, a line is enough."""
    problems: list[Relation | Finding] = [*analysis.status.relations, *analysis.status.findings]
    for problem in problems:
        if not (problem.fails or place_of(problem)):
            continue  # a tally of the whole project
        place = place_of(problem) or Location(config_file(analysis.overlay), 1, 1)
        level = _level(problem)
        if place.file in open_files:
            span = _span(analysis, problem, place)
        elif level != "hint":
            span = Span(place.file, place.line)
        else:
            continue
        code = problem.state if isinstance(problem, Relation) else problem.flag
        message = plain(f"{subject_of(problem)}: {problem.message}")
        if problem.fix:
            message += f"\nnext: {plain(problem.fix)}"
        yield Diagnostic(span, level, code, message, _related(analysis, problem, place))
    yield from _causes(analysis, open_files)


def _causes(analysis: Analysis, open_files: Collection[str]) -> Iterator[Diagnostic]:
    """The status puts `due` on the test, but whoever is typing is looking at the code."""
    due: dict[str, list[Finding]] = {}
    for finding in analysis.status.findings:
        for part in finding.changed if finding.flag == "due" else ():
            if split_part(part)[0] in open_files:
                due.setdefault(part, []).append(finding)
    for part, findings in due.items():
        tests = [analysis.scan.tests[finding.id] for finding in findings[:_MOST_RELATED]]
        message = f"{describe_part(part)} changed: {counted(len(findings), 'test')} due"
        yield Diagnostic(
            analysis.span_of_part(part),
            "error",
            "due",
            f"{plain(message)}\nnext: {findings[0].fix}",
            tuple((Span(test.file, test.line), test.id) for test in tests),
        )


def of_lint(analysis: Analysis, path: str) -> list[Diagnostic]:
    try:
        advice = lint(analysis.snapshot, (), files=[path], graph=analysis.graph)
    except SurfexError as error:
        return [Diagnostic(analysis.line_span(path, 1), "advice", "lint", plain(str(error)))]
    return [
        Diagnostic(
            analysis.line_span(path, each.location.line),
            "advice",
            each.rule,
            f"{plain(each.message)}\n{each.remedy}",
        )
        for each in advice
    ]


def of_error(error: SurfexError, files: Collection[str], lines: dict[str, list[str]]) -> Diagnostic:
    """What would stop `status`."""
    if error.file and (error.file in files or error.file in lines):
        path, number = error.file, error.line or 1
    else:
        path, number = config_file(files), 1
    text = lines.get(path)
    if text:
        number = min(number, len(text))
    span = Span(path, number, 0, len(text[number - 1]) if text else 0)
    return Diagnostic(span, "error", "unreadable", plain_lines(str(error)))


def config_file(files: Collection[str]) -> str:
    return PYPROJECT if CONFIG_FILE not in files and PYPROJECT in files else CONFIG_FILE


def _level(problem: Relation | Finding) -> Literal["error", "warning", "hint"]:
    if problem.fails:
        return "error"
    # Every definition that the spec leaves out is `new`, and a deferral is no fault.
    is_remark = isinstance(problem, Finding) and problem.flag in ("new", "deferred")
    return "hint" if is_remark else "warning"


def _broken_text(analysis: Analysis, finding: Finding, place: Location) -> list[Span]:
    if finding.flag == "broken":
        return [
            span for span, tag, _ in mentions.tags(analysis, place.file) if tag == finding.other
        ]
    if finding.flag == "broken_citation":
        return mentions.citation_spans(analysis, place.file, Citation(finding.id, place.line))
    return []


def _span(analysis: Analysis, problem: Relation | Finding, place: Location) -> Span:
    if isinstance(problem, Finding) and (spans := _broken_text(analysis, problem, place)):
        return min(spans, key=lambda span: abs(span.line - place.line))
    for item in map(analysis.item, _ids(problem)):
        if item and item.location == place:
            return analysis.span_of(item)
    return analysis.line_span(place.file, place.line)


def _related(
    analysis: Analysis, problem: Relation | Finding, place: Location
) -> tuple[tuple[Span, str], ...]:
    items = filter(None, map(analysis.item, _ids(problem)))
    return tuple((Span(item.file, item.line), item.id) for item in items if item.location != place)


def _ids(problem: Relation | Finding) -> list[str]:
    if isinstance(problem, Relation):
        return [end.id for end in problem.ends]
    return [problem.id, problem.other] if problem.other else [problem.id]
