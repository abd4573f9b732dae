import click

from surfex.cli import options
from surfex.project import Project


@click.command()
@click.argument("pair", metavar="[TEST UNIT]", nargs=-1, shell_complete=options.ids("test", "spec"))
@click.option(
    "--helper",
    metavar="NAME",
    multiple=True,
    help="Review a changed fixture or helper instead. Repeatable.",
)
@options.note
@options.everything
@click.pass_obj
def command(
    project: Project,
    pair: tuple[str, ...],
    helper: tuple[str, ...],
    note: str | None,
    everything: bool,
) -> None:
    """Record that you reviewed a passing test against its unit.

    The review also validates the unit's code that the test exercised.

    \b
    Examples:
      git surfex validate tests/test_send.py::test_limit max-len --note "asserts 513 is refused"
      git surfex validate --helper queue --note "now a larger queue; no assertion changed"
    """
    if helper and not pair:
        result = project.record.validate_helper(helper, note)
    elif len(pair) == 2 and not helper:
        result = project.record.validate(pair[0], pair[1], note)
    else:
        raise click.UsageError("give either TEST UNIT, or --helper NAME")
    options.show_recorded(result, everything=everything)
