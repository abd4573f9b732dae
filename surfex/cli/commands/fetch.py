import click

from surfex.project import Project
from surfex.report.sharing import exchange_text


@click.command()
@click.argument("remote", required=False)
@click.pass_obj
def command(project: Project, remote: str | None) -> None:
    """Add a remote's recordings and git notes to this clone.

    REMOTE is a name or a URL. Without it, the branch's remote is asked, and then the others while
    a pinned recording is missing. Nothing here is replaced, and no key is needed.

    \b
    Examples:
      git surfex fetch
      git surfex fetch https://example.invalid/fork/wren.git
    """
    click.echo(exchange_text(project.sharing.fetch(remote), "fetched"))
