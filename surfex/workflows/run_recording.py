"""Records all that the source and the test runs justify, with no question asked."""

from collections.abc import Sequence

from surfex.engine.evidence import Evidence
from surfex.engine.needed_runs import tests_in_doubt
from surfex.engine.record import suggest
from surfex.engine.recorder import Recorder
from surfex.model.proving import Doubt
from surfex.model.runs import Job
from surfex.workflows.earlier_versions import EarlierVersions
from surfex.workflows.renaming import follow_renames
from surfex.workspace.project_snapshot import ProjectSnapshot


def record_stored_runs(
    snapshot: ProjectSnapshot, recorder: Recorder, jobs: Sequence[Job]
) -> list[Doubt]:
    """A run counts only where its whole footprint matches this snapshot."""
    return record_runs(EarlierVersions(snapshot, Evidence(snapshot.scan, jobs)), recorder)


def record_runs_for_commit(
    snapshot: ProjectSnapshot, recorder: Recorder, jobs: Sequence[Job]
) -> list[Doubt]:
    """For a commit: of the tests that are in no doubt, only the last run's are looked through."""
    follow_renames(snapshot, recorder)
    evidence = Evidence(snapshot.scan, jobs, {*tests_in_doubt(recorder.graph), *last_run(jobs)})
    return suggest.confirm_evidence(recorder, evidence, EarlierVersions(snapshot, evidence))


def last_run(jobs: Sequence[Job]) -> list[str]:
    """The tests of each job's last run."""
    return [result.test for job in jobs for run in job[-1:] for result in run.results]


def record_runs(earlier: EarlierVersions, recorder: Recorder) -> list[Doubt]:
    follow_renames(earlier.snapshot, recorder)
    return suggest.confirm_evidence(recorder, earlier.evidence, earlier)
