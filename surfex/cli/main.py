"""The program: finds the command, and turns every error into a message and an exit code."""

import gc
import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

import surfex
from surfex.model.errors import SurfexError
from surfex.project import Project
from surfex.report.terminal import plain

_COMMANDS = os.path.join(os.path.dirname(__file__), "commands")


class _Commands(click.Group):
    """A command is a module of `commands/`, imported only when it is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        files = os.listdir(_COMMANDS)
        return sorted(file.removesuffix(".py") for file in files if file[0].isalpha())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"surfex.cli.commands.{cmd_name}").command
        command.name = cmd_name
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except (SurfexError, OSError, UnicodeError) as error:
            cause = str(error)
            if isinstance(error, OSError) and error.filename:
                cause = f"{error.filename}: {error.strerror}"
            message = "\n".join(map(plain, cause.split("\n")))
            click.echo(f"{click.style('error:', fg='red', bold=True)} {message}", err=True)
            raise SystemExit(2) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(surfex.__version__, message="surfex %(version)s")
@click.pass_context
def cli(context: click.Context) -> None:
    """Keep a markdown spec, its tests and its code aligned.

    \b
    Start with:  git surfex init
    Every day:   pytest && git surfex confirm --evidence
    Exit codes:  0 fine, 1 the check failed, 2 it could not be done
    """
    context.obj = Project()
    if os.environ.get("NO_COLOR"):
        context.color = False


def main() -> NoReturn:
    # The process is short, and neither collecting nor freeing a large scan is worth the time.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    as_git = os.path.basename(sys.argv[0]).startswith("git-")
    try:
        cli(prog_name="git surfex" if as_git else "surfex")
    except Exception:
        import traceback

        traceback.print_exc()
        print("error: this is a fault in Surfex; nothing was judged", file=sys.stderr)
    finally:
        gc.freeze()
    raise SystemExit(2)
