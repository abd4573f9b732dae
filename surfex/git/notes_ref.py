"""A notes ref whose notes are sets of paragraphs, so that merging two is a union."""

from collections.abc import Collection, Iterable, Mapping

from surfex.git import fanout, fast_import
from surfex.git.objects import Objects
from surfex.git.repo import Repo
from surfex.model import limits

Notes = Mapping[str, list[bytes]]  # paragraphs, by the commit that they are on


class NotesRef:
    """The notes that one tip of a notes ref holds."""

    def __init__(self, repo: Repo, tip: str | None) -> None:
        self._repo, self.tip = repo, tip
        self._objects = Objects(repo)
        self._files: Mapping[str, tuple[str, str]] = fanout.files(repo, tip) if tip else {}

    @classmethod
    def at(cls, repo: Repo, ref: str) -> "NotesRef":
        return cls(repo, repo.resolve(ref))

    @property
    def commits(self) -> Collection[str]:
        """Those that have a note. Testing for a few is quick."""
        return self._files

    def read(self, commits: Iterable[str]) -> Notes:
        """The notes on those of these commits that have one."""
        return self._read({id: self._files[id] for id in commits if id in self._files})

    def beyond(self, other: "NotesRef") -> Notes:
        """Our notes, apart from those that the other has in the same form."""
        return self._read(fanout.changed(self._repo, other.tip, self.tip)) if self.tip else {}

    def grown_by(self, notes: Notes) -> Notes:
        """In full, each note that these paragraphs add something to."""
        ours, grown = self.read(notes), {}
        for commit, paragraphs in notes.items():
            present = ours.get(commit, [])
            if not set(paragraphs) <= set(present):
                grown[commit] = list(dict.fromkeys([*present, *paragraphs]))
        return grown

    def commit(self, notes: Notes) -> str:
        """Write the commit that follows this tip with these notes in it. No ref moves."""
        changes = []
        for commit, paragraphs in notes.items():
            path = self._files[commit][1] if commit in self._files else fanout.path_of(commit)
            changes.append(fast_import.file_change(path, b"\n\n".join(paragraphs) + b"\n"))
        return fast_import.write_commit(self._repo, "Notes added by Surfex", self.tip, changes)

    def _read(self, files: Mapping[str, tuple[str, str]]) -> Notes:
        self._objects.read_ahead([blob for blob, _path in files.values()])
        notes = {}
        for commit, (blob, _path) in files.items():
            text = self._objects.read(blob, "blob", limits.RUN_FILE_BYTES)
            paragraphs = (part.strip(b"\n") for part in text.split(b"\n\n"))
            notes[commit] = list(filter(None, paragraphs))
        return notes


def add(repo: Repo, ref: str, notes: Notes) -> int:
    """Add paragraphs under a ref, by compare-and-swap. Returns how many notes grew."""
    while grown := (noted := NotesRef.at(repo, ref)).grown_by(notes):
        if repo.swap(ref, noted.tip, noted.commit(grown)):
            break
    return len(grown)


def merge(repo: Repo, ref: str, theirs: NotesRef) -> int:
    """Add all that another tip holds. Nothing is removed, even if it was removed there."""
    new = theirs.beyond(NotesRef.at(repo, ref)) if theirs.tip else {}
    return add(repo, ref, new) if new else 0
