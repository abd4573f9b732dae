"""Printing, and the one handler that turns an error into a message and exit 2."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from surfex.model.errors import SurfexError
from surfex.model.text import plain_lines
from surfex.report.terminal import style, unstyled


def say(text: str, err: bool = False) -> None:
    """Print a text, if there is one, with its colours only on a terminal."""
    stream = sys.stderr if err else sys.stdout
    if text:
        coloured = stream.isatty() and not os.environ.get("NO_COLOR")
        print(text if coloured else unstyled(text), file=stream, flush=True)


@contextmanager
def reporting_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # the reader has gone, so flushing at exit would fail again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(1) from None
    except (SurfexError, OSError, UnicodeError) as error:
        cause = str(error)
        if isinstance(error, OSError) and error.filename:
            cause = f"{error.filename}: {error.strerror}"
        say(f"{style('error:', fg='red', bold=True)} {plain_lines(cause)}", err=True)
        raise SystemExit(2) from None
