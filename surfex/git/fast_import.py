"""Writes a commit that changes some files of its parent, in one `git fast-import`."""

import os
from collections.abc import Iterable, Sequence

from surfex.git import identity
from surfex.git.repo import Repo

CLEAR = b"deleteall\n"

_BRANCH = b"refs/surfex/unborn"  # fast-import needs one. It is reset before it is ever written


def file_change(path: str, content: bytes) -> bytes:
    return os.fsencode(f"M 100644 inline {path}\n") + _data(content)


def blob_change(path: str, blob: str) -> bytes:
    """For a file whose content is in the object database already."""
    return os.fsencode(f"M 100644 {blob} {path}\n")


def write_commit(
    repo: Repo, message: str, base: str | None, changes: Iterable[bytes], merged: Sequence[str] = ()
) -> str:
    """Its parents are `base` and `merged`, and its files start as those of `base`. No ref moves."""
    script = [
        b"commit %s\nmark :1\n" % _BRANCH,
        f"committer {identity.ident(repo)}\n".encode(),
        _data(f"{message}\n".encode()),
        f"from {base}\n".encode() if base else b"",
        *(f"merge {id}\n".encode() for id in merged),
        *changes,
        b"\nget-mark :1\nreset %s\n\ndone\n" % _BRANCH,
    ]
    return repo.change("fast-import", "--quiet", "--done", input=b"".join(script)).decode().strip()


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)
