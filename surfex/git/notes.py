"""The two kinds of note: the entries that a commit brought in, and its signed test runs."""

import re
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress

from surfex import progress
from surfex.git import all_pins, fanout, history, notes_ref, verifying
from surfex.git.all_pins import PinChange
from surfex.git.checkpoints import Checkpoint
from surfex.git.notes_ref import Notes, NotesRef
from surfex.git.objects import Objects
from surfex.git.recordings import entry_subject
from surfex.git.repo import Repo
from surfex.model.entries import End, Logged, Recording
from surfex.model.errors import SurfexError

REF = "refs/notes/surfex"
RUNS_REF = "refs/notes/surfex-runs"

_RUN_NAMESPACE = "surfex-run"  # so that the signature cannot pass for a commit's
# Spelled out, as `str.isprintable` would make the text depend on the version of Python.
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def write_missing(repo: Repo, commits: list[str], prefixes: Collection[str] = ()) -> set[str]:
    """Give a note to each of these commits that adds a pin and has none.

    Returns those that must wait, as their recordings cannot be read yet.
    """
    noted = NotesRef.at(repo, REF)
    bare = [commit for commit in commits if commit not in noted.commits]
    changes = all_pins.pin_changes(repo, bare, prefixes)
    if written := lacking(repo, noted, changes):
        notes_ref.add(repo, REF, written)
    return changes.keys() - written.keys()


def catch_up(repo: Repo, earlier: Collection[str] = ()) -> None:
    """Write what HEAD's history lacks since `earlier`: no hook sees a forge's squash or rebase."""
    head, checkpoint = repo.head(), Checkpoint(repo, "notes", [REF])
    if not head or not (commits := checkpoint.remaining([head], earlier)):
        return
    if prefixes := all_pins.prefixes_with_pins(repo):
        with suppress(SurfexError):  # a partial clone may lack the trees to work them out
            waiting = write_missing(repo, commits, prefixes)
            if not earlier:
                checkpoint.save([head], waiting)


def lacking(repo: Repo, noted: NotesRef, changes: Mapping[str, PinChange]) -> Notes:
    """The notes that a notes ref has none of, worked out from the commits alone."""
    cut = history.shallow_boundary(repo)
    bare = sorted(commit for commit in changes if commit not in cut and commit not in noted.commits)
    objects, notes = Objects(repo), {}
    verifying.read_ahead(objects, [pin for commit in bare for pin in changes[commit].added])
    for commit in progress.counted(bare, "Writing notes", len(bare)):
        with suppress(SurfexError):  # `status` reports what is unreadable; its note can wait
            notes[commit] = list(map(_paragraph, changes[commit].brought_in(objects)))
    return notes


def brought_in(repo: Repo, prefix: str, commits: list[str]) -> dict[str, list[str] | None]:
    """The recordings that each commit brought in. None if a fetch may yet tell which they are.

    A commit that brought in none is left out. Reading a commit's note is much quicker than
    comparing two folders of pins, so only commits with no note are compared.
    """
    found: dict[str, list[str] | None] = {commit: [] for commit in commits}
    if tip := repo.resolve(REF):
        found |= fanout.ids_after(repo, tip, commits, "recording ")
    # A shallow boundary seems to add every pin that it has.
    cut, objects = history.shallow_boundary(repo), Objects(repo)
    unknown = [commit for commit in commits if not found[commit] and commit not in cut]
    try:
        changes = all_pins.pin_changes(repo, unknown, [prefix])
    except SurfexError:  # a partial clone may lack the old trees
        changes = {}
    for commit, change in changes.items():
        try:
            found[commit] = [each.id for each in change.envelopes(objects)]
        except SurfexError:
            found[commit] = None
    return {commit: ids for commit, ids in found.items() if ids != []}


def noted_commits(repo: Repo) -> list[str]:
    return list(NotesRef.at(repo, REF).commits)


def attach_run(repo: Repo, commit: str, data: bytes) -> None:
    """Sign a test run, and add it to those of a commit."""
    from surfex.git.keys import signing_key

    commit = repo.commit(commit)
    signature = signing_key(repo).sign(_signed_message(commit, data), _RUN_NAMESPACE)
    notes_ref.add(repo, RUNS_REF, {commit: [b"run %s\n%s" % (b64encode(data), signature.strip())]})


def attached_runs(repo: Repo, commit: str) -> list[tuple[str, bytes]]:
    """The signer's key and the data of each run of a commit. The caller decides whom to trust."""
    commit = repo.commit(commit)
    paragraphs = NotesRef.at(repo, RUNS_REF).read([commit]).get(commit, [])
    try:
        return [_run(commit, each) for each in paragraphs]
    except ValueError as error:
        raise SurfexError(
            f"a run on commit {commit} in {RUNS_REF} has a bad signature: {error}; "
            "amend the commit, and attach its runs again"
        ) from None


def genuine(runs: Notes) -> Notes:
    """Only the signed runs. Notes never shrink, so a bad one would fail its commit for good."""
    kept = defaultdict(list)
    for commit, paragraphs in runs.items():
        for paragraph in paragraphs:
            with suppress(ValueError):
                _run(commit, paragraph)
                kept[commit].append(paragraph)
    return kept


def _run(commit: str, paragraph: bytes) -> tuple[str, bytes]:
    from surfex.git import sshsig

    line, _, signature = paragraph.partition(b"\n")
    data = b64decode(line.removeprefix(b"run "), validate=True)
    return sshsig.verify(signature, _signed_message(commit, data), _RUN_NAMESPACE), data


def _signed_message(commit: str, data: bytes) -> bytes:
    return b"commit %s\n%s" % (commit.encode(), data)


def _paragraph(recording: Recording) -> bytes:
    lines = [f"recording {recording.id}"]
    lines += [f"  by {entry.by} at {entry.at}" for entry in recording.entries[:1]]
    lines += map(_entry_line, recording.entries)
    return "\n".join(_CONTROL.sub(" ", line).rstrip(" ") for line in lines).encode()


def _entry_line(entry: Logged) -> str:
    ends = " -> ".join(map(_end_text, entry.ends)) or entry_subject(entry)
    note = f": {entry.note}" if entry.note else ""
    return f"  {entry.id[:12]} {entry.op} {entry.type} {ends} ({entry.basis}){note}"


def _end_text(end: End) -> str:
    return f"{end.id} @{end.version[:8]}" if end.version else end.id
