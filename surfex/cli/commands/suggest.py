import click

from surfex.cli import options
from surfex.project import Project


@click.command()
@options.accept
@options.note
@options.everything
@options.formats()
@click.pass_obj
def command(
    project: Project, accept: bool, note: str | None, everything: bool, format: str
) -> None:
    """Propose the relations, moves and retirements that the source implies.

    Accepting validates no code: that takes evidence or a review.

    \b
    Example:
      git surfex suggest --accept
    """
    result = project.record.suggest(accept, note)
    options.show_recorded(result, format, everything, "git surfex suggest --accept")
