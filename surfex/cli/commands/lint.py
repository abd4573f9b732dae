import click

from surfex.cli import options
from surfex.project import Project
from surfex.report.json import json_text
from surfex.report.review import lint_text


@click.command()
@click.option("--disable", multiple=True, metavar="RULE", help="Switch a rule off. Repeatable.")
@options.formats()
@click.pass_obj
def command(project: Project, disable: tuple[str, ...], format: str) -> None:
    """Find what makes the spec hard to relate, test or review.

    \b
    Example:
      git surfex lint --disable numbered-heading
    """
    findings = project.review.lint(disable)
    click.echo(json_text(findings) if format == "json" else lint_text(findings))
    raise SystemExit(1 if findings else 0)
