"""The verdict on one project's part of a commit."""

from contextlib import suppress
from functools import cache

from msgspec.structs import replace

from surfex.git import committing
from surfex.git.snapshots import FOLDER
from surfex.model.commands import command
from surfex.model.config import CONFIG_FILE, PYPROJECT
from surfex.model.errors import SurfexError
from surfex.model.status import Checks, Status
from surfex.model.team import HookVerdict
from surfex.workflows.blocking import may_block, split_blocking
from surfex.workflows.runs_seen import has_new_runs, note_runs_seen
from surfex.workflows.status import check
from surfex.workspace.memo import copy_remembered
from surfex.workspace.project_snapshot import ProjectSnapshot
from surfex.workspace.workspace import Workspace


def judge_commit(workspace: Workspace) -> HookVerdict:
    """Pins whose recordings were never pushed are ignored, or they would block every commit."""
    workspace = workspace.without_unavailable()
    try:
        verdict = _judge_commit(workspace)
    except SurfexError as error:
        if not _blocks_at_push(workspace):
            raise SurfexError(f"{workspace.prefix and f'in {workspace.prefix}: '}{error}") from None
        verdict = HookVerdict(
            workspace.prefix, why_not_recorded=str(error), repair=command("status")
        )
    if workspace.ignored_pins:
        from surfex.git.remotes import whose

        verdict.unavailable = whose(workspace.repo, workspace.ignored_pins)
    return verdict


def _blocks_at_push(workspace: Workspace) -> bool:
    with suppress(SurfexError):
        return workspace.staged().config.hooks.block == "push"
    return False


def _judge_commit(workspace: Workspace) -> HookVerdict:
    snapshot, are_new = workspace.staged(), has_new_runs(workspace)
    staged_pins = snapshot.pins.union(workspace.ignored_pins)
    loose = committing.loose_pins(workspace.repo, workspace.prefix, staged_pins)
    # Both are put off, as neither is needed if the new runs let the commit through.
    status = cache(lambda: check(snapshot, Checks()))
    as_staged = cache(lambda: verdict_on(snapshot, status()))
    if are_new or may_block(status()):
        from surfex.workflows.commit_recording import record_into_commit

        verdict = record_into_commit(snapshot, as_staged, verdict_on, has_new_runs=are_new)
    else:
        verdict = as_staged()
    unstaged = _unstaged_sources(snapshot)
    if are_new and not (verdict.blocks or unstaged):  # or else the next commit may use them
        note_runs_seen(workspace)
    if not verdict.blocks:  # the next commit's hook will ask for this status, as that of HEAD
        copy_remembered("status", workspace.cache, workspace.past_cache)
    verdict.unstaged, verdict.loose_pins = unstaged, loose
    if unstaged and not verdict.blocks and snapshot.config.hooks.block != "push":
        committed = check(workspace.staged(), Checks()) if verdict.recorded else status()
        _warn_of_unstaged(verdict, workspace, committed)
    return verdict


def verdict_on(snapshot: ProjectSnapshot, status: Status) -> HookVerdict:
    """Which of a status's failures block a commit."""
    if not may_block(status) or snapshot.config.hooks.block == "push":
        return HookVerdict(snapshot.workspace.prefix)
    # Without a teammate's recording, much fails that is none of this commit's doing.
    only_new = bool(snapshot.workspace.ignored_pins)
    blocking, inherited = split_blocking(snapshot, status, only_new=only_new)
    is_expected = only_new or snapshot.config.hooks.block == "new"
    return HookVerdict(
        snapshot.workspace.prefix,
        status=None if blocking.ok else blocking,
        inherited=None if inherited.ok or is_expected else inherited,
    )


def failures(status: Status) -> Status:
    relations = [relation for relation in status.relations if relation.fails]
    findings = [finding for finding in status.findings if finding.fails]
    return replace(status, relations=relations, findings=findings)


def _unstaged_sources(snapshot: ProjectSnapshot) -> list[str]:
    paths = committing.unstaged(snapshot.workspace.repo, snapshot.workspace.prefix)
    if not paths:
        return []
    from surfex.scan.selection import matching

    config = snapshot.config
    always = ["**/*.py", CONFIG_FILE, PYPROJECT, f"{FOLDER}allowed_signers"]
    globs = (always, config.sources, config.code, config.tests)
    matched = {path for patterns in globs for path in matching(paths, patterns)}
    return sorted(matched | snapshot.contents.seen.intersection(paths))


def _warn_of_unstaged(verdict: HookVerdict, workspace: Workspace, committed: Status) -> None:
    from surfex.engine.status import beyond

    try:
        broken = beyond(check(workspace.worktree(), Checks()), committed)
    except SurfexError as error:
        verdict.error = str(error)
    else:
        verdict.warning = None if broken.ok else failures(broken)
