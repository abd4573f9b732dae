import click

from surfex.cli import fast_path, options
from surfex.project import Project


@click.command()
@click.argument("units", metavar="[UNIT]...", nargs=-1, shell_complete=options.ids("spec"))
@click.option("--all", "everything", is_flag=True, help="Run every tagged test, due or not.")
@click.option("--against", metavar="REV", help="Take this commit as the code before the change.")
@options.formats()
@click.pass_obj
def command(
    project: Project, units: tuple[str, ...], everything: bool, against: str | None, format: str
) -> None:
    """Run the tests that are due, record what they prove, and ask the rest.

    It follows renames, and tries new tests on the old code by itself. It exits 0 if the status
    then passes.

    \b
    Examples:
      git surfex prove
      git surfex prove FR-001
    """
    fast_path.prove(project, units, everything, against, as_json=format == "json")
