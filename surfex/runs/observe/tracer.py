"""Hears every call of the user's own code, in all threads of one process.

The callbacks run in the middle of a test, so they use no builtin or module attribute that the test
could have replaced.
"""

import os
import sys
import threading
from importlib._bootstrap import _module_locks  # type: ignore[attr-defined]
from sys import _getframe, setprofile
from types import CodeType, FrameType

Place = tuple[str, int]  # the file and first line of a function

IMPORT_SYSTEM = "<frozen importlib._bootstrap>"
TOP_LEVEL = "<module>"

_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_INSTALL_FOLDERS = (f"{os.sep}site-packages{os.sep}", f"{os.sep}dist-packages{os.sep}")
_SEPARATOR = os.sep
_HAS_OWN_LOCALS = 1  # inspect.CO_OPTIMIZED
_ANNOTATIONS = ("__annotate__", "<generic parameters")
_UNRESERVED_TOOLS = (3, 4)  # debuggers, coverage and profilers have the others
_REPEATS_WORTH_MUTING = 3000  # about what it costs to turn muted functions on again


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
        else:
            self[file] = not file.startswith(("<", _STANDARD_LIBRARY))
        return self[file]


class Tracer:
    """Gathers what ran outside imports, and what was imported."""

    def __init__(self, own: OwnFiles) -> None:
        self.own = own
        self.ran: dict[Place, CodeType] = {}
        self.imported: dict[str, str] = {}  # files by module, less those that another one imported
        self._repeats = 0
        self._tool: int | None = None

    def start(self) -> bool:
        """Whether it could. Python 3.11 can only hear threads that start from now on."""
        if sys.version_info >= (3, 12):
            monitoring = sys.monitoring
            self._tool = next((id for id in _UNRESERVED_TOOLS if not monitoring.get_tool(id)), None)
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
        if sys.version_info >= (3, 12):
            if self._tool is not None:
                sys.monitoring.set_events(self._tool, 0)
                sys.monitoring.free_tool_id(self._tool)
                self._tool = None
        elif threading.getprofile() == self.profile:
            threading.setprofile(None)

    def take(self) -> tuple[dict[Place, CodeType], list[str]]:
        """What ran since the last time, and the files whose import failed."""
        ran, self.ran = self.ran, {}
        imported, self.imported = self.imported, {}
        if self._repeats > _REPEATS_WORTH_MUTING:
            self.unmute()
        self._repeats = 0
        failed = [file for name, file in imported.copy().items() if name not in sys.modules]
        return ran.copy(), failed  # copies, as another thread may be about to add to them

    def unmute(self) -> None:
        if sys.version_info >= (3, 12):
            sys.monitoring.restart_events()

    def profile(self, frame: FrameType, event: str, _: object) -> None:
        if event == "call" and self.own[frame.f_code.co_filename]:
            self.hear(frame)

    if sys.version_info >= (3, 12):

        def _monitor(self, code: CodeType, _: int, mute: object = sys.monitoring.DISABLE) -> object:
            if self.own[code.co_filename] and self.hear(_getframe(1)):
                return None
            return mute

    def hear(self, frame: FrameType) -> bool:
        """Note a call. False if this function need not be heard again until the next `take`."""
        code = frame.f_code
        place = code.co_filename, code.co_firstlineno
        if code.co_name == TOP_LEVEL:
            self.note_module(frame)
        elif place in self.ran:
            self._repeats += 1
            return self._repeats <= _REPEATS_WORTH_MUTING
        elif is_function(code) and not _importing(frame):
            self.note_call(place, code)
        return True

    def note_call(self, place: Place, code: CodeType) -> None:
        self.ran[place] = code

    def note_module(self, frame: FrameType) -> None:
        if not _is_import(frame):
            return
        outer = frame.f_back
        while outer and not (self.own[outer.f_code.co_filename] and _is_import(outer)):
            outer = outer.f_back
        if not outer:  # or else its importer may expect it to fail, as with an optional part
            self.imported[frame.f_globals["__name__"]] = frame.f_code.co_filename


def is_function(code: CodeType) -> bool:
    """Not a module or a class's body, nor the annotations that share a function's first line."""
    return code.co_flags & _HAS_OWN_LOCALS != 0 and not code.co_name.startswith(_ANNOTATIONS)


def _is_import(frame: FrameType) -> bool:
    """Whether this is a module's top level, run by `import` and not as a script."""
    return frame.f_code.co_name == TOP_LEVEL and frame.f_globals.get("__name__") in _module_locks


def _importing(frame: FrameType | None) -> bool:
    if not _module_locks:  # which spares nearly every call the walk
        return False
    while frame and frame.f_code.co_filename != IMPORT_SYSTEM:
        frame = frame.f_back
    return frame is not None
