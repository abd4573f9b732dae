from pathlib import Path

import click

from surfex.project import Project


@click.command()
@click.argument(
    "folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path)
)
@click.pass_obj
def command(project: Project, folder: Path | None) -> None:
    """Watch a small real project go through the process.

    It uses a key and a git config of its own, in DIR or in a new temporary folder.

    \b
    Example:
      git surfex demo
    """
    for scene in project.demo(folder):
        if scene.kind == "title":
            click.secho(f"\n== {scene.text}\n", fg="magenta", bold=True)
        elif scene.kind == "command":
            click.secho(f"$ {scene.text}", bold=True)
        else:
            click.secho(scene.text, dim=scene.kind == "file")
