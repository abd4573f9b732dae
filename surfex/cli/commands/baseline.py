import click

from surfex.cli import options
from surfex.project import Project


@click.command()
@options.note
@click.option("--no-tags", is_flag=True, help="Take the baseline even though no test has a tag.")
@click.option("--partial", is_flag=True, help="Leave out the tests that have not run.")
@options.everything
@click.pass_obj
def command(
    project: Project, note: str | None, no_tags: bool, partial: bool, everything: bool
) -> None:
    """Take an established suite on trust, once. Tag it and run it first.

    The config says which tests: `adoption = "trust"` means all of them.

    \b
    Example:
      git surfex test && git surfex baseline --note "test-first for years, and reviewed"
    """
    options.show_recorded(project.record.baseline(note, no_tags, partial), everything=everything)
