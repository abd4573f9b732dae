"""Publishing the recordings and notes of some commits, and nothing else.

Our own refs also keep the work of unpublished branches, so they are never pushed. Each push is
built afresh on the remote's own tips.
"""

import os
import random
import re
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from hashlib import sha256

from surfex import progress
from surfex.git import all_pins, copies, history, log, notes, remotes, verifying
from surfex.git.all_pins import PinChange
from surfex.git.checkpoints import Checkpoint
from surfex.git.notes_ref import Notes, NotesRef
from surfex.git.objects import Objects
from surfex.git.remotes import Remote
from surfex.git.repo import Repo, complaint, run_git
from surfex.model.errors import SurfexError
from surfex.model.team import BRANCHES_ONLY, Exchange, Transfer

_PUSH = (
    *("push", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"),
    *("--no-signed", "--porcelain"),
)
_REFS = (log.REF, notes.REF, notes.RUNS_REF)
_ATTEMPTS = 30
_LOCKED = re.compile(r"\block\b")


class _Parcel:
    """What the commits being published need on the remote."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self.commits: set[str] = set()  # whose runs are published
        self._compared: set[str] = set()
        self.changes: dict[str, PinChange] = {}
        self.pins: set[str] = set()
        # Gives the pins that stop the push if they cannot be published. The others are left out
        # with a warning, since removing a pin is how a lost recording is given up.
        self.required: Callable[[], set[str]] = set

    def add(self, commits: list[str]) -> None:
        new = [commit for commit in commits if commit not in self._compared]
        self._compared.update(new)
        self.commits.update(new)
        self.changes |= all_pins.pin_changes(self._repo, new, network=True)
        self.pins.update(*(change.added for change in self.changes.values()))


@dataclass
class _Offer:
    """The new tips for a remote's refs, and what they add."""

    tips: dict[str, str] = field(default_factory=dict)
    recordings: int = 0
    notes: int = 0
    missing: list[str] = field(default_factory=list)


def publish_pushed(remote: Remote, tips: Collection[str], known: Iterable[str]) -> Exchange:
    """For commits on their way to a remote, which already has those that `known` reach."""
    repo, parcel = remote.repo, _Parcel(remote.repo)
    parcel.add(history.commits(repo, tips, [*known, *remote.tracked().values()]))
    parcel.commits.update(tips)
    pinned = _pins_at(repo, tips)
    ours = pinned & parcel.pins  # a teammate's missing recording must not stop this push
    parcel.required = lambda: ours
    parcel.pins |= pinned  # an earlier push may have gone without the hook
    if not (parcel.pins or log.tip(repo) or NotesRef.at(repo, notes.RUNS_REF).read(parcel.commits)):
        return Exchange([])
    remote.refresh()
    if not remote.tip(log.REF):  # if the URL has changed, git's tracking refs are of the old one
        parcel.add(history.commits(repo, tips))
    return _publish(remote, parcel)


def publish_all(remote: Remote, tips: Collection[str]) -> Exchange:
    """For these commits and for every commit that the remote has, restoring what it has lost."""
    repo, advertised = remote.repo, remote.advertised()
    earlier = [id for ref, id in remote.tracked().items() if ref in advertised]
    public = {*tips, *advertised.values(), *earlier}
    public -= Objects(repo).absent(public)
    remote.refresh()
    name = "push-" + sha256(os.fsencode(f"{remote.folder} {remote.url}")).hexdigest()[:12]
    checkpoint = Checkpoint(repo, name, map(remote.copy_of, (log.REF, notes.REF)))
    parcel = _Parcel(repo)
    parcel.add(checkpoint.remaining(public))
    parcel.required = lambda: _pins_at(repo, tips)
    # A run can be attached to a commit that was published long ago.
    if tested := set(NotesRef.at(repo, notes.RUNS_REF).beyond(remote.notes_ref(notes.RUNS_REF))):
        private = {*history.commits(repo, tested, public), *Objects(repo).absent(tested)}
        parcel.commits.update(tested - private)
    exchange = _publish(remote, parcel)
    if not exchange.transfers[0].notes_refused:
        missing = set(exchange.missing)
        checkpoint.save(public, [id for id, each in parcel.changes.items() if each.added & missing])
    return exchange


def _pins_at(repo: Repo, tips: Iterable[str]) -> set[str]:
    return {pin for tip in tips for pin in all_pins.pins_at(repo, tip, network=True)}


def _publish(remote: Remote, parcel: _Parcel) -> Exchange:
    """The notes are only for reading, so a remote that refuses them still gets the log."""
    log.repair(remote.repo)
    transfer = Transfer(str(remote))
    for attempt in range(1, _ATTEMPTS + 1):
        before = [remote.tip(ref) for ref in _REFS]
        offer = _offer(remote, parcel)
        transfer.recordings = max(transfer.recordings, offer.recordings)
        transfer.notes = max(transfer.notes, offer.notes)
        if not (refusal := _send(remote, offer.tips)):
            break
        time.sleep(random.uniform(0, 0.02 * attempt))  # so that racers fall out of step
        remote.refresh()
        if before == [remote.tip(ref) for ref in _REFS] and not _LOCKED.search(refusal):
            _send_log_alone(remote, offer, refusal)  # no ref moved, so it was no race
            transfer.notes, transfer.notes_refused = 0, refusal
            break
    else:
        raise SurfexError(f"cannot publish the log to {remote}: {refusal}")
    remotes.take_in(remote)
    return Exchange([transfer], offer.missing)


def _send_log_alone(remote: Remote, offer: _Offer, refusal: str) -> None:
    if log.REF not in offer.tips:
        return
    if len(offer.tips) == 1 or (refusal := _send(remote, {log.REF: offer.tips[log.REF]})):
        advice = "" if remote.as_branches else f"\n{BRANCHES_ONLY}"
        raise SurfexError(f"cannot publish the log to {remote}: {refusal}{advice}")


def _offer(remote: Remote, parcel: _Parcel) -> _Offer:
    offer = _Offer()
    _offer_recordings(offer, remote, parcel)
    entries, runs = remote.notes_ref(notes.REF), remote.notes_ref(notes.RUNS_REF)
    _offer_notes(offer, notes.REF, entries, notes.lacking(remote.repo, entries, parcel.changes))
    # Ours include whatever was fetched from forks.
    unsent = NotesRef.at(remote.repo, notes.RUNS_REF).beyond(runs)
    new_runs = notes.genuine({id: unsent[id] for id in unsent.keys() & parcel.commits})
    _offer_notes(offer, notes.RUNS_REF, runs, new_runs)
    return offer


def _offer_recordings(offer: _Offer, remote: Remote, parcel: _Parcel) -> None:
    """Each is verified first, or a pin that names an ordinary commit would publish its history."""
    repo, tip, known = remote.repo, remote.tip(log.REF), remote.recordings()
    pins = parcel.pins
    if tip and not copies.are_complete(repo, tip):  # if it was rewritten, put the originals back
        pins = pins | log.restored(repo, tip, set(copies.listed(repo, tip)).difference(known))
    new, faults = verifying.verify_each(repo, pins, known)
    if faults and (fatal := parcel.required() & faults.keys()):
        raise SurfexError(f"cannot publish the log to {remote}: {faults[min(fatal)]}")
    offer.recordings, offer.missing = len(new), sorted(faults)
    if new:
        offer.tips[log.REF] = log.chain(repo, tip, new & pins)


def _offer_notes(offer: _Offer, ref: str, theirs: NotesRef, ours: Notes) -> None:
    if grown := theirs.grown_by(ours):
        offer.tips[ref] = theirs.commit(grown)
        offer.notes += len(grown)


def _send(remote: Remote, tips: dict[str, str]) -> str:
    """Push without force. Returns why the remote refused, or "" if it did not."""
    if not tips:
        return ""
    refspecs = [f"{id}:{remote.their(ref)}" for ref, id in tips.items()]
    with progress.step(f"Publishing the log to {remote}"):
        result = run_git(remote.repo.top, *_PUSH, "--", remote.url, *refspecs, network=True)
    if result.returncode:
        rejected = re.findall(r"(?m)^!\t.*:(refs/.*)\t(.*)", result.stdout.decode(errors="replace"))
        return "\n".join([*map(" ".join, rejected), complaint(result)])
    moves = "".join(f"update {remote.copy_of(ref)} {id}\n" for ref, id in tips.items())
    remote.repo.change("update-ref", "--stdin", input=moves.encode())
    return ""
