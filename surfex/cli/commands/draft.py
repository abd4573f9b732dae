import click

from surfex.cli import options
from surfex.model.text import plain
from surfex.project import Project
from surfex.report.json import json_text
from surfex.report.listings import drafts_text


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1, shell_complete=options.ids())
@click.option("--file", is_flag=True, help="Hand each draft to the config's process command.")
@options.formats("markdown", "json")
@click.pass_obj
def command(project: Project, ids: tuple[str, ...], file: bool, format: str) -> None:
    """Write up marks, unmet requirements and triangle gaps as changes to make.

    \b
    Example:
      git surfex draft spec.md#totals --file
    """
    drafts = project.handoff.drafts(ids)
    if not file or not drafts:
        click.echo(json_text(drafts) if format == "json" else drafts_text(drafts))
        return
    for draft in drafts:
        project.handoff.file(draft)
        click.echo(f"Filed: {plain(draft.title)}")
