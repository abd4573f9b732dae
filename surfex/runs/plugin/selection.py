"""`--verifies` and `--deviations`."""

import pytest

from surfex.engine import ids
from surfex.git.repo import Repo
from surfex.model.errors import SurfexError
from surfex.runs.choice import chosen_tests
from surfex.runs.observe.nodes import Selector
from surfex.runs.plugin.session import PlainRun
from surfex.runs.python.paths import PythonProject
from surfex.workspace.workspace import Workspace


def select(config: pytest.Config, run: PlainRun) -> None:
    verifies, deviations = config.option.verifies, config.option.deviations
    try:
        projects = _candidates(config, run)
        found = [each for typed in verifies for each in _units(projects, typed)]
        tests: list[tuple[str, str]] = []
        for project in projects:
            units = {id for owner, id in found if owner is project} if verifies else None
            tests += map(project.selector_of, chosen_tests(project.scan, units, deviations))
    except SurfexError as error:
        raise pytest.UsageError(f"--{'verifies' if verifies else 'deviations'}: {error}") from None
    config.pluginmanager.register(Selector(tests, unskip=deviations))


def _candidates(config: pytest.Config, run: PlainRun) -> list[PythonProject]:
    """The projects that pytest was pointed at or, if it started above them, all of them."""
    here = config.invocation_params.dir
    paths = [here / argument.partition("::")[0] for argument in config.args]
    if not any(run.roots[path] for path in paths):
        paths = [workspace.root for workspace in Workspace.every(Repo.discover(here))]
    judge = run.judge_here
    roots = dict.fromkeys(run.roots[path] for path in paths if run.meet(path))
    for fault in judge.faults.values():
        raise SurfexError(fault)
    if not roots:
        raise SurfexError(f"{here} is in no Surfex project: run `git surfex init`")
    return [judge.projects[root] for root in roots if root]


def _units(projects: list[PythonProject], typed: str) -> list[tuple[PythonProject, str]]:
    found = [(p, unit.id) for p in projects if (unit := ids.find(p.scan, typed, ["spec"]))]
    if not found:
        raise ids.unknown(projects[0].scan, typed, ["spec"])
    return found
