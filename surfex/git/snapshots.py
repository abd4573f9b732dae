"""The worktree, the index and any tree, each as a `Snapshot` of one project's regular files.

A project's `prefix` is "" or "sub/dir/", and the paths in its snapshots are relative to it.
Each holds a file as git stores it, after any clean filter, so that all three agree.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from surfex.git.conversion import Converter, as_blob
from surfex.git.disk import ENVIRONMENT_MARKS, Disk
from surfex.git.objects import EMPTY_TREE, Absent, Objects, Unfit, object_id
from surfex.git.repo import GLOBS, Repo, fields
from surfex.model import limits
from surfex.model.errors import SurfexError

FOLDER = ".surfex/"
PINS = f"{FOLDER}pins/"

_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\n"
_UNREADABLE = "0" * 40  # the id of no blob, so no cache has an answer for it


def at(repo: Repo, revision: str, prefix: str) -> "GitSnapshot":
    """What a commit, or any other tree-ish, holds."""
    return GitSnapshot(repo, prefix, _without_environments(tree_blobs(repo, revision, prefix)))


def staged(repo: Repo, prefix: str) -> "GitSnapshot":
    """Exactly what `git commit` would commit."""
    # Unlike `ls-files`, a diff against nothing can leave out what is only intended to be added.
    diff = ("diff-index", "--cached", "--ita-invisible-in-index", "-z", EMPTY_TREE)
    expanded = ("-c", "index.sparse=false")  # or it overlooks what is inside a sparse folder
    words = iter(fields(repo.git(*expanded, *diff, "--", prefix or ".")))
    blobs, start = {}, len(prefix)
    for change, path in zip(words, words, strict=True):  # ":000000 MODE 0… BLOB A", "PATH"
        if change.endswith("U"):
            raise SurfexError(f"{path} has a merge conflict: settle it, then `git add` it")
        if change.startswith("100", 8):
            blobs[path[start:]] = change[56:96]
    return GitSnapshot(repo, prefix, _without_environments(blobs))


def worktree(repo: Repo, prefix: str) -> "GitSnapshot":
    """The files on disk that git does not ignore.

    Pins, and files outside a sparse cone, come from the index.
    """
    disk = Disk(repo.top / prefix)
    blobs, doubted = _survey(repo, prefix, disk)
    untracked = frozenset(path for path in doubted if path not in blobs)
    edited = set()
    for path in doubted:
        if path.startswith(PINS):  # unmerged, or assumed unchanged
            continue
        if disk.stat(path):
            edited.add(path)
            blobs.setdefault(path, "")
        else:
            blobs.pop(path, None)
    snapshot = _Worktree(repo, prefix, _without_environments(blobs), edited)
    snapshot.untracked = untracked & edited
    return snapshot


def tree_blobs(repo: Repo, revision: str, folder: str) -> dict[str, str]:
    """The blob of each regular file under a folder of a tree-ish."""
    try:
        listed = repo.git("ls-tree", "-r", "-z", "--end-of-options", revision, folder or ".")
    except SurfexError as error:
        raise SurfexError(f"cannot read the files of {revision!r}: {error}") from None
    start = 53 + len(folder)  # "MODE blob BLOB\tPATH"
    return {record[start:]: record[12:52] for record in fields(listed) if record.startswith("100")}


def index_blobs(repo: Repo, folder: str) -> dict[str, str]:
    """The blob of each regular file under a folder of the index, conflicts or not."""
    records = fields(repo.git("ls-files", "--stage", "-z", "--", folder))
    start = 50 + len(folder)  # "MODE BLOB STAGE\tPATH"
    return {record[start:]: record[7:47] for record in records if record.startswith("100")}


def _listings(repo: Repo, prefix: str) -> Iterator[list[str]]:
    """Every tracked or untracked file, then those whose size or times differ from the index's.

    Neither command reads a file that has changed, or looks for pins on the disk.
    """
    project, pins = f":(literal){prefix or '.'}", f":(literal,exclude){prefix}{PINS}"
    untracked = ("--others", "--exclude-standard", f"--exclude=**/{PINS}")
    outputs = repo.together(
        ("ls-files", "-z", "-v", "--stage", *untracked, "--", project),
        ("diff-files", "-z", "--name-only", "--ignore-submodules", "--", project, pins),
        env=GLOBS,
    )
    return map(fields, outputs)


def _survey(repo: Repo, prefix: str, disk: Disk) -> tuple[dict[str, str], list[str]]:
    """The index's blobs, and the paths where the disk may hold something else."""
    listed, changed = _listings(repo, prefix)
    start = len(prefix)
    blobs, doubted = {}, [path[start:] for path in changed]
    for record in listed:
        if record.startswith("H 100"):  # "TAG MODE BLOB STAGE\tPATH"
            blobs[record[52 + start :]] = record[9:49]
        elif record.startswith("?"):  # "? PATH"
            if not disk.in_environment(path := record[2 + start :]):
                doubted.append(path)
        elif record.startswith("100", 2):  # unmerged, assumed unchanged, or skipped
            blobs[path := record[52 + start :]] = record[9:49]
            if record[0] not in "Ss" or disk.exists(path):
                doubted.append(path)
    return blobs, doubted


def _without_environments(blobs: dict[str, str]) -> dict[str, str]:
    """Leaves out each virtualenv or conda environment that was committed."""
    marks = tuple(f"/{mark}" for mark in ENVIRONMENT_MARKS)
    folders: tuple[str, ...] = ()
    for path in blobs:
        if path.endswith(marks) and not path.startswith(FOLDER):
            folders += tuple(path.removesuffix(it) + "/" for it in marks if path.endswith(it))
    if not folders:
        return blobs
    return {path: blob for path, blob in blobs.items() if not path.startswith(folders)}


class GitSnapshot:
    """Files whose blobs are in the object database."""

    untracked = frozenset[str]()  # in the worktree: the files that the index does not have

    def __init__(self, repo: Repo, prefix: str, blobs: dict[str, str]) -> None:
        self._blobs = blobs
        self._disk = Disk(repo.top / prefix)
        self._objects = Objects(repo)

    @property
    def files(self) -> Mapping[str, str]:
        return self._blobs

    def without_pins(self, pins: Iterable[str]) -> "GitSnapshot":
        for pin in pins:
            self._blobs.pop(PINS + pin, None)
        return self

    def read(self, path: str) -> bytes:
        data = self._content(path)
        if data.startswith(_LFS_POINTER) and path.endswith((".md", ".mdx")):
            raise SurfexError(  # or it would be read as a page with no requirements
                f"cannot read {path}: commits hold only its Git LFS pointer; "
                "take it out of LFS, or list it under `exclude`",
                path,
            )
        return data

    def _content(self, path: str) -> bytes:
        blob = self._blobs[path]
        with suppress(SurfexError):  # the disk usually has it, which is quicker than asking git
            if (data := as_blob(self._disk.read(path), blob)) is not None:
                return data
        try:
            return self._objects.read(blob, "blob", limits.FILE_BYTES)
        except Unfit as error:
            raise SurfexError(f"cannot read {path}: {error}", path) from None
        except Absent:
            raise SurfexError(
                f"cannot read {path}: its blob {blob} is not in this clone, and checks never "
                "fetch; in a partial clone, run `git fetch --refetch --no-filter`",
                path,
            ) from None


class _Worktree(GitSnapshot, Mapping[str, str]):
    """It is its own `files`, so that an edited file is read and hashed only if it is asked for."""

    def __init__(self, repo: Repo, prefix: str, blobs: dict[str, str], edited: set[str]) -> None:
        super().__init__(repo, prefix, blobs)
        self._unread = edited & blobs.keys()
        self._contents: dict[str, bytes] = {}
        self._unreadable: dict[str, str] = {}
        self._prefix, self._converter = prefix, Converter(repo)

    @property
    def files(self) -> Mapping[str, str]:
        return self if self._unread else self._blobs

    def _content(self, path: str) -> bytes:
        if path in self._unread:
            self._load(path)
        return self._contents[path] if path in self._contents else super()._content(path)

    def __getitem__(self, path: str) -> str:
        if path in self._unread:
            if path in self._unreadable:
                return self._unreadable[path]
            try:
                self._load(path)
            except SurfexError:
                return self._id_of_unreadable(path)  # only those who go on to read it are refused
        return self._blobs[path]

    def __contains__(self, path: object) -> bool:
        return path in self._blobs

    def __iter__(self) -> Iterator[str]:
        return iter(self._blobs)

    def __len__(self) -> int:
        return len(self._blobs)

    def _load(self, path: str) -> None:
        """The bytes are kept, so that they still match their id if the file is edited again."""
        data = self._disk.read(path)
        content = as_blob(data, self._blobs[path])
        if content is None:
            content = as_blob(data, self._converter.blob_id(self._prefix + path))
        if content is None:
            content = self._converter.content(self._prefix + path, data)
        self._blobs[path], self._contents[path] = object_id(content), content
        self._unread.remove(path)

    def _id_of_unreadable(self, path: str) -> str:
        """A file past the size limit can still be in a footprint, which needs only its id."""
        self._unreadable[path] = _UNREADABLE
        with suppress(SurfexError):
            if self._disk.stat(path):
                self._unreadable[path] = self._converter.blob_id(self._prefix + path)
        return self._unreadable[path]
