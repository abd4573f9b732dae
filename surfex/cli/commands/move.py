import click

from surfex.cli import options
from surfex.project import Project


@click.command()
@click.argument("old")
@click.argument("new", shell_complete=options.ids())
@options.note
@options.everything
@click.pass_obj
def command(project: Project, old: str, new: str, note: str | None, everything: bool) -> None:
    """Move the relations of a renamed item to its new id.

    A move keeps the recorded versions. For renamed code, a note and a green run also carry
    the tests that changed only by using the new name.

    \b
    Examples:
      git surfex move 'spec.md#Messaging/Limits' spec.md#limits
      pytest && git surfex move wren.send wren.post --note "renamed only"
    """
    options.show_recorded(project.record.move(old, new, note), everything=everything)
