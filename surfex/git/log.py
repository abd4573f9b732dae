"""The log: the ref that keeps every recording, and the view that a set of pins gives."""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence

from surfex.git import copies, fast_import
from surfex.git import pins as pin_files
from surfex.git.objects import Absent, Objects
from surfex.git.recordings import TRAILER, Envelope, envelope, read_ahead, verified, write
from surfex.git.repo import Repo
from surfex.model.entries import Entry, Recording
from surfex.model.errors import SurfexError
from surfex.model.team import NOT_ON_THE_REMOTE

REF = "refs/surfex/log"
BACKUP = "refs/surfex/backup"  # the tip's tree: no tool that rewrites commits touches such a ref


class MissingRecordings(SurfexError):
    def __init__(self, ids: Iterable[str], rewritten: bool = False) -> None:
        self.ids = frozenset(ids)
        first, others = min(self.ids), len(self.ids) - 1
        which = f"{first} and {others:,} more are" if others else f"{first} is"
        cause = f"not fetched: run `git surfex fetch`. {NOT_ON_THE_REMOTE}"
        if rewritten:
            cause = (
                f"gone: {REF} was rewritten or deleted, as git filter-repo does to it. "
                "Run `git surfex fetch`, which restores it from its backup or from a remote"
            )
        super().__init__(f"recording {which} pinned but {cause}")


def tip(repo: Repo) -> str | None:
    return repo.resolve(REF)


def envelopes(
    objects: Objects, pins: Iterable[str], known: Container[str] = frozenset()
) -> Iterator[Envelope]:
    """The commits of a view, down to those in `known`.

    Parents are read from each commit's own bytes, so no graft or shallow clone can hide one.
    """
    waiting = sorted({id for id in pins if id not in known})
    seen = set(waiting)
    objects.read_ahead(waiting)
    while waiting:
        id = waiting.pop()
        try:
            found = envelope(objects, id)
        except Absent:
            raise MissingRecordings({id, *objects.absent(waiting)}) from None
        yield found
        parents = {id for id in found.parents if id not in seen and id not in known}
        seen |= parents
        objects.read_ahead(parents)
        waiting += sorted(parents)


def closure(repo: Repo, pins: Iterable[str]) -> set[str]:
    """The ids in a view. Each is shaped like a recording, but is not verified."""
    return {found.id for found in envelopes(Objects(repo), pins)}


def read(
    repo: Repo, pins: Iterable[str], known: Collection[str] = frozenset()
) -> Iterator[Recording]:
    """The recordings of a view, each verified. The walk stops at those in `known`."""
    objects = Objects(repo)
    try:
        view = list(envelopes(objects, pins, known))
    except MissingRecordings as missing:
        raise MissingRecordings(missing.ids, _was_rewritten(repo, min(missing.ids))) from None
    read_ahead(objects, (found.tree for found in view))
    for found in view:
        try:
            yield verified(objects, found)
        except Absent:  # to an ordinary fetch, a commit that is here needs nothing more
            raise SurfexError(
                f"recording {found.id} is only partly in this clone: "
                f"run `git fetch --refetch --no-filter REMOTE {REF}`"
            ) from None


def _was_rewritten(repo: Repo, missing: str) -> bool:
    kept = recordings(repo, tip(repo))
    return copies.has(repo, BACKUP, missing) or bool(kept and not copies.signed(repo, [min(kept)]))


def append(repo: Repo, prefix: str, entries: Sequence[Entry], summary: str) -> str:
    """Record entries. The new pin replaces those not yet committed, so a commit adds one."""
    with pin_files.lock(repo):
        return _record(repo, prefix, entries, summary, _uncommitted(repo, prefix))


def pack(repo: Repo, prefix: str, commit: str, bases: Iterable[str] = ()) -> frozenset[str]:
    """Fold into one pin those that are staged, in a commit and in no base, and return them."""
    with pin_files.lock(repo):
        folded = pin_files.at(repo, commit, prefix) & pin_files.staged(repo, prefix)
        folded = folded.difference(*(pin_files.at(repo, base, prefix) for base in bases))
        if len(folded) < 2:
            return frozenset()
        _record(repo, prefix, [], f"Pack the {len(folded):,} pins of {commit[:12]}", folded)
        return folded


def discard(repo: Repo, prefix: str) -> frozenset[str]:
    """Unstage the pins that are not yet committed, and return them. The ref keeps all it had."""
    with pin_files.lock(repo):
        staged = pin_files.staged(repo, prefix)
        committed = pin_files.committed(repo, prefix, also=repo.replayed())
        if dropped := staged - committed:
            gone = committed - staged
            packed = gone & closure(repo, dropped) if gone else gone
            pin_files.replace(repo, prefix, dropped, packed)
        return dropped


def _uncommitted(repo: Repo, prefix: str) -> frozenset[str]:
    return pin_files.staged(repo, prefix) - pin_files.committed(repo, prefix)


def _record(
    repo: Repo, prefix: str, entries: Sequence[Entry], summary: str, parents: frozenset[str]
) -> str:
    """Only staging the pin changes the view, so it comes last, and a kill leaves no half."""
    closure(repo, parents)  # raises if a parent is not a recording
    id = write(repo, entries, summary, parents)
    keep(repo, [id])
    pin_files.replace(repo, prefix, parents, [id])
    return id


def keep(repo: Repo, recording_ids: Iterable[str]) -> None:
    """Make recordings reachable from the ref, which moves only from the tip that was read."""
    ids = set(recording_ids)
    repair(repo)
    while new := _unkept(repo, ids, old := tip(repo)):
        if _move(repo, old, chain(repo, old, new)):
            break


def repair(repo: Repo) -> int:
    """Undo a rewrite or a deletion of the log, and give a log from 0.1 its copies.

    Returns how many recordings came back.
    """
    while True:
        old, backup = tip(repo), repo.resolve(BACKUP)
        complete = old and copies.are_complete(repo, old)
        if complete and repo.resolve(f"{old}^{{tree}}") == backup:
            return 0
        kept = set(recordings(repo, old))
        sound = kept if complete else set(copies.signed(repo, kept))
        lost = set()
        for tree in filter(None, (old, backup)):
            lost |= restored(repo, tree, set(copies.listed(repo, tree)) - kept)
        if not (sound or lost):
            return 0
        if sound != kept:  # start afresh, without the commits that a rewrite made
            new = chain(repo, None, sound | lost)
        else:
            new = old if old and complete and not lost else chain(repo, old, lost or [min(sound)])
        if _move(repo, old, new):
            return len(lost)


def restored(repo: Repo, tree: str, ids: Collection[str]) -> set[str]:
    """Those of these recordings that are in this clone, once a tree's copies are written back."""
    copies.restore(repo, tree, ids)
    return set(copies.signed(repo, ids))


def _move(repo: Repo, old: str | None, new: str) -> bool:
    if moved := repo.swap(REF, old, new):
        repo.change("update-ref", BACKUP, f"{new}^{{tree}}")
    return moved


def require_kept(repo: Repo, recording_ids: Iterable[str]) -> None:
    """A recording can be in the object database, as after a local clone, with no ref to keep it."""
    if loose := _unkept(repo, set(recording_ids), tip(repo)):
        raise SurfexError(
            f"recording {min(loose)} is pinned, but {REF} does not keep it, so `git gc` would "
            "delete it: run `git surfex fetch`"
        )


def _unkept(repo: Repo, ids: set[str], tip: str | None) -> set[str]:
    return ids & _recordings(repo, [*ids, f"^{tip}"]) if tip and ids else ids


def chain(repo: Repo, tip: str | None, recording_ids: Iterable[str]) -> str:
    """Write the commit that follows a tip. Its parents keep recordings; its tree copies them."""
    ids = sorted(set(recording_ids))
    if tip and copies.are_complete(repo, tip):
        changes = [*copies.changes(repo, _recordings(repo, [*ids, f"^{tip}"]))]
    else:
        everything = _recordings(repo, [*ids, tip] if tip else ids)
        changes = [fast_import.CLEAR, *copies.changes(repo, everything)]
    message = f"Keep {len(ids):,} recording{'' if len(ids) == 1 else 's'}"
    return fast_import.write_commit(repo, message, tip, changes, merged=ids)


def recordings(repo: Repo, tip: str | None) -> Collection[str]:
    """Every recording that a tip of the log keeps, unverified. Testing for a few is quick."""
    if not tip:
        return ()
    return copies.listed(repo, tip) if copies.are_complete(repo, tip) else _recordings(repo, [tip])


def _recordings(repo: Repo, revisions: list[str]) -> set[str]:
    """The recordings among the commits that `git rev-list` gives for these revisions."""
    marked = ("--extended-regexp", f"--grep=^{TRAILER}: [0-9]+$")
    asked = "".join(f"{revision}\n" for revision in revisions).encode()
    return set(repo.git("rev-list", *marked, "--stdin", input=asked).decode().split())
