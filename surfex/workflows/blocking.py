"""Which failures of a status block a commit, and which are only warned of."""

from msgspec.structs import replace

from surfex.model.commands import PROVE
from surfex.model.errors import SurfexError
from surfex.model.status import Checks, Finding, Relation, Status
from surfex.workflows.status import check
from surfex.workspace.project_snapshot import ProjectSnapshot


def split_blocking(
    snapshot: ProjectSnapshot, status: Status, base: str | None = "HEAD", only_new: bool = False
) -> tuple[Status, Status]:
    """The failures that block, and those that do not because `base` had them already."""
    from surfex.engine.status import identity, only, problems

    status = _with_runnable_tests_due(snapshot, status)
    everything = only_new or snapshot.config.hooks.block == "new"
    inheritable = {identity(each) for each in problems(status) if _is_inheritable(each, everything)}
    if inheritable:
        inheritable &= _problems_at(snapshot, base) if base else set()
    blocking = only(status, lambda each: each.fails and identity(each) not in inheritable)
    return blocking, only(status, lambda each: each.fails and identity(each) in inheritable)


def may_block(status: Status) -> bool:
    """A status passes over a due test that has a skip condition, but a hook may not."""
    return not status.ok or any(each.flag == "unchecked" for each in status.findings)


def _is_inheritable(problem: Relation | Finding, everything: bool) -> bool:
    """By default, only a failure that a change to the code alone causes, as in a bot's commit."""
    if not problem.fails:
        return False
    if isinstance(problem, Finding):
        return everything or problem.flag == "due"
    if problem.state == "conflicted":
        return False
    changed = {end.kind for end in problem.ends if end.changed}
    return everything or (problem.type in ("implements", "tests") and changed == {"code"})


def _problems_at(snapshot: ProjectSnapshot, base: str) -> set[tuple[object, ...]]:
    """Nothing is inherited from a commit that cannot be judged."""
    from surfex.engine.status import identity, problems

    try:
        head = check(snapshot.workspace.at(base), Checks())
    except SurfexError:
        return set()
    due = [_as_due(each) for each in head.findings if each.flag == "unchecked"]
    return {identity(each) for each in (*problems(head), *due)}


def _with_runnable_tests_due(snapshot: ProjectSnapshot, status: Status) -> Status:
    """A test with a skip condition is let off only where this machine has skipped it."""
    if not any(each.flag == "unchecked" for each in status.findings):
        return status
    from surfex.engine.evidence import Evidence
    from surfex.engine.footprints import is_ci_only
    from surfex.workflows.runs import gather

    evidence, findings = Evidence(snapshot.scan, gather(snapshot)), []
    for finding in status.findings:
        test = snapshot.scan.tests.get(finding.id) if finding.flag == "unchecked" else None
        runs_here = (
            test
            and not is_ci_only(test, snapshot.config.ci_only)
            and not evidence.was_skipped(test)
        )
        findings.append(_as_due(finding) if runs_here else finding)
    findings.sort(key=lambda finding: (not finding.fails, finding.flag))
    return replace(status, findings=findings)


def _as_due(unchecked: Finding) -> Finding:
    message = f"{unchecked.message}, but it has not been skipped on this machine, so it must run"
    return replace(unchecked, flag="due", fails=True, message=message, fix=PROVE)
