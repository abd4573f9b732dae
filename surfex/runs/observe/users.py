"""Who opened a file or imported a module, as the stack tells."""

from __future__ import annotations

from types import CodeType, FrameType

from .scope import OBSERVER, STANDARD_LIBRARY, FileKinds, installed_as

_IMPORT_SYSTEM = "<frozen importlib._bootstrap>"
# These read sources and list folders to find tests, packages and the lines of a traceback.
_RUNNERS = ("_pytest", "pluggy", "coverage", "importlib_metadata", "pkg_resources")
_SEARCHERS = ("linecache", "inspect", "importlib.metadata")
_MOCKS = ("mock", "pytest_mock")  # they import what they patch, and keep nothing
_KEEPERS = ("gettext", "mimetypes")  # Python's own modules that open a file once and keep it


class Requester:
    __slots__ = ("code", "library")

    def __init__(self, code: CodeType | None, library: str) -> None:
        self.code = code  # the user's innermost function, if there is one
        self.library = library  # the third party's function that it called to do this, if any


def requester_of(start: FrameType, scope: FileKinds, kind: str, what: str) -> Requester | None:
    """None for what Python and pytest do for their own ends."""
    library = ""
    frame: FrameType | None = start
    while frame:
        code = frame.f_code
        file = code.co_filename
        if scope[file]:
            break
        package = installed_as(file)
        if package in _RUNNERS:
            # Only a plugin's fixture or hook works for the test, such as one that copies its data.
            return Requester(None, library) if library and not what.endswith(".py") else None
        is_third_party = package and package not in _MOCKS and not file.startswith(OBSERVER)
        if is_third_party or frame.f_globals.get("__name__") in _KEEPERS:
            library = code.co_name
        elif file.startswith(STANDARD_LIBRARY) and _is_pythons_own(frame, kind):
            return None
        frame = frame.f_back
    if library and kind == "read" and what.endswith(".py"):
        return None  # a debugger, a logger or Hypothesis, looking at the source
    return Requester(frame.f_code if frame else None, library)


def _is_pythons_own(frame: FrameType, kind: str) -> bool:
    code = frame.f_code
    if code.co_filename == _IMPORT_SYSTEM:
        return kind != "import" or code.co_name != "_gcd_import"
    return frame.f_globals.get("__name__") in _SEARCHERS
