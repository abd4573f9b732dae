"""`--verifies` and `--deviations`."""

from pathlib import Path

import pytest

from surfex.engine import ids
from surfex.git.repo import Repo
from surfex.model.errors import SurfexError
from surfex.runs.choice import verified
from surfex.runs.plugin.projects import Project, Projects
from surfex.workspace.root import Workspace


def select(config: pytest.Config, projects: Projects) -> None:
    verifies, deviations = config.option.verifies, config.option.deviations
    try:
        candidates = _candidates(config, projects)
        units = {found for typed in verifies for found in _units(candidates, typed)}
    except SurfexError as error:
        raise pytest.UsageError(f"--{'verifies' if verifies else 'deviations'}: {error}") from None
    wanted = {
        (project, test.id): project.root / test.id.partition("::")[0]
        for project in candidates
        for test in project.scan.tests.values()
        if not deviations or test.deviation is not None
        if not verifies or any((project, id) in units for id in verified(project.scan, test))
    }
    config.pluginmanager.register(Selection(projects, wanted))


class Selection:
    def __init__(self, projects: Projects, wanted: dict[tuple[Project, str], Path]) -> None:
        self._projects = projects
        self._wanted = wanted
        self._paths = {path for file in set(wanted.values()) for path in (file, *file.parents)}

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """What is not collected can't stop the run by failing to import."""
        return True if collection_path.resolve() not in self._paths else None

    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        chosen: list[pytest.Item] = []
        others: list[pytest.Item] = []
        for item in items:
            (chosen if self._projects.identify(item) in self._wanted else others).append(item)
        items[:] = chosen
        config.hook.pytest_deselected(items=others)
        if config.option.deviations:
            for node in {node for item in chosen for node in item.listchain()}:
                node.own_markers[:] = [mark for mark in node.own_markers if mark.name != "skip"]


def _candidates(config: pytest.Config, projects: Projects) -> list[Project]:
    """The projects that pytest was pointed at or, if it started above them, all of them."""
    here = config.invocation_params.dir
    paths = [here / argument.partition("::")[0] for argument in config.args]
    if not any(projects.roots[path] for path in paths):
        paths = [workspace.root for workspace in Workspace.every(Repo.discover(here))]
    found = dict.fromkeys(project for path in paths if (project := projects.around(path)))
    for fault in projects.faults.values():
        raise SurfexError(fault)
    if not found:
        raise SurfexError(f"{here} is in no Surfex project: run `git surfex init`")
    return list(found)


def _units(projects: list[Project], typed: str) -> list[tuple[Project, str]]:
    found = [(p, unit.id) for p in projects if (unit := ids.find(p.scan, typed, ["spec"]))]
    if not found:
        raise ids.unknown(projects[0].scan, typed, ["spec"])
    return found
