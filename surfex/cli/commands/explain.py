import click

from surfex.cli import options
from surfex.project import Project
from surfex.report.explanation import explanation_text
from surfex.report.json import json_text


@click.command()
@click.argument("id", shell_complete=options.ids())
@options.formats()
@click.pass_obj
def command(project: Project, id: str, format: str) -> None:
    """Show an item's relations, who validated them, and what has changed since.

    Read this before you confirm or validate anything. For each changed end it prints a diff
    against the version that was recorded, and names the helper or constant behind the change.

    \b
    Example:
      git surfex explain spec.md#limits
    """
    explained = project.explain(id)
    click.echo(json_text(explained) if format == "json" else explanation_text(explained))
