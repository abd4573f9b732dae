from pathlib import Path

import click

from surfex.cli import options
from surfex.model.status import Checks, Status
from surfex.project import Project
from surfex.report.json import json_text
from surfex.report.text import status_text


@click.command()
@click.option("--staged", is_flag=True, help="Judge the index, as the pre-commit hook does.")
@click.option("--rev", "revision", metavar="REV", help="Judge a commit or a tree.")
@click.option(
    "--all", is_flag=True, help="List current relations too, and show long lists in full."
)
@options.formats("text", "json", "markdown", "sarif")
@click.option("--verify", is_flag=True, help="Check every signature again, using no cache.")
@click.option("--signers-from", metavar="REV", help="Take the list of signers from this revision.")
@click.option(
    "--evidence", is_flag=True, help="Fail unless each validated test passed its stored run."
)
@click.option("--partial", is_flag=True, help="With --evidence: allow tests that did not run.")
@options.merge
@options.from_notes
@click.option(
    "--validated", is_flag=True, help="Fail on a baseline that `adoption` no longer trusts."
)
@click.option("--no-planned", is_flag=True, help="Fail on a planned relation.")
@click.option("--no-marks", is_flag=True, help="Fail on an open mark.")
@click.option("--no-baseline", is_flag=True, help="Fail on a relation that rests on the baseline.")
@click.option("--no-deviations", is_flag=True, help="Fail on a deviating unit.")
@click.pass_obj
def command(
    project: Project,
    /,
    staged: bool,
    revision: str | None,
    format: str,
    verify: bool,
    signers_from: str | None,
    merge: tuple[Path, ...],
    from_notes: bool,
    **asked: bool,
) -> None:
    """List each problem, where it is, and what to run next.

    \b
    Examples:
      git surfex status
      git surfex status --verify --evidence
    """
    checks = Checks(**asked)
    if staged and revision is not None:
        raise click.UsageError("give --staged or --rev, not both")
    if (checks.partial or merge or from_notes) and not checks.evidence:
        raise click.UsageError("--partial, --merge and --from-notes need --evidence")
    status = project.status(
        checks,
        staged=staged,
        revision=revision,
        verify=verify,
        signers_from=signers_from,
        merge=merge,
        from_notes=from_notes,
    )
    click.echo(_rendered(project, status, format, checks.all))
    raise SystemExit(0 if status.ok else 1)


def _rendered(project: Project, status: Status, format: str, everything: bool) -> str:
    if format == "sarif":
        from surfex.report.sarif import sarif

        return json_text(sarif(status, project.config_path))
    if format == "markdown":
        from surfex.report.markdown import status_markdown

        return status_markdown(status, everything)
    return json_text(status) if format == "json" else status_text(status, everything)
