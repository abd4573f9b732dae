"""Hands what Surfex knows on to people: change drafts, and the generated pages."""

import re
from collections.abc import Sequence
from difflib import unified_diff

from surfex.engine import ids
from surfex.engine.completeness import measure
from surfex.engine.drafts import drafts
from surfex.engine.graph import Graph
from surfex.engine.status import judge
from surfex.model.config import GOLDEN_FILES
from surfex.model.errors import SurfexError
from surfex.model.status import Checks
from surfex.model.work import Draft, Golden
from surfex.report import goldens
from surfex.workflows.testing import start
from surfex.workflows.texts import Texts
from surfex.workspace.project_snapshot import ProjectSnapshot
from surfex.workspace.workspace import Workspace


class Handoff:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def drafts(self, only: Sequence[str] = ()) -> list[Draft]:
        """Marks, unmet requirements and triangle gaps, written up; all, or those of some ids."""
        state = self._workspace.worktree()
        wanted = {ids.item(state.scan, typed).id for typed in only}
        graph = state.graph()
        findings = [f for f in judge(graph, Checks()).findings if not wanted or f.id in wanted]
        texts = Texts(state)
        return drafts(graph, findings, lambda item: texts.excerpt(item).text)

    def file(self, draft: Draft) -> None:
        """Give one draft to the config's `process` command."""
        process = self._workspace.worktree().config.process
        if not process:
            raise SurfexError('the config has no `process`, such as ["tool", "{title}", "{body}"]')
        fields = {"title": draft.title, "body": draft.body}
        # One pass, so that a placeholder in a user's own text stays text.
        command = [re.sub(r"\{(title|body)\}", lambda m: fields[m[1]], word) for word in process]
        if code := start(self._workspace, command):
            raise SurfexError(f"{process[0]} exited with {code} on {draft.id}; it stopped there")

    def goldens(self, write: bool = False) -> list[Golden]:
        """Compare the generated pages with what they should say, or rewrite them."""
        state = self._workspace.worktree()
        if not state.config.goldens:
            raise SurfexError('the config lists no `goldens`: use ["status", "completeness"]')
        graph = state.graph()
        return [self._golden(state, graph, name, write) for name in state.config.goldens]

    def _golden(self, state: ProjectSnapshot, graph: Graph, name: str, write: bool) -> Golden:
        file = GOLDEN_FILES[name]
        if name == "status":
            page = goldens.relations_page(judge(graph, Checks(all=True)))
        else:
            page = goldens.completeness_page(measure(graph))
        kept = state.snapshot.read(file) if file in state.snapshot.files else b""
        old, new = kept.decode("utf-8-sig", "replace").splitlines(), page.splitlines()
        if write and old != new:
            path = self._workspace.root / file
            path.unlink(missing_ok=True)  # never write through a link
            path.write_bytes(page.encode())
        diff = unified_diff(old, new, file, "as it should be", lineterm="", n=1)
        return Golden(file, old != new, "\n".join(diff))
