import click

from surfex.cli import options
from surfex.project import Project
from surfex.report.json import json_text
from surfex.report.listings import history_text


@click.command()
@click.argument("id", shell_complete=options.ids())
@options.formats()
@click.pass_obj
def command(project: Project, id: str, format: str) -> None:
    """Show every entry about an item, even one that is gone.

    \b
    Example:
      git surfex history spec.md#limits
    """
    events = project.history(id)
    click.echo(json_text(events) if format == "json" else history_text(events))
