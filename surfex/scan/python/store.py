"""What is kept between scans."""

from typing import TypeVar
from uuid import uuid4

from msgspec import Struct
from msgspec.structs import astuple, replace

from surfex.model.errors import SurfexError, error_at
from surfex.model.items import Code, Test
from surfex.model.ports import Cache
from surfex.scan.digest import digest
from surfex.scan.language import Sources

T = TypeVar("T")

_MOST_PATCHED = 1 / 8  # of the records

# In pytest's order of precedence.
PYTEST_FILES = (
    *("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)
PROJECT_FILES = ("pyproject.toml", "setup.cfg", "manage.py")

IndexEntry = tuple[str, str, str, str]  # see `index`


class FileRecord(Struct, array_like=True, gc=False):
    """One file that has been read. Its facts stay encoded until something needs them."""

    blob: str
    facts: bytes
    fault: tuple[int, str] | None = None  # why it has no facts: a line and the cause
    kind: str = ""  # "code" or "tests", once its items are listed
    entries: list[IndexEntry] = []
    code: list[Code] = []
    tests: list[Test] = []
    part_versions: bytes = b""  # an encoded map: a status reads only those of some files
    whole_version: str = ""  # of all its parts
    items_stamp: str = ""  # `FileItems.stamp`

    def error(self, path: str) -> SurfexError:
        assert self.fault
        return error_at(path, *self.fault)


class Store(Struct, array_like=True):
    layout: str = ""
    records: dict[str, FileRecord] = {}
    answers: dict[str, bytes] = {}
    packages: set[str] = set()  # the first parts of all import names
    unreadable: list[str] = []  # the code and test files that were taken for empty

    def check(self, sources: Sources) -> None:
        """A file that can't be read is an error, unless it is a scratch file that git lacks."""
        untracked = getattr(sources.snapshot, "untracked", ())
        for path in self.unreadable:
            if path not in untracked:
                raise self.records[path].error(path)

    def entries(self) -> dict[str, list[IndexEntry]]:
        return {path: record.entries for path, record in self.records.items() if record.entries}

    def edited(self, sources: Sources) -> list[str]:
        files = sources.snapshot.files
        return [path for path, record in self.records.items() if files.get(path) != record.blob]


class _Patch(Struct, array_like=True):
    base: bytes
    store: Store  # with only the records and answers that differ from the base's
    dropped_records: list[str]
    dropped_answers: list[str]


class CachedStore:
    """Cached as a base and a patch, so that an edit rewrites only what it has changed."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._base_id, store = cache.load("python", tuple[bytes, Store]) or (b"", Store())
        self._base_records = {path: astuple(record) for path, record in store.records.items()}
        self._base_answers = dict(store.answers)
        patch = cache.load("python-patch", _Patch)
        if patch and patch.base == self._base_id:
            records = _patched(store.records, patch.store.records, patch.dropped_records)
            answers = _patched(store.answers, patch.store.answers, patch.dropped_answers)
            store = replace(patch.store, records=records, answers=answers)
        self.store = store

    def save(self) -> None:
        store, old_records, old_answers = self.store, self._base_records, self._base_answers
        records = {p: it for p, it in store.records.items() if astuple(it) != old_records.get(p)}
        if not self._base_id or len(records) > len(store.records) * _MOST_PATCHED:
            self._cache.store("python", (uuid4().bytes, store))
            return
        answers = {key: it for key, it in store.answers.items() if it != old_answers.get(key)}
        patch = _Patch(
            self._base_id,
            replace(store, records=records, answers=answers),
            list(old_records.keys() - store.records.keys()),
            list(old_answers.keys() - store.answers.keys()),
        )
        self._cache.store("python-patch", patch)


def _patched(base: dict[str, T], changed: dict[str, T], dropped: list[str]) -> dict[str, T]:
    for key in dropped:
        del base[key]
    return base | changed


def layout_digest(sources: Sources) -> str:
    """Covers all that import names and pytest's settings are made from."""
    files = sources.snapshot.files
    paths = [path for path in files if path.endswith((".py", *PROJECT_FILES))]
    settings = [files.get(path, "") for path in PYTEST_FILES]
    return digest(*sources.code, "", *sources.tests, "", *sorted(paths), *settings)
