import math
import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from surfex import progress
from surfex.cli.options import F, ids
from surfex.model.review import UNITS_FILE, Settings
from surfex.model.text import plain
from surfex.project import Project
from surfex.report.json import json_text
from surfex.report.review import review_records, review_text

_DEFAULTS = Settings()
_FILE = click.Path(dir_okay=False, path_type=Path)


def _number(name: str, help: str, most: float | None = None) -> Callable[[F], F]:
    def refuse_nan(context: click.Context, option: click.Parameter, value: float) -> float:
        if math.isnan(value):  # it is inside every range, and below no threshold
            raise click.BadParameter("give a number")
        return value

    return click.option(
        name,
        type=click.FloatRange(0, most) if most else click.IntRange(1),
        default=getattr(_DEFAULTS, name[2:].replace("-", "_")),
        metavar="N",
        show_default=True,
        callback=refuse_nan if most else None,
        help=help,
    )


def _seconds(duration: str) -> float:
    parts = re.fullmatch(r"(?:(\d{1,3})h)?(?:(\d{1,4})m)?(?:(\d{1,5}(?:\.\d+)?)s?)?", duration)
    hours, minutes, seconds = map(float, parts.groups(0) if parts else (0, 0, 0))
    if total := 3600 * hours + 60 * minutes + seconds:
        return total
    raise ValueError("give a duration such as 90s or 2m")


def _show_progress(step: progress.ProgressStep, name: str, done: int, total: int) -> None:
    doing = f"tried {done} of {total} faults" if total else "running its tests"
    if sys.stderr.isatty():
        step.update(f"{name[-40:]}: {doing}")
    elif done == total or not done % 20:  # for a CI job's log
        click.echo(f"{plain(name)}: {doing}", err=True)


@click.command()
@click.argument("names", metavar="[UNIT]...", nargs=-1, shell_complete=ids("spec"))
@click.option("--only", multiple=True, metavar="UNIT", help="The same as naming the unit.")
@click.option("--changed", metavar="REV", help="Only the units touched since leaving REV.")
@click.option("--units", type=_FILE, help=f"Take the units from a {UNITS_FILE}, not the log.")
@click.option(
    "--judge",
    type=click.Choice(["local", "jev"]),
    default=_DEFAULTS.judge,
    show_default=True,
    help="jev sends the spec, code and tests to TypeSafe's service.",
)
@click.option("--dry-run", is_flag=True, help="Load and measure the units; judge nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option("--report", type=_FILE, help="Write the JSON report to this file too.")
@_number("--min-cover", "Flag a behavior covered less than this.", 1)
@_number("--max-contradict", "Flag a contradiction likelier than this.", 1)
@_number("--min-thorough", "Flag tests less thorough than this.", 3)
@_number("--max-state-bytes", "The budget for a unit: half for code, half for tests.")
@_number("--max-mutants", "How many trial faults in a unit's code the local judge tries.")
@click.option(
    "--unit-timeout",
    "unit_seconds",
    type=_seconds,
    default=f"{_DEFAULTS.unit_seconds:g}s",
    metavar="TIME",
    show_default=True,
    help="How long one unit may take.",
)
@click.pass_obj
def command(
    project: Project,
    /,
    names: tuple[str, ...],
    only: tuple[str, ...],
    changed: str | None,
    units: Path | None,
    as_json: bool,
    report: Path | None,
    **chosen: Any,
) -> None:
    """Ask whether the code contradicts the spec, and whether the tests would notice a break.

    It records nothing. `review init` writes a units file to start from.

    \b
    Example:
      git surfex review --changed main
    """
    settings = Settings(**chosen)
    if names == ("init",):
        project.review.init(units or Path(UNITS_FILE))
        click.echo(f"Wrote {plain(str(units or UNITS_FILE))}: edit it, then review with --units.")
        return
    if units is not None and changed is not None:
        raise click.UsageError("--changed takes its units from the log: leave out --units")
    with progress.step("Reviewing") as step:
        show = partial(_show_progress, step)
        if units is None:
            results = project.review.of_log(names + only, settings, changed, show)
        else:
            results = project.review.of_file(units, names + only, settings, show)
    document = json_text(review_records(results))
    click.echo(document if as_json else review_text(results, settings))
    if report and not settings.dry_run:
        report.parent.mkdir(parents=True, exist_ok=True)
        report.write_text(f"{document}\n", encoding="utf-8")
    if any(result.error for result in results):
        raise SystemExit(2)
    raise SystemExit(1 if any(result.failing for result in results) else 0)
