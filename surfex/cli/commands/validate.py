import click

from surfex.cli import options
from surfex.project import Project


@click.command()
@click.argument(
    "names", metavar="[TEST... UNIT...]", nargs=-1, shell_complete=options.ids("test", "spec")
)
@click.option(
    "--helper",
    metavar="NAME",
    multiple=True,
    help="Review a changed fixture or helper, for all the tests that share it. Repeatable.",
)
@click.option(
    "--inspection",
    is_flag=True,
    help="Record an inspection instead: give UNIT, then the code or files that you inspected.",
)
@options.note
@options.everything
@click.pass_obj
def command(
    project: Project,
    names: tuple[str, ...],
    helper: tuple[str, ...],
    inspection: bool,
    note: str | None,
    everything: bool,
) -> None:
    """Record that you reviewed passing tests against their unit.

    The review also validates the unit's code that they exercised.

    \b
    Examples:
      git surfex validate tests/test_send.py::test_limit max-len --note "asserts 513 is refused"
      git surfex validate --helper queue --note "now a larger queue; no assertion changed"
      git surfex validate --inspection FR-009 Dockerfile --note "runs as a user"
    """
    if inspection and names and not helper:
        result = project.record.validate_inspection(names[0], names[1:], note)
    elif helper and not (names or inspection):
        result = project.record.validate_helper(helper, note)
    elif len(names) >= 2 and not inspection:
        result = project.record.validate_named(names, note, helper)
    else:
        raise click.UsageError("give TEST... UNIT, --helper NAME, or --inspection UNIT [ITEM...]")
    options.show_recorded(result, everything=everything)
