"""Fetching and publishing the log, for every project in a repository."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from surfex.git import notes, publishing, pushing, remotes
from surfex.git.remotes import Remote
from surfex.git.repo import Repo
from surfex.model.errors import SurfexError
from surfex.model.team import Exchange
from surfex.workspace.project_snapshot import ProjectSnapshot
from surfex.workspace.workspace import Workspace


class Sharing:
    def __init__(self, folder: Path) -> None:
        self._repo = Repo.discover(folder)

    def fetch(self, remote: str | None = None) -> Exchange:
        """Add a remote's recordings and notes to this clone's."""
        exchange = remotes.fetch(self._repo, remote)
        notes.catch_up(self._repo)
        return exchange

    def push(self, remote: str | None = None, revisions: Sequence[str] = ()) -> Exchange:
        """Publish what these commits (by default HEAD) and the remote's own commits pin."""
        tips = [self._repo.commit(revision) for revision in revisions or ["HEAD"]]
        as_branches = shares_as_branches(self._repo, tips)
        targets = [
            replace(target, as_branches=as_branches)
            for target in remotes.push_targets(self._repo, remote)
        ]
        exchanges = [publishing.publish_all(target, tips) for target in targets]
        notes.catch_up(self._repo)
        transfers = [transfer for each in exchanges for transfer in each.transfers]
        return Exchange(transfers, sorted({id for each in exchanges for id in each.missing}))

    def before_push(self, remote: str, url: str, lines: str) -> Exchange:
        """The pre-push hook: publish what the commits that git is about to push pin."""
        updates = pushing.updates(lines)
        for update in updates:
            if update.carries_the_log:
                raise SurfexError(_refusal(update.remote_ref))
        tips = pushing.tips(self._repo, updates)
        if not tips or pushing.is_dry_run():
            return Exchange([])
        as_branches = shares_as_branches(self._repo, tips)
        target = replace(Remote.at(self._repo, remote, url), as_branches=as_branches)
        return publishing.publish_pushed(target, tips, [update.remote_id for update in updates])


def projects_at(repo: Repo, commit: str | None) -> list[ProjectSnapshot]:
    """Those in a commit, or else in the index, whose config can be read."""
    states = []
    with suppress(SurfexError):  # the commit hook and `status` report a bad config
        for workspace in Workspace.every(repo, commit):
            with suppress(SurfexError):
                state = workspace.at(commit) if commit else workspace.worktree()
                if state.is_project:
                    states.append(state)
    return states


def shares_as_branches(repo: Repo, commits: Iterable[str] = ()) -> bool:
    """All projects share one log, so it is enough that one says so, here or in these commits."""
    states = (state for commit in (None, *commits) for state in projects_at(repo, commit))
    return any(state.config.share == "branches" for state in states)


def _refusal(ref: str) -> str:
    return (
        f"this push would set or delete {ref} as it stands here, which can publish the work of "
        "unpushed branches, or a rewritten log, or lose a teammate's work. Push only your own "
        "branches and tags: their recordings go with them, or by `git surfex push`"
    )
