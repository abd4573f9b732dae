import sys
from pathlib import Path
from typing import Literal

import click

from surfex.model.text import plain
from surfex.project import Project


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to this file, not to standard output.",
)
@click.option(
    "--format",
    type=click.Choice(["html", "csv"]),
    help="The page, or the matrix alone. A FILE that ends in .csv implies csv.",
)
@click.pass_obj
def command(project: Project, output: Path | None, format: Literal["html", "csv"] | None) -> None:
    """Write the spec, its traceability matrix and its history as one web page.

    The page needs no server and no network. A failing status is shown, and is no error here.

    \b
    Examples:
      git surfex report -o surfex.html
      git surfex report --format csv
    """
    format = format or ("csv" if output and output.suffix.lower() == ".csv" else "html")
    if output is None and format == "html" and sys.stdout.isatty():
        raise click.UsageError("name the page to write: -o FILE")
    data = project.report(format).encode(errors="backslashreplace")
    if output is None:
        click.echo(data, nl=False)
        return
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(data)
    click.echo(f"Wrote {plain(str(output))}.")
