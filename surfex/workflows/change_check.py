"""Judges a change with its base's signers and config, and with CI's own runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from surfex.engine.base_config import widened
from surfex.engine.evidence import Evidence
from surfex.engine.ledger import Ledger
from surfex.engine.reproduction import Reproduction, rests_on_runs, to_reproduce
from surfex.engine.status import beyond
from surfex.git import log, sshkeys
from surfex.model.basis import is_shown_by_runs
from surfex.model.ci import Unreproduced
from surfex.model.commands import NOTE, command, word
from surfex.model.comparison import Comparison
from surfex.model.errors import SurfexError
from surfex.model.items import Location
from surfex.model.runs import Job
from surfex.model.status import Checks, Finding, Relation, Status
from surfex.model.trials import ShowProgress
from surfex.scan.selection import matching
from surfex.workflows import compare
from surfex.workflows.reproduce import prove_again
from surfex.workflows.status import check
from surfex.workspace.project_snapshot import ProjectSnapshot

ALLOW_LOOSER = command("ci", options="--allow-looser")
_THIS_RUN = "this run"  # stands in for the key of each recording that CI's runs reproduce


@dataclass(frozen=True)
class Base:
    name: str
    target: str  # the tip of the branch that the change is for
    fork: str  # the merge base of the change and that branch


class _Vouched(ProjectSnapshot):
    """A snapshot in which the recordings that this run reproduced count as signed by it."""

    def __init__(self, snapshot: ProjectSnapshot, recordings: set[str]) -> None:
        vars(self).update(vars(snapshot))  # with all that it has already read
        self._vouched = recordings

    @property
    def ledger(self) -> Ledger:
        ledger = super().ledger
        ours = {id: replace(ledger.recordings[id], signer=_THIS_RUN) for id in self._vouched}
        return replace(ledger, recordings=ledger.recordings | ours)


class ChangeCheck:
    def __init__(
        self,
        snapshot: ProjectSnapshot,
        before: ProjectSnapshot,
        base: Base,
        checks: Checks,
        jobs: Sequence[Job],
    ) -> None:
        """`before` is the snapshot at the base's `fork`."""
        self._snapshot, self._before, self._base = snapshot, before, base
        self._checks, self._jobs = checks, jobs
        # The change that adopts Surfex has only its own signers to go by.
        listed = snapshot.workspace.at(base.target).signers or snapshot.signers
        self._signers = listed | {_THIS_RUN}
        self._signed = snapshot.graph(self._signers)
        self._old, self._unreadable = compare.empty_graph(self._signed), ""
        try:
            if self._before.is_project:
                self._old = self._before.graph()
        except SurfexError as error:
            self._unreadable = str(error)
        self._vouched: set[str] = set()
        self._keys_omitting_parts: set[str] = set()  # their footprints leave out what a test ran
        self.reproduced = 0

    def reproduce(self, progress: ShowProgress) -> list[Unreproduced]:
        """Run the change's reds again. A recording that is reproduced then needs no listed key."""
        at_base = self._old.ledger.recordings.keys()
        links = to_reproduce(self._signed, self._old)
        unlisted = self._signed.untrusted - at_base
        if self._unreadable or not (links or unlisted):
            return []
        units = {link.target for link in links}
        own, doubts = prove_again(self._snapshot, self._base.fork, units, self._jobs, progress)
        reproduction = Reproduction(self._signed, own, self._jobs)
        self._vouch_for(unlisted, reproduction)
        reasons = {(doubt.source, doubt.unit): doubt.why for doubt in doubts}
        evidence, unreproduced = Evidence(self._snapshot.scan, self._jobs), []
        for link in links:
            if link.state == "retired" and is_shown_by_runs(link.basis) and link.key[1:] in reasons:
                place = self._snapshot.scan.units[link.target].location
                why = f"it was retired, but {reasons[link.key[1:]]}"
                unreproduced.append(Unreproduced(link.source, link.target, why, place))
            if link.state != "current" or not rests_on_runs(link, self._old):
                continue
            test = self._snapshot.scan.tests[link.source]
            latest = evidence.latest_result(test)
            if reproduction.shows(link.tip):
                self.reproduced += 1
            elif latest.green or latest.failing or not self._checks.partial:
                otherwise = (
                    "no trial reproduced it"
                    if latest.green
                    else f"it {evidence.why_not_green(test)}"
                )
                why = reasons.get((test.id, link.target)) or otherwise
                unreproduced.append(Unreproduced(test.id, link.target, why, test.location))
        return unreproduced

    def status(self) -> Status:
        return check(self._snapshot, self._checks, self._jobs, self._signers)

    def looser(self, status: Status) -> Iterator[Finding]:
        """What fails only under the base's config."""
        snapshot = self._snapshot
        if self._unreadable:
            message = f"the change cannot be compared with its base: {self._unreadable}"
            yield Finding("looser", self._base.name, True, message, ALLOW_LOOSER, None)
        if self._unreadable or not self._before.is_project:
            return
        files = list(snapshot.contents.files)
        config = widened(self._before.config, snapshot.config, lambda p: bool(matching(files, [p])))
        if config == snapshot.config:
            return
        strict = _Vouched(snapshot.under(config), self._vouched)
        try:
            new = beyond(check(strict, self._checks, self._jobs, self._signers), status)
        except SurfexError as error:
            message, place = (
                f"under the base's config: {error}",
                Location(snapshot.config_file, 1, 1),
            )
            yield Finding("looser", snapshot.config_file, True, message, ALLOW_LOOSER, place)
            return
        problems: list[Relation | Finding] = [*new.relations, *new.findings]
        yield from (_as_looser(problem) for problem in problems if problem.fails)

    def newcomers(self) -> Iterator[Finding]:
        """The findings about keys that the base does not list."""
        # The status passes an incomplete footprint, because this run renews it. But this run is
        # not recorded, so after the merge an edit to the omitted code would make no test due.
        for key in sorted(self._keys_omitting_parts):
            message = "an unlisted key recorded a footprint that omits code which the test runs"
            endorse = command("log", options=f"--endorse {word(key)} {NOTE}")
            yield Finding("untrusted", sshkeys.fingerprint(key), True, message, endorse, None)
        for key in sorted({self._signed.ledger.recordings[id].signer for id in self._vouched}):
            message = "the base does not list this key, but this run reproduced what it recorded"
            fix = None
            if key not in self._snapshot.signers:
                message += "; after the merge, `status` fails until it is listed or endorsed"
                fix = command("init")
            yield Finding("newcomer", sshkeys.fingerprint(key), False, message, fix, None)

    def comparison(self, ok: bool) -> Comparison:
        before = compare.ComparedRevision(self._base.name, self._before, self._old)
        after = compare.ComparedRevision(
            "this change", self._snapshot, self._snapshot.graph(self._signers)
        )
        return compare.between(before, after, ok, self._base.target, self._base.fork)

    def _vouch_for(self, unlisted: set[str], reproduction: Reproduction) -> None:
        """Trust each unlisted recording all of whose entries in force this run reproduced."""
        snapshot, known = self._snapshot, self._old.ledger.recordings.keys()
        recordings = (
            list(log.read(snapshot.workspace.repo, snapshot.pins, known)) if unlisted else []
        )
        superseded = {id for each in recordings for entry in each.entries for id in entry.parents}
        for recording in recordings:
            # A footprint supersedes only some of what its parents say.
            in_force = [e for e in recording.entries if e.id not in superseded or not e.ends]
            doubted = [entry for entry in in_force if not reproduction.shows(entry)]
            if recording.id in unlisted and not doubted:
                self._vouched.add(recording.id)
            elif recording.id in unlisted and any(each.type == "footprint" for each in doubted):
                self._keys_omitting_parts.add(recording.key)
        self._snapshot = _Vouched(snapshot, self._vouched)


def _as_looser(problem: Relation | Finding) -> Finding:
    kind: str
    if isinstance(problem, Finding):
        id, kind, place = problem.id, problem.flag, problem.location
    else:
        id, kind, place = problem.ends[0].id, problem.state, problem.ends[0].location
    message = f"under the base's config it is {kind}: {problem.message}"
    return Finding("looser", id, True, message, ALLOW_LOOSER, place)
