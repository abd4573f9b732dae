"""What matters about an exception, read off at once so that it can be judged after the run."""

from __future__ import annotations

import builtins
import re
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import FrameType, ModuleType
from typing import Literal

from .scope import FileKinds, attribute_of
from .tracer import TOP_LEVEL

Stage = Literal["collect", "setup", "call", "teardown", "elsewhere"]

# unittest, and `request.getfixturevalue`, run fixtures in what pytest reports as the call.
_FIXTURE_RUNNERS: dict[str, Stage] = {
    "_callSetUp": "setup",
    "getfixturevalue": "setup",
    "_callTearDown": "teardown",
    "_callCleanup": "teardown",
}
_GROUPS = getattr(builtins, "BaseExceptionGroup", ())  # new in Python 3.11
_MESSAGE_CHARACTERS = 2000
_ATTRIBUTE = re.compile(r"(module|type object|)\s*'([\w.]+)' (?:object )?has no attribute '(\w+)'")
_PATCHED = re.compile(
    r"<(?:module|class) '([\w.]+)'[^>]*> (?:does not have the|has no) attribute '(\w+)'"
)
_IMPORTED_NAME = re.compile(r"cannot import name '(\w+)' from")


@dataclass
class Failure:
    stage: Stage
    importing: set[str] = field(default_factory=set)  # the files whose top level it broke off
    raised_in: str = ""
    owner: str = ""  # the module or class that lacked `missing`; none for a top-level package
    missing: str = ""
    is_module: bool = False
    on_instance: bool = False
    by_patch: bool = False
    message: str = ""

    @property
    def name(self) -> str:
        return f"{self.owner}.{self.missing}" if self.owner else self.missing


def read_failure(stage: Stage, error: BaseException | None) -> Failure:
    errors = list(_chain(error, set()))
    failure = Failure(
        stage, message=_describe(errors[-1 if stage == "collect" else 0]) if errors else ""
    )
    for frame in (frame for each in errors for frame in _frames(each)):
        if frame.f_code.co_name == TOP_LEVEL and frame.f_globals.get("__name__") != "__main__":
            failure.importing.add(frame.f_code.co_filename)
        elif stage == "call":
            failure.stage = _FIXTURE_RUNNERS.get(frame.f_code.co_name, failure.stage)
    # Pytest wraps what went wrong in collecting; in a test, only the last exception failed it.
    for each in errors if stage == "collect" else errors[:1]:
        if isinstance(each, (ImportError, AttributeError)):
            _read_missing_name(each, failure)
            break
    return failure


def files_behind(error: BaseException) -> list[str]:
    """The files of the functions that it passed through, as did any exception that led to it."""
    frames = (frame for each in _chain(error, set()) for frame in _frames(each))
    return sorted({frame.f_code.co_filename for frame in frames})


def _read_missing_name(error: ImportError | AttributeError, failure: Failure) -> None:
    askers = [f.f_code for f in _frames(error) if f.f_code.co_name != "__getattr__"]
    failure.raised_in = askers[-1].co_filename if askers else ""
    name, lacking = getattr(error, "name", None), getattr(error, "obj", None)
    if not hasattr(error, "name"):
        _read_message(failure)
    elif not isinstance(name, str):
        _read_patch(failure)
    elif isinstance(error, ModuleNotFoundError):
        failure.owner, _, failure.missing = name.rpartition(".")
        failure.is_module = True
    elif isinstance(error, ImportError):
        if found := _IMPORTED_NAME.match(error.msg or ""):
            failure.owner, failure.missing = name, found[1]
    elif issubclass(type(lacking), ModuleType):
        failure.owner, failure.missing = getattr(lacking, "__name__", ""), name
    else:
        failure.on_instance = not issubclass(type(lacking), type)
        failure.owner = _full_name(type(lacking) if failure.on_instance else lacking)
        failure.missing = name


def _read_patch(failure: Failure) -> None:
    """`mock.patch` and `monkeypatch` raise an error of their own for a target that is missing."""
    if found := _PATCHED.search(failure.message):
        failure.owner, failure.missing = found.groups()
        failure.by_patch = True


def _read_message(failure: Failure) -> None:
    """Before Python 3.10, an AttributeError names the object only in its text."""
    if found := _ATTRIBUTE.search(failure.message):
        kind, owner, name = found.groups()
        owners = {owner} if kind == "module" else _classes_named(owner)
        if len(owners) == 1:
            failure.owner, failure.missing, failure.on_instance = owners.pop(), name, not kind


def _classes_named(name: str) -> set[str]:
    classes, seen = [object], {id(object)}
    for each in classes:
        new = [below for below in type.__subclasses__(each) if id(below) not in seen]
        seen.update(map(id, new))
        classes += new
    modules = {each: sys.modules.get(each.__module__) for each in classes if each.__name__ == name}
    files = {each: attribute_of(module, "__file__") for each, module in modules.items()}
    return {_full_name(each) for each, file in files.items() if file and FileKinds().kind(file)}


def _full_name(owner: object) -> str:
    return f"{owner.__module__}.{getattr(owner, '__qualname__', '')}"


def _describe(error: BaseException) -> str:
    """This copes with an exception whose `__str__` fails."""
    return "".join(traceback.format_exception_only(type(error), error)).strip()[
        :_MESSAGE_CHARACTERS
    ]


def _chain(error: BaseException | None, seen: set[int]) -> Iterator[BaseException]:
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        for member in getattr(error, "exceptions", ()) if isinstance(error, _GROUPS) else ():
            yield from _chain(member, seen)
        error = error.__context__ if error.__cause__ is None else error.__cause__


def _frames(error: BaseException) -> list[FrameType]:
    return [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
