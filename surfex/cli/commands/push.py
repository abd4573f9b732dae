import click

from surfex.project import Project
from surfex.report.sharing import exchange_text


@click.command()
@click.argument("remote", required=False)
@click.argument("revisions", metavar="[REV]...", nargs=-1)
@click.pass_obj
def command(project: Project, remote: str | None, revisions: tuple[str, ...]) -> None:
    """Publish the recordings and git notes of some commits.

    The pre-push hook does this with every `git push`. By hand it publishes those of each REV (by
    default HEAD), and restores any that the remote's own commits lack. Other branches' work stays
    here. REMOTE is a name or a URL.

    \b
    Examples:
      git surfex push
      git surfex push upstream main
    """
    click.echo(exchange_text(project.sharing.push(remote, revisions), "published"))
