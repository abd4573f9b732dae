"""Adds to the commit being made what the test runs justify, or else leaves its pins alone."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from surfex.engine.evidence import Evidence
from surfex.git import identity, pins, signers, staging
from surfex.model.commands import command
from surfex.model.errors import SurfexError
from surfex.model.runs import Job
from surfex.model.status import Checks, Status
from surfex.model.team import HookVerdict
from surfex.report.recorded import steps_in_brief
from surfex.workflows.runs import gather
from surfex.workflows.status import check
from surfex.workspace.judging import judge_unsigned
from surfex.workspace.project_snapshot import ProjectSnapshot

VerdictOn = Callable[[ProjectSnapshot, Status], HookVerdict]
LazyVerdict = Callable[[], HookVerdict]  # gives the verdict on the commit with nothing added


def record_into_commit(
    snapshot: ProjectSnapshot, before: LazyVerdict, verdict_on: VerdictOn, has_new_runs: bool
) -> HookVerdict:
    """Record what the runs justify, and judge the commit. Recording never makes it worse."""
    repo, jobs = snapshot.workspace.repo, gather(snapshot)
    if not has_new_runs and _awaits_a_run(snapshot, before(), jobs):
        verdict = before()
    else:
        verdict = _with_runs_recorded(snapshot, jobs, before, verdict_on)
    if verdict.blocks and not verdict.why_not_recorded and repo.is_switched_on("surfex.prove"):
        verdict = _proved(snapshot, verdict, verdict_on)
    return verdict if not verdict.blocks or before().blocks else before()


def _with_runs_recorded(
    snapshot: ProjectSnapshot, jobs: Sequence[Job], before: LazyVerdict, verdict_on: VerdictOn
) -> HookVerdict:
    from surfex.workflows.recording import append
    from surfex.workflows.run_recording import last_run, record_runs_for_commit

    workspace = snapshot.workspace
    with snapshot.recorder(identity.stamp(workspace.repo), only_tests=last_run(jobs)) as recorder:
        record_runs_for_commit(snapshot, recorder, jobs)
    if not recorder.entries:
        return before()
    # Judged before it is signed, so that a commit which stays blocked costs no prompt.
    expected = verdict_on(snapshot, judge_unsigned(snapshot, recorder))
    if expected.blocks:
        return expected
    if objection := _objection_to_key(snapshot):
        return replace(before(), why_not_recorded=objection, repair=command("init"))
    with pins.lock(workspace.repo):
        try:
            append(workspace, recorder, "commit")
        except SurfexError as error:
            why = f"{error}\nIf signing needs a prompt, record from a terminal, then commit again."
            return replace(before(), why_not_recorded=why, repair=command("prove"))
        return _judged_or_undone(snapshot, verdict_on, steps_in_brief(recorder.result))


def _awaits_a_run(snapshot: ProjectSnapshot, verdict: HookVerdict, jobs: Sequence[Job]) -> bool:
    """Whether a due test has no run on this code, so that no recording can unblock the commit."""
    findings = verdict.status.findings if verdict.status else []
    due = [finding.id for finding in findings if finding.flag == "due"]
    if not due:
        return False
    evidence = Evidence(snapshot.scan, jobs)
    return not all(evidence.latest_result(snapshot.scan.tests[id]).fresh for id in due)


def _proved(snapshot: ProjectSnapshot, before: HookVerdict, verdict_on: VerdictOn) -> HookVerdict:
    """`prove` works on the worktree, so what it records is kept only if it fits what is staged."""
    from surfex.workflows.prove import prove

    try:
        proved = prove(snapshot.workspace)
    except BaseException:
        _restore_pins(snapshot)
        raise
    verdict = _judged_or_undone(snapshot, verdict_on, "what `prove` showed")
    if verdict.blocks:  # the runs that it stored may still justify the staged part
        staged = snapshot.workspace.staged()
        verdict = _with_runs_recorded(staged, gather(staged), lambda: before, verdict_on)
    return replace(verdict, proved=proved) if verdict.blocks and not proved.ok else verdict


def _objection_to_key(snapshot: ProjectSnapshot) -> str:
    from surfex.git.keys import signing_key

    try:
        listed = signing_key(snapshot.workspace.repo).public in snapshot.signers
    except SurfexError as error:
        return str(error)
    return "" if listed else f"your key is not in the {signers.FILE} that is being committed"


def _judged_or_undone(
    earlier: ProjectSnapshot, verdict_on: VerdictOn, recorded: str
) -> HookVerdict:
    """Judge what is now staged, from the signed log, and unstage the new pin if that blocks."""
    snapshot = earlier.with_pins_of(earlier.workspace.staged())
    verdict = verdict_on(snapshot, check(snapshot, Checks()))
    if not verdict.blocks:
        return replace(verdict, recorded=recorded)
    _restore_pins(earlier)
    return verdict


def _restore_pins(earlier: ProjectSnapshot) -> None:
    repo, prefix = earlier.workspace.repo, earlier.workspace.prefix
    staged = pins.staged(repo, prefix).difference(earlier.workspace.ignored_pins)
    if staged != earlier.pins:
        pins.replace(repo, prefix, staged - earlier.pins, earlier.pins - staged)
        staging.delete_leftovers(repo)
