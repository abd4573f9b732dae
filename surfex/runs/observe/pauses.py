"""A plugin that keeps the profiler off while only pytest's own code runs."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest

from .hooks import ProfileHook

Wrapper = Generator[None, Any, None]


class ProfilerPauses:
    def __init__(self, profiler: ProfileHook) -> None:
        self._profiler = profiler
        self._has_own_setup_hook = False

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: Any) -> Wrapper:
        """The user's code runs here only to make a test's parameters."""
        name, profiler = "pytest_generate_tests", self._profiler
        is_users = hasattr(collector.module, name) or hasattr(collector.cls, name)
        if profiler.is_paused or is_users or self._has_own_hook(collector.config, name):
            yield
        else:
            profiler.pause()
            yield
            profiler.resume()

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._has_own_setup_hook = self._has_own_hook(session.config, "pytest_runtest_setup")
        self._profiler.pause()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self) -> Wrapper:
        if self._has_own_setup_hook:
            yield from self._profiled()
        else:
            yield

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_fixture_setup(self) -> Wrapper:
        yield from self._profiled()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_call(self) -> Wrapper:
        yield from self._profiled()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_teardown(self) -> Wrapper:
        yield from self._profiled()

    def _profiled(self) -> Wrapper:
        was_paused = self._profiler.is_paused
        self._profiler.resume()
        yield
        if was_paused:
            self._profiler.pause()

    def _has_own_hook(self, config: pytest.Config, name: str) -> bool:
        """Whether a conftest.py, or another file of the user's, implements it."""
        functions = (each.function for each in getattr(config.hook, name).get_hookimpls())
        codes = filter(None, (getattr(function, "__code__", None) for function in functions))
        return any(self._profiler.scope[code.co_filename] for code in codes)
