"""Runs what is due or unproven, makes the trials that are needed, records, and asks the rest."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from surfex.engine import ids, support
from surfex.engine.evidence import Evidence
from surfex.engine.graph import Graph
from surfex.engine.needed_runs import cannot_run_here, tests_in_doubt, tests_to_run
from surfex.engine.record.suggest import confirm_evidence
from surfex.engine.recorder import Recorder
from surfex.engine.status import SCHEMA
from surfex.git.bases import bases
from surfex.model.commands import PROVE
from surfex.model.errors import SurfexError
from surfex.model.proving import Doubt, FailingTest, Proved, Question
from surfex.model.trials import ShowProgress, TrialProgress
from surfex.model.work import Recorded
from surfex.runs.launch import run_tests
from surfex.runs.python.standby import StandbyPytest
from surfex.runs.trials import Trials
from surfex.workflows import last_questions
from surfex.workflows.hook_setup import displacement
from surfex.workflows.recording import recording
from surfex.workflows.renaming import follow_renames
from surfex.workflows.runs import gather
from surfex.workflows.runs_seen import note_runs_seen
from surfex.workflows.status import check_recorded
from surfex.workflows.tags import rewrite_outdated
from surfex.workflows.tried_versions import TriedVersions, within_budget
from surfex.workflows.uncommitted import keep_what_was_seen
from surfex.workspace.project_snapshot import ProjectSnapshot
from surfex.workspace.workspace import Workspace


class _Ran(NamedTuple):
    tests: list[str]
    evidence: Evidence
    messages: dict[str, str]  # by test: why it failed


class _Done(NamedTuple):
    snapshot: ProjectSnapshot
    tests: list[str]
    failing: list[FailingTest]
    recorded: Recorded
    questions: list[Question]


def _quietly(_: TrialProgress) -> None:
    return None


def prove(
    workspace: Workspace,
    units: Sequence[str] = (),
    everything: bool = False,
    against: str | None = None,
    progress: ShowProgress = _quietly,
    standby: StandbyPytest | None = None,
) -> Proved:
    if against is not None:
        bases(workspace.repo, against)  # refuses a wrong one before any test runs
    # Returning frees the runs and the graph, before the status makes a graph of its own.
    done = _run_and_record(workspace, units, everything, against, progress, standby)
    last_questions.forget(done.snapshot)
    status = check_recorded(done.snapshot)
    if not status.ok:
        advice = _advice(done.questions, done.failing)
        last_questions.remember(done.snapshot, advice, is_whole=not units)
        status = last_questions.with_answers(workspace.worktree(), status)
    ok = status.ok and not any(each.fails for each in done.failing)
    if ok and not units:
        note_runs_seen(workspace)
    return Proved(SCHEMA, ok, done.tests, done.failing, done.recorded, done.questions, status)


def _run_and_record(
    workspace: Workspace,
    units: Sequence[str],
    everything: bool,
    against: str | None,
    progress: ShowProgress,
    standby: StandbyPytest | None,
) -> _Done:
    remarks: list[str] = []
    only_tests = None if units or everything else ()  # just the tests in doubt
    with ExitStack() as stack:
        while True:
            with recording(workspace, "prove", only_tests=only_tests) as (snapshot, recorder):
                rewritten = [] if remarks else rewrite_outdated(snapshot, recorder.graph)
                if not rewritten:
                    follow_renames(snapshot, recorder)
                    scope = _with_claims(recorder.graph, units)
                    ran = _run_what_is_due(
                        snapshot, recorder.graph, scope, everything, progress, standby
                    )
                    show = within_budget(progress, snapshot.config.prove.seconds)
                    trials = stack.enter_context(Trials(snapshot, show))
                    earlier = TriedVersions(snapshot, ran.evidence, against, trials, scope)
                    doubts = _record(earlier, recorder)
                    break
            remarks.append(f"Rewrote the tags in {', '.join(rewritten)}: stage that too.")
        while earlier.pending:
            earlier.run_pending()
            with recording(workspace, "prove") as (now, recorder):
                _require_unchanged(snapshot, now)
                follow_renames(snapshot, recorder)
                doubts = _record(earlier, recorder)
    keep_what_was_seen(snapshot, recorder)
    recorder.result.remarks += [*remarks, *displacement(workspace.repo)]
    graph = recorder.graph
    failing = _failing(graph, ran)
    questions = _questions(earlier, graph, [d for d in doubts if not scope or d.unit in scope])
    return _Done(snapshot, ran.tests, failing, recorder.result, questions)


def _with_claims(graph: Graph, typed: Sequence[str]) -> set[str]:
    units = [ids.unit(graph.scan, each).id for each in typed]
    return {id for unit in units for id in (unit, *graph.claims.get(unit, ()))}


def _run_what_is_due(
    snapshot: ProjectSnapshot,
    graph: Graph,
    scope: Collection[str],
    everything: bool,
    progress: ShowProgress,
    standby: StandbyPytest | None,
) -> _Ran:
    focus = set(graph.declared) if everything else tests_in_doubt(graph)
    if scope:
        focus = {id for id in focus if any(unit in scope for unit in graph.declared[id])}
    jobs = gather(snapshot)
    evidence = Evidence(snapshot.scan, jobs, focus)
    tests = sorted(focus) if everything else tests_to_run(graph, evidence, focus)
    if not tests:
        return _Ran(tests, evidence, {})
    progress(TrialProgress(f"running {len(tests):,} test{'s' * (len(tests) != 1)}"))
    finished = run_tests(snapshot, tests, quiet=True, standby=standby)
    if finished.void:
        raise SurfexError(f"the run of the tests proves nothing: {finished.void}")
    # This run came after these parts changed, whether or not it ran them.
    changed = {part: graph.footprints.now(part) or "" for part in graph.footprints.stale_parts}
    for run in finished.runs:
        run.code = {**changed, **run.code}
    jobs[0] = [*jobs[0], *finished.runs]
    return _Ran(tests, Evidence(snapshot.scan, jobs, focus), finished.messages)


def _record(earlier: TriedVersions, recorder: Recorder) -> list[Doubt]:
    """Nothing is recorded until every trial is over, so an interruption leaves the log alone."""
    doubts = confirm_evidence(recorder, earlier.evidence, earlier)
    if earlier.pending:
        recorder.entries.clear()
    return doubts


def _require_unchanged(tried: ProjectSnapshot, now: ProjectSnapshot) -> None:
    read = [path for path in tried.contents.seen if not path.startswith(".surfex/")]
    if any(now.contents.get(path) != tried.contents.get(path) for path in read):
        raise SurfexError("files changed while `prove` ran: run it again")


def _failing(graph: Graph, ran: _Ran) -> list[FailingTest]:
    evidence, failing = ran.evidence, []
    for test in (graph.scan.tests[id] for id in ran.tests):
        latest = evidence.latest_result(test)
        may_skip = latest.outcome == "skipped" and graph.passes(test.id)
        may_skip = may_skip and support.is_validated(graph, test)
        is_left = cannot_run_here(graph, evidence, test) and not graph.footprints.gained_skip(test)
        if latest.green or may_skip or is_left or (latest.red and test.deviation is not None):
            continue
        fails = not (latest.red and graph.footprints.awaits_code(test))
        message = ran.messages.get(test.id, "")
        failing.append(
            FailingTest(test.id, test.location, evidence.why_not_green(test), message, fails)
        )
    return failing


def _questions(earlier: TriedVersions, graph: Graph, doubts: list[Doubt]) -> list[Question]:
    if not doubts:
        return []
    from surfex.workflows.question_diffs import ask

    return ask(earlier, graph, doubts)


def _advice(
    questions: list[Question], failing: list[FailingTest]
) -> list[last_questions.KnownAnswer]:
    advice = [
        last_questions.KnownAnswer(each.test, None, f"it {each.outcome}: fix that first", PROVE)
        for each in failing
        if each.fails
    ]
    for question in questions:
        advice += [
            last_questions.KnownAnswer(it.source, it.unit, it.why, question.fix)
            for it in question.doubts
        ]
    return advice
