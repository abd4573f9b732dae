from pathlib import Path

import click

from surfex.cli import options
from surfex.model.text import plain
from surfex.project import Project
from surfex.report.json import json_text
from surfex.report.listings import runs_text


@click.command()
@click.option(
    "--export",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the runs to a file, for --merge on another machine.",
)
@click.option("--attach", is_flag=True, help="Sign the runs and attach them to HEAD.")
@options.formats()
@click.pass_obj
def command(project: Project, export: Path | None, attach: bool, format: str) -> None:
    """Show the stored test runs, or pass them to another machine.

    \b
    Example:
      git surfex runs --export shard-1.json
    """
    if export:
        project.runs.export(export)
        click.echo(f"Wrote {plain(str(export))}.")
    if attach:
        click.echo(f"Attached to {project.runs.attach()[:12]}. To publish: git surfex push")
    if not export and not attach:
        summary = project.runs.summary()
        click.echo(json_text(summary) if format == "json" else runs_text(summary))
