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
    snapshot = workspace.worktree()
    if not snapshot.config.goldens:
        raise SurfexError('the config lists no `goldens`: use ["status", "completeness"]')
    graph = snapshot.graph()
    return [_check(snapshot, graph, name, write) for name in snapshot.config.goldens]


def _check(snapshot: ProjectSnapshot, graph: Graph, name: str, write: bool) -> Golden:
    file = GOLDEN_FILES[name]
    if name == "status":
        page = relations_page(judge(graph, Checks(all=True)))
    else:
        page = completeness_page(measure(graph))
    kept = snapshot.contents.read(file) if file in snapshot.contents.files else b""
    old, new = kept.decode("utf-8-sig", "replace").splitlines(), page.splitlines()
    if write and old != new:
        path = snapshot.workspace.root / file
        path.unlink(missing_ok=True)  # if it is a link, its target must not be overwritten
        path.write_bytes(page.encode())
    diff = unified_diff(old, new, file, "as it should be", lineterm="", n=1)
    return Golden(file, old != new, "\n".join(diff))
