"""Which entries are well formed. The writer and the reader both enforce this."""

import re
from itertools import product

import msgspec

from surfex.model import limits
from surfex.model.basis import needs_note, validates
from surfex.model.entries import Entry, Logged, line_id, logged, to_line
from surfex.model.errors import SurfexError

_DEPENDENT = ("spec", "code", "test")

# The kinds of the ends of each type of entry, in order.
END_KINDS: dict[str, set[tuple[str, ...]]] = {
    "implements": {("code", "spec")},
    "verifies": {("test", "spec")},
    "tests": {("test", "code")},
    "refines": {("spec", "spec")},
    "depends_on": set(product(_DEPENDENT, repeat=2)),
    "excuses": {("class", "code")},
    "needs_update": {("spec",)},
    "red_green": {("test",)},
    "baseline": {("test",)},
    "backlog": {("spec",)},
    "inspection": {("spec",)},
    "footprint": {()},
    "upgrade": {()},
    "signer": {("key", "recording")},
}

# A retirement is a judgement when made by hand, and evidence when the source said so.
_RETIRED = {"judgement", "evidence"}
_RELATED = {
    "implements": {"proposed", "evidence", "review", "baseline"},
    "verifies": {"proposed", "evidence", "review", "baseline", "judgement"},
    "tests": {"proposed", "evidence"},
    "refines": {"proposed", "evidence", "judgement"},
    "depends_on": {"proposed", "judgement"},
    "excuses": {"proposed", "judgement"},
}
_BASES = {
    **{("relate", type): bases for type, bases in _RELATED.items()},
    **{("retire", type): _RETIRED for type in (*_RELATED, "needs_update")},
    ("mark", "needs_update"): {"judgement"},
    ("observe", "red_green"): {"evidence"},
    ("observe", "baseline"): {"baseline"},
    ("observe", "backlog"): {"baseline"},
    ("observe", "inspection"): {"review"},
    ("observe", "footprint"): {"evidence"},
    ("observe", "upgrade"): {"evidence"},
    ("endorse", "signer"): {"judgement"},
}

_ENTRY_ID = re.compile("[0-9a-f]{64}")
_RANGES = re.compile(r"(?>(?:\d{1,9}(?:-\d{1,9})?,)*)")
_decoder = msgspec.json.Decoder(Entry)


def fault(entry: Entry) -> str | None:
    """What is wrong with an entry, if anything."""
    bases = _BASES.get((entry.op, entry.type))
    if bases is None:
        return f"there is no {entry.op!r} of type {entry.type!r}"
    if entry.basis not in bases:
        return f"{entry.type} cannot rest on {entry.basis}"
    kinds = tuple([end.kind for end in entry.ends])
    if kinds not in END_KINDS[entry.type]:
        return f"{entry.type} cannot join {kinds!r}"
    for end in entry.ends:
        if not end.id:
            return "an end has no id"
        if not end.version and validates(entry.basis) and entry.op not in ("retire", "endorse"):
            return "only a proposed relation can have a planned end"
    for parent in entry.parents:
        if not _ENTRY_ID.fullmatch(parent):
            return "a parent is not an entry's id"
    for _, _, tests in entry.parts:
        if not _RANGES.fullmatch(f"{tests},"):
            return "a part's tests are not a list of ranges"
    if entry.note is None:
        return f"a {entry.basis} needs a note" if needs_note(entry.basis) else None
    if len(entry.note) > limits.NOTE_CHARACTERS:
        return f"the note is longer than {limits.NOTE_CHARACTERS:,} characters"
    return None if entry.note.strip() else "the note is blank"


def read_entries(data: bytes, recording: str) -> list[Logged]:
    """Parse and check the `entries.jsonl` of a recording."""
    if data.count(b"\n") > limits.RECORDING_ENTRIES:
        raise SurfexError(f"recording {recording} has over {limits.RECORDING_ENTRIES:,} entries")
    *lines, rest = data.split(b"\n")
    if rest:
        raise SurfexError(f"recording {recording} is corrupt: its last entry is cut short")
    entries = []
    for number, line in enumerate(lines, 1):
        try:
            entry = _decoder.decode(line)
            problem = fault(entry) if to_line(entry) == line else "it is not canonical JSON"
        except (ValueError, msgspec.DecodeError) as error:
            problem = str(error)
        if problem:
            raise SurfexError(f"recording {recording} is corrupt: entry {number}: {problem}")
        entries.append(logged(entry, line_id(line), recording))
    return entries
