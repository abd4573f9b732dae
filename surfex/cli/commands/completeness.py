import click

from surfex.cli import options
from surfex.project import Project
from surfex.report.json import json_text
from surfex.report.listings import completeness_text


@click.command()
@options.everything
@options.formats()
@click.pass_obj
def command(project: Project, everything: bool, format: str) -> None:
    """Score how much is covered, and say what each incomplete item lacks.

    \b
    Example:
      git surfex completeness --format json
    """
    report = project.completeness()
    click.echo(json_text(report) if format == "json" else completeness_text(report, everything))
    raise SystemExit(0 if report.ok else 1)
