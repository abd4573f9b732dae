"""Git's object database."""

import io
import re
from collections.abc import Collection, Iterable
from hashlib import sha1
from typing import IO, Literal

from surfex.git.batch import Batch
from surfex.git.repo import Repo, run_git
from surfex.model.errors import SurfexError

ObjectType = Literal["commit", "tree", "blob"]

OBJECT_ID = re.compile("[0-9a-f]{40}")
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

_WORTH_READING_AHEAD = 40  # objects; for fewer, two more git processes cost more than they save
_LARGEST_READ_AHEAD = 2**16  # bytes


class Absent(SurfexError):
    """This clone does not have the object."""


class Unfit(SurfexError):
    """The object is there, but is damaged, too large or of another type."""


def object_id(data: bytes, type: ObjectType = "blob") -> str:
    digest = sha1(b"%s %d\0" % (type.encode(), len(data)))
    digest.update(data)
    return digest.hexdigest()


class Objects:
    """Keep one for many reads: they share a git process."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._cat_file = Batch(repo, "cat-file", "--batch")
        self._answers: dict[str, bytes] = {}  # what git said of each object that was read ahead

    def read(self, id: str, type: ObjectType, limit: int) -> bytes:
        """An object's content, checked against its id. Its size is checked before it is read."""
        if id in self._answers:
            return _checked(io.BytesIO(self._answers[id]), id, type, limit)
        with self._cat_file.answer(id.encode()) as output:
            return _checked(output, id, type, limit)

    def read_ahead(self, names: Collection[str]) -> None:
        """Get many small objects from git at once, which makes `read` on them much quicker.

        A name is an id or `TREE:PATH`. It is left to `read` to report what is absent or damaged.
        """
        wanted = [name for name in names if name not in self._answers]
        if len(wanted) < _WORTH_READING_AHEAD:
            return
        sizes = {}
        for line in self._ask_all("--batch-check", wanted).splitlines():
            header = line.decode().split()
            if len(header) == 3 and int(header[2]) <= _LARGEST_READ_AHEAD:
                sizes[header[0]] = len(line) + int(header[2]) + 2  # each part ends with a newline
        answers, start = self._ask_all("--batch", sizes), 0
        for id, size in sizes.items():
            if len(answers) < start + size or not answers.startswith(id.encode(), start):
                break  # git died at a damaged object
            self._answers[id] = answers[start : start + size]
            start += size

    def absent(self, ids: Iterable[str]) -> set[str]:
        wanted = set(ids)
        if not wanted:
            return wanted
        answers = self._ask_all("--batch-check=%(objectname)", wanted)  # "ID", or "ID missing"
        return wanted.difference(answers.decode().splitlines())

    def write(self, data: bytes, type: ObjectType = "blob") -> str:
        written = self._repo.change("hash-object", "-w", "-t", type, "--stdin", input=data)
        return written.decode().strip()

    def _ask_all(self, option: str, names: Iterable[str]) -> bytes:
        asked = "".join(f"{name}\n" for name in names).encode()
        return run_git(self._repo.top, "cat-file", option, "--buffer", input=asked).stdout


def _checked(answer: IO[bytes], id: str, type: ObjectType, limit: int) -> bytes:
    """The content in one answer of `git cat-file --batch`."""
    header = answer.readline().decode().split()  # "ID TYPE SIZE", or "ID missing"
    if len(header) != 3:
        raise Absent(f"object {id} is not in this clone")
    found, size = header[1], int(header[2])
    if found != type:
        raise Unfit(f"object {id} is a {found}, not a {type}")
    if size > limit:
        raise Unfit(f"object {id} is larger than the limit of {limit:,} bytes")
    data = answer.read(size)
    if object_id(data, type) != id or answer.read(1) != b"\n":  # git does not check the hash
        raise Unfit(f"object {id} is damaged (`git fsck` says more)")
    return data
