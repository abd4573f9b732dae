"""Remembers what `prove` asked, so that a status names the answer rather than `prove` again.

It changes only advice, and only while the files and the commit are as `prove` saw them.
"""

from contextlib import suppress
from hashlib import sha256

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from surfex.git import pins
from surfex.model.commands import PROVE
from surfex.model.status import Finding, Relation, Status
from surfex.workspace.project_snapshot import ProjectSnapshot

_FILE = "asked"


class KnownAnswer(Struct, array_like=True):
    source: str
    unit: str | None  # none for a test that failed
    why: str
    fix: str


class _Asked(Struct):
    paths: list[str]
    digest: bytes
    advice: list[KnownAnswer]
    exhausted_at: list[str] | None  # the pins with which `prove` had nothing more to record


def remember(snapshot: ProjectSnapshot, advice: list[KnownAnswer], is_whole: bool) -> None:
    """`is_whole` says that `prove` went through every unit, and so has nothing more to give."""
    file, workspace = snapshot.workspace.data / _FILE, snapshot.workspace
    with suppress(OSError):
        paths = sorted(path for path in snapshot.contents.seen if not path.startswith(".surfex/"))
        exhausted = sorted(pins.staged(workspace.repo, workspace.prefix)) if is_whole else None
        asked = _Asked(paths, _digest(snapshot, paths), advice, exhausted)
        file.write_bytes(msgspec.msgpack.encode(asked))


def forget(snapshot: ProjectSnapshot) -> None:
    with suppress(OSError):
        (snapshot.workspace.data / _FILE).unlink()


def with_answers(snapshot: ProjectSnapshot, status: Status) -> Status:
    try:
        asked = msgspec.msgpack.decode((snapshot.workspace.data / _FILE).read_bytes(), type=_Asked)
    except (OSError, msgspec.DecodeError):
        return status
    if asked.digest != _digest(snapshot, asked.paths):
        return status
    by_pair = {(each.source, each.unit): each for each in asked.advice}
    is_unanswered = asked.exhausted_at == sorted(snapshot.pins)
    if is_unanswered:  # later, a test's other problems could point to an answer already given
        by_pair |= {(each.source, None): each for each in reversed(asked.advice)}
    problems: list[Relation | Finding] = [*status.relations, *status.findings]
    found = [_advice_for(problem, by_pair) for problem in problems]
    if not any(found):
        if not is_unanswered:
            return status
        # A question can be about a relation that does not fail itself. The rest waits for it.
        first = next(iter(asked.advice), None)
        found = [first if each.fails and each.fix == PROVE else None for each in problems]
    advised = [_advised(*each) for each in zip(problems, found, strict=True)]
    relations = [each for each in advised if isinstance(each, Relation)]
    return replace(status, relations=relations, findings=advised[len(relations) :])


def _advice_for(
    problem: Relation | Finding, by_pair: dict[tuple[str, str | None], KnownAnswer]
) -> KnownAnswer | None:
    if problem.fix != PROVE or not problem.fails:
        return None
    if isinstance(problem, Finding):
        return by_pair.get((problem.id, problem.other)) or by_pair.get((problem.id, None))
    source, unit = problem.ends[0].id, problem.ends[1].id
    failed = by_pair.get((source, None)) if problem.type == "verifies" else None
    return by_pair.get((source, unit)) or (failed if failed and not failed.unit else None)


def _advised(problem: Relation | Finding, advice: KnownAnswer | None) -> Relation | Finding:
    if advice:
        return replace(problem, message=f"{problem.message}; {advice.why}", fix=advice.fix)
    # What is left waits for those answers, and `prove` has nothing to add before them.
    return replace(problem, fix=None) if problem.fix == PROVE and problem.fails else problem


def _digest(snapshot: ProjectSnapshot, paths: list[str]) -> bytes:
    """With every path, since a new file can matter, and the commits, which bring their own log."""
    repo = snapshot.workspace.repo
    commits = (repo.head() or "", *repo.merge_heads())
    blobs = [snapshot.contents.get(path, "") for path in paths]
    names = sorted(path for path in snapshot.contents if not path.startswith(".surfex/"))
    text = "\0".join((*commits, *blobs, *names))
    return sha256(text.encode(errors="surrogateescape")).digest()
