"""Copies of recordings as plain files, in the tree of the log's tip.

A tool that rewrites history, such as git filter-repo, strips the signature from every commit and
prunes the original. It leaves files alone, and the same bytes give the same commit again.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from surfex.git import fanout, fast_import, recordings
from surfex.git.objects import Objects, ObjectType
from surfex.git.repo import Repo
from surfex.model import limits
from surfex.model.errors import SurfexError

# The entries are kept as a file and not as the recording's own tree, because every `git fetch` and
# `git push` opens each tree that is under a ref.
_COMMITS, _ENTRIES = "commits/", "entries/"


def changes(repo: Repo, recording_ids: Iterable[str]) -> Iterator[bytes]:
    """The lines for `git fast-import` that add each recording's commit and entries to a tree."""
    objects, commits, blobs = Objects(repo), signed(repo, recording_ids), {}
    trees = {id: commit.split(maxsplit=2)[1].decode() for id, commit in commits.items()}
    objects.read_ahead(trees.values())
    for id, tree in trees.items():
        with suppress(SurfexError):  # `status` reports a recording that is corrupt
            blobs[id] = recordings.entries_blob(objects, tree)
    absent = objects.absent(blobs.values())  # as in a partial clone
    for id, commit in commits.items():
        yield fast_import.file_change(_COMMITS + fanout.path_of(id), commit)
        if id in blobs and blobs[id] not in absent:
            yield fast_import.blob_change(_ENTRIES + fanout.path_of(id), blobs[id])


def signed(repo: Repo, ids: Iterable[str]) -> dict[str, bytes]:
    """The bytes of those commits that are here and have a signature, good or bad."""
    objects, wanted, commits = Objects(repo), sorted(ids), {}
    objects.read_ahead(wanted)
    for id in wanted:
        with suppress(SurfexError):
            commit = objects.read(id, "commit", limits.FILE_BYTES)
            if b"\ngpgsig " in commit.partition(b"\n\n")[0]:
                commits[id] = commit
    return commits


def listed(repo: Repo, tree: str) -> Collection[str]:
    """The recordings that a tree or a commit, given by its id, has copies of."""
    return fanout.files(repo, tree, _COMMITS)


def added(repo: Repo, old: str | None, new: str) -> set[str]:
    """The recordings that one tree has copies of, and an earlier one has not."""
    return set(fanout.changed(repo, old, new, _COMMITS))


def has(repo: Repo, revision: str, id: str) -> bool:
    return repo.resolve(f"{revision}:{_COMMITS}{fanout.path_of(id)}") is not None


@lru_cache(maxsize=16)
def are_complete(repo: Repo, tip: str) -> bool:
    """Whether a tip's copies are exactly the recordings that it keeps.

    They are not if 0.1 wrote it, with no copies, or if a rewrite gave its parents new ids.
    """
    headers = Objects(repo).read(tip, "commit", limits.RECORDING_BYTES).partition(b"\nauthor ")[0]
    return has(repo, tip, headers.split()[-1].decode())  # its last parent is a recording


def restore(repo: Repo, tree: str, ids: Collection[str]) -> None:
    """Write again, from their copies, those of these recordings that are absent."""
    objects = Objects(repo)
    if not (absent := objects.absent(ids)):
        return
    commits, entries = (fanout.files(repo, tree, folder) for folder in (_COMMITS, _ENTRIES))
    trees = [recordings.tree_holding(entries[id][0]) for id in absent if id in entries]
    _write_all(repo, "tree", trees)
    copied = [commits[id][0] for id in absent if id in commits]
    objects.read_ahead(copied)
    _write_all(repo, "commit", [objects.read(blob, "blob", limits.FILE_BYTES) for blob in copied])


def _write_all(repo: Repo, type: ObjectType, contents: list[bytes]) -> None:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        for number, content in enumerate(contents):
            Path(folder, str(number)).write_bytes(content)
        files = b"".join(bytes(file) + b"\n" for file in Path(folder).iterdir())
        repo.change("hash-object", "-w", "-t", type, "--no-filters", "--stdin-paths", input=files)
