"""The program."""

import gc
import os
import sys
from typing import NoReturn

from surfex import progress
from surfex.cli.console import reporting_errors
from surfex.cli.fast_path import BY_ARGUMENTS
from surfex.project import Project


def main() -> NoReturn:
    # The process is short, and neither collecting nor freeing a large scan is worth the time.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        # A pipe gets UTF-8 whatever the locale or the code page, since JSON must be that.
        encoding = None if stream.isatty() else "utf-8"
        stream.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    try:
        _run(tuple(sys.argv[1:]))
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    except Exception:
        import traceback

        traceback.print_exc()
        print("error: this is a fault in Surfex; nothing was judged", file=sys.stderr)
    finally:
        gc.freeze()
    raise SystemExit(2)


def _run(arguments: tuple[str, ...]) -> None:
    if command := BY_ARGUMENTS.get(arguments):
        with reporting_errors(), progress.shown():
            command(Project())
    from surfex.cli.group import cli

    as_git = os.path.basename(sys.argv[0]).startswith("git-")
    cli(prog_name="git surfex" if as_git else "surfex")
