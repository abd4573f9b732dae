"""What `ci` found: for the job's log, its summary, and the annotations on a diff."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Literal, NamedTuple

from surfex.model.ci import CiResult
from surfex.model.items import Location
from surfex.model.text import plain
from surfex.report import comparison
from surfex.report.annotation import annotation_text, in_repository
from surfex.report.comparison import ChangeGroup, ChangeLine
from surfex.report.markdown import status_markdown
from surfex.report.terminal import counted
from surfex.report.text import Problem, place_of, status_text, title_of

_SUMMARY_BYTES = 1_000_000  # GitHub drops a step's summary that is over 1 MiB


class _Annotation(NamedTuple):
    level: Literal["error", "warning"]
    title: str
    message: str
    place: Location


def ci_text(result: CiResult) -> str:
    """The verdict comes last, since a job's log opens at its end."""
    blocks = comparison.text_blocks([*_on_trust(result), *_other_changes(result)], everything=False)
    return "\n\n".join([*blocks, *_reproduced(result), status_text(result.status)])


def ci_markdown(result: CiResult) -> str:
    verdict, _, problems = status_markdown(result.status).partition("\n\n")
    blocks = [verdict]
    if result.changes:
        on_trust = comparison.markdown_blocks(_on_trust(result), everything=False)
        blocks += on_trust or ["Nothing in this change rests on someone's word."]
    blocks += [*_reproduced(result), problems]
    for block in comparison.markdown_blocks(_other_changes(result), everything=False):
        if sum(len(each.encode(errors="replace")) for each in (*blocks, block)) > _SUMMARY_BYTES:
            blocks.append("The rest is too long to show: `git surfex diff` lists it.")
            break
        blocks.append(block)
    return "\n\n".join(filter(None, blocks))


def github_annotations(result: CiResult, config: str) -> Iterator[str]:
    """Workflow commands. `config` is that file's path in the repository."""
    for each in _annotations(result, config):
        where = f"file={_escape_property(each.place.file)},line={each.place.line}"
        title, message = _escape_property(each.title), _escape_message(each.message)
        yield f"::{each.level} {where},title={title}::{message}"


def gitlab_code_quality(result: CiResult, config: str) -> list[dict[str, object]]:
    return [
        {
            "description": f"{each.title}: {each.message}",
            "check_name": each.title,
            "fingerprint": sha256(ascii((each.title, each.message)).encode()).hexdigest(),
            "severity": "major" if each.level == "error" else "info",
            "location": {"path": each.place.file, "lines": {"begin": each.place.line}},
        }
        for each in _annotations(result, config)
    ]


def _on_trust(result: CiResult) -> list[ChangeGroup]:
    """What rests on someone's word, starting with the reds that this run could not repeat."""
    if not result.changes:
        return []
    groups = comparison.on_trust(result.changes)
    unreproduced = [
        ChangeLine(f"{each.test} verifies {each.unit}", each.why, location=each.location)
        for each in result.unreproduced
    ]
    if unreproduced:
        groups.insert(0, ChangeGroup("Evidence that was not reproduced", "yellow", unreproduced))
    return groups


def _other_changes(result: CiResult) -> list[ChangeGroup]:
    if not result.changes:
        return []
    return [
        *comparison.requirements_and_proofs(result.changes),
        *comparison.merge_conflicts(result.changes),
    ]


def _reproduced(result: CiResult) -> Iterator[str]:
    if result.reproduced:
        yield f"This run reproduced {counted(result.reproduced, 'validation')} against the base."


def _annotations(result: CiResult, config: str) -> Iterator[_Annotation]:
    problems: list[Problem] = [*result.status.relations, *result.status.findings]
    for problem in problems:
        if problem.fails:
            place = in_repository(place_of(problem), config)
            yield _Annotation("error", title_of(problem), plain(annotation_text(problem)), place)
    for group in _on_trust(result):
        for line in group.lines:
            message = plain("; ".join([f"{line.subject}: {line.remark}", *line.details]))
            yield _Annotation("warning", group.title, message, in_repository(line.location, config))


def _escape_message(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _escape_property(text: str) -> str:
    return _escape_message(text).replace(":", "%3A").replace(",", "%2C")
