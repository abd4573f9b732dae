"""The entry point of Surfex, for the command line, the hooks and other programs.

Each job is imported when it is first used, so that a status pays only for itself.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from surfex.model.ports import NoCache
from surfex.model.status import Checks, Completeness, Status

if TYPE_CHECKING:
    from surfex.model.changes import Explanation, Requirement
    from surfex.model.ci import CiResult
    from surfex.model.comparison import Comparison
    from surfex.model.items import Item
    from surfex.model.proving import Proved
    from surfex.model.trials import ShowProgress
    from surfex.model.work import Draft, Event, Golden, Scene
    from surfex.workflows.agent import AgentSetup
    from surfex.workflows.conflicts import Conflicts
    from surfex.workflows.editor import Editor
    from surfex.workflows.hooks import GitHooks
    from surfex.workflows.log import LogTasks
    from surfex.workflows.record import Record
    from surfex.workflows.review import Review
    from surfex.workflows.runs import Runs
    from surfex.workflows.setup import Setup
    from surfex.workflows.sharing import Sharing
    from surfex.workspace.workspace import Workspace


class Project:
    """The project at or above a folder. What cannot be done raises `SurfexError`."""

    def __init__(self, folder: str | Path = ".") -> None:
        self.folder = Path(folder).absolute()

    @cached_property
    def _workspace(self) -> Workspace:
        from surfex.workspace.workspace import Workspace

        return Workspace.open(self.folder)

    @property
    def config_path(self) -> str:
        """The config's path from the top of the repository. Locations start from its folder."""
        from surfex.model.config import CONFIG_FILE, PYPROJECT

        workspace = self._workspace
        own = (workspace.root / CONFIG_FILE).is_file()
        return workspace.prefix + (CONFIG_FILE if own else PYPROJECT)

    def status(
        self,
        checks: Checks | None = None,
        *,
        staged: bool = False,
        revision: str | None = None,
        verify: bool = False,
        signers_from: str | None = None,
        merge: Sequence[Path] = (),
        from_notes: bool = False,
    ) -> Status:
        """Judge the worktree, the index or a revision. It writes nothing but its cache."""
        from surfex.workflows.status import check

        checks, workspace = checks or Checks(), self._workspace
        if revision is not None:
            snapshot = workspace.at(revision)
        else:
            snapshot = workspace.staged() if staged else workspace.worktree()
        if verify:
            snapshot.cache = NoCache()
        signers = None if signers_from is None else workspace.at(signers_from).signers
        if not checks.evidence:
            return check(snapshot, checks, signers=signers)
        from surfex.workflows.runs import gather

        notes_of = (revision or "HEAD") if from_notes else None
        jobs = gather(snapshot, merge, notes_of, snapshot.signers if signers is None else signers)
        return check(snapshot, checks, jobs, signers)

    def prove(
        self,
        units: Sequence[str] = (),
        everything: bool = False,
        against: str | None = None,
        progress: ShowProgress = lambda _: None,
    ) -> Proved:
        """Run what is due or unproven, record what that shows, and return what is left to ask."""
        from surfex.runs.python.standby import StandbyPytest

        with StandbyPytest(self._workspace.root) as standby:  # first, as the import takes a while
            from surfex.workflows.prove import prove

            return prove(self._workspace, units, everything, against, progress, standby)

    def scan(self) -> list[Item]:
        """Every spec unit, definition, test and class in the worktree."""
        return list(self._workspace.worktree().scan.items())

    def explain(self, id: str) -> Explanation:
        """An item's relations, who validated them, and what has changed since."""
        from surfex.workflows.explain import explain

        return explain(self._workspace.worktree(), id)

    def requirement(self, unit: str) -> Requirement:
        """The text of a spec unit, of its tests and of its code."""
        from surfex.workflows.explain import requirement

        return requirement(self._workspace.worktree(), unit)

    def diff(self, first: str, second: str | None = None) -> Comparison:
        """From one revision to another, or to the worktree. `first` may be `A..B` or `A...B`."""
        from surfex.workflows.compare import compare

        return compare(self._workspace, first, second)

    def ci(
        self,
        base: str | None = None,
        *,
        partial: bool = False,
        merge: Sequence[Path] = (),
        allow_looser: bool = False,
        progress: ShowProgress | None = None,
    ) -> CiResult:
        """Fetch the log, run the tests, and judge this change. It is silent without `progress`."""
        from surfex.workflows.ci import check_change

        return check_change(self._workspace, base, partial, merge, allow_looser, progress)

    def report(self, format: Literal["html", "csv"] = "html") -> str:
        """The whole worktree as one web page, or its traceability matrix."""
        from surfex.workflows import report

        snapshot = self._workspace.worktree()
        return report.matrix(snapshot) if format == "csv" else report.page(snapshot)

    def history(self, id: str) -> list[Event]:
        """Every entry about one item, oldest first."""
        from surfex.workflows.history import history

        return history(self._workspace.worktree(), id)

    def completeness(self) -> Completeness:
        """How much is covered, and what each incomplete item lacks."""
        from surfex.engine.completeness import measure

        return measure(self._workspace.worktree().graph())

    def test(self, unit: str | None = None, deviations: bool = False) -> bool:
        """Run the tests, or those of one unit, and say whether they passed."""
        from surfex.workflows.testing import run_tests

        return run_tests(self._workspace, unit, deviations)

    def info(self, topic: str | None = None) -> str:
        """A page of the manual, or the list of pages."""
        from surfex.workflows.info import info

        return info(topic)

    def demo(self, folder: Path | None = None) -> Iterator[Scene]:
        """Make a small project in a new folder, and take it through the process."""
        from surfex.workflows.demo import perform

        return perform(folder)

    @property
    def record(self) -> Record:
        """The commands that append to the log."""
        from surfex.workflows.record import Record

        return Record(self._workspace)

    @property
    def conflicts(self) -> Conflicts:
        """Listing and settling conflicts."""
        from surfex.workflows.conflicts import Conflicts

        return Conflicts(self._workspace)

    @property
    def runs(self) -> Runs:
        """The stored test runs."""
        from surfex.workflows.runs import Runs

        return Runs(self._workspace)

    @property
    def handoff(self) -> Handoff:
        """Change drafts, and the generated pages."""
        return Handoff(self._workspace)

    @property
    def review(self) -> Review:
        """Reviewing and linting the spec. Neither records anything."""
        from surfex.workflows.review import Review

        return Review(self.folder)

    @property
    def log(self) -> LogTasks:
        """Verifying and looking after the log."""
        from surfex.workflows.log import LogTasks

        return LogTasks(self.folder)

    @property
    def sharing(self) -> Sharing:
        """Fetching and publishing recordings."""
        from surfex.workflows.sharing import Sharing

        return Sharing(self.folder)

    @property
    def setup(self) -> Setup:
        """Setting up and checking a clone."""
        from surfex.workflows.setup import Setup

        return Setup(self.folder)

    @property
    def hooks(self) -> GitHooks:
        """The work of each git hook."""
        from surfex.workflows.hooks import GitHooks

        return GitHooks(self.folder)

    @property
    def agent(self) -> AgentSetup:
        """Setting a coding agent up."""
        from surfex.workflows.agent import AgentSetup

        return AgentSetup(self._workspace)

    @property
    def editor(self) -> Editor:
        """What an editor shows and offers. Keep the result: it holds the unsaved files."""
        from surfex.workflows.editor import Editor

        return Editor(self._workspace)


class Handoff:
    """The methods of `Project.handoff`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def drafts(self, only: Sequence[str] = ()) -> list[Draft]:
        """Marks, unmet requirements and triangle gaps, written up; all, or those of some ids."""
        from surfex.workflows.drafts import write_drafts

        return write_drafts(self._workspace, only)

    def file(self, draft: Draft) -> None:
        """Give one draft to the config's `process` command."""
        from surfex.workflows.drafts import file_draft

        file_draft(self._workspace, draft)

    def goldens(self, write: bool = False) -> list[Golden]:
        """Compare the generated pages with what they should say, or rewrite them."""
        from surfex.workflows.goldens import check_goldens

        return check_goldens(self._workspace, write)
