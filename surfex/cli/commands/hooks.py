import os
import sys
from collections.abc import Iterable

import click

from surfex.cli import fast_path
from surfex.cli.console import say
from surfex.project import Project
from surfex.report.hooks import commit_text, merge_text
from surfex.report.setup import step_text
from surfex.report.sharing import exchange_text


@click.group()
def command() -> None:
    """Install, remove or run the git hooks.

    \b
    Examples:
      git surfex hooks install
      git surfex hooks run pre-commit
    """


@command.command()
@click.pass_obj
def install(project: Project) -> None:
    """Install the hooks beside any that are there."""
    click.echo("\n".join(map(step_text, project.setup.install_hooks())))


@command.command()
@click.pass_obj
def uninstall(project: Project) -> None:
    """Remove the hooks, and put back those that they displaced."""
    click.echo("\n".join(map(step_text, project.setup.uninstall_hooks())))


@command.group()
def run() -> None:
    """Do one hook's work, with git's arguments and input. The scripts call this."""


@run.command("pre-commit")
@click.pass_obj
def pre_commit(project: Project) -> None:
    """Record what the test runs justify, and block a commit whose status still fails."""
    fast_path.pre_commit(project)


@run.command("post-commit")
@click.pass_obj
def post_commit(project: Project) -> None:
    """Write the commit's git note; after a merge, do post-merge's work."""
    fast_path.post_commit(project)


@run.command("post-merge")
@click.argument("squashed", required=False, expose_value=False)
@click.pass_obj
def post_merge(project: Project) -> None:
    """Fetch missing recordings, and report conflicted and dangling relations."""
    _say(map(merge_text, project.hooks.post_merge()))


@run.command("post-rewrite")
@click.argument("cause", envvar="PRE_COMMIT_REWRITE_COMMAND")
@click.pass_obj
def post_rewrite(project: Project, cause: str) -> None:
    """After a rebase, do post-merge's work."""
    _say(map(merge_text, project.hooks.post_rewrite(cause, _input())))


@run.command("pre-push")
@click.argument("remote", envvar="PRE_COMMIT_REMOTE_NAME")
@click.argument("url", envvar="PRE_COMMIT_REMOTE_URL")
@click.option("--ask-git", is_flag=True, help="Find the pushed refs without git's input.")
@click.pass_obj
def pre_push(project: Project, remote: str, url: str, ask_git: bool) -> None:
    """Publish the recordings and git notes of the commits being pushed."""
    lines = project.hooks.pre_push_input() if ask_git else _input()
    verdicts = project.hooks.pre_push(remote, url, lines)
    _say(map(commit_text, verdicts))
    if any(verdict.blocks for verdict in verdicts):
        raise SystemExit(1)
    exchange = project.sharing.before_push(remote, url, lines)
    news = (each.recordings or each.notes or each.notes_refused for each in exchange.transfers)
    if exchange.missing or any(news):
        _say([f"surfex: {exchange_text(exchange, 'published')}"])


def _input() -> str:
    return os.fsdecode(sys.stdin.buffer.read())


def _say(texts: Iterable[str]) -> None:
    for text in texts:
        say(text, err=True)
