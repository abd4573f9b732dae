"""Remotes, and fetching their log and notes."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from hashlib import sha256

from surfex import progress
from surfex.git import all_pins, copies, history, log, notes, notes_ref, pins, verifying
from surfex.git.notes_ref import NotesRef
from surfex.git.objects import Objects
from surfex.git.repo import Repo
from surfex.model.errors import SurfexError
from surfex.model.team import Exchange, Transfer

# No refspec is configured: each form breaks `git pull`, overwrites the local log, or lets
# `--depth` cut it short. These flags keep the fetch from touching anything else.
_FETCH = (
    *("fetch", "--quiet", "--no-tags", "--prune", "--no-write-fetch-head"),
    *("--no-recurse-submodules", "--no-auto-maintenance", "--no-filter", "--refmap="),
)
# Where our refs are on a remote, under `share = "branches"`.
BRANCHES = {
    log.REF: "refs/heads/surfex-log",
    notes.REF: "refs/heads/surfex-notes",
    notes.RUNS_REF: "refs/heads/surfex-notes-runs",
}
_AUTHORS_NAMED = 5  # each costs a walk through the history
_CREDENTIALS = re.compile("(?<=://)[^/@]*@")


@dataclass(frozen=True)
class Remote:
    """Another repository, and our copy of its log and notes as they were last seen."""

    repo: Repo
    url: str
    name: str | None  # that of the configured remote that fetches from this URL
    as_branches: bool = False  # which of its two places for the log and the notes is meant

    @classmethod
    def named(cls, repo: Repo, name_or_url: str) -> "Remote":
        url = repo.ask("remote", "get-url", "--", name_or_url)
        return cls(repo, url or name_or_url, name_or_url if url else None)

    @classmethod
    def at(cls, repo: Repo, name: str, url: str) -> "Remote":
        """Where a push goes, which need not be where its remote fetches from."""
        fetched_from = cls.named(repo, name)
        return fetched_from if fetched_from.url == url else cls(repo, url, None)

    def __str__(self) -> str:
        return self.name or _CREDENTIALS.sub("", self.url)

    @property
    def folder(self) -> str:
        name = self.name or f"url-{sha256(os.fsencode(str(self))).hexdigest()[:12]}"
        return f"{name}/branches" if self.as_branches else name

    def places(self) -> list["Remote"]:
        """The remote with its log in `refs/surfex/`, and with it in branches.

        Both are always fetched, so a fetch needs no config, and still works when `share` changes.
        """
        return [replace(self, as_branches=each) for each in (False, True)]

    def their(self, ref: str) -> str:
        return BRANCHES[ref] if self.as_branches else ref

    def copy_of(self, ref: str) -> str:
        short = ref.removeprefix("refs/").removeprefix("surfex/")
        return f"refs/surfex/remotes/{self.folder}/{short}"

    def tip(self, ref: str) -> str | None:
        return self.repo.resolve(self.copy_of(ref))

    def notes_ref(self, ref: str) -> NotesRef:
        return NotesRef(self.repo, self.tip(ref))

    def recordings(self) -> Collection[str]:
        return log.recordings(self.repo, self.tip(log.REF))

    def refresh(self) -> None:
        # A pattern may match nothing, where a plain name would be an error.
        refspecs = [
            f"+{place.their(ref)}*:{place.copy_of(ref)}*"
            for place in self.places()
            for ref in (log.REF, notes.REF)
        ]
        with progress.step(f"Fetching the log from {self}"):
            self._ask(*_FETCH, "--", self.name or self.url, *refspecs)
            if self._lacks_files():
                self._ask(*_FETCH, "--refetch", "--", self.name or self.url, *refspecs)

    def _lacks_files(self) -> bool:
        """A partial clone takes the log's branches without their files, and no fetch adds them."""
        if not self.repo.ask("config", "--get-regexp", r"^remote\..*\.promisor$"):
            return False
        branches = f"--glob=refs/surfex/remotes/{replace(self, as_branches=True).folder}"
        return b"?" in self.repo.git(
            "rev-list", "--objects", "--missing=print", "--quiet", branches
        )

    def advertised(self) -> dict[str, str]:
        """What each of its refs points at now, apart from Surfex's own and any notes."""
        lines = self._ask("ls-remote", "--refs", "--", self.name or self.url).splitlines()
        refs = {ref: id for id, ref in (line.split("\t") for line in lines)}
        return {r: id for r, id in refs.items() if not (is_ours(r) or r.startswith("refs/notes/"))}

    def tracked(self) -> dict[str, str]:
        """What each of its branches pointed at when git last looked."""
        if not self.name:
            return {}
        folder = f"refs/remotes/{self.name}/"
        listed = self.repo.git("for-each-ref", "--format=%(refname) %(objectname)", folder)
        rows = (line.split(" ") for line in os.fsdecode(listed).split("\n")[:-1])
        branches = {ref.replace(folder, "refs/heads/", 1): id for ref, id in rows}
        return {ref: id for ref, id in branches.items() if not is_ours(ref)}

    def _ask(self, *args: str) -> str:
        try:
            return os.fsdecode(self.repo.git(*args, network=True))
        except SurfexError as error:
            raise SurfexError(f"cannot read the log of {self}: {error}") from None


def is_ours(ref: str) -> bool:
    """Whether a ref holds the log or Surfex's notes, here or on a remote."""
    return ref.startswith("refs/surfex/") or ref in BRANCHES or ref in BRANCHES.values()


def names(repo: Repo, pushing: bool = False) -> list[str]:
    """The configured remotes, starting with the one that git would choose."""
    branch = repo.ask("symbolic-ref", "--quiet", "--short", "HEAD")
    keys = [f"branch.{branch}.pushRemote", "remote.pushDefault"] if pushing else []
    preferred = [*(repo.ask("config", key) for key in (*keys, f"branch.{branch}.remote")), "origin"]
    listed = os.fsdecode(repo.git("remote")).split()
    return list(dict.fromkeys([name for name in preferred if name and name in listed] + listed))


def chosen(repo: Repo, remote: str | None, pushing: bool = False) -> list[str]:
    if found := [remote] if remote else names(repo, pushing):
        return found
    raise SurfexError("this repository has no remote: add one with `git remote add`, or give a URL")


def push_targets(repo: Repo, remote: str | None) -> list[Remote]:
    name = chosen(repo, remote, pushing=True)[0]
    urls = repo.ask("remote", "get-url", "--push", "--all", "--", name) or name
    return [Remote.at(repo, name, url) for url in urls.split("\n")]


def fetch(repo: Repo, remote: str | None = None) -> Exchange:
    """Add a remote's recordings and notes to ours.

    With none named, the usual remote is asked, then the others while a pinned recording is missing.
    """
    restored, unkept = log.repair(repo), _unkept_pins(repo)
    objects = Objects(repo)
    still_missing = sorted(objects.absent(unkept))
    kept = restored + _keep_sound(repo, unkept.difference(still_missing))
    own = [Transfer("this clone's own objects", kept)] if kept else []
    if own and not (remote or names(repo)):
        return Exchange(own, still_missing)
    transfers = []
    for name in chosen(repo, remote):
        transfers.append(_fetch_from(Remote.named(repo, name)))
        if not (still_missing := sorted(objects.absent(still_missing))):
            break
    if not all(transfer.failure for transfer in transfers):
        pins.note_unavailable(repo, still_missing)
    elif not own:
        raise SurfexError(transfers[0].failure)
    return Exchange(own + transfers, still_missing, whose(repo, still_missing))


def missing(repo: Repo) -> list[str]:
    """The recordings that the index pins and this clone lacks."""
    return sorted(Objects(repo).absent(_unkept_pins(repo)))


def whose(repo: Repo, recording_ids: Collection[str]) -> dict[str, str]:
    """Who committed the pins of the first few of these."""
    paths = all_pins.staged_pin_paths(repo) if recording_ids else {}
    first = sorted(paths.keys() & recording_ids)[:_AUTHORS_NAMED]
    return {id: history.author_of(repo, paths[id]) for id in first}


def take_in(remote: Remote) -> Transfer:
    """Add what we last saw on a remote to our own refs."""
    repo, recordings, noted = remote.repo, 0, 0
    for place in remote.places():
        if tip := place.tip(log.REF):
            recordings += _take_recordings(repo, tip)
        for ref in (notes.REF, notes.RUNS_REF):
            noted += notes_ref.merge(repo, ref, place.notes_ref(ref))
    return Transfer(str(remote), recordings, noted)


def _take_recordings(repo: Repo, theirs: str) -> int:
    """Keep what another log has and ours lacks. If it was rewritten, take the originals."""
    ours = log.tip(repo)
    new = log.restored(repo, theirs, copies.added(repo, ours, theirs))
    if not copies.are_complete(repo, theirs):
        unkept = set(log.recordings(repo, theirs)).difference(log.recordings(repo, ours))
        new.update(copies.signed(repo, unkept))
    if new:
        log.keep(repo, new)
    return len(new)


def _fetch_from(remote: Remote) -> Transfer:
    try:
        remote.refresh()
    except SurfexError as error:
        return Transfer(str(remote), failure=str(error))
    return take_in(remote)


def _keep_sound(repo: Repo, unkept: set[str]) -> int:
    """Put back what is pinned and present but off the ref, as after the ref was deleted."""
    sound, _faults = verifying.verify_each(repo, unkept)
    if sound:
        log.keep(repo, sound)
    return len(sound)


def _unkept_pins(repo: Repo) -> set[str]:
    return all_pins.staged_pins(repo).difference(log.recordings(repo, log.tip(repo)))
