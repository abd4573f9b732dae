"""The runs of one worktree on disk, and the file that carries them to another machine."""

import os
import re
import zlib
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from surfex.model import limits
from surfex.model.errors import SurfexError
from surfex.model.runs import Job, Run
from surfex.runs.packing import PackedRun, packed, unpacked
from surfex.runs.retention import retained, settled_by_last_run, trimmed
from surfex.workspace.workspace import Workspace

FORMAT = 2

_FILE = re.compile(r"[0-9]{12}\.(run|all)")
_MOST_FILES = 32
_OTHER_VERSION = "it was stored by another version of Surfex: run the tests again"


class RunStore:
    """Numbered, checksummed files. A `.run` holds one run; an `.all` replaces all before it.

    Files appear whole, by rename, so a reader needs no lock and a kill loses only its own run.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def of(cls, workspace: Workspace) -> "RunStore":
        return cls(workspace.data / "runs")

    def add(self, run: Run) -> None:
        from filelock import FileLock

        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / "lock"):
                self._append(trimmed(run))
        except OSError as error:
            raise SurfexError(f"cannot store the run in {self.folder}: {error.strerror}") from None

    def load(self) -> Job:
        while True:
            files = self._files()
            job = _read(files)
            if self._files() == files:  # or else a writer may have removed one under us
                return job

    def _append(self, run: Run) -> None:
        files = self._files()
        number = int(files[-1].stem) + 1 if files else 1
        data = _pack([run])
        # Compacting reads all earlier runs. It waits until one run is as large, or files pile up.
        if len(files) < _MOST_FILES and 2 * len(data) < sum(file.lstat().st_size for file in files):
            self._write(f"{number:012}.run", data)
            return
        job = [run] if _is_superseded(files, run) else retained([*_read(files), run])
        self._write(f"{number:012}.all", data if len(job) == 1 and job[0] is run else _pack(job))
        for file in files:
            file.unlink()

    def _write(self, name: str, data: bytes) -> None:
        partial = self.folder / "partial"
        partial.write_bytes(data)
        partial.replace(self.folder / name)

    def _files(self) -> list[Path]:
        try:
            names = os.listdir(self.folder)
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise SurfexError(f"cannot read the runs in {self.folder}: {error.strerror}") from None
        return [self.folder / name for name in sorted(names) if _FILE.fullmatch(name)]


def _read(files: list[Path]) -> Job:
    start = max((index for index, file in enumerate(files) if file.suffix == ".all"), default=0)
    job: Job = []
    for file in files[start:]:
        runs = _unpack(file)
        is_lost = runs is None or any(run.void == _OTHER_VERSION for run in runs)
        job = (_reds_of(job) if is_lost else job) + (runs or [])
    return job


def _is_superseded(files: list[Path], run: Run) -> bool:
    """Whether a run leaves nothing of the stored ones worth keeping, as a whole green run does."""
    stored = [each.run for file in files for each in _packed_runs(file) or ()]
    settled = settled_by_last_run([*stored, run])
    return all(result.test in settled for each in stored for result in each.results)


def _reds_of(job: Job) -> Job:
    """A damaged file may have held a failure of any test, so of earlier runs only reds count."""
    runs = (replace(run, results=[r for r in run.results if r.outcome == "failed"]) for run in job)
    return [run for run in runs if run.results]


def _pack(job: Job) -> bytes:
    data = msgspec.msgpack.encode(list(map(packed, job)))
    return zlib.crc32(data).to_bytes(4) + data


def _unpack(file: Path) -> Job | None:
    runs = _packed_runs(file)
    try:
        return None if runs is None else list(map(unpacked, runs))
    except ValueError:
        return None


def _packed_runs(file: Path) -> list[PackedRun] | None:
    """None if the file is damaged."""
    try:
        data = memoryview(file.read_bytes())
        if int.from_bytes(data[:4]) == zlib.crc32(data[4:]):
            return msgspec.msgpack.decode(data[4:], type=list[PackedRun])
    except msgspec.ValidationError:
        return [packed(Run({}, [], _OTHER_VERSION))]
    except (OSError, ValueError, msgspec.DecodeError):
        pass
    return None


class _Header(Struct):
    format: int


class _Export(_Header, forbid_unknown_fields=True):
    sha256: str  # against damage on the way; only a signed note stands against forgery
    runs: list[PackedRun]


def encode(job: Job) -> bytes:
    """The JSON that `runs --export` writes."""
    runs = list(map(packed, job))
    return msgspec.json.encode(_Export(FORMAT, _checksum(runs), runs)) + b"\n"


def decode(data: bytes, source_name: str) -> Job:
    """Read an export, which may have come from anywhere."""
    if len(data) > limits.RUN_FILE_BYTES:
        raise SurfexError(f"{source_name} is larger than {limits.RUN_FILE_BYTES >> 20} MB")
    try:
        return _decode(data.removeprefix(b"\xef\xbb\xbf"), source_name)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise SurfexError(
            f"{source_name} is not a file of test runs: {error}. "
            "Write it again with `git surfex runs --export FILE`"
        ) from None


def _decode(data: bytes, source_name: str) -> Job:
    format = msgspec.json.decode(data, type=_Header).format
    if format > FORMAT:
        raise SurfexError(f"{source_name} holds test runs in format {format}: upgrade Surfex")
    if format == 1:
        raise SurfexError(
            f"{source_name} was written by an older Surfex, and lacks footprints: "
            "upgrade it there, and run the tests again"
        )
    if format < FORMAT:
        raise ValueError(f"there is no format {format}")
    export = msgspec.json.decode(data, type=_Export)
    if export.sha256 != _checksum(export.runs):
        raise ValueError("it was changed after it was written")
    job = list(map(unpacked, export.runs))
    for run in job:
        _check(run)
    return job


def _checksum(runs: list[PackedRun]) -> str:
    return sha256(msgspec.json.encode(runs, order="sorted")).hexdigest()


def _check(run: Run) -> None:
    if len({result.test for result in run.results}) < len(run.results):
        raise ValueError("a run has two results for one test")
    for result in run.results:
        if not (result.test and result.version and all(result.units.values())):
            raise ValueError(f"the result of {result.test!r} lacks an id or a version")
        if not all(map(run.code.__contains__, result.versioned)):
            raise ValueError(f"{result.test!r} exercised code that its run has no version of")
        if result.case_count < 0 or 0 < result.case_count < len(result.cases):
            raise ValueError(f"{result.test!r} passed more cases than it has")
