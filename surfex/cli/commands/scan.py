import click

from surfex.cli import options
from surfex.project import Project
from surfex.report.json import item_records, json_text
from surfex.report.listings import items_text


@click.command()
@options.formats()
@click.pass_obj
def command(project: Project, format: str) -> None:
    """List every spec unit, definition, test and class, with its version.

    \b
    Example:
      git surfex scan --format json
    """
    items = project.scan()
    click.echo(json_text(item_records(items)) if format == "json" else items_text(items))
