"""Asks the questions of `prove` on a terminal."""

import click

from surfex import progress
from surfex.model.proving import Proved
from surfex.project import Project
from surfex.report.proved import proved_text, question_text
from surfex.report.terminal import next_step
from surfex.report.text import problems_text, verdict_text


def ask_in_turn(project: Project, proved: Proved) -> bool:
    """Returns whether the status passes after the answers."""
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
