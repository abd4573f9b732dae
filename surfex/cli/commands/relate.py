import click

from surfex.cli import options
from surfex.model.entries import RelationType
from surfex.project import Project


@click.command()
@click.argument("source", metavar="FROM", shell_complete=options.ids())
@click.argument("target", metavar="TO", shell_complete=options.ids())
@options.relation_type()
@click.option("--planned", is_flag=True, help="One of the ends does not exist yet.")
@options.note
@click.pass_obj
def command(
    project: Project, source: str, target: str, type: RelationType, planned: bool, note: str | None
) -> None:
    """Relate two items by hand. An `implements` or `verifies` stays proposed until validated.

    \b
    Example:
      git surfex relate --planned spec.md#sending wren.send --type implements
    """
    options.show_recorded(project.record.relate(source, target, type, note, planned))
