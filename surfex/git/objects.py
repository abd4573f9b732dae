"""Git's object database: read with pygit2, which is quick, and written with git itself."""

import re
import sys
from collections.abc import Iterable
from functools import cached_property
from hashlib import sha1
from itertools import count
from typing import TYPE_CHECKING, Literal

from surfex.git.repo import Repo, run_git
from surfex.model.errors import SurfexError

if TYPE_CHECKING:
    import pygit2

ObjectType = Literal["commit", "tree", "blob"]

OBJECT_ID = re.compile("[0-9a-f]{40}")
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

_FEW_READS = 3  # one recording, which git reads sooner than pygit2 is imported
_reads = count()  # of this process, as the import is
_TYPE_NAMES = {1: "commit", 2: "tree", 3: "blob", 4: "tag"}


class Absent(SurfexError):
    """This clone does not have the object."""


class Unfit(SurfexError):
    """The object is there, but is damaged, too large or of another type."""


def object_id(data: bytes, type: ObjectType = "blob") -> str:
    digest = sha1(b"%s %d\0" % (type.encode(), len(data)))
    digest.update(data)
    return digest.hexdigest()


class Objects:
    """Whatever pygit2 cannot read is asked of git, which has the last word."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo

    @cached_property
    def _odb(self) -> "pygit2.Odb":
        import pygit2

        # Only the object directory: libgit2 cannot open a reftable repository.
        return pygit2.Odb(str(self._repo.objects))

    def read(self, id: str, type: ObjectType, limit: int) -> bytes:
        """An object's content, checked against its id. Its size is checked before it is read."""
        if next(_reads) < _FEW_READS and "pygit2" not in sys.modules:
            return self._read_with_git(id, type, limit)
        from pygit2 import GitError

        try:
            kind, size = self._odb.read_header(id)
            _require(id, _TYPE_NAMES[kind], size, type, limit)
            return self._odb.read(id)[1]
        except (KeyError, GitError, OSError, ValueError):
            return self._read_with_git(id, type, limit)

    def absent(self, ids: Iterable[str]) -> set[str]:
        ids = set(ids)
        return ids - self._headers(ids).keys()

    def write(self, data: bytes, type: ObjectType = "blob") -> str:
        # libgit2 would ignore core.sharedRepository and core.fsync.
        written = self._repo.change("hash-object", "-w", "-t", type, "--stdin", input=data)
        return written.decode().strip()

    def _headers(self, ids: Iterable[str]) -> dict[str, tuple[str, int]]:
        """The type and size of each of these objects that is present."""
        asked = "".join(f"{id}\n" for id in ids).encode()
        answers = run_git(self._repo.top, "cat-file", "--batch-check", input=asked).stdout
        rows = map(str.split, answers.decode().splitlines())
        return {row[0]: (row[1], int(row[2])) for row in rows if len(row) == 3}

    def _read_with_git(self, id: str, type: ObjectType, limit: int) -> bytes:
        header = self._headers([id]).get(id)
        if not header:
            raise Absent(f"object {id} is not in this clone")
        _require(id, *header, type, limit)
        data = run_git(self._repo.top, "cat-file", type, id).stdout
        if object_id(data, type) != id:  # unlike libgit2, `git cat-file` does not check
            raise Unfit(f"object {id} is damaged (`git fsck` says more)")
        return data


def _require(id: str, found: str, size: int, wanted: ObjectType, limit: int) -> None:
    if found != wanted:
        raise Unfit(f"object {id} is a {found}, not a {wanted}")
    if size > limit:
        raise Unfit(f"object {id} is larger than the limit of {limit:,} bytes")
