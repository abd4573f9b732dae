import click

from surfex.cli import options
from surfex.project import Project
from surfex.report.json import json_text
from surfex.report.setup import step_text


@click.command()
@options.formats()
@click.pass_obj
def command(project: Project, format: str) -> None:
    """Check this clone's set-up, and print each repair.

    It looks at the config, your key and signer line, the hooks, the project's pytest, and
    recordings that are missing or unpublished. It changes nothing, and exits 1 if it finds a
    problem.

    \b
    Example:
      git surfex doctor
    """
    steps = project.setup.doctor()
    click.echo(json_text(steps) if format == "json" else "\n".join(map(step_text, steps)))
    if any(step.level == "problem" for step in steps):
        raise SystemExit(1)
