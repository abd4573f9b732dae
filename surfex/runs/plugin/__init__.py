"""The pytest plugin. Every pytest loads it, so the rest is imported only inside a project."""

from __future__ import annotations

import sys
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from surfex.runs.plugin.roots import Roots

if TYPE_CHECKING:
    from surfex.runs.plugin.attempts import Suite
    from surfex.runs.plugin.session import Session

ACCOUNT = "surfex"  # the key under which an xdist worker hands over what it saw

_ROOTS = pytest.StashKey[Roots]()
_SESSION = pytest.StashKey["Session"]()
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
    """Scan before any of the project is imported, so that no edit falls between the two."""
    here = early_config.invocation_params.dir
    for argument in early_config.known_args_namespace.file_or_dir or ["."]:
        _suite_around(early_config, here / argument.partition("::")[0])
    try:
        yield
    except Exception as error:
        # Pytest ends here, with no session, if a first conftest.py can't be imported.
        path = getattr(error, "path", None)
        if isinstance(path, Path) and (suite := _suite_around(early_config, path)):
            suite.note_uncollected(path.parent, error)
            sys.stderr.writelines(f"{line}\n" for line in _session(early_config).finish())
        raise


def pytest_configure(config: pytest.Config) -> None:
    for marker in (
        "verifies(*ids): the units of the spec that this test verifies, by id or anchor",
        "deviation(reference): the code is known to fail this test, so a failure is expected",
    ):
        config.addinivalue_line("markers", marker)


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    if config.option.verifies or config.option.deviations:
        from surfex.runs.plugin.selection import select

        select(config, _session(config).projects)


def pytest_collectstart(collector: pytest.Collector) -> None:
    """A run that starts above its projects meets them here."""
    if not isinstance(collector, pytest.Session):
        _suite_around(collector.config, collector.path)


def pytest_collection_finish(session: pytest.Session) -> None:
    for item in session.items:
        deviation = item.get_closest_marker("deviation")
        if deviation and _roots(item.config)[item.path]:
            reason = " ".join(map(str, ("deviation", *deviation.args)))
            item.add_marker(pytest.mark.xfail(reason=reason, strict=False), append=False)


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    """The controller collects nothing, so its workers may be the first to tell it of a project."""
    if account := getattr(node, "workeroutput", {}).get(ACCOUNT):
        _session(node.config).receive(node, account)


def _suite_around(config: pytest.Config, path: Path) -> Suite | None:
    """Scan the project around a path, if there is one and evidence is to be kept."""
    return (
        _session(config).suite_around(path) if _roots(config)[path] and _records(config) else None
    )


def _session(config: pytest.Config) -> Session:
    if _SESSION not in config.stash:
        _leave_our_modules_unrewritten(config)
        from surfex.runs.plugin.session import Session

        config.stash[_SESSION] = session = Session(config, _roots(config))
        if _records(config):
            config.pluginmanager.register(session)
    return config.stash[_SESSION]


def _records(config: pytest.Config) -> bool:
    options = config.known_args_namespace
    return not any(getattr(options, mode, False) for mode in _MODES_THAT_RUN_NO_TEST)


def _roots(config: pytest.Config) -> Roots:
    return config.stash.setdefault(_ROOTS, Roots())


def _leave_our_modules_unrewritten(config: pytest.Config) -> None:
    """Pytest recompiles a plugin's whole package to explain its asserts, of which ours has none."""
    getattr(config.pluginmanager.rewrite_hook, "_must_rewrite", set()).discard("surfex")
