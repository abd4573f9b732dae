"""Remembers how far a walk over the history got, so that the next one starts there."""

from collections.abc import Iterable
from contextlib import suppress

import msgspec
from msgspec import Struct

from surfex.git import history
from surfex.git.objects import Objects
from surfex.git.repo import Repo


class _Saved(Struct):
    tips: dict[str, str] = {}
    done: list[str] = []
    unfinished: list[str] = []


class Checkpoint:
    """The commits that a job has dealt with. It is void if one of `refs` has been rewound."""

    def __init__(self, repo: Repo, name: str, refs: Iterable[str]) -> None:
        self._repo, self._refs = repo, list(refs)
        self._file = repo.git_dir / "surfex" / "checkpoints" / name
        self._saved = _Saved()
        with suppress(OSError, msgspec.DecodeError):
            saved = msgspec.json.decode(self._file.read_bytes(), type=_Saved)
            if all(repo.is_ancestor(tip, ref) for ref, tip in saved.tips.items()):
                self._saved = saved

    def remaining(self, tips: Iterable[str], known: Iterable[str] = ()) -> list[str]:
        """The commits that `tips` reach and that are not yet dealt with, oldest first."""
        new = history.commits(self._repo, tips, [*known, *self._saved.done])
        gone = Objects(self._repo).absent(self._saved.unfinished)
        return [commit for commit in self._saved.unfinished if commit not in gone] + new

    def save(self, done: Iterable[str], unfinished: Iterable[str]) -> None:
        """All that `done` reaches is dealt with, except the `unfinished` commits."""
        if history.shallow_boundary(self._repo):  # deepening it would add commits behind `done`
            return
        tips = {ref: tip for ref in self._refs if (tip := self._repo.resolve(ref))}
        with suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.write_bytes(msgspec.json.encode(_Saved(tips, [*done], [*unfinished])))
