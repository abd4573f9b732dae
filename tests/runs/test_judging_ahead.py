"""What is judged while pytest runs comes out the same as if it were all judged at the end."""

import random
import time
from itertools import pairwise

from surfex.runs.python import judge
from surfex.runs.python.events import Events
from surfex.runs.python.paths import PythonProject
from surfex.workspace.workspace import Workspace
from tests.runs.test_footprints import FILES

KEEPING = """
import os, shutil


def pytest_configure(config):
    folder = os.path.dirname(os.environ["SURFEX_PERIOD"])
    config.add_cleanup(lambda: shutil.copytree(folder, "../events"))
"""


def judged(project, folder, pieces):
    """The run whose events arrive in these pieces."""
    folder.mkdir()
    (folder / "pytest.span").touch()
    snapshot, events = Workspace.open(project.path).worktree(), Events(folder)
    each = judge.PytestJudge(PythonProject(snapshot, project.path, time.time_ns()), events)
    steps = each.steps_ahead()
    for piece in pieces:
        while next(steps) or events.read_pytests():
            pass
        with (folder / "pytest.events").open("ab") as file:
            file.write(piece)
    events.read_all()
    return each.finish().run


def test_results_do_not_depend_on_when_the_events_arrive(project, tmp_path, monkeypatch):
    project.write(FILES | {"lib/site-packages/keeping.py": KEEPING})
    project.pytest("-p", "keeping")
    (stream,) = (project.path.parent / "events").glob("*.events")
    data, rng = stream.read_bytes(), random.Random(0)
    at_once = judged(project, tmp_path / "at once", [data])
    assert sum(bool(result.footprint) for result in at_once.results) > 15
    for held in (1000, 7):
        monkeypatch.setattr(judge, "_TESTS_AT_ONCE", held)
        cuts = [0, *sorted(rng.sample(range(len(data)), 12)), len(data), len(data)]
        pieces = [data[start:end] for start, end in pairwise(cuts)]
        assert judged(project, tmp_path / str(held), pieces) == at_once
