from pathlib import Path

import click

from surfex.cli import options
from surfex.model.entries import RelationType
from surfex.project import Project


@click.command()
@click.argument("ends", metavar="[UNIT... | FROM TO]", nargs=-1, shell_complete=options.ids())
@click.option("--evidence", is_flag=True, help="Record all that the runs and the source justify.")
@options.relation_type(required=False)
@options.note
@options.merge
@options.from_notes
@options.everything
@options.formats()
@click.pass_obj
def command(
    project: Project,
    ends: tuple[str, ...],
    evidence: bool,
    type: RelationType | None,
    note: str | None,
    merge: tuple[Path, ...],
    from_notes: bool,
    everything: bool,
    format: str,
) -> None:
    """Confirm that a reworded unit's tests still check it.

    With --evidence, record instead what the stored test runs justify. Code is never confirmed by
    hand.

    \b
    Examples:
      git surfex confirm FR-001 --note "reworded; the limit is the same"
      pytest && git surfex confirm --evidence
    """
    are_units = bool(ends) if type is None else len(ends) == 1 and type == "verifies"
    if evidence and not ends and not type:
        result = project.record.confirm_evidence(note, merge, from_notes)
    elif are_units and not (evidence or merge or from_notes):
        result = project.record.confirm_unit(ends, note)
    elif len(ends) == 2 and type and not (evidence or merge or from_notes):
        result = project.record.confirm(ends[0], ends[1], type, note)
    else:
        raise click.UsageError(
            "give --evidence, UNIT --note TEXT, or FROM TO --type TYPE --note TEXT"
        )
    options.show_recorded(result, format, everything)
