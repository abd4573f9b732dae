"""Adds to the calls what else a process does: its imports, its files and its children."""

from __future__ import annotations

import gc
import os
import sys
from _weakref import ref
from functools import wraps
from sys import _getframe
from threading import get_ident
from types import CodeType

from . import audit
from .bytecode import remove_stale_bytecode
from .calls import CallTracer, TimeSpan
from .commands import command_of
from .hooks import CallHook
from .patches import Patches
from .scope import attribute_of
from .stream import Stream
from .users import requester_of

TYPE_CHECKING = False  # `typing` is slow to import, and every child process imports this
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

TOP_LEVEL = "<module>"

_IMPORT_SYSTEM: Any = sys.modules["_frozen_importlib"]
_WRITES = os.O_WRONLY | os.O_RDWR
_READS_NOTHING = os.O_WRONLY | os.O_TRUNC
# These raise no audit event.
_TESTS_OF_EXISTENCE = ("exists", "lexists", "isfile", "is_file")


class Tracer(CallTracer):
    def __init__(self, hook: CallHook, stream: Stream) -> None:
        super().__init__(hook)
        self.stream = stream
        self._lock_watchers: dict[TimeSpan, object] = {}
        self._patches = Patches()
        self._is_started = False
        self._check_name: Callable[..., None] = _IMPORT_SYSTEM._sanity_check
        # Kept here, where neither a mock nor a fake file system looks for them.
        self._getcwd, self._fsdecode = os.getcwd, os.fsdecode

    def start(self) -> None:
        """The hook has started already. It goes on serving the tracer that follows, in a fork."""
        self.hook.on_call, self._is_started = self.on_call, True
        gc.callbacks.append(self.on_garbage_collection)
        audit.subscribe(self, self._handlers())
        # `import_module` calls this even for a module that is loaded, which raises no event.
        self._patches.put(_IMPORT_SYSTEM, "_sanity_check", self._on_import_by_name)
        for owner in (os.path, getattr(sys.modules.get("pathlib"), "Path", None)):
            for name in _TESTS_OF_EXISTENCE:
                if hasattr(owner, name):
                    self._patches.put(owner, name, self._reporting(getattr(owner, name)))

    def stop(self) -> None:
        self._is_started = False
        self.unmute_all()
        if self.on_garbage_collection in gc.callbacks:
            gc.callbacks.remove(self.on_garbage_collection)
        audit.unsubscribe(self)
        self._patches.undo()
        self.imports.clear()
        self._lock_watchers.clear()

    def report(self, *event: object) -> None:
        self.stream.add(*event)

    def report_calls(self, span: TimeSpan) -> None:
        if span.unreported:
            places, span.unreported = span.unreported, []
            known, number = self.stream.numbers.get, self.stream.number
            ran = [known(place) or number(place, span.ran[place].co_names) for place in places]
            entered = [known(place) for place in places if span.is_entry.get(place)]
            self.report("ran", span.owner, ran, entered)

    def report_blind(self, why: str) -> None:
        self.report("blind", self.current().owner, why)

    def report_module(self, name: str, file: str) -> None:
        self.report("module", name, file)
        for pyc, is_removed in remove_stale_bytecode(file):
            self.report("stale", file, pyc, is_removed)

    def imported(self, name: str, span: TimeSpan) -> None:
        """The import of one of the user's modules has ended."""

    def _handlers(self) -> dict[str, Callable[..., None]]:
        starts = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.exec", "os.spawn")
        return {
            "exec": self._on_exec,
            "function.__new__": self._on_new_function,
            "object.__setattr__": self._on_new_attribute,
            "open": self._on_open,
            "sqlite3.connect": self._on_database,
            **dict.fromkeys(("os.listdir", "os.scandir"), self._on_listing),
            **dict.fromkeys(starts, self._on_start),
        }

    def _on_exec(self, _: str, code: object) -> None:
        if not isinstance(code, CodeType) or not self.scope[code.co_filename]:
            return
        self.hook.executing(code)
        if code.co_name != TOP_LEVEL:
            return
        file, outer = code.co_filename, self.current()
        self.report("loaded", outer.owner, self._absolute(file))
        for name, lock in [*_IMPORT_SYSTEM._module_locks.items()]:
            if attribute_of(sys.modules.get(name), "__file__") == file:
                self._begin_import(name, code, lock())
                return
        outer.top_level.append(code)  # a script, or a module that pytest loads by its path

    def _on_new_function(self, _: str, code: object) -> None:
        """A decorator may give a function a changed copy of its code, as `types.coroutine` does."""
        if isinstance(code, CodeType) and self.scope[code.co_filename]:
            self.hook.executing(code)

    def _on_new_attribute(self, event: str, owner: object, name: str, value: object) -> None:
        if name == "__code__":
            self._on_new_function(event, value)

    def _begin_import(self, name: str, code: CodeType, lock: object) -> None:
        """Nothing announces the end of an import, but the module's lock is freed just then."""
        self.report_module(name, code.co_filename)
        span, thread = TimeSpan(code.co_filename), get_ident()
        span.top_level.append(code)
        self.imports.setdefault(thread, []).append(span)
        self._lock_watchers[span] = ref(lock, lambda _: self._end_import(name, span, thread))
        self.unmute_all()

    def _end_import(self, name: str, span: TimeSpan, thread: int) -> None:
        self._lock_watchers.pop(span, None)
        stack = self.imports.get(thread, [])
        if span not in stack:
            return
        stack.remove(span)
        if not stack:
            del self.imports[thread]
        self.unmute_all()
        self.report_calls(span)
        self.imported(name, span)
        # An inner import may be meant to fail, as an optional one is.
        if not stack and name not in sys.modules:
            self.report("crashed", self.current().owner, span.owner)

    def _reporting(self, exists: Callable[..., bool]) -> Callable[..., bool]:
        """The same test of existence, which also reports the paths that the user's code tests."""

        def reporting(*arguments: Any, **keywords: Any) -> bool:
            found = exists(*arguments, **keywords)
            is_users = self._is_started and self.scope[_getframe(1).f_code.co_filename]
            if is_users and arguments and isinstance(arguments[0], (str, bytes, os.PathLike)):
                self._use_path("exists", arguments[0])
            return found

        return wraps(exists)(reporting)

    def _on_import_by_name(self, name: str, package: str, level: int) -> None:
        self._check_name(name, package, level)
        if level <= (package or "").count(".") + 1:
            full = _IMPORT_SYSTEM._resolve_name(name, package, level) if level else name
            file = attribute_of(sys.modules.get(full), "__file__")
            if file is None or self.scope[file]:
                self._use("import", "".join(full))

    def _on_open(self, _: str, path: object, mode: object, flags: int) -> None:
        if path is self.stream.path:
            return
        if not flags & _READS_NOTHING:
            self._use_path("read", path)
        if flags & _WRITES:
            self._use_path("write", path)

    def _on_database(self, _: str, path: object) -> None:
        self._use_path("read", path)
        self._use_path("write", path)

    def _on_listing(self, _: str, path: object) -> None:
        self._use_path("list", "." if path is None else path)

    def _on_start(self, event: str, *arguments: Any) -> None:
        command = command_of(event, arguments, self._getcwd())
        for path in command.files():
            self._use_path("run", path)
        user = requester_of(_getframe(1), self.scope, "run", "")
        if why := command.why_unseen(is_users=bool(user and user.code and not user.library)):
            self.report_blind(why)

    def _use_path(self, kind: str, path: Any) -> None:
        if isinstance(path, int):
            return  # a descriptor
        # A subclass of `str` could not be marshalled.
        path = self._absolute("".join(self._fsdecode(path)))
        is_ours = path.startswith(self.stream.folder) or "__pycache__" in path
        if not is_ours and self.scope.kind(path):
            self._use(kind, path)

    def _use(self, kind: str, what: str) -> None:
        span = self.current()
        user = requester_of(_getframe(1), self.scope, kind, what)
        if user is None:
            return
        by, code = -1, user.code
        if code:
            by = self.stream.number((code.co_filename, code.co_firstlineno), code.co_names)
        if (kind, what, by) not in span.uses:
            span.uses.add((kind, what, by))
            self.report("use", span.owner, kind, what, by, user.library)

    def _absolute(self, path: str) -> str:
        is_absolute = path.startswith(("/", "\\")) or path[1:2] == ":"
        try:
            return path if is_absolute else f"{self._getcwd()}/{path}"
        except OSError:
            return path  # the working folder is gone, so this names nothing
