"""The ways to hear that a function of the user's has been called. Each Python has a best one.

A test needs only the first call of each function, so a hook can mute it until the next test.
"""

from __future__ import annotations

import gc
import os
import sys
import threading
from types import CodeType, FrameType, FunctionType

from .scope import FileKinds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

_HAS_OWN_LOCALS = 0x01  # inspect.CO_OPTIMIZED
# Annotations share a function's first line, and a comprehension runs only as its function does.
_NOT_FUNCTIONS = ("__annotate__", "<generic parameters", "<listcomp>", "<setcomp>", "<dictcomp>")
_TOOL_IDS = (5, 4)  # debuggers, coverage and profilers have 0 to 2, and Hypothesis takes 3
# These translate a function's bytecode, and would not understand a mark in it.
_READ_BYTECODE = ("numba", "torch", "pony")
_NO_MARKS = "SURFEX_NO_MARKS"


def best_hook(scope: FileKinds) -> CallHook:
    if sys.version_info >= (3, 12):
        return MonitoringHook(scope)
    if sys.version_info >= (3, 11) and _can_mark():
        from .mark_hook import MarkHook

        return MarkHook(scope)
    return ProfileHook(scope)


def _can_mark() -> bool:
    if sys.implementation.name != "cpython" or os.environ.get(_NO_MARKS):
        return False
    find_spec = sys.modules["_frozen_importlib"]._find_spec  # `importlib.util` is slow to import
    return not any(find_spec(name, None) for name in _READ_BYTECODE)


class CallHook:
    """Calls `on_call` with the code, and with the handle that `mute` and `unmute` take.

    It does so from a function of its own, which the user's function has called.
    """

    def __init__(self, scope: FileKinds) -> None:
        self.scope = scope
        self.on_call: Callable[[CodeType, Any], None] = _ignore

    def start(self) -> None: ...

    def stop(self) -> None:
        self.on_call = _ignore

    def executing(self, code: CodeType) -> None:
        """The top level of a user's file is about to run, or a function has been given new code."""

    def watch_loaded_functions(self) -> None:
        """Some of the user's files were imported before they were known to be the user's."""

    def renew(self) -> bool:
        """Between two tests. Whether every call since the last time could be heard."""
        return True

    def mute(self, handle: Any) -> None: ...

    def unmute(self, handle: Any) -> None: ...

    def loaded_functions(self) -> list[FunctionType]:
        gc.unfreeze()
        functions = (each for each in gc.get_objects() if type(each) is FunctionType)
        return [each for each in functions if self.scope[each.__code__.co_filename]]


class MonitoringHook(CallHook):
    """Python 3.12 and later. Events are turned on for the user's functions alone."""

    def start(self) -> None:
        self._monitoring = monitoring = vars(sys)["monitoring"]
        self._tool = next((n for n in _TOOL_IDS if not monitoring.get_tool(n)), None)
        if self._tool is not None:
            monitoring.use_tool_id(self._tool, "surfex")
            self._events = monitoring.events.PY_START | monitoring.events.PY_RESUME
            for event in (monitoring.events.PY_START, monitoring.events.PY_RESUME):
                monitoring.register_callback(self._tool, event, self._on_event)

    def stop(self) -> None:
        super().stop()
        if self._tool is not None:
            for event in (self._monitoring.events.PY_START, self._monitoring.events.PY_RESUME):
                self._monitoring.register_callback(self._tool, event, None)
            self._monitoring.free_tool_id(self._tool)
            self._tool = None

    def executing(self, code: CodeType) -> None:
        for function in _functions_in(code):
            self.unmute(function)

    def watch_loaded_functions(self) -> None:
        for function in self.loaded_functions():
            self.executing(function.__code__)

    def renew(self) -> bool:
        return self._tool is not None

    def mute(self, handle: CodeType) -> None:
        if self._tool is not None:
            self._monitoring.set_local_events(self._tool, handle, 0)

    def unmute(self, handle: CodeType) -> None:
        if self._tool is not None:
            self._monitoring.set_local_events(self._tool, handle, self._events)

    def _on_event(self, code: CodeType, _: int) -> None:
        self.on_call(code, code)


class ProfileHook(CallHook):
    """The slowest way, as it is told of every call in every library, and can mute none.

    It hears the thread that starts it, and the threads that start later.
    """

    def __init__(self, scope: FileKinds, standing_in_for: CallHook | None = None) -> None:
        super().__init__(scope)
        self._listener = standing_in_for or self
        self.is_paused = False  # in the thread that started it
        self._was_displaced = False

    def start(self) -> None:
        self._before: Any = sys.getprofile()
        self._before_in_threads: Any = vars(threading)["_profile_hook"]
        self.resume()

    def stop(self) -> None:
        super().stop()
        if sys.getprofile() == self._on_event:
            sys.setprofile(self._before)
        if vars(threading)["_profile_hook"] == self._on_event:
            threading.setprofile(self._before_in_threads)

    def renew(self) -> bool:
        if not self.is_paused:
            self.pause()
            self.resume()
        was_displaced, self._was_displaced = self._was_displaced, False
        return not was_displaced

    def resume(self) -> None:
        """A thread has one profiler, and the user's comes first."""
        self.is_paused = False
        if _can_replace(vars(threading)["_profile_hook"]):
            threading.setprofile(self._on_event)
        if _can_replace(sys.getprofile()):
            sys.setprofile(self._on_event)
        else:
            self._was_displaced = True

    def pause(self) -> None:
        self.is_paused, is_on = True, sys.getprofile() == self._on_event
        if is_on:
            sys.setprofile(self._before)
        self._was_displaced |= not is_on or vars(threading)["_profile_hook"] != self._on_event

    def _on_event(self, frame: FrameType, event: str, _: object) -> None:
        if event == "call":
            code = frame.f_code
            if self.scope[code.co_filename] and is_function(code):
                self._listener.on_call(code, None)


def is_function(code: CodeType) -> bool:
    """Not a module, a class's body, or code that Python makes for a piece of a function."""
    return bool(code.co_flags & _HAS_OWN_LOCALS) and not code.co_name.startswith(_NOT_FUNCTIONS)


def _functions_in(code: CodeType) -> Iterator[CodeType]:
    found = [code]
    for each in found:
        found += [constant for constant in each.co_consts if type(constant) is CodeType]
    return filter(is_function, found)


def _can_replace(profiler: object) -> bool:
    """None, or that of a pytest around this one, which may have its own copy of this code."""
    return profiler is None or type(getattr(profiler, "__self__", None)).__name__ == "ProfileHook"


def _ignore(code: CodeType, handle: object) -> None: ...
