"""Writes up the open work as drafts of tickets, and files them with the config's command."""

import re
from collections.abc import Sequence

from surfex.engine import ids
from surfex.engine.drafts import drafts
from surfex.engine.status import judge
from surfex.model.errors import SurfexError
from surfex.model.status import Checks
from surfex.model.work import Draft
from surfex.workflows.testing import start
from surfex.workflows.texts import Texts
from surfex.workspace.workspace import Workspace


def write_drafts(workspace: Workspace, only: Sequence[str]) -> list[Draft]:
    snapshot = workspace.worktree()
    wanted = {ids.item(snapshot.scan, typed).id for typed in only}
    graph = snapshot.graph()
    findings = judge(graph, Checks()).findings
    if wanted:
        findings = [finding for finding in findings if finding.id in wanted]
    texts = Texts(snapshot)
    return drafts(graph, findings, lambda item: texts.excerpt(item).text)


def file_draft(workspace: Workspace, draft: Draft) -> None:
    process = workspace.worktree().config.process
    if not process:
        raise SurfexError('the config has no `process`, such as ["tool", "{title}", "{body}"]')
    fields = {"title": draft.title, "body": draft.body}
    # One pass, so that a placeholder in a user's own text stays text.
    command = [re.sub(r"\{(title|body)\}", lambda m: fields[m[1]], word) for word in process]
    if code := start(workspace, command):
        raise SurfexError(f"{process[0]} exited with {code} on {draft.id}; it stopped there")
