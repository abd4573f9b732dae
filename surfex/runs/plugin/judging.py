"""Judges a plain `pytest` run for each project that it meets, and stores the results."""

from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from surfex.model.errors import SurfexError
from surfex.runs import summary
from surfex.runs.plugin.faults import describe
from surfex.runs.python.paths import PythonProject, Scope
from surfex.runs.roots import ProjectRoots
from surfex.scan.python.garbage import without_gc
from surfex.workspace.workspace import Workspace

if TYPE_CHECKING:
    from surfex.runs.python.events import Events
    from surfex.runs.python.judge import PytestJudge

_FOR_STORING = ("filelock", "surfex.runs.store")  # imported while there is time


class RunJudge:
    def __init__(self, folder: str, started_at: int) -> None:
        self.projects: dict[Path, PythonProject] = {}
        self.faults: dict[Path, str] = {}  # why some projects could not be read
        self._folder, self._started_at = Path(folder), started_at
        self._judges: dict[Path, PytestJudge] = {}
        self._steps: dict[Path, Iterator[bool]] = {}

    def meet(self, root: str) -> Scope | None:
        """Take a project's snapshot, and say what the observer is to follow. No scan yet."""
        folder = Path(root)
        try:
            project = PythonProject(Workspace.open(folder).worktree(), folder, self._started_at)
            scope = project.scope
            project.read_edited_sources()
        except Exception as error:  # nothing of ours may keep the tests from running
            self.faults[folder] = describe(error)
            return None
        self.projects[folder] = project
        return scope

    def step_ahead(self) -> bool:
        """Do a little of the work while pytest runs. Whether there was any to do."""
        for root in self.projects:
            try:
                if root not in self._steps:
                    self._steps[root] = self._judge_of(root).steps_ahead()
                if next(self._steps[root], False):
                    return True
            except Exception:  # `finish` meets it again, and reports it
                self._steps[root] = iter(())
        for name in _FOR_STORING:
            import_module(name)
        self._events.read_pytests()
        return False

    @without_gc()
    def finish(self) -> list[str]:
        """Store the run of each project, and say what happened."""
        events, roots, lines = self._events, ProjectRoots(), []
        events.read_all()
        # Under xdist the first process collects nothing, so it may meet a project only now.
        files = {*(file for file, _ in events.tests), *(each.path for each in events.uncollected)}
        for root in sorted(filter(None, {roots[Path(file)] for file in files})):
            if root not in self.projects and root not in self.faults:
                self.meet(str(root))
        for root, project in self.projects.items():
            try:
                remarks = self._store(root)
            except SurfexError as error:
                remarks = [summary.not_stored(str(error))]
            name = project.snapshot.workspace.prefix.rstrip("/")
            lines += [summary.line(remark, name) for remark in remarks]
        return lines + [summary.line(summary.not_stored(why)) for why in self.faults.values()]

    def _store(self, root: Path) -> list[str]:
        from surfex.runs.store import RunStore

        judged = self._judge_of(root).finish()
        if not judged.run.results:
            return judged.remarks
        RunStore.of(self.projects[root].snapshot.workspace).add(judged.run)
        return [summary.stored(judged.run), *judged.remarks]

    @cached_property
    def _events(self) -> "Events":
        """This and the judge are imported late, as pytest waits for `meet`."""
        from surfex.runs.python.events import Events

        return Events(self._folder)

    def _judge_of(self, root: Path) -> "PytestJudge":
        from surfex.runs.python.judge import PytestJudge

        if root not in self._judges:
            self._judges[root] = PytestJudge(self.projects[root], self._events)
        return self._judges[root]
