"""The stored test runs, and their ways between machines: files and signed notes."""

from collections.abc import Collection, Sequence
from pathlib import Path

from surfex.engine.evidence import Evidence
from surfex.git import notes
from surfex.model import limits
from surfex.model.errors import SurfexError
from surfex.model.runs import Job, Run
from surfex.model.work import LastRun, RunsSummary
from surfex.runs import store
from surfex.runs.jobs import ci_job
from surfex.workspace.project_snapshot import ProjectSnapshot
from surfex.workspace.workspace import Workspace

_OTHER_JOB = "it was made outside this CI job or on another commit: run the tests in this job"


def gather(
    snapshot: ProjectSnapshot,
    files: Sequence[Path] = (),
    notes_of: str | None = None,
    signers: Collection[str] = (),
) -> list[Job]:
    """This worktree's runs, those in exported files, and those attached to a commit."""
    has_others = bool(files) or notes_of is not None
    jobs = [_local(snapshot.workspace, explain=not has_others), *map(exported, files)]
    if notes_of is not None:
        repo = snapshot.workspace.repo
        attached = notes.attached_runs(repo, repo.commit(notes_of))
        if not attached:
            raise SurfexError(f"no runs are attached to {notes_of}: try `git surfex fetch`")
        # Anyone can attach a run, as a fork does. One by an unlisted key says nothing either way.
        listed = [data for key, data in attached if key in signers]
        if not listed:
            raise SurfexError(f"the runs on {notes_of} are by an unlisted key: {attached[0][0]}")
        jobs += [store.decode(data, f"the run attached to {notes_of}") for data in listed]
    return jobs


def _local(workspace: Workspace, explain: bool = False) -> Job:
    """In CI, only this job's runs: a checkout that is reused still holds those of earlier ones."""
    runs = store.RunStore.of(workspace).load()
    if not runs or not (job := ci_job(workspace.repo)):
        return runs
    own = [run for run in runs if run.ci_job == job]
    return own if own or not explain else [Run({}, [], _OTHER_JOB)]


def exported(file: Path) -> Job:
    with file.open("rb") as opened:
        return store.decode(opened.read(limits.RUN_FILE_BYTES + 1), str(file))


class Runs:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def summary(self) -> RunsSummary:
        """The last word of the stored runs on each test."""
        scan = self._workspace.worktree().scan
        evidence = Evidence(scan, [_local(self._workspace)])
        tests = [
            LastRun(id, shown.outcome, shown.fresh, sorted(shown.exercised), test.location)
            for id, test in scan.tests.items()
            for shown in [evidence.latest_result(test)]
        ]
        return RunsSummary(evidence.void or None, tests)

    def export(self, file: Path) -> None:
        """Write the runs to a file, for `--merge` on another machine."""
        data = self._encoded()
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)

    def attach(self) -> str:
        """Sign the runs and attach them to HEAD, for `--from-notes`. Returns that commit."""
        repo = self._workspace.repo
        commit = repo.commit("HEAD")
        notes.attach_run(repo, commit, self._encoded())
        return commit

    def _encoded(self) -> bytes:
        if job := _local(self._workspace):
            return store.encode(job)
        raise SurfexError("no test run is stored here: run `git surfex test` first")
