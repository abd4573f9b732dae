import shutil
import sys
from typing import Literal

import click

from surfex import progress
from surfex.cli import options
from surfex.model.status import Relation
from surfex.project import Project
from surfex.report.conflict import side_by_side
from surfex.report.text import relations_text


@click.command()
@click.argument("ends", metavar="[FROM TO]", nargs=-1, shell_complete=options.ids())
@options.relation_type(required=False)
@click.option("--pick", "picks", metavar="TIP", multiple=True, help="Keep the tip with this id.")
@click.option("--ours", is_flag=True, help="Keep the tip of the branch that was merged into.")
@click.option("--theirs", is_flag=True, help="Keep the tip of the branch that was merged.")
@options.note
@click.pass_obj
def command(
    project: Project,
    ends: tuple[str, ...],
    type: str | None,
    picks: tuple[str, ...],
    ours: bool,
    theirs: bool,
    note: str | None,
) -> None:
    """Settle relations that parallel branches judged differently.

    With no choice given, it asks about each one on a terminal, and lists them elsewhere.

    \b
    Examples:
      git surfex resolve
      git surfex resolve wren.send spec.md#limits --type implements --theirs
    """
    if ours + theirs + bool(picks) > 1:
        raise click.UsageError("give only one of --pick, --ours and --theirs")
    if (len(ends), bool(type)) not in ((0, False), (2, True)):
        raise click.UsageError("name a relation in full: FROM TO --type TYPE")
    relation = (ends[0], ends[1], type) if type else None
    side: Literal["ours", "theirs"] | None = "ours" if ours else "theirs" if theirs else None
    unsettled = False
    if not picks and not side:
        conflicts = project.conflicts.open(relation)
        picks = _ask(conflicts)
        unsettled = len(picks) < len(conflicts)
    if picks or side:
        options.show_recorded(
            project.conflicts.resolve(relation, picks=picks, side=side, note=note)
        )
    raise SystemExit(1 if unsettled else 0)


@progress.paused()
def _ask(conflicts: list[Relation]) -> tuple[str, ...]:
    if not conflicts or not (sys.stdin.isatty() and sys.stdout.isatty()):
        click.echo(relations_text(conflicts) or "No relation is conflicted.")
        return ()
    picks = []
    for number, relation in enumerate(conflicts, 1):
        click.echo(f"\nConflict {number} of {len(conflicts)}")
        click.echo(side_by_side(relation, shutil.get_terminal_size().columns))
        tips = {str(number): side.id for number, side in enumerate(relation.sides, 1)}
        answer = click.prompt("Keep", type=click.Choice([*tips, "skip", "quit"]), default="skip")
        if answer == "quit":
            break
        if answer in tips:
            picks.append(tips[answer])
    return tuple(picks)
