"""Checks or rewrites the goldens: the generated pages that a project keeps in its repository."""

from difflib import unified_diff

from surfex.engine.completeness import measure
from surfex.engine.graph import Graph
from surfex.engine.status import judge
from surfex.model.config import GOLDEN_FILES
from surfex.model.errors import SurfexError
from surfex.model.status import Checks
from surfex.model.work import Golden
from surfex.report.goldens import completeness_page, relations_page
from surfex.workspace.project_snapshot import ProjectSnapshot
from surfex.workspace.workspace import Workspace


def check_goldens(workspace: Workspace, write: bool) -> list[Golden]:
    state = workspace.worktree()
    if not state.config.goldens:
        raise SurfexError('the config lists no `goldens`: use ["status", "completeness"]')
    graph = state.graph()
    return [_check(state, graph, name, write) for name in state.config.goldens]


def _check(state: ProjectSnapshot, graph: Graph, name: str, write: bool) -> Golden:
    file = GOLDEN_FILES[name]
    if name == "status":
        page = relations_page(judge(graph, Checks(all=True)))
    else:
        page = completeness_page(measure(graph))
    kept = state.snapshot.read(file) if file in state.snapshot.files else b""
    old, new = kept.decode("utf-8-sig", "replace").splitlines(), page.splitlines()
    if write and old != new:
        path = state.workspace.root / file
        path.unlink(missing_ok=True)  # if it is a link, its target must not be overwritten
        path.write_bytes(page.encode())
    diff = unified_diff(old, new, file, "as it should be", lineterm="", n=1)
    return Golden(file, old != new, "\n".join(diff))
