"""The commands that run on every commit. Given no options they need no parser.

Importing click would take a third of their time.
"""

import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from surfex.cli.console import say
from surfex.project import Project
from surfex.report.text import status_text


def status(project: Project) -> NoReturn:
    found = project.status()
    say(status_text(found))
    raise SystemExit(0 if found.ok else 1)


def prove(
    project: Project,
    units: Sequence[str] = (),
    everything: bool = False,
    against: str | None = None,
    as_json: bool = False,
) -> NoReturn:
    from surfex.cli.progress import trial_progress

    with trial_progress() as show_progress:
        proved = project.prove(units, everything, against, show_progress)
    ok = proved.ok
    if as_json:
        from surfex.report.json import json_text

        say(json_text(proved))
    elif proved.questions and sys.stdin.isatty() and sys.stdout.isatty():
        from surfex.cli.questions import ask_in_turn

        ok = ask_in_turn(project, proved)
    else:
        from surfex.report.proved import proved_text

        say(proved_text(proved))
    raise SystemExit(0 if ok else 1)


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
    ("prove",): prove,
    ("hooks", "run", "pre-commit", "--"): pre_commit,
    ("hooks", "run", "post-commit", "--"): post_commit,
}
