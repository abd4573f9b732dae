"""Hears every call of the user's own code, in all threads of one process.

The callbacks run in the middle of a test, so they use no builtin or module attribute that the test
could have replaced.
"""

import gc
import os
import sys
import threading
from builtins import id
from importlib._bootstrap import _module_locks  # type: ignore[attr-defined]
from sys import _getframe, setprofile
from threading import get_ident
from types import CodeType, FrameType

Place = tuple[str, int]  # the file and first line of a function

IMPORT_SYSTEM = "<frozen importlib._bootstrap>"
TOP_LEVEL = "<module>"

_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_OBSERVER = os.path.dirname(__file__) + os.sep
_SURFEX = _OBSERVER.removesuffix(os.path.join("runs", "observe", ""))
_INSTALL_FOLDERS = (f"{os.sep}site-packages{os.sep}", f"{os.sep}dist-packages{os.sep}")
_SEPARATOR = os.sep
_HAS_OWN_LOCALS = 1  # inspect.CO_OPTIMIZED
_ANNOTATIONS = ("__annotate__", "<generic parameters")
_UNRESERVED_TOOLS = (3, 4)  # debuggers, coverage and profilers have the others
_MUTE = getattr(getattr(sys, "monitoring", None), "DISABLE", None)  # new in Python 3.12
_CALLS_WORTH_MUTING = 10_000  # about what it costs to turn muted functions on again


def installed_as(file: str) -> str | None:
    """The top-level package that a file is installed in, if it is installed."""
    for folder in _INSTALL_FOLDERS:
        if folder in file:
            return file.rpartition(folder)[2].partition(_SEPARATOR)[0].removesuffix(".py")
    return None


class OwnFiles(dict[str, bool]):
    """Whether a file may be the user's: it is not Python's, nor that of a third party."""

    def __init__(self, packages: list[str]) -> None:
        self.packages = packages

    def __missing__(self, file: str) -> bool:
        if package := installed_as(file):
            self[file] = package in self.packages
        elif file.startswith(_SURFEX):  # an editable install
            self[file] = "surfex" in self.packages and not file.startswith(_OBSERVER)
        else:
            self[file] = not file.startswith(("<", _STANDARD_LIBRARY))
        return self[file]


class Tracer:
    """Gathers what ran outside imports and garbage collections, and what was imported."""

    def __init__(self, own: OwnFiles) -> None:
        self.own = own
        self.ran: dict[int, CodeType] = {}  # by identity: code objects are slow to hash
        self.imported: dict[str, str] = {}  # files by module, less those that another one imported
        self._calls = 0
        self._tool: int | None = None
        self._collector: int | None = None  # the thread that is collecting garbage

    def start(self) -> bool:
        """Whether it could. Python 3.11 can only hear threads that start from now on."""
        gc.callbacks.append(self._on_collection)
        if sys.version_info >= (3, 12):
            monitoring = sys.monitoring
            self._tool = next((n for n in _UNRESERVED_TOOLS if not monitoring.get_tool(n)), None)
            if self._tool is None:
                return False
            monitoring.use_tool_id(self._tool, "surfex")
            for event in (monitoring.events.PY_START, monitoring.events.PY_RESUME):
                monitoring.register_callback(self._tool, event, self._monitor)
            monitoring.set_events(
                self._tool, monitoring.events.PY_START | monitoring.events.PY_RESUME
            )
        else:
            threading.setprofile(self.profile)
        return True

    def start_here(self) -> None:
        """Start, in a process whose running thread has no quicker way to be heard."""
        self.start()
        self.unmute()
        if sys.version_info < (3, 12):
            setprofile(self.profile)

    def stop(self) -> None:
        if self._on_collection in gc.callbacks:
            gc.callbacks.remove(self._on_collection)
        if sys.version_info >= (3, 12):
            if self._tool is not None:
                sys.monitoring.set_events(self._tool, 0)
                sys.monitoring.free_tool_id(self._tool)
                self._tool = None
        elif threading.getprofile() == self.profile:
            threading.setprofile(None)

    def take(self) -> tuple[list[CodeType], list[str]]:
        """What ran since the last time, and the files whose import failed."""
        ran, self.ran = self.ran, {}
        imported, self.imported = self.imported, {}
        if self._calls > _CALLS_WORTH_MUTING:
            self.unmute()
        self._calls = 0
        # Each is copied in one step, as another thread may be about to add to it.
        failed = [file for name, file in [*imported.items()] if name not in sys.modules]
        return [*ran.values()], failed

    def unmute(self) -> None:
        if sys.version_info >= (3, 12):
            sys.monitoring.restart_events()

    def profile(self, frame: FrameType, event: str, _: object) -> None:
        if event != "call" or not self.own[frame.f_code.co_filename]:
            return
        if not ((_module_locks or self._collector) and self._is_aside(frame)):
            self.hear(frame.f_code)

    def _monitor(self, code: CodeType, _: int) -> object:
        if not self.own[code.co_filename]:
            return _MUTE
        # No lock means no import, which spares nearly every call a look at the stack.
        if (_module_locks or self._collector) and self._is_aside(_getframe(1)):
            return None
        return self.hear(code)

    def hear(self, code: CodeType) -> object:
        """Note a call. After many, a function is muted until the next `take`."""
        self.ran[id(code)] = code
        self._calls += 1
        return _MUTE if self._calls > _CALLS_WORTH_MUTING else None

    def _on_collection(self, phase: str, _: object) -> None:
        self._collector = get_ident() if phase == "start" else None

    def _is_aside(self, frame: FrameType) -> bool:
        """Whether a call is part of an import, or finalises what may be another test's garbage."""
        if self._collector == get_ident():
            return True
        if _is_import(frame):
            self.note_import(frame)
            return True
        outer = frame.f_back
        while outer and outer.f_code.co_filename != IMPORT_SYSTEM:
            outer = outer.f_back
        return outer is not None

    def note_import(self, frame: FrameType) -> None:
        outer = frame.f_back
        while outer and not (self.own[outer.f_code.co_filename] and _is_import(outer)):
            outer = outer.f_back
        if not outer:  # or else its importer may expect it to fail, as with an optional part
            self.imported[frame.f_globals["__name__"]] = frame.f_code.co_filename


def place_of(code: CodeType) -> Place | None:
    """None for a module, a class's body, and the annotations that share a function's first line."""
    if code.co_flags & _HAS_OWN_LOCALS and not code.co_name.startswith(_ANNOTATIONS):
        return code.co_filename, code.co_firstlineno
    return None


def _is_import(frame: FrameType) -> bool:
    """Whether this is a module's top level, run by `import` and not as a script."""
    return frame.f_code.co_name == TOP_LEVEL and frame.f_globals.get("__name__") in _module_locks
