"""The pytest plugin. Every pytest loads it, so the rest is imported only inside a project."""

from __future__ import annotations

import sys
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from surfex.runs.observe.nodes import declare_markers, expect_deviation
from surfex.runs.roots import ProjectRoots

if TYPE_CHECKING:
    from surfex.runs.plugin.session import PlainRun

_ROOTS = pytest.StashKey[ProjectRoots]()
_RUN = pytest.StashKey["PlainRun"]()
_MODES_THAT_RUN_NO_TEST = (
    *("collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test"),
    *("cacheshow", "markers", "help", "version"),
)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("surfex")
    group.addoption(
        "--verifies",
        action="append",
        default=[],
        metavar="ID",
        help="run only the tests of this spec unit and of the claims in it (repeatable)",
    )
    group.addoption(
        "--deviations",
        action="store_true",
        help="run only the tests marked as deviations, even those marked to skip",
    )


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None]:
    """Take a snapshot before any of the project is imported, so that no edit falls between."""
    _leave_our_modules_unrewritten(early_config)
    here = early_config.invocation_params.dir
    for argument in early_config.known_args_namespace.file_or_dir or ["."]:
        _meet(early_config, here / argument.partition("::")[0])
    try:
        yield
    except Exception as error:
        # Pytest ends here, with no session, if a first conftest.py can't be imported.
        path = getattr(error, "path", None)
        if isinstance(path, Path) and (run := _meet(early_config, path)) and run.reporter:
            run.reporter.report_uncollected(path.parent, error)
            sys.stderr.writelines(f"{line}\n" for line in run.finish())
        raise


def pytest_configure(config: pytest.Config) -> None:
    declare_markers(config)


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    if config.option.verifies or config.option.deviations:
        from surfex.runs.plugin.selection import select

        select(config, _run(config))


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config: pytest.Config) -> None:
    """The controller collects nothing, so its workers may be the first to meet a project."""
    if _records(config):
        _run(config).invite_workers()


def pytest_collectstart(collector: pytest.Collector) -> None:
    """A run that starts above its projects meets them here."""
    if not isinstance(collector, pytest.Session):
        _meet(collector.config, collector.path)


def pytest_collection_finish(session: pytest.Session) -> None:
    for item in session.items:
        if _roots(item.config)[item.path]:
            expect_deviation(item)


def _meet(config: pytest.Config, path: Path) -> PlainRun | None:
    """Follow the project around a path, if there is one and evidence is to be kept."""
    if _roots(config)[path] and _records(config) and _run(config).meet(path):
        return _run(config)
    return None


def _run(config: pytest.Config) -> PlainRun:
    if _RUN not in config.stash:
        from surfex.runs.plugin.session import PlainRun

        config.stash[_RUN] = run = PlainRun(config, _roots(config), _records(config))
        if _records(config):
            config.pluginmanager.register(run)
    return config.stash[_RUN]


def _records(config: pytest.Config) -> bool:
    options = config.known_args_namespace
    return not any(getattr(options, mode, False) for mode in _MODES_THAT_RUN_NO_TEST)


def _roots(config: pytest.Config) -> ProjectRoots:
    return config.stash.setdefault(_ROOTS, ProjectRoots())


def _leave_our_modules_unrewritten(config: pytest.Config) -> None:
    """Pytest recompiles a plugin's whole package to explain its asserts, of which ours has none."""
    getattr(config.pluginmanager.rewrite_hook, "_must_rewrite", set()).discard("surfex")
