"""Fetching and publishing the log, for every project in a repository."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from surfex.git import notes, publishing, push_hook, remotes
from surfex.git.disk import Disk
from surfex.git.history import file_content
from surfex.git.objects import object_id
from surfex.git.remotes import Remote
from surfex.git.repo import Repo
from surfex.model.config import CONFIG_FILE, PYPROJECT, Config, read_config
from surfex.model.errors import SurfexError
from surfex.model.team import Exchange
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
        updates = push_hook.updates(lines)
        for update in updates:
            if update.carries_the_log:
                raise SurfexError(_refusal(update.remote_ref))
        tips = push_hook.tips(self._repo, updates)
        if not tips or push_hook.is_dry_run():
            return Exchange([])
        as_branches = shares_as_branches(self._repo, tips)
        target = replace(Remote.at(self._repo, remote, url), as_branches=as_branches)
        return publishing.publish_pushed(target, tips, [update.remote_id for update in updates])


def configs_at(repo: Repo, commit: str | None) -> list[tuple[Workspace, Config]]:
    """The projects whose config can be read, in a commit or else in the worktree."""
    found = []
    with suppress(SurfexError):  # the commit hook and `status` report a bad config
        for workspace in Workspace.every(repo, commit):
            with suppress(SurfexError):
                if configured := read_config(_ConfigFiles(workspace, commit)):
                    found.append((workspace, configured[1]))
    return found


class _ConfigFiles:
    """A snapshot of only the files that can hold a config. A whole one would list every pin."""

    def __init__(self, workspace: Workspace, commit: str | None) -> None:
        disk, self._contents = Disk(workspace.root), {}
        for name in (CONFIG_FILE, PYPROJECT):
            if commit:
                content = file_content(workspace.repo, workspace.prefix + name, commit)
            else:
                content = disk.read(name) if disk.stat(name) else b""
            if content:
                self._contents[name] = content
        self.files = {name: object_id(content) for name, content in self._contents.items()}

    def read(self, path: str) -> bytes:
        return self._contents[path]


def shares_as_branches(repo: Repo, commits: Iterable[str] = ()) -> bool:
    """Whether any project says so, in the worktree or in these commits. All share one log."""
    for commit in (None, *commits):
        if any(config.share == "branches" for _, config in configs_at(repo, commit)):
            return True
    return False


def _refusal(ref: str) -> str:
    return (
        f"this push would overwrite or delete the remote's {ref}. That can publish the work of "
        "unpushed branches, or a rewritten log, or lose a teammate's work. Push only your own "
        "branches and tags: their recordings go with them, or by `git surfex push`"
    )
