from importlib.resources import files

import click
from click.shell_completion import ShellComplete, split_arg_string

_CURSOR = "\0"


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh"]), required=False)
@click.option("--line", hidden=True)
@click.pass_context
def command(context: click.Context, shell: str | None, line: str | None) -> None:
    """Print the script that completes commands, options and ids.

    \b
    Example:
      eval "$(git surfex completion bash)"
    """
    if line is not None:
        click.echo("\n".join(_complete(context.find_root().command, line)))
    elif shell:
        click.echo((files("surfex.cli") / "shells" / f"surfex.{shell}").read_text(), nl=False)
    else:
        raise click.UsageError("name the shell: bash or zsh")


def _complete(program: click.Command, line: str) -> list[str]:
    """The word at the end of a line, unquoted, and then what it could become.

    Click's own scripts know nothing of `git surfex`, and break an id at a colon or a space.
    """
    *words, last = split_arg_string(line + _CURSOR)
    typed = last.removesuffix(_CURSOR)
    start = next((index for index, word in enumerate(words, 1) if word.endswith("surfex")), 1)
    found = ShellComplete(program, {}, "surfex", "").get_completions(words[start:], typed)
    option = typed[: typed.find("=") + 1] if typed.startswith("--") else ""
    values = [option + each.value for each in found if each.type == "plain"]
    return [typed, *filter(str.isprintable, values)]
