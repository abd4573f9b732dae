import click

from surfex.cli import options
from surfex.project import Project
from surfex.report import log as report
from surfex.report.json import json_text


@click.command()
@click.option("--verify", is_flag=True, help="Recheck every id, signature and entry in view.")
@click.option("--since", metavar="REV", help="Also fail if a recording has left the view since.")
@click.option("--allow-removed", is_flag=True, help="List those recordings, but do not fail.")
@click.option(
    "--pack",
    metavar="REV",
    help="Replace REV's pins with one. With BASE.., only those added since BASE.",
)
@click.option("--discard", is_flag=True, help="Unstage the pins that are not committed yet.")
@click.option(
    "--endorse",
    metavar="KEY",
    help="Vouch for what a key has recorded: a SHA256: fingerprint, a public key or a .pub file.",
)
@options.note
@options.everything
@options.formats()
@click.pass_obj
def command(
    project: Project,
    verify: bool,
    since: str | None,
    allow_removed: bool,
    pack: str | None,
    discard: bool,
    endorse: str | None,
    note: str | None,
    everything: bool,
    format: str,
) -> None:
    """List the recordings in view, or verify and look after the log.

    \b
    Examples:
      git surfex log --verify --since origin/main
      git surfex log --pack origin/main..
      git surfex log --endorse leaver.pub --note "reviewed before they left"
    """
    jobs = verify + discard + (pack is not None) + (endorse is not None)
    _require(jobs <= 1, "give only one of --verify, --pack, --discard and --endorse")
    _require(since is None or verify, "--since goes with --verify")
    _require(not allow_removed or since is not None, "--allow-removed goes with --since")
    _require(note is None or endorse is not None, "--note goes with --endorse")

    def show(result: object, text: str) -> None:
        click.echo(json_text(result) if format == "json" else text)

    if verify:
        checked = project.log.verify(since, allow_removed)
        show(checked, report.verification_text(checked))
        if not checked.ok:
            raise SystemExit(1)
    elif pack is not None:
        count = project.log.pack(pack)
        show({"packed": count}, report.packed_text(count))
    elif discard:
        ids = project.log.discard()
        show({"discarded": ids}, report.discarded_text(ids))
    elif endorse is not None:
        options.show_recorded(project.log.endorse(endorse, note), format)
    else:
        listing = project.log.listing()
        show(listing, report.listing_text(listing, everything))


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise click.UsageError(otherwise)
