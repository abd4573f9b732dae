import click

from surfex.cli import options
from surfex.project import Project
from surfex.report.comparison import comparison_markdown, comparison_text
from surfex.report.json import json_text


@click.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="[B]", required=False)
@options.everything
@options.formats("text", "json", "markdown")
@click.pass_obj
def command(
    project: Project, first: str, second: str | None, everything: bool, format: str
) -> None:
    """Compare two revisions' requirements and judgements, and list a merge's conflicts.

    B is the worktree unless given. A...B starts from their merge base, as a pull request does.
    Either form lists the relations that merging A and B would leave conflicted.

    \b
    Examples:
      git surfex diff v1.2
      git surfex diff origin/main...HEAD --format markdown
    """
    compared = project.diff(first, second)
    render = comparison_markdown if format == "markdown" else comparison_text
    click.echo(json_text(compared) if format == "json" else render(compared, everything))
