from pathlib import Path

import click

from surfex.project import Project
from surfex.report.setup import step_text


@click.command()
@click.argument(
    "dir", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--agent", is_flag=True, help="Also set a coding agent up, in AGENTS.md and .mcp.json."
)
@click.pass_obj
def command(project: Project, dir: Path | None, agent: bool) -> None:
    """Set up this clone: config, key, hooks and log.

    It asks nothing, and is safe to repeat. With no config, it finds the spec, the code and the
    tests and writes one. DIR makes that folder a project of its own. It exits 1 if the
    project is not ready.

    \b
    Examples:
      git surfex init
      git surfex init --agent
      git surfex init services/billing
    """
    failed = False
    for step in project.setup.init(dir):
        click.echo(step_text(step))
        # Hooks that are left to the user are advice: the project itself is ready.
        failed |= step.level == "problem" and step.topic != "hooks"
    if agent:
        for step in Project(dir or project.folder).agent.install():
            click.echo(step_text(step))
    raise SystemExit(1 if failed else 0)
