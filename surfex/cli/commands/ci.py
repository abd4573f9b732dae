import os
from pathlib import Path

import click

from surfex.cli import options
from surfex.model.ci import CiResult
from surfex.model.text import plain
from surfex.model.trials import TrialProgress
from surfex.project import Project
from surfex.report.ci import ci_markdown, ci_text, github_annotations, gitlab_code_quality
from surfex.report.json import json_text

_GITLAB_SUMMARY = "surfex-summary.md"
_GITLAB_ANNOTATIONS = "surfex-code-quality.json"


@click.command()
@click.option(
    "--base",
    metavar="REV",
    help="The branch that the change will be merged into. Detected if left out.",
)
@click.option("--partial", is_flag=True, help="Do not fail on tests that did not run.")
@click.option(
    "--merge",
    multiple=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Judge the runs in this file, from `runs --export`, and run no suite. Repeatable.",
)
@click.option("--allow-looser", is_flag=True, help="Let the change loosen the config or drop pins.")
@options.formats("text", "json")
@click.pass_obj
def command(
    project: Project,
    base: str | None,
    partial: bool,
    merge: tuple[Path, ...],
    allow_looser: bool,
    format: str,
) -> None:
    """Fetch the log, run the tests, and check a change against its base.

    On GitHub and GitLab it finds the base, and writes a summary and annotations.

    \b
    Examples:
      git surfex ci
      git surfex ci --base origin/main --merge unit.json --merge slow.json
    """
    progress = _show_progress if format == "text" else None
    result = project.ci(
        base, partial=partial, merge=merge, allow_looser=allow_looser, progress=progress
    )
    click.echo(json_text(result) if format == "json" else ci_text(result))
    _tell_the_forge(result, project.config_path)
    raise SystemExit(0 if result.ok else 1)


def _show_progress(progress: TrialProgress) -> None:
    if not progress.done:
        click.echo(f"surfex: {plain(progress.step)}", err=True)


def _tell_the_forge(result: CiResult, config: str) -> None:
    if result.forge == "github":
        for line in github_annotations(result, config):
            click.echo(line, err=True)  # the runner reads both streams, and stdout may be JSON
        if path := os.environ.get("GITHUB_STEP_SUMMARY"):
            with open(path, "a", encoding="utf-8") as summary:
                summary.write(f"{ci_markdown(result)}\n")
    elif result.forge == "gitlab":  # it shows only artifacts, and takes them only from here
        folder = Path(os.environ.get("CI_PROJECT_DIR", "."))
        (folder / _GITLAB_SUMMARY).write_text(f"{ci_markdown(result)}\n", encoding="utf-8")
        annotations = json_text(gitlab_code_quality(result, config))
        (folder / _GITLAB_ANNOTATIONS).write_text(annotations, encoding="utf-8")
