"""A temporary copy of the project, and a run of the tests in it."""

import os
import shutil
import signal
import subprocess
import sys
import time
import tokenize
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import psutil

from surfex.git.disk import ENVIRONMENT_MARKS
from surfex.git.repo import run_git
from surfex.review.sources import import_root
from surfex.review.subject import Subject

COPY_BYTES = 2**30

_PLUGIN = Path(__file__).with_name("surfex_trial.py")
_LEFT_OUT = {".git", ".surfex", "__pycache__", "node_modules"}
_OPTIONS = (
    *("-p", "no:surfex", "-p", _PLUGIN.stem, "-p", "no:randomly"),
    *("--exitfirst", "--quiet", "--assert=plain", "--tb=line", "--color=no"),
)


class Unmeasurable(Exception):
    """Why no change to this code can be tried."""


@dataclass(frozen=True)
class Trial:
    subject: Subject
    sources: Mapping[str, str]  # the files to rewrite for its duration
    seconds: float


class Copy:
    def __init__(self, root: Path, home: Path, runner: Sequence[str]) -> None:
        self._root, self._home, self._runner = root.resolve(), home, runner
        self._folder = home / "project" / self._root.name
        self._output = home / "output"
        self._process: subprocess.Popen[bytes] | None = None
        self._originals: dict[Path, bytes] = {}
        self._copied, self._deadline = 0, 0.0
        (home / "tmp").mkdir(parents=True)
        shutil.copy(_PLUGIN, home)
        self._copy(self._root, self._folder)
        # Under a hook these point at the real repository.
        self._git_variables = run_git(home, "rev-parse", "--local-env-vars").stdout.decode().split()

    def start(self, trial: Trial) -> None:
        for path, source in trial.sources.items():
            self._rewrite(self._folder / path, source)
        self._deadline = time.monotonic() + trial.seconds
        command = (*self._command(), *_OPTIONS, *(f"./{test}" for test in trial.subject.test_ids))
        try:
            with self._output.open("wb") as output:
                self._process = subprocess.Popen(
                    command,
                    cwd=self._folder,
                    env=self._environment(trial),
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,
                )
        except (OSError, ValueError) as error:
            raise Unmeasurable(f"cannot run {command[0]}: {error}") from None

    def passed(self) -> bool | None:
        """None while the tests are still running and have time left."""
        if self._process and (code := self._process.poll()) is not None:
            return code == 0
        return False if time.monotonic() > self._deadline else None

    def stop(self) -> None:
        """End the run and all that it started, and put the files back."""
        if process := self._process:
            if process.poll() is None:
                _kill_descendants(process.pid)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        for file, data in self._originals.items():
            with suppress(OSError):  # a test deleted its folder; the last, unchanged run will tell
                file.write_bytes(data)
        self._process, self._originals = None, {}

    def complaint(self) -> str:
        """What the last run had to say about its failure."""
        lines = self._output.read_text(errors="replace").strip().splitlines()
        telling = [line for line in lines if line.startswith(("FAILED", "ERROR", "E  "))]
        return (telling or lines or ["no output"])[-1].replace(f"{self._folder}/", "")[:300]

    def _command(self) -> Sequence[str]:
        """A program such as `.venv/bin/pytest` is not copied, so it runs from where it is."""
        program, *arguments = self._runner
        is_left_out = "/" in program and not (self._folder / program).exists()
        return [str(self._root / program) if is_left_out else program, *arguments]

    def _copy(self, source: Path, target: Path) -> None:
        target.mkdir(parents=True)
        for entry in source.iterdir():
            if entry.name in _LEFT_OUT or entry == self._home.parent:
                continue
            with suppress(PermissionError, FileNotFoundError):
                if entry.is_symlink():
                    (target / entry.name).symlink_to(self._twin(entry.resolve()))
                elif entry.is_dir() and not _is_generated(entry):
                    self._copy(entry, target / entry.name)
                elif entry.is_file():
                    self._count(entry)
                    shutil.copy(entry, target)

    def _count(self, file: Path) -> None:
        self._copied += file.stat().st_size
        if self._copied > COPY_BYTES:
            raise Unmeasurable(f"{self._root} holds more than {COPY_BYTES:,} bytes to copy")

    def _twin(self, path: Path) -> Path:
        """Where the copy has a path of the project. Any other path is itself."""
        inside = path.is_relative_to(self._root)
        return self._folder / path.relative_to(self._root) if inside else path

    def _rewrite(self, file: Path, source: str) -> None:
        encoding = tokenize.detect_encoding(BytesIO(source.encode()).readline)[0]
        try:
            self._originals[file] = file.read_bytes()
            file.chmod(file.stat().st_mode | 0o200)
            file.write_bytes(source.encode(encoding, "backslashreplace"))
        except OSError as error:
            raise Unmeasurable(f"cannot change the copy of {file.name}: {error.strerror}") from None

    def _environment(self, trial: Trial) -> dict[str, str]:
        kept = {key: value for key, value in os.environ.items() if key not in self._git_variables}
        return kept | {
            "PYTHONPATH": os.pathsep.join(self._import_path(trial.subject)),
            "PYTHONDONTWRITEBYTECODE": "1",  # a .pyc is trusted if size and second are the same
            "PYTHONHASHSEED": "0",
            "SURFEX_TRIAL_CPU": str(int(trial.seconds * (os.cpu_count() or 1)) + 1),
            "TMPDIR": str(self._home / "tmp"),
        }

    def _import_path(self, subject: Subject) -> list[str]:
        """PYTHONPATH comes before an installed package, editable or not, in children too."""
        folders = [self._root / import_root(self._root, each.path) for each in subject.code]
        folders += [Path(each).resolve() for each in sys.path if each]
        twins = [twin for each in folders if (twin := self._twin(each)) != each and twin.is_dir()]
        inherited = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        return [*dict.fromkeys(map(str, (*twins, *inherited, self._home)))]


def _is_generated(folder: Path) -> bool:
    return any((folder / mark).exists() for mark in (*ENVIRONMENT_MARKS, "CACHEDIR.TAG"))


def _kill_descendants(pid: int) -> None:
    """Those that left the process group too."""
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        parent.suspend()
        for child in parent.children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
