"""What the `log` command prints."""

from collections.abc import Iterator, Sequence

from surfex.model.audit import ListedRecording, Verification
from surfex.model.text import plain
from surfex.report.terminal import SHOWN, counted, dim, heading, more, style


def listing_text(listing: Sequence[ListedRecording], everything: bool) -> str:
    limit = None if everything else SHOWN
    lines = [line for each in listing[:limit] for line in _listed(each)]
    return "\n".join([*lines, *more(listing, limit)]) or "No recording is in view."


def _listed(each: ListedRecording) -> Iterator[str]:
    staged = "" if each.committed else style(" (not committed yet)", fg="green")
    unlisted = "" if each.key_listed else style(" (key not listed)", fg="red")
    yield f"{style(each.id[:12], fg='yellow')} {plain(each.summary)}{staged}"
    yield dim(f"  {each.by}, {each.at}, {each.fingerprint}") + unlisted


def verification_text(result: Verification) -> str:
    entries = f"{result.entries:,} {'entry' if result.entries == 1 else 'entries'}"
    lines = [f"Verified {counted(result.recordings, 'recording')} with {entries}."]
    lines += [
        f"{key} signed some of these recordings, and is not an allowed signer: "
        "`git surfex status` shows what is untrusted."
        for key in result.unlisted_keys
    ]
    if result.removed:
        lines.append(
            heading("Left the view", len(result.removed), "yellow" if result.ok else "red")
        )
    for each in result.removed:
        lines.append(f"  {each.id} {plain(each.summary or '(not readable in this clone)')}")
    if not result.ok:
        lines.append("Restore their pins, or add --allow-removed if they were reverted on purpose.")
    return "\n".join(lines)


def packed_text(count: int) -> str:
    if not count:
        return "Nothing to pack: fewer than two of that revision's pins are here."
    return f"Packed {count:,} pins into one, which is staged."


def discarded_text(ids: Sequence[str]) -> str:
    lines = [f"Unstaged the pin of {id}; the recording stays in the log." for id in ids]
    return "\n".join(lines) or "Nothing to discard: every pin is committed."
