import click

from surfex.cli import options
from surfex.model.entries import RelationType
from surfex.project import Project


@click.command()
@click.argument("sources", metavar="FROM...", nargs=-1, required=True, shell_complete=options.ids())
@click.argument("target", metavar="TO", shell_complete=options.ids())
@options.relation_type()
@options.note
@click.pass_obj
def command(
    project: Project, sources: tuple[str, ...], target: str, type: RelationType, note: str | None
) -> None:
    """End a relation, so that it is never proposed again.

    \b
    Example:
      git surfex retire wren.send spec.md#intro --type implements --note "only mentioned"
    """
    options.show_recorded(project.record.retire(sources, target, type, note))
