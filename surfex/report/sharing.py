"""What `fetch` and `push` transferred, for a terminal."""

from surfex.model.team import NOT_ON_THE_REMOTE, Exchange, Transfer
from surfex.model.text import plain, plain_lines
from surfex.report.terminal import SHOWN, counted, warning


def transfer_text(transfer: Transfer, verb: str) -> str:
    if transfer.failure:
        return plain_lines(transfer.failure)
    if not (transfer.recordings or transfer.notes):
        return f"{plain(transfer.remote)}: up to date"
    what = f"{counted(transfer.recordings, 'recording')} and {counted(transfer.notes, 'note')}"
    return f"{plain(transfer.remote)}: {verb} {what}"


def exchange_text(exchange: Exchange, verb: str) -> str:
    lines = [transfer_text(transfer, verb) for transfer in exchange.transfers]
    for transfer in exchange.transfers:
        if transfer.notes_refused:
            remote = plain(transfer.remote)
            title = warning(f"{remote} refused Surfex's git notes; no status depends on them")
            lines += [title, plain_lines(transfer.notes_refused)]
    if exchange.missing:
        lines += [
            warning(f"{counted(len(exchange.missing), 'pinned recording')} not found:"),
            *(pinned_by(id, exchange.authors.get(id)) for id in exchange.missing[:SHOWN]),
            NOT_ON_THE_REMOTE,
        ]
    return "\n".join(lines)


def pinned_by(id: str, author: str | None) -> str:
    return f"  {id}, pinned by {plain(author)}" if author else f"  {id}"
