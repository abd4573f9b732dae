"""One recording: a signed git commit whose tree holds `entries.jsonl` and nothing else."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from msgspec import Struct

from surfex.git import identity
from surfex.git.objects import Objects, Unfit
from surfex.git.repo import Repo
from surfex.model import grammar, limits
from surfex.model.entries import FORMAT, Entry, Recording, to_line
from surfex.model.errors import SurfexError

TRAILER = "Surfex-Format"

_FORMAT = re.compile(rb"\n%s: ([1-9][0-9]{0,8})\n\Z" % TRAILER.encode())
_COMMIT = re.compile(
    rb"tree (?P<tree>[0-9a-f]{40})\n"
    rb"(?P<parents>(?:parent [0-9a-f]{40}\n)*)"
    rb"author .*\n"
    rb"committer (?P<by>.*) (?P<seconds>[0-9]{1,11}) [-+][0-9]{4}\n"
    rb"(?P<signature>gpgsig .*\n(?: .*\n)*)?"
    rb"\n(?P<summary>.*)"
)
_FILE = "entries.jsonl"
_TREE_START = f"100644 {_FILE}\0".encode()
_TREE_BYTES = len(_TREE_START) + 20

_SUMMARY_CHARACTERS = 200
_ENTRIES_SHOWN = 20


class Envelope(Struct):
    """A recording's commit. Its format is known, but its signature is not yet checked."""

    id: str
    parents: tuple[str, ...]
    tree: str
    by: str
    seconds: int
    summary: str
    signature: bytes
    payload: bytes  # what the signature signs
    format: int


def envelope(objects: Objects, id: str) -> Envelope:
    with _as_corruption_of(id):
        data = objects.read(id, "commit", limits.FILE_BYTES)
    format = _format_of(id, data)
    parts = _COMMIT.match(data)
    if not parts:
        raise SurfexError(f"recording {id} is corrupt: its commit has headers that none may have")
    if not parts["signature"]:
        raise SurfexError(f"recording {id} is corrupt: it has no signature")
    return Envelope(
        id=id,
        parents=tuple(parts["parents"].decode().split()[1::2]),
        tree=parts["tree"].decode(),
        by=parts["by"].decode(errors="replace"),
        seconds=int(parts["seconds"]),
        summary=parts["summary"].decode(errors="replace"),
        signature=parts["signature"].removeprefix(b"gpgsig ").replace(b"\n ", b"\n"),
        payload=data[: parts.start("signature")] + data[parts.end("signature") :],
        format=format,
    )


def signer(envelope: Envelope) -> str:
    from surfex.git import sshsig

    try:
        return sshsig.verify(envelope.signature, envelope.payload)
    except ValueError as error:
        raise SurfexError(f"recording {envelope.id} has a bad signature: {error}") from None


def read_ahead(objects: Objects, trees: Iterable[str]) -> None:
    """Prepare for `content` on the recordings that have these trees."""
    objects.read_ahead([name for tree in trees for name in (tree, f"{tree}:{_FILE}")])


def entries_blob(objects: Objects, tree: str) -> str:
    """The id of the one file in a recording's tree."""
    data = objects.read(tree, "tree", limits.FILE_BYTES)
    if len(data) != _TREE_BYTES or not data.startswith(_TREE_START):
        raise Unfit(f"its tree must hold {_FILE} and nothing else")
    return data[len(_TREE_START) :].hex()


def tree_holding(blob: str) -> bytes:
    """The bytes of the tree of a recording whose entries are in this blob."""
    return _TREE_START + bytes.fromhex(blob)


def content(objects: Objects, envelope: Envelope) -> bytes:
    """The bytes of `entries.jsonl`."""
    with _as_corruption_of(envelope.id):
        return objects.read(entries_blob(objects, envelope.tree), "blob", limits.RECORDING_BYTES)


def verified(objects: Objects, envelope: Envelope) -> Recording:
    key = signer(envelope)  # first, so that nothing unsigned is parsed
    entries = grammar.read_entries(content(objects, envelope), envelope.id)
    return Recording(envelope.id, envelope.parents, key, entries, envelope.format)


def write(repo: Repo, entries: Sequence[Entry], summary: str, parents: Collection[str]) -> str:
    """Sign and store a recording. Nothing refers to it yet."""
    from surfex.git.keys import signing_key

    lines, key, objects = _lines(entries), signing_key(repo), Objects(repo)
    tree = objects.write(tree_holding(objects.write(lines)), "tree")
    headers = _commit_headers(repo, tree, sorted(parents))
    message = _message(entries, summary, parents).encode()
    signature = key.sign(headers + b"\n" + message).strip().replace(b"\n", b"\n ")
    return objects.write(b"%sgpgsig %s\n\n%s" % (headers, signature, message), "commit")


def _commit_headers(repo: Repo, tree: str, parents: Sequence[str]) -> bytes:
    who = identity.ident(repo)
    lines = [f"tree {tree}", *(f"parent {id}" for id in parents), f"author {who}"]
    return "\n".join([*lines, f"committer {who}\n"]).encode()


def _format_of(id: str, commit: bytes) -> int:
    stated = _FORMAT.search(commit[-64:])
    if not stated:
        raise SurfexError(f"commit {id} is not a recording: remove the pin that leads to it")
    if (number := int(stated[1])) > FORMAT:
        raise SurfexError(
            f"recording {id} is in format {number}, and this version reads up to {FORMAT}: "
            "upgrade Surfex"
        )
    return number


@contextmanager
def _as_corruption_of(id: str) -> Iterator[None]:
    try:
        yield
    except Unfit as error:
        raise SurfexError(f"recording {id} is corrupt: {error}") from None


def _lines(entries: Sequence[Entry]) -> bytes:
    """Refuses whatever a reader would: once shared, a bad recording would fail every status."""
    if len(entries) > limits.RECORDING_ENTRIES:
        raise SurfexError(f"cannot record over {limits.RECORDING_ENTRIES:,} entries at once")
    for entry in entries:
        if problem := grammar.fault(entry):
            raise SurfexError(f"cannot record `{_described(entry)}`: {problem}")
    try:
        data = b"".join([to_line(entry) + b"\n" for entry in entries])
    except UnicodeError as error:
        raise SurfexError(f"cannot record an id or a note that is not UTF-8: {error}") from None
    if len(data) > limits.RECORDING_BYTES:
        raise SurfexError(f"cannot record over {limits.RECORDING_BYTES:,} bytes at once")
    return data


def _message(entries: Sequence[Entry], summary: str, parents: Collection[str]) -> str:
    shown = [_described(entry) for entry in entries[:_ENTRIES_SHOWN]]
    if len(entries) > len(shown):
        shown.append(f"and {len(entries) - len(shown):,} more")
    trailers = [*(f"Surfex-Includes: {id}" for id in sorted(parents)), f"{TRAILER}: {FORMAT}"]
    paragraphs = ([_one_line(summary) or "Record"], shown, trailers)
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def entry_subject(entry: Entry) -> str:
    """Its ends, or what an entry with none is about."""
    if entry.ends:
        return " -> ".join(end.id for end in entry.ends)
    if entry.type == "footprint":
        return f"tests: {len(entry.tests):,}, parts: {len(entry.parts):,}"
    return "of the log"


def _described(entry: Entry) -> str:
    return _one_line(f"{entry.op} {entry.type} {entry_subject(entry)} ({entry.basis})")


def _one_line(text: str) -> str:
    """`git show` prints a message as it is, so it gets no control characters."""
    return "".join(c if c.isprintable() else " " for c in text[:_SUMMARY_CHARACTERS]).strip()
