"""Looks after the log itself: lists, verifies, packs, discards and endorses."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from surfex import progress
from surfex.engine.graph import Graph
from surfex.git import identity, log, pins, signers, sshkeys
from surfex.git.objects import Objects
from surfex.git.recordings import Envelope, read_ahead, verified
from surfex.model.audit import ListedRecording, Removed, Verification
from surfex.model.entries import End
from surfex.model.errors import SurfexError
from surfex.model.work import Recorded
from surfex.workflows.recording import recording
from surfex.workspace.project_snapshot import ProjectSnapshot
from surfex.workspace.workspace import Workspace


class LogTasks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._workspace = Workspace.open(folder)
        self._repo, self._prefix = self._workspace.repo, self._workspace.prefix

    def listing(self) -> list[ListedRecording]:
        """The recordings in view, each verified, newest first."""
        snapshot, objects = self._workspace.worktree(), Objects(self._repo)
        committed = snapshot.pins & pins.committed(self._repo, self._prefix)
        old = log.closure(self._repo, committed)
        # The sort is stable, and the walk meets a recording before the ones that it includes.
        found = sorted(log.envelopes(objects, snapshot.pins), key=lambda each: -each.seconds)
        read_ahead(objects, (each.tree for each in found))
        counted = progress.counted(found, "Verifying the log", len(found))
        return [_listed(objects, each, snapshot.signers, each.id in old) for each in counted]

    def verify(self, since: str | None = None, allow_removed: bool = False) -> Verification:
        """Recheck the view without the cache. Whatever is corrupt or missing raises."""
        snapshot = self._workspace.worktree()
        keys, entries = {}, 0
        for each in progress.counted(log.read(self._repo, snapshot.pins), "Verifying the log"):
            keys[each.id] = each.key
            entries += len(each.entries)
        log.require_kept(self._repo, snapshot.pins)
        removed = [] if since is None else list(removed_since(self._workspace, since, keys))
        unlisted = sorted(map(sshkeys.fingerprint, set(keys.values()) - snapshot.signers))
        return Verification(allow_removed or not removed, len(keys), entries, unlisted, removed)

    def pack(self, revision: str) -> int:
        """Fold into one the pins that `REV` has or that `BASE..REV` adds, and count them."""
        base, is_range, end = revision.partition("..")
        commit = self._repo.commit((end or "HEAD") if is_range else revision)
        bases = self._repo.merge_bases(base or "HEAD", commit) if is_range else []
        with recording(self._workspace, "log --pack"):  # which fetches and verifies the view
            return len(log.pack(self._repo, self._prefix, commit, bases))

    def discard(self) -> list[str]:
        """Unstage the pins that are not yet committed, and name them."""
        return sorted(log.discard(self._repo, self._prefix))

    def endorse(self, key: str, note: str | None) -> Recorded:
        """Endorse the recordings in view that one key signed."""
        with recording(self._workspace, "log --endorse", note) as (snapshot, recorder):
            recorder.require_note("why you vouch for what this key recorded")
            key = self._key_named(
                key, {each.signer for each in snapshot.ledger.recordings.values()}
            )
            _require_listed_endorser(snapshot, key)
            for id in _unendorsed(recorder.graph, key):
                ends = End("key", key), End("recording", id)
                recorder.add("endorse", "signer", ends, "judgement", why=None)
        if count := len(recorder.entries):
            signer = sshkeys.fingerprint(key)
            recorder.result.remarks.append(f"Endorsed what {signer} signed: {count:,} in all.")
        return recorder.result

    def _key_named(self, typed: str, keys: set[str]) -> str:
        """The key in view that a fingerprint, a public key or a `.pub` file names."""
        by_fingerprint = {sshkeys.fingerprint(key): key for key in keys}
        fingerprint = typed if typed.startswith("SHA256:") else self._fingerprint(typed)
        if fingerprint not in by_fingerprint:
            raise SurfexError(
                f"no recording in view is signed by {fingerprint}: `git surfex log` shows the keys"
            )
        return by_fingerprint[fingerprint]

    def _fingerprint(self, typed: str) -> str:
        with suppress(ValueError):
            return sshkeys.fingerprint(sshkeys.parse_key(typed))
        with (
            suppress(OSError, ValueError),
            (self._folder / typed).open(encoding="utf-8-sig") as file,
        ):
            return sshkeys.fingerprint(sshkeys.parse_key(file.readline(2**16)))
        raise SurfexError(f"{typed!r} is not a SHA256: fingerprint, a public key or a .pub file")


def removed_since(workspace: Workspace, since: str, view: Collection[str]) -> Iterator[Removed]:
    """The recordings that were in view at the merge base with a revision, and are not in `view`."""
    repo = workspace.repo
    objects, seen = Objects(repo), set(view)
    earlier = {
        id for base in repo.merge_bases(since) for id in pins.at(repo, base, workspace.prefix)
    }
    for pin in sorted(earlier - seen):
        with suppress(SurfexError):  # removing its pin is how a lost recording is given up
            for each in log.envelopes(objects, [pin], seen):
                seen.add(each.id)
                yield Removed(each.id, each.summary)
        if pin not in seen:
            yield Removed(pin, None)


def _listed(
    objects: Objects, found: Envelope, listed: frozenset[str], committed: bool
) -> ListedRecording:
    read = verified(objects, found)
    return ListedRecording(
        id=found.id,
        summary=found.summary,
        by=found.by,
        at=identity.utc(found.seconds),
        fingerprint=sshkeys.fingerprint(read.key),
        key_listed=read.key in listed,
        entries=len(read.entries),
        committed=committed,
    )


def _require_listed_endorser(snapshot: ProjectSnapshot, endorsed: str) -> None:
    from surfex.git.keys import signing_key

    own = signing_key(snapshot.workspace.repo).public
    if own not in snapshot.signers:
        raise SurfexError(f"only a key in {signers.FILE} can endorse, and yours is not there")
    if own == endorsed:
        raise SurfexError("a key cannot endorse itself: ask another listed signer")


def _unendorsed(graph: Graph, key: str) -> list[str]:
    """A key that is still listed can be endorsed too, ahead of its removal."""
    return sorted(
        id
        for id, signed in graph.ledger.recordings.items()
        if signed.signer == key and not any(map(graph.trusts, graph.tips_at(("signer", key, id))))
    )
