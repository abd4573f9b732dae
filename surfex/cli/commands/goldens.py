import click

from surfex.model.text import plain
from surfex.project import Project
from surfex.report.terminal import next_step

_DIFF_LINES = 40


@click.command()
@click.option("--write", is_flag=True, help="Bring the pages up to date.")
@click.pass_obj
def command(project: Project, write: bool) -> None:
    """Check that RELATIONS.md and COMPLETENESS.md are up to date.

    \b
    Example:
      git surfex goldens --write
    """
    goldens = project.handoff.goldens(write)
    for golden in goldens:
        if not golden.drifted or write:
            click.echo(f"{golden.file} {'is rewritten' if golden.drifted else 'is up to date'}.")
            continue
        click.echo(f"{golden.file} has drifted:")
        click.echo("\n".join(map(plain, golden.diff.split("\n")[:_DIFF_LINES])))
        click.echo(next_step("git surfex goldens --write"))
    raise SystemExit(1 if not write and any(golden.drifted for golden in goldens) else 0)
