"""Options and output that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from surfex.model.entries import RELATION_TYPES
from surfex.project import Project
from surfex.report.json import json_text

if TYPE_CHECKING:
    from surfex.model.work import Recorded

F = TypeVar("F", bound=Callable[..., Any])

note = click.option("--note", metavar="TEXT", help="What you checked, or why. It stays in the log.")
everything = click.option("--all", "everything", is_flag=True, help="Show long lists in full.")
accept = click.option("--accept", is_flag=True, help="Record it; without this, only show it.")
merge = click.option(
    "--merge",
    multiple=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Use the runs in this file too, from `runs --export`. Repeatable.",
)
from_notes = click.option(
    "--from-notes",
    is_flag=True,
    help="Use the signed runs on the commit too, from `runs --attach`.",
)


def formats(*names: str) -> Callable[[F], F]:
    """The `--format` option. The first name is the default."""
    choices = names or ("text", "json")
    return click.option(
        "--format", type=click.Choice(choices), default=choices[0], help="How to print."
    )


def relation_type(required: bool = True) -> Callable[[F], F]:
    choices = click.Choice(RELATION_TYPES)
    return click.option("--type", type=choices, required=required, help="The relation's type.")


def ids(*kinds: str) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """Completes an argument with the ids of these kinds, or of all."""

    def complete(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
        items = [item for item in Project().scan() if not kinds or item.kind in kinds]
        named = [f"{item.kind}:{item.id}" for item in items if typed.startswith(f"{item.kind}:")]
        return [id for id in named or [item.id for item in items] if id.startswith(typed)]

    return complete


def show_recorded(
    result: "Recorded", format: str = "text", everything: bool = True, accept: str | None = None
) -> None:
    from surfex.report.recorded import recorded_text

    click.echo(json_text(result) if format == "json" else recorded_text(result, everything, accept))
