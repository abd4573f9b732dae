"""Python 3.11: hears calls through marks, which the user's modules get as they are loaded.

Marks are added after the .pyc file is read or written, so none is ever stored.
"""

from __future__ import annotations

import sys
from os.path import splitext
from types import CodeType

from .hooks import CallHook, ProfileHook, is_function
from .marking import marked
from .patches import Patches
from .scope import FileKinds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_NOTHING: Iterator[int] = iter(())


class _Flag(bytearray):
    """A constant of a marked function. It is empty, and so false, while the function is muted.

    `marshal` and `pickle` write it as plain bytes, so a copy of the function runs in any process.
    """

    __slots__ = ("code", "hook")
    code: CodeType  # without the mark
    hook: MarkHook

    def __iter__(self) -> Iterator[int]:
        self.hook.on_call(self.code, self)
        return _NOTHING

    def __hash__(self) -> int:  # type: ignore[override]
        return 0  # a code object hashes its constants

    def __reduce_ex__(self, protocol: object) -> Any:
        return bytes, ()


class MarkHook(CallHook):
    """If a test runs a file without importing it, a profiler stands in until that test ends."""

    def __init__(self, scope: FileKinds) -> None:
        super().__init__(scope)
        self._patches = Patches()
        self._profiler: ProfileHook | None = None

    def start(self) -> None:
        self._mark_imports(sys.modules["_frozen_importlib_external"].SourceLoader)
        if rewriter := sys.modules.get("_pytest.assertion.rewrite"):
            self._mark_rewritten_imports(rewriter)

    def stop(self) -> None:
        super().stop()
        self._patches.undo()
        self._stop_profiler()

    def executing(self, code: CodeType) -> None:
        has_functions = is_function(code) or CodeType in map(type, code.co_consts)
        # A template engine compiles each template, and every one would cost a search of memory.
        is_python = splitext(code.co_filename)[1] in (".py", ".pyw", "")
        if has_functions and is_python and self._can_mark(code) and not self._profiler:
            self._profiler = ProfileHook(self.scope, standing_in_for=self)
            self._profiler.start()

    def watch_loaded_functions(self) -> None:
        for function in self.loaded_functions():
            function.__code__ = self._with_marks(function.__code__)

    def renew(self) -> bool:
        if not self._profiler:
            return True
        has_heard_all = self._profiler.renew()
        self.watch_loaded_functions()
        self._stop_profiler()
        return has_heard_all

    def mute(self, handle: _Flag) -> None:
        handle.clear()

    def unmute(self, handle: _Flag) -> None:
        handle.append(1)

    def _stop_profiler(self) -> None:
        if self._profiler:
            self._profiler.stop()
            self._profiler = None

    def _mark_imports(self, loader: Any) -> None:
        def get_code(*arguments: Any, **keywords: Any) -> Any:
            return self._with_marks(original(*arguments, **keywords))

        original = loader.get_code
        # Python leaves the frames of its import system out of a traceback, by their file's name.
        get_code.__code__ = get_code.__code__.replace(co_filename=original.__code__.co_filename)
        self._patches.put(loader, "get_code", get_code)

    def _mark_rewritten_imports(self, rewriter: Any) -> None:
        """Pytest has its own loader, and its own .pyc files, for the modules with its asserts."""

        def read_pyc(*arguments: Any) -> Any:
            return self._with_marks(read(*arguments))

        def rewrite_test(*arguments: Any) -> Any:
            __tracebackhide__ = True
            stat, code = rewrite(*arguments)
            return stat, self._with_marks(code)

        def write_pyc(state: object, code: CodeType, *arguments: Any) -> Any:
            flag = self._flag_of(code)
            return write(state, code if flag is None else flag.code, *arguments)

        read, rewrite, write = rewriter._read_pyc, rewriter._rewrite_test, rewriter._write_pyc
        self._patches.put(rewriter, "_read_pyc", read_pyc)
        self._patches.put(rewriter, "_rewrite_test", rewrite_test)
        self._patches.put(rewriter, "_write_pyc", write_pyc)

    def _with_marks(self, code: Any) -> Any:
        return self._marked(code) if code and self._can_mark(code) else code

    def _can_mark(self, code: CodeType) -> bool:
        return bool(self.scope[code.co_filename]) and self._flag_of(code) is None

    def _flag_of(self, code: CodeType) -> _Flag | None:
        for constant in reversed(code.co_consts):
            if type(constant) is _Flag and constant.hook is self:
                return constant
        return None

    def _marked(self, code: CodeType) -> CodeType:
        """A module or a class gets a flag too, though no mark, so that it is not marked twice."""
        flag = _Flag(b"\1")
        flag.code, flag.hook = code, self
        constants = code.co_consts
        if CodeType in map(type, constants):
            constants = tuple([self._marked(c) if type(c) is CodeType else c for c in constants])
        if is_function(code):
            return marked(code, (*constants, flag))
        return code.replace(co_consts=(*constants, flag))
