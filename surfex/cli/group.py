"""Finds the command that was asked for."""

import os
from importlib import import_module
from typing import Any

import click

import surfex
from surfex import progress
from surfex.cli.console import reporting_errors
from surfex.project import Project

_COMMANDS = os.path.join(os.path.dirname(__file__), "commands")
GROUPS = {
    "Every day": "prove status explain confirm validate",
    "Set up": "init baseline hooks doctor demo info completion lsp mcp",
    "Teams and CI": "ci diff resolve fetch push log runs",
    "Reports and advice": "report completeness history scan lint review draft goldens",
    "Step by step": "test suggest relate retire move mark migrate",
}
_SERVERS = ("lsp", "mcp")  # they last, and may have the terminal of the editor that started them


def _load(name: str) -> click.Command:
    command: click.Command = import_module(f"surfex.cli.commands.{name}").command
    command.name = name
    return command


def _summary(command: click.Command) -> str:
    return command.get_short_help_str(limit=len(command.help or ""))


class _Commands(click.Group):
    """A command is a module of `commands/`, imported only when it is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        files = os.listdir(_COMMANDS)
        return sorted(file.removesuffix(".py") for file in files if file[0].isalpha())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in self.list_commands(ctx) else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for title, names in GROUPS.items():
            # Each summary is whole, and wraps. Click's own listing would cut it short.
            rows = [(name.ljust(width), _summary(_load(name))) for name in names.split()]
            with formatter.section(title):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        with reporting_errors():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(surfex.__version__, message="surfex %(version)s")
@click.pass_context
def cli(context: click.Context) -> None:
    """Keep a markdown spec, its tests and its code aligned.

    \b
    Start with:  git surfex init
    Every day:   git surfex prove, then commit
    The manual:  git surfex info
    Exit codes:  0 fine, 1 the check failed, 2 it could not be done
    """
    context.obj = Project()
    if context.invoked_subcommand not in _SERVERS:
        context.with_resource(progress.shown())
    if os.environ.get("NO_COLOR"):
        context.color = False
