"""Credits everything that runs, in any thread or child process, to whoever is being watched."""

from __future__ import annotations

import gc
import marshal
import os
import sys
from collections.abc import Collection
from io import FileIO
from mmap import mmap

from .caches import CacheWatcher
from .calls import TimeSpan
from .child import HEADER_BYTES, ChildTracer, header_for, kind_of
from .commands import SPAN_VARIABLE
from .hooks import CallHook
from .leaks import LeakWatcher
from .scope import CODE, attribute_of
from .stream import MARSHAL_VERSION, SESSION, SPAN_SUFFIX, Stream
from .tracer import Tracer


class Observer(Tracer):
    """The tracer of a pytest process. Its spans nest: a shared fixture's may lie in a test's."""

    def __init__(self, hook: CallHook, folder: str) -> None:
        super().__init__(hook, Stream(folder))
        self.heir: ChildTracer | None = None  # what took its place after a fork
        self._caches, self._leaks = CacheWatcher(self.scope), LeakWatcher(self.scope)
        self._asks_caches = False
        self._around: list[TimeSpan] = []
        self._outer_file = os.environ.get(SPAN_VARIABLE)
        self._span_file = os.path.join(folder, self.stream.name + SPAN_SUFFIX)
        with FileIO(self._span_file, "w+") as file:
            file.write(header_for(self.span))
            self._header = mmap(file.fileno(), HEADER_BYTES)
        self._tell_children_the_scope()
        self._is_on = True
        self.start()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._on_fork)

    def include(self, packages: list[str], code: list[str]) -> None:
        """Follow a project. Those of its modules that are loaded already were not observed."""
        is_first = not self.scope.packages
        known = set() if is_first else set(self._modules())
        self.scope.include(packages, code)
        if not self._is_on:
            return
        self._tell_children_the_scope()
        early = [module for module in self._modules() if module not in known]
        for name, file in early:
            self.report_module(name, file)
            self.report("early", file)
            self._watch_values(name, file)
        if any(name != "__main__" for name, _ in early):  # which is pytest's own script
            self.hook.watch_loaded_functions()
        elif is_first:
            gc.freeze()  # all that exists so far is pytest's, and need never be searched

    def begin_tests(self) -> None:
        """Caches are searched for only now, as each search goes through all of memory."""
        self._asks_caches = True

    def enter(self, span: TimeSpan) -> None:
        """Until `leave`, credit this span in place of the one around it."""
        self._around.append(self.span)
        self.switch(span)

    def leave(self) -> None:
        if self._around:
            self.switch(self._around.pop())

    def switch(self, span: TimeSpan) -> None:
        if not self._is_on:
            return
        old, self.span = self.span, span
        self._header[:] = header_for(span)
        self.unmute_all()
        if not self.hook.renew() and old.listens:
            self.report("blind", old.owner, "another profiler hid some calls")
        if old.listens:
            if self._asks_caches and (spared := self._caches.end(old.ran)):
                self.report("ran", old.owner, [*map(self.stream.number, spared)], [])
            self.report_calls(old)
            self._leaks.note(old.owner, old.all_code())
        if span.listens and self._asks_caches:
            self._caches.begin()

    def set_in_body(self, is_in_body: bool) -> None:
        """The test whose span this is goes from its fixtures to its body, or back."""
        if self._is_on:
            self.span.is_in_body = is_in_body
            self._header[:1] = kind_of(self.span)
            if is_in_body:
                self.unmute_for_body()

    def report_leaks(self, ended: TimeSpan, fixtures: Collection[str]) -> None:
        """For the test whose span has just ended, given the owners of its shared fixtures."""
        owners = (ended.owner, SESSION, *fixtures)
        if met := self._leaks.met_by(owners, ended.all_code()):
            self.report("leaks", ended.owner, met)

    def imported(self, name: str, span: TimeSpan) -> None:
        self._leaks.note(span.owner, span.all_code())
        self._watch_values(name, span.owner)

    def close(self) -> None:
        if self._is_on:
            self.switch(TimeSpan("", listens=False))
            for name, file in self._modules():
                self.report("module", name, file)  # an extension's import raises no `exec`
            self._is_on = False
            self.stop()
            self.hook.stop()
            os.environ.pop(SPAN_VARIABLE, None)
            if self._outer_file:
                os.environ[SPAN_VARIABLE] = self._outer_file
            self._header.close()
        self.stream.flush()

    def _watch_values(self, name: str, file: str) -> None:
        module = sys.modules.get(name)
        if self.scope[file] == CODE and attribute_of(module, "__file__") == file:
            self._leaks.watch(object.__getattribute__(module, "__dict__"), file)

    def _modules(self) -> list[tuple[str, str]]:
        """The name and the file of each of the user's modules that is loaded."""
        found = []
        for name, module in sys.modules.copy().items():
            file = attribute_of(module, "__file__")
            if file and self.scope[file] and attribute_of(module, "__name__") == name:
                found.append((name, file))
        return found

    def _tell_children_the_scope(self) -> None:
        scope = sorted(self.scope.packages), sorted(self.scope.code)
        with FileIO(self._span_file, "r+") as file:
            file.seek(HEADER_BYTES)
            file.write(marshal.dumps(scope, MARSHAL_VERSION))
        os.environ[SPAN_VARIABLE] = self._span_file

    def _on_fork(self) -> None:
        if self._is_on:
            self._is_on = False
            self.stop()
            self.stream = Stream(self.stream.folder)  # the parent writes what was pending
            self.heir = ChildTracer(self.hook, self.stream.folder, self._header)
            self.heir.start()
