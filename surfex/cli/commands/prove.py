import sys

import click

from surfex import progress
from surfex.cli import options
from surfex.cli.progress import trial_progress
from surfex.model.proving import Proved
from surfex.project import Project
from surfex.report.json import json_text
from surfex.report.proved import proved_text, question_text
from surfex.report.terminal import next_step
from surfex.report.text import problems_text, verdict_text


@click.command()
@click.argument("units", metavar="[UNIT]...", nargs=-1, shell_complete=options.ids("spec"))
@click.option("--all", "everything", is_flag=True, help="Run every tagged test, due or not.")
@click.option("--against", metavar="REV", help="Take this commit as the code before the change.")
@options.formats()
@click.pass_obj
def command(
    project: Project, units: tuple[str, ...], everything: bool, against: str | None, format: str
) -> None:
    """Run the tests that are due, record what they prove, and ask the rest.

    It follows renames, and tries new tests on the old code by itself. It exits 0 if the status
    then passes.

    \b
    Examples:
      git surfex prove
      git surfex prove FR-001
    """
    with trial_progress() as show_progress:
        proved = project.prove(units, everything, against, show_progress)
    if format == "json":
        click.echo(json_text(proved))
    elif proved.questions and sys.stdin.isatty() and sys.stdout.isatty():
        raise SystemExit(0 if _ask(project, proved) else 1)
    else:
        click.echo(proved_text(proved))
    raise SystemExit(0 if proved.ok else 1)


def _ask(project: Project, proved: Proved) -> bool:
    click.echo(proved_text(proved, with_questions=False))
    for number, question in enumerate(proved.questions, 1):
        click.echo(f"\n{question_text(question, number, len(proved.questions))}")
        has_own_command = question.kind in ("conflict", "baseline")
        if not has_own_command and _is_answered_yes():
            project.record.answer(question, _note())
        else:
            click.echo(next_step(question.fix))
    status = project.status()
    ok = status.ok and not any(each.fails for each in proved.failing)
    click.echo(
        "\n" + "\n\n".join(filter(None, (problems_text(status, True), verdict_text(status, ok))))
    )
    return ok


@progress.paused()
def _is_answered_yes() -> bool:
    return click.confirm("  Is the answer yes?", default=False)


@progress.paused()
def _note() -> str:
    while not (note := click.prompt("  What did you check")).strip(". …"):
        click.echo("  The note stays in the log, so say something.")
    return str(note)
