"""What each hook does. The scripts only call this."""

from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from surfex.git import committing, history, log, staging
from surfex.git.repo import Repo
from surfex.model.errors import SurfexError
from surfex.model.status import Checks, Status
from surfex.model.team import HookVerdict
from surfex.workflows.blocking import may_block, split_blocking
from surfex.workflows.pre_commit import failures, judge_commit
from surfex.workflows.status import check
from surfex.workspace.project_snapshot import ProjectSnapshot
from surfex.workspace.workspace import Workspace


class GitHooks:
    """Each hook covers every project in the repository, and is silent when all is well."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def _repo(self) -> Repo:
        return Repo.discover(self._folder)

    def pre_commit(self) -> list[HookVerdict]:
        """Judge exactly what is being committed, and add to it what the stored runs justify."""
        staging.delete_leftovers(self._repo)
        if left_out := committing.pins_left_out(self._repo):
            return [HookVerdict("", left_out=left_out)]
        return [judge_commit(workspace) for workspace in Workspace.every(self._repo)]

    def post_commit(self) -> list[HookVerdict]:
        """Write the note. After a merge finished by hand or a cherry-pick, do post-merge's work."""
        from surfex.git import notes

        staging.delete_leftovers(self._repo)
        if self._repo.is_rebasing():
            return []  # post-rewrite does the work once, when the rebase is over
        head = self._repo.commit("HEAD")
        parents = history.parents(self._repo, head)
        if len(parents) > 1 or self._repo.replayed():
            return self._after_joining(parents[:1])
        notes.write_missing(self._repo, [head])
        return []

    def post_merge(self) -> list[HookVerdict]:
        """Fetch what is missing, write the notes, and find what the merge left failing."""
        return self._after_joining(["ORIG_HEAD"])

    def post_rewrite(self, cause: str, rewritten: str) -> list[HookVerdict]:
        """After a rebase, as after a merge. An amend has been through post-commit already."""
        if cause != "rebase":
            return []
        return self._after_joining([line.partition(" ")[0] for line in rewritten.splitlines()])

    def pre_push_input(self) -> str:
        """The lines that git gave pre-push, for a hook manager that does not pass them on."""
        from surfex.git import push_hook

        return push_hook.hook_input(self._repo)

    def pre_push(self, remote: str, url: str, lines: str) -> list[HookVerdict]:
        """Judge each pushed tip whose own config says `hooks.block = "push"`."""
        from surfex.git import push_hook
        from surfex.git.remotes import Remote
        from surfex.workflows.sharing import configs_at

        updates = push_hook.updates(lines)
        known = [*Remote.at(self._repo, remote, url).tracked().values()]
        known += [update.remote_id for update in updates]
        verdicts = []
        for tip, update in push_hook.tips(self._repo, updates).items():
            configs = configs_at(self._repo, tip)
            gated = [workspace for workspace, config in configs if config.hooks.block == "push"]
            if gated and history.commits(self._repo, [tip], known):  # not a tag of an old commit
                base = history.last_known(self._repo, tip, known)
                judged = (_judge_tip(workspace.at(tip), base) for workspace in gated)
                verdicts += [replace(verdict, pushed=update.remote_ref) for verdict in judged]
        return verdicts

    def _after_joining(self, earlier: list[str]) -> list[HookVerdict]:
        """After a merge, a rebase or a cherry-pick. `earlier` commits have their notes already."""
        from surfex.git import notes

        verdicts = [_judge_merge(workspace) for workspace in Workspace.every(self._repo)]
        notes.catch_up(self._repo, earlier)
        return verdicts


def _judge_tip(snapshot: ProjectSnapshot, base: str | None) -> HookVerdict:
    """`base` is the tip's newest ancestor that the remote has. Its failures may be inherited."""
    status = check(snapshot, Checks())
    blocking = split_blocking(snapshot, status, base)[0] if may_block(status) else status
    return HookVerdict(snapshot.workspace.prefix, None if blocking.ok else blocking)


def _judge_merge(workspace: Workspace) -> HookVerdict:
    try:
        status = failures(_fetched_status(workspace))
    except SurfexError as error:
        return HookVerdict(workspace.prefix, error=str(error))
    unsettled = [each for each in status.relations if each.state in ("conflicted", "dangling")]
    due = [each for each in status.findings if each.flag == "due"]
    shown = replace(status, relations=unsettled, findings=due)
    return HookVerdict(workspace.prefix, shown if unsettled or due else None)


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
