"""What matters about an exception, read off at once so that it can be judged after the run."""

import re
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import FrameType, ModuleType
from typing import Literal

from surfex.runs.observe.tracer import TOP_LEVEL

Stage = Literal["collect", "setup", "call", "teardown", "elsewhere"]

# unittest, and `request.getfixturevalue`, run fixtures in what pytest reports as the call.
_FIXTURE_RUNNERS: dict[str, Stage] = {
    "_callSetUp": "setup",
    "getfixturevalue": "setup",
    "_callTearDown": "teardown",
    "_callCleanup": "teardown",
}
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

    @property
    def name(self) -> str:
        return f"{self.owner}.{self.missing}" if self.owner else self.missing


def read_failure(stage: Stage, error: BaseException | None) -> Failure:
    failure = Failure(stage)
    errors = list(_chain(error, set()))
    for frame in (frame for each in errors for frame in _frames(each)):
        if frame.f_code.co_name == TOP_LEVEL and frame.f_globals.get("__name__") != "__main__":
            failure.importing.add(frame.f_code.co_filename)
        elif stage == "call":
            failure.stage = _FIXTURE_RUNNERS.get(frame.f_code.co_name, failure.stage)
    # Pytest wraps what went wrong in collecting; in a test, only the last exception failed it.
    for each in errors if stage == "collect" else errors[:1]:
        if isinstance(each, ImportError | AttributeError):
            _read_missing_name(each, failure)
            break
    return failure


def _read_missing_name(error: ImportError | AttributeError, failure: Failure) -> None:
    askers = [f.f_code for f in _frames(error) if f.f_code.co_name != "__getattr__"]
    failure.raised_in = askers[-1].co_filename if askers else ""
    if not isinstance(error.name, str):
        return
    if isinstance(error, ModuleNotFoundError):
        failure.owner, _, failure.missing = error.name.rpartition(".")
        failure.is_module = True
    elif isinstance(error, ImportError):
        if found := _IMPORTED_NAME.match(error.msg or ""):
            failure.owner, failure.missing = error.name, found[1]
    elif issubclass(type(error.obj), ModuleType):
        failure.owner, failure.missing = getattr(error.obj, "__name__", ""), error.name
    else:
        failure.on_instance = not issubclass(type(error.obj), type)
        owner = type(error.obj) if failure.on_instance else error.obj
        failure.owner = f"{owner.__module__}.{getattr(owner, '__qualname__', '')}"
        failure.missing = error.name


def _chain(error: BaseException | None, seen: set[int]) -> Iterator[BaseException]:
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
            yield from _chain(member, seen)
        error = error.__context__ if error.__cause__ is None else error.__cause__


def _frames(error: BaseException) -> list[FrameType]:
    return [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
