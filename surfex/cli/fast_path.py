"""The commands that run on every commit. Given no options they need no parser.

Importing click would take a third of their time.
"""

from collections.abc import Callable
from typing import NoReturn

from surfex.cli.console import say
from surfex.project import Project
from surfex.report.text import status_text


def status(project: Project) -> NoReturn:
    found = project.status()
    say(status_text(found))
    raise SystemExit(0 if found.ok else 1)


def pre_commit(project: Project) -> NoReturn:
    from surfex.report.hooks import commit_text

    verdicts = project.hooks.pre_commit()
    for verdict in verdicts:
        say(commit_text(verdict), err=True)
    raise SystemExit(1 if any(verdict.blocks for verdict in verdicts) else 0)


def post_commit(project: Project) -> NoReturn:
    from surfex.report.hooks import merge_text

    for verdict in project.hooks.post_commit():
        say(merge_text(verdict), err=True)
    raise SystemExit(0)


BY_ARGUMENTS: dict[tuple[str, ...], Callable[[Project], NoReturn]] = {
    ("status",): status,
    ("hooks", "run", "pre-commit", "--"): pre_commit,
    ("hooks", "run", "post-commit", "--"): post_commit,
}
