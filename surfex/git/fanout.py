"""Trees whose files are named by object ids, cut into folders as in `ab/cdef…`.

Notes and the copies of recordings are stored so. Both grow with the history, and most commands
need only a few of their files.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache

from surfex.git.objects import EMPTY_TREE
from surfex.git.repo import Repo

_FOLDERS_WORTH_A_FULL_LISTING = 4  # each folder costs a git process
# Git may cut an id into any number of folders.
_LISTED = r"100\d{3} blob (\w{40})\t%s([0-9a-f/]{40,})\0"
_CHANGED = r":\d{6} 100\d{3} \w{40} (\w{40}) \w\0%s([0-9a-f/]{40,})\0"
# Each line is "TREE:PATH\0TEXT", whatever the user's `grep.*` and `color.*` settings are.
_GREP = ("grep", "-z", "--text", "--no-color", "--no-line-number", "--no-column", "--basic-regexp")


def path_of(id: str) -> str:
    return f"{id[:2]}/{id[2:]}"


class FilesById(Mapping[str, tuple[str, str]]):
    """The blob and the path of each id's file. Looking up an id lists only that id's folder."""

    def __init__(self, repo: Repo, tree: str, folder: str) -> None:
        self._repo, self._tree, self._folder = repo, tree, folder
        self._found: dict[str, tuple[str, str]] = {}
        self._asked: set[str] = set()
        self._has_all = False

    def __getitem__(self, id: str) -> tuple[str, str]:
        self._look_up(id)
        return self._found[id]

    def __contains__(self, id: object) -> bool:
        if not self._has_all:
            self._look_up(str(id))
        return id in self._found

    def __iter__(self) -> Iterator[str]:
        return iter(self._all())

    def __len__(self) -> int:
        return len(self._all())

    def _look_up(self, id: str) -> None:
        if self._has_all or id in self._found or id in self._asked:
            return
        self._asked.add(id)
        if len(self._asked) > _FOLDERS_WORTH_A_FULL_LISTING:
            self._all()
        else:
            self._list(self._folder + id[:2], self._folder + id)

    def _all(self) -> dict[str, tuple[str, str]]:
        if not self._has_all:
            self._list(self._folder or ".")
            self._has_all = True
        return self._found

    def _list(self, *paths: str) -> None:
        listing = self._repo.git("ls-tree", "-r", "-z", self._tree, "--", *paths)
        self._found |= _parsed(_LISTED % self._folder, listing)


@lru_cache(maxsize=8)
def files(repo: Repo, tree: str, folder: str = "") -> FilesById:
    """Those under a folder of a tree or a commit, which must be given by its id."""
    return FilesById(repo, tree, folder)


def changed(repo: Repo, old: str | None, new: str, folder: str = "") -> dict[str, tuple[str, str]]:
    """The files of `new` that `old` lacks, or has with other content."""
    diff = ("diff-tree", "-r", "-z", "--no-renames", old or EMPTY_TREE, new, "--", folder or ".")
    return _parsed(_CHANGED % folder, repo.git(*diff))


def ids_after(repo: Repo, tree: str, ids: Collection[str], start: str) -> dict[str, list[str]]:
    """In each id's file, the object id that follows `start` on each line that begins with it.

    For thousands of files, one `git grep` is several times quicker than reading each.
    """
    is_few = len(ids) <= _FOLDERS_WORTH_A_FULL_LISTING
    paths = [path for id in ids for path in (id[:2], id)] if is_few else []
    lines = repo.ask(*_GREP, "-e", f"^{start}", tree, "--", *paths) if ids else None
    found: dict[str, list[str]] = {}
    for path, named in re.findall(
        f"(?m)^{tree}:([0-9a-f/]+)\0{start}([0-9a-f]{{40}})", lines or ""
    ):
        found.setdefault(path.replace("/", ""), []).append(named)
    return {id: found[id] for id in ids if id in found}


def _parsed(pattern: str, output: bytes) -> dict[str, tuple[str, str]]:
    found = re.findall(pattern, output.decode("latin-1"))
    by_name = {file[1].replace("/", ""): file for file in found}
    return {name: file for name, file in by_name.items() if len(name) == 40}
