"""The plugin that `git surfex test` and `prove` bring with them, through `PYTEST_PLUGINS`.

It reads their request, and leaves the events beside it.
"""

from __future__ import annotations

import json
import os
from collections.abc import Generator
from typing import Any

import pytest

from .nodes import Selector, declare_markers, expect_deviation
from .reporter import Reporter

# Read at once: a test that starts another pytest must not pass it on.
_REQUEST = os.environ["SURFEX_REQUEST"]
_INSTALLED = ("surfex", "surfex.runs.plugin")
_REPORTER = pytest.StashKey[Reporter]()


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    """Where some version of Surfex is installed too, it would store the run a second time."""
    for name in _INSTALLED:
        pluginmanager.set_blocked(name)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, args: list[str]
) -> Generator[None, Any, None]:
    with open(_REQUEST, encoding="utf-8") as file:
        request = json.load(file)
    if request["tests"] is not None:
        early_config.pluginmanager.register(Selector(request["tests"], request["deviations"]))
        _run_only_these(early_config.known_args_namespace, args, request["alone"])
    reporter = Reporter(early_config, os.path.dirname(_REQUEST))
    early_config.pluginmanager.register(reporter)
    reporter.observer.include(request["packages"], request["code"])
    reporter.begin()
    early_config.stash[_REPORTER] = reporter
    outcome = yield
    # Pytest ends here, with no session, if a first conftest.py can't be imported.
    if outcome.excinfo and (path := getattr(outcome.excinfo[1], "path", None)):
        reporter.report_uncollected(os.path.dirname(path), outcome.excinfo[1])
        reporter.close()


def _run_only_these(options: Any, args: list[str], alone: bool) -> None:
    """Undo the settings that are meant for the whole suite, such as a target for coverage."""
    args += ["--continue-on-collection-errors", "--maxfail=0"]
    options.cov_source = []
    if alone and hasattr(options, "numprocesses"):
        args.append("--numprocesses=0")


def pytest_configure(config: pytest.Config) -> None:
    declare_markers(config)


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    if not session.config.pluginmanager.has_plugin("dsession"):  # whose workers need these
        os.environ.pop("SURFEX_REQUEST", None)
        others = [name for name in os.environ.pop("PYTEST_PLUGINS").split(",") if name != __name__]
        if others:
            os.environ["PYTEST_PLUGINS"] = ",".join(others)


def pytest_collection_finish(session: pytest.Session) -> None:
    for item in session.items:
        expect_deviation(item)


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session: pytest.Session) -> None:
    """Surfex can finish its judging while pytest prints its summary and exits."""
    reporter = session.config.stash[_REPORTER]
    if not hasattr(session.config, "workeroutput"):
        reporter.observer.report("finished")
    reporter.close()
