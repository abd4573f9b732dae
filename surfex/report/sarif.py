"""A status as SARIF 2.1.0, which forges and editors show as annotations."""

import os
import re
from hashlib import sha256
from urllib.parse import quote

from surfex import __version__
from surfex.model.items import Location
from surfex.model.status import Finding, Relation, Status
from surfex.model.text import plain
from surfex.report.annotation import annotation_text, in_repository
from surfex.report.text import Problem, place_of, subject_of, title_of

Json = dict[str, object]

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_HELP = "`git surfex explain ID` shows what changed, and `git surfex info model` what this means."


def sarif(status: Status, config: str) -> Json:
    """`config` is the config file's path from the top of the repository."""
    relations = [each for each in status.relations if each.state not in ("current", "retired")]
    problems: list[Problem] = [*relations, *status.findings]
    problems.sort(key=lambda problem: not problem.fails)  # forges keep only so many results
    titles = {_rule_id(problem): title_of(problem) for problem in problems}
    rules = [
        {
            "id": id,
            "shortDescription": {"text": title},
            "fullDescription": {"text": f"Surfex reports `{id}` here. {_HELP}"},
            "help": {"text": _HELP},
        }
        for id, title in titles.items()
    ]
    run = {
        "tool": {"driver": {"name": "Surfex", "version": __version__, "rules": rules}},
        "results": [_result(problem, config) for problem in problems],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule_id(problem: Problem) -> str:
    return problem.state if isinstance(problem, Relation) else problem.flag


def _result(problem: Problem, config: str) -> Json:
    place, related = in_repository(place_of(problem), config), []
    for end in problem.ends if isinstance(problem, Relation) else ():
        end_place = in_repository(end.location, config)
        if end.location and end_place != place:
            related.append({**_location(end_place), "message": _message(end.id)})
    fingerprint = _fingerprint(problem)  # GitHub matches alerts by primaryLocationLineHash alone
    return {
        "ruleId": _rule_id(problem),
        "level": "error" if problem.fails else "note",
        "message": _message(annotation_text(problem)),
        "locations": [_location(place)],
        "relatedLocations": related,
        "partialFingerprints": {
            "surfex/v1": fingerprint,
            "primaryLocationLineHash": f"{fingerprint}:1",
        },
    }


def _location(place: Location) -> Json:
    artifact = {"uri": quote(os.fsencode(place.file)), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": place.line, "endLine": place.end_line}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _message(text: str) -> Json:
    """In SARIF, brackets make a link and braces a placeholder."""
    text = re.sub(r"[\[\]]", r"\\\g<0>", plain(text))
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _fingerprint(problem: Problem) -> str:
    """A problem's identity across runs. It has no line number, so edits above keep it."""
    other = problem.other if isinstance(problem, Finding) else None
    return sha256(ascii((_rule_id(problem), subject_of(problem), other)).encode()).hexdigest()[:32]
