"""`ci`: fetches the log, runs the tests, and judges a change against its base."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from surfex.engine.evidence import Evidence
from surfex.engine.status import SCHEMA
from surfex.git import base_fetch, log, pins, remotes, reverts
from surfex.git.repo import branch_name
from surfex.git.snapshots import PINS
from surfex.model.audit import Removed
from surfex.model.ci import CiResult, Forge
from surfex.model.commands import command
from surfex.model.errors import SurfexError
from surfex.model.runs import Job
from surfex.model.status import Checks, Finding, Status
from surfex.model.trials import ShowProgress
from surfex.runs.launch import run_tests
from surfex.workflows import forges
from surfex.workflows.change_check import ALLOW_LOOSER, Base, ChangeCheck
from surfex.workflows.log import removed_since
from surfex.workflows.runs import exported
from surfex.workflows.sharing import Sharing
from surfex.workflows.status import check
from surfex.workspace.project_snapshot import ProjectSnapshot
from surfex.workspace.workspace import Workspace


def check_change(
    workspace: Workspace,
    base: str | None,
    partial: bool,
    merge: Sequence[Path],
    allow_looser: bool,
    progress: ShowProgress | None,
) -> CiResult:
    forge = forges.detect(os.environ)
    found = _find_base(workspace, forge, base)
    _fetch_log(workspace, forge)
    jobs = [exported(file) for file in merge]
    with workspace.with_empty_caches() as fresh:  # an earlier job may have left a forged cache
        return _judge(fresh, forge, found, partial, jobs, allow_looser, progress)


def _judge(
    workspace: Workspace,
    forge: Forge,
    found: Base | None,
    partial: bool,
    jobs: list[Job],
    allow_looser: bool,
    progress: ShowProgress | None,
) -> CiResult:
    snapshot = workspace.worktree()
    before = _base_snapshot(workspace, found) if found else None
    view = (
        snapshot.ledger.recordings
    )  # from an empty cache, this checks all that `log --verify` does
    log.require_kept(workspace.repo, snapshot.pins)
    failures: list[Finding] = []
    if not jobs:
        job, failures = _run_tests(snapshot, quiet=progress is None)
        jobs.append(job)
    checks = Checks(evidence=True, partial=partial)
    if not (found and before):
        status = _with_findings(check(snapshot, checks, jobs), failures)
        return CiResult(SCHEMA, status.ok, status, None, 0, [], forge.name)

    change = ChangeCheck(snapshot, before, found, checks, jobs)
    unreproduced = change.reproduce(progress or (lambda step: None))
    status = change.status()
    removed = list(removed_since(workspace, found.fork, view))
    is_revert = bool(removed) and _is_revert(snapshot, found, forge)
    looser = [*change.looser(status), *(_removed(each, is_revert) for each in removed)]
    if allow_looser:
        looser = [replace(finding, fails=False, fix=None) for finding in looser]
    status = _with_findings(status, [*failures, *looser, *change.newcomers()])
    changes = change.comparison(status.ok)
    return CiResult(SCHEMA, status.ok, status, changes, change.reproduced, unreproduced, forge.name)


def _base_snapshot(workspace: Workspace, base: Base) -> ProjectSnapshot:
    """Its log is verified first and cached, so that the change's view only has to extend it."""
    before = workspace.at(base.fork)
    before.cache = workspace.cache
    with suppress(SurfexError):  # it is met again, and reported, when the two are compared
        before.ledger  # noqa: B018
    return before


def _is_revert(snapshot: ProjectSnapshot, base: Base, forge: Forge) -> bool:
    """Whether every pin that the change removes goes with all the rest of its commit.

    A mark says that a text is wrong, which a revert of some other edit does not settle.
    """
    repo, prefix = snapshot.workspace.repo, snapshot.workspace.prefix
    in_view = snapshot.ledger.recordings.keys()
    dropped = pins.at(repo, base.fork, prefix) - in_view
    with suppress(SurfexError):  # a recording that cannot be read may hold anything
        entries = [entry for each in log.read(repo, dropped, in_view) for entry in each.entries]
        if all(entry.op != "mark" for entry in entries):
            paths = [prefix + PINS + pin for pin in dropped]
            return reverts.are_reverted(repo, base.fork, paths, forge.upstream)
    return False


def _removed(recording: Removed, is_revert: bool) -> Finding:
    summary = recording.summary or "unread"
    if is_revert:
        message = f"the change reverts the commit that added this recording: {summary}"
        return Finding("removed", recording.id, False, message, None, None)
    message = f"the base has this recording, and the change drops it: {summary}"
    return Finding("removed", recording.id, True, message, ALLOW_LOOSER, None)


def _find_base(workspace: Workspace, forge: Forge, given: str | None) -> Base | None:
    repo = workspace.repo
    if given is not None:
        target = base_fetch.named(repo, given)
        return Base(given, target, base_fetch.fork_point(repo, target, forge.upstream))
    remote = forge.upstream or base_fetch.usual_remote(repo)
    ref = forge.base or (remote and forge.has_base and base_fetch.default_branch(repo, remote))
    if not ref:
        return None
    if not remote:
        raise SurfexError(f"this clone has no remote to fetch {ref} from: give --base")
    target = base_fetch.fetched(repo, remote, ref)
    fork = base_fetch.fork_point(repo, target, forge.upstream)
    is_merged = fork == repo.head()
    return None if is_merged else Base(branch_name(ref), target, fork)


def _fetch_log(workspace: Workspace, forge: Forge) -> None:
    """A remote that can't be read, such as a private fork, matters only if something is missing."""
    repo, errors = workspace.repo, []

    def fetch(source: str | None) -> None:
        try:
            Sharing(workspace.root).fetch(source)
        except SurfexError as error:
            errors.append(error)

    if remotes.names(repo):
        fetch(None)
    if forge.upstream:
        fetch(forge.upstream)
    if forge.fork and remotes.missing(repo):
        fetch(forge.fork)
    if errors and remotes.missing(repo):
        raise errors[-1]


def _run_tests(snapshot: ProjectSnapshot, quiet: bool) -> tuple[Job, list[Finding]]:
    """`ci` takes the place of the project's own test step, so any failure there fails it."""
    runs = [run_tests(snapshot, None, quiet=quiet)] if snapshot.tree.selection.tests else []
    if not snapshot.scan.tests:
        return [], []
    # pytest runs its deviations with the rest. Other runners skip them unless asked.
    tests = snapshot.scan.tests.values()
    if skipped := [test.id for test in tests if test.deviation is not None and not test.observed]:
        runs.append(run_tests(snapshot, skipped, quiet=quiet, deviations=True))
    job = [run for finished in runs for run in finished.runs]
    if runs[0].passed:
        return job, []
    evidence = Evidence(snapshot.scan, [job])
    failing = [t for t in tests if t.deviation is None and evidence.latest_result(t).failing]
    findings = [
        Finding(
            "failed",
            test.id,
            True,
            f"it {evidence.why_not_green(test)}",
            command("test"),
            test.location,
        )
        for test in failing
    ]
    why = runs[0].void or "the runner ended with a failure outside any test"
    return job, findings or [Finding("failed", "the tests", True, why, command("test"), None)]


def _with_findings(status: Status, findings: list[Finding]) -> Status:
    known = {(finding.flag, finding.id) for finding in status.findings}
    findings = [*status.findings, *(f for f in findings if (f.flag, f.id) not in known)]
    findings.sort(key=lambda finding: (not finding.fails, finding.flag))
    return replace(status, ok=status.ok and not any(f.fails for f in findings), findings=findings)
