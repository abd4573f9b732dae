"""The main thread on Python 3.11, where a callback in Python would triple the time of a test."""

import gc
import sys
from cProfile import Profile
from operator import attrgetter
from sys import _getframe, getprofile, setprofile
from types import CodeType, FrameType
from typing import Any

from surfex.runs.observe.tracer import IMPORT_SYSTEM, TOP_LEVEL, Tracer

_code_of = attrgetter("code")


class Profiler(Profile):
    """Counts calls in C.

    It can't tell what an import ran, so it stands first among the import system's finders, finding
    nothing, and lets the tracer listen for as long as each import lasts.
    """

    def __init__(self, tracer: Tracer) -> None:
        super().__init__()
        self._tracer = tracer
        self._before: Any = None
        self._import: FrameType | None = None
        self._collecting = False
        self.displaced = False

    def resume(self) -> None:
        sys.meta_path.insert(0, self)
        gc.callbacks.append(self._on_collection)
        self._before = getprofile() if _is_ours(getprofile()) else None
        if getprofile() is self._before:
            self._turn_on()

    def pause(self) -> list[CodeType]:
        """Stop, and tell what ran of the user's code."""
        if self._is_on():
            self.disable()
            setprofile(self._before)
        else:
            self.displaced = True  # a thread has one profiler, and the user's comes first
        for hooks, ours in ((sys.meta_path, self), (gc.callbacks, self._on_collection)):
            if ours in hooks:
                hooks.remove(ours)  # type: ignore[arg-type]
        own, codes = self._tracer.own, map(_code_of, self.getstats())
        self.clear()
        return [code for code in codes if own[code.co_filename]]

    def __call__(self, frame: FrameType, event: str, argument: object) -> None:
        """Reached once when a test puts back what `sys.getprofile` gave it."""
        self._tracer.profile(frame, event, argument)
        self._turn_on()

    def _turn_on(self) -> None:
        self.enable(subcalls=False, builtins=False)

    def find_spec(self, *_: object, **__: object) -> None:
        frame = _getframe(1)
        if self._is_on() and frame.f_code.co_filename == IMPORT_SYSTEM:
            while frame.f_back and frame.f_back.f_code.co_filename == IMPORT_SYSTEM:
                frame = frame.f_back
            self._import = frame
            self.disable()
            setprofile(self._follow_import)

    def _on_collection(self, phase: str, _: object) -> None:
        """The garbage that gets finalised may be another test's."""
        if phase == "start" and self._is_on():
            self._collecting = True
            self.disable()
        elif phase == "stop" and self._collecting:
            self._collecting = False
            self._turn_on()

    def _is_on(self) -> bool:
        return getprofile() is self

    def _follow_import(self, frame: FrameType, event: str, argument: object) -> None:
        if event == "return" and frame is self._import:
            self._import = None
            self._turn_on()
        elif event == "call" and frame.f_code.co_name == TOP_LEVEL:
            self._tracer.profile(frame, event, argument)


def _is_ours(profiler: object) -> bool:
    """Whether it was set by a pytest around this one."""
    return isinstance(getattr(profiler, "__self__", profiler), Profiler | Tracer)
