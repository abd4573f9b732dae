"""What each hook does. The scripts only call this."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from surfex.git import committing, history, log
from surfex.git.repo import Repo
from surfex.git.snapshots import FOLDER
from surfex.model.config import CONFIG_FILE, PYPROJECT
from surfex.model.errors import SurfexError
from surfex.model.status import Checks, Status
from surfex.model.team import Verdict
from surfex.workflows.status import check
from surfex.workspace.root import Workspace
from surfex.workspace.state import State


class Hooks:
    """Each hook covers every project in the repository, and is silent when all is well."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def _repo(self) -> Repo:
        return Repo.discover(self._folder)

    def pre_commit(self) -> list[Verdict]:
        """Judge exactly what is being committed."""
        if left_out := committing.pins_left_out(self._repo):
            return [Verdict("", left_out=left_out)]
        return [_judge_commit(workspace) for workspace in Workspace.every(self._repo)]

    def post_commit(self) -> list[Verdict]:
        """Write the note. After a merge finished by hand or a cherry-pick, do post-merge's work."""
        from surfex.git import notes

        if self._repo.is_rebasing():
            return []  # post-rewrite sees the commits that last
        head = self._repo.commit("HEAD")
        parents = history.parents(self._repo, head)
        if len(parents) > 1 or self._repo.replayed():
            return self._after_joining(parents[:1])
        notes.write_missing(self._repo, [head])
        return []

    def post_merge(self) -> list[Verdict]:
        """Fetch what is missing, write the notes, and find what the merge has unsettled."""
        return self._after_joining(["ORIG_HEAD"])

    def post_rewrite(self, cause: str, rewritten: str) -> list[Verdict]:
        """After a rebase, as after a merge. An amend has been through post-commit already."""
        if cause != "rebase":
            return []
        return self._after_joining(line.partition(" ")[0] for line in rewritten.splitlines())

    def _after_joining(self, earlier: Iterable[str]) -> list[Verdict]:
        from surfex.git import notes

        verdicts = [_judge_merge(workspace) for workspace in Workspace.every(self._repo)]
        notes.catch_up(self._repo, earlier)
        return verdicts


def _judge_commit(workspace: Workspace) -> Verdict:
    state = workspace.staged()
    try:
        status = check(state, Checks())
    except SurfexError as error:
        raise SurfexError(f"{workspace.prefix and f'in {workspace.prefix}: '}{error}") from None
    loose = committing.loose_pins(workspace.repo, workspace.prefix, state.pins)
    verdict = Verdict(workspace.prefix, unstaged=_unstaged_sources(state), loose_pins=loose)
    blocking = status if status.ok or state.config.hooks.block == "all" else _new(workspace, status)
    if not blocking.ok:
        verdict.status = _failures(blocking)
    elif verdict.unstaged:
        _warn_of_unstaged(verdict, workspace, status)
    return verdict


def _new(workspace: Workspace, status: Status) -> Status:
    """What HEAD did not already have. A HEAD that cannot be judged excuses nothing."""
    from surfex.engine.status import beyond

    try:
        return beyond(status, check(workspace.at("HEAD"), Checks()))
    except SurfexError:
        return status


def _unstaged_sources(state: State) -> list[str]:
    paths = committing.unstaged(state.workspace.repo, state.workspace.prefix)
    if not paths:
        return []
    from surfex.scan.selection import matching

    config = state.config
    always = ["**/*.py", CONFIG_FILE, PYPROJECT, f"{FOLDER}allowed_signers"]
    globs = (always, config.sources, config.code, config.tests)
    return sorted({path for patterns in globs for path in matching(paths, patterns)})


def _warn_of_unstaged(verdict: Verdict, workspace: Workspace, committed: Status) -> None:
    from surfex.engine.status import beyond

    try:
        broken = beyond(check(workspace.worktree(), Checks()), committed)
    except SurfexError as error:
        verdict.error = str(error)
    else:
        verdict.warning = None if broken.ok else _failures(broken)


def _failures(status: Status) -> Status:
    relations = [relation for relation in status.relations if relation.fails]
    findings = [finding for finding in status.findings if finding.fails]
    return replace(status, relations=relations, findings=findings)


def _judge_merge(workspace: Workspace) -> Verdict:
    try:
        status = _failures(_fetched_status(workspace))
    except SurfexError as error:
        return Verdict(workspace.prefix, error=str(error))
    unsettled = [each for each in status.relations if each.state in ("conflicted", "dangling")]
    shown = replace(status, relations=unsettled, findings=[])
    return Verdict(workspace.prefix, shown if unsettled else None)


def _fetched_status(workspace: Workspace) -> Status:
    try:
        return check(workspace.worktree(), Checks())
    except log.MissingRecordings as missing:
        from surfex.git import remotes

        try:
            remotes.fetch(workspace.repo)
        except SurfexError as error:
            raise SurfexError(f"{missing}\n{error}") from None
        return check(workspace.worktree(), Checks())
