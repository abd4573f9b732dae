"""Proves a change again from its base's log, in memory, so that a red is not only signed."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from surfex.engine.evidence import Evidence
from surfex.engine.graph import Graph
from surfex.engine.recorder import Recorder
from surfex.git.snapshots import FOLDER
from surfex.model.entries import Logged, Stamp
from surfex.model.ports import Snapshot
from surfex.model.proving import Doubt
from surfex.model.runs import Job
from surfex.model.trials import ShowProgress
from surfex.runs.trials import Trials
from surfex.runs.trials.sides import JoinedSnapshot
from surfex.workflows.run_recording import record_runs
from surfex.workflows.tried_versions import TriedVersions
from surfex.workspace.project_snapshot import ProjectSnapshot


def prove_again(
    snapshot: ProjectSnapshot,
    base: str,
    units: Collection[str],
    jobs: Sequence[Job],
    progress: ShowProgress,
) -> tuple[Graph, list[Doubt]]:
    """What `prove` would record and ask, had the change recorded nothing. It tries `units`."""
    then = snapshot.workspace.at(base).contents
    sources: dict[str, Snapshot] = {
        p: snapshot.contents for p in snapshot.contents if not _is_log(p)
    }
    sources |= {path: then for path in then if _is_log(path)}
    unrecorded = ProjectSnapshot(snapshot.workspace, JoinedSnapshot(sources), snapshot.cache)
    unrecorded.tree, unrecorded.scan = snapshot.tree, snapshot.scan
    with Trials(snapshot, progress) as trials:
        # No unit has the id "", and an empty scope would mean all of them.
        earlier = _FromBase(unrecorded, Evidence(snapshot.scan, jobs), base, trials, {"", *units})
        while True:
            recorder = Recorder(unrecorded.graph(), Stamp("", "", None))
            doubts = record_runs(earlier, recorder)
            if not earlier.pending:
                return recorder.graph, doubts
            earlier.run_pending()


def _is_log(path: str) -> bool:
    return path.startswith(FOLDER)


class _FromBase(TriedVersions):
    """The code from before the change is the base's, whatever commits lie between."""

    @cached_property
    def base_snapshots(self) -> list[ProjectSnapshot]:
        base = self._at(self._against or "")
        return [base] if base else []

    def is_committed(self, recording: str) -> bool:
        return bool(recording)

    def _likely_snapshots(self, verifies: Logged) -> Iterator[ProjectSnapshot]:
        yield from self.base_snapshots
        yield from super()._likely_snapshots(verifies)
