import click

from surfex.cli import options
from surfex.project import Project


@click.command()
@click.argument("unit", shell_complete=options.ids("spec"))
@click.option("--needs-update", is_flag=True, help="The unit's text is wrong.")
@click.option("--withdraw", is_flag=True, help="The mark was unfounded.")
@click.option("--pick", metavar="ID", help="Which mark to withdraw, if the unit has several.")
@options.note
@click.pass_obj
def command(
    project: Project,
    unit: str,
    needs_update: bool,
    withdraw: bool,
    pick: str | None,
    note: str | None,
) -> None:
    """Say that the spec itself is wrong. Rewriting the unit resolves the mark.

    \b
    Example:
      git surfex mark spec.md#totals --needs-update --note "totals ignore discounts"
    """
    if withdraw:
        result = project.record.withdraw_mark(unit, note, pick)
    elif needs_update and not pick:
        result = project.record.mark(unit, note)
    else:
        raise click.UsageError("give --needs-update, or --withdraw [--pick ID]")
    options.show_recorded(result)
