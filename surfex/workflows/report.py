"""Gathers what the report shows."""

from surfex.engine import trace
from surfex.engine.completeness import measure
from surfex.engine.graph import Graph
from surfex.engine.status import judge
from surfex.git import log
from surfex.git.sshkeys import fingerprint
from surfex.model.status import Checks
from surfex.model.trace import Signature, Trace
from surfex.report.csv import matrix_csv
from surfex.report.html import report_html
from surfex.workflows.hindsight import commits_of
from surfex.workflows.past import oldest_first
from surfex.workflows.texts import Texts
from surfex.workspace.state import State


def matrix(state: State) -> str:
    graph = state.graph()
    return matrix_csv(trace.matrix(graph, judge(graph, Checks()), measure(graph)))


def page(state: State) -> str:
    workspace, graph, texts = state.workspace, state.graph(), Texts(state)
    status, completeness = judge(graph, Checks(all=True)), measure(graph)
    recordings = log.read(workspace.repo, state.pins)
    entries = {entry.id: entry for recording in recordings for entry in recording.entries}
    known = Trace(
        name=workspace.root.name,
        commit=workspace.repo.head(),
        status=status,
        completeness=completeness,
        rows=trace.matrix(graph, status, completeness),
        texts={it.id: texts.excerpt(it).text for it in state.scan.items() if it.role != "module"},
        entries=oldest_first(entries),
        in_force={tip.id for tip in state.ledger.tips},
        signatures=_signatures(state, graph),
    )
    return report_html(known, state.snapshot)


def _signatures(state: State, graph: Graph) -> dict[str, Signature]:
    commits = commits_of(state)
    return {
        id: Signature(fingerprint(signed.key), id not in graph.untrusted, commits.get(id))
        for id, signed in state.ledger.recordings.items()
    }
