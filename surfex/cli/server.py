"""The MCP server. Each tool is one call of `Project`, so the command line's rules hold here."""

import gc
from collections.abc import Callable
from functools import wraps
from inspect import getmembers, ismethod
from pathlib import Path
from threading import Lock
from typing import Any

import msgspec
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from surfex import __version__
from surfex.model.entries import RelationType
from surfex.model.errors import SurfexError
from surfex.model.status import Checks, Finding, Relation
from surfex.model.work import Recorded
from surfex.project import Project

_LISTED = 50  # entries of one list in an answer, since an agent's context is small


class _Server(MCPServer):
    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        """The SDK drops an unknown argument, so a misspelt `section` would migrate them all."""
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := sorted(arguments.keys() - known)):
                raise ToolError(f"{name} takes {', '.join(known) or 'nothing'}, not {unknown[0]}")
        return await super().call_tool(name, arguments, context)


def serve(folder: Path, read_only: bool) -> None:
    """While it serves, the SDK turns whatever else is written to stdout over to stderr."""
    project, turn = Project(folder), Lock()
    guide = project.info("agent")
    server = _Server("surfex", instructions=guide, version=__version__, log_level="WARNING")
    for tools in (
        [ReadingTools(project)] if read_only else [ReadingTools(project), RecordingTools(project)]
    ):
        hints = ToolAnnotations(
            read_only_hint=isinstance(tools, ReadingTools),
            destructive_hint=False,
            open_world_hint=False,
        )
        for name, method in getmembers(tools, ismethod):
            if not name.startswith("_"):
                server.add_tool(_tool(method, turn), annotations=hints, structured_output=False)
    gc.freeze()  # the SDK's types are most of the objects, and are never garbage
    server.run("stdio")


def _tool(method: Callable[..., object], turn: Lock) -> Callable[..., str]:
    """Answers with JSON, or with a refusal's own words. The SDK calls from many threads."""

    @wraps(method)
    def call(**arguments: Any) -> str:
        try:
            with turn:
                result = method(**arguments)
        except (SurfexError, OSError, UnicodeError) as error:
            raise ToolError(str(error)) from None
        finally:
            gc.collect()  # a call leaves cycles behind, in a generation that is seldom searched
        return result if isinstance(result, str) else msgspec.json.encode(result).decode()

    return call


class ReadingTools:
    def __init__(self, project: Project) -> None:
        self._project = project

    def work_list(self, evidence: bool = False, offset: int = 0) -> object:
        """The problems, failures first, each with its location and the `fix` to run.

        With `evidence`, each validated test must have a stored pass. `offset` skips entries.
        """
        status = self._project.status(Checks(evidence=evidence))
        work: list[Relation | Finding] = [*status.relations, *status.findings]
        work.sort(key=lambda each: not each.fails)
        listed = work[max(offset, 0) :][:_LISTED]
        tallies = {"requirements": status.requirements, "counts": status.counts}
        return {"ok": status.ok, **tallies, "total": len(work), "work": listed}

    def explain(self, id: str) -> object:
        """An item's relations, who validated them, and a diff of what has changed since.

        Read this before you confirm or validate anything.
        """
        return self._project.explain(id)

    def unit(self, id: str) -> object:
        """The text of a spec unit, with the source of its tests and of its code."""
        return self._project.requirement(id)

    def history(self, id: str) -> object:
        """Every entry of the log about an item, oldest first."""
        return self._project.history(id)

    def diff(self, first: str, second: str | None = None) -> object:
        """Requirements and judgements changed from one revision to another, or to the worktree.

        It also lists the relations that merging the two would leave conflicted.
        """
        return self._project.diff(first, second)

    def suggest(self) -> object:
        """The relations, moves and retirements that the source implies. It records nothing."""
        return _brief(self._project.record.suggest())

    def info(self, topic: str | None = None) -> object:
        """A page of Surfex's manual, or the list of pages."""
        return self._project.info(topic)


class RecordingTools:
    def __init__(self, project: Project) -> None:
        self._project = project

    def prove(self, units: list[str] | None = None, everything: bool = False) -> object:
        """Run the tests that are due or unproven, and record what they show. Call it after edits.

        It returns the tests that do not pass, and the questions that no run can answer. Read
        each question's diff, and answer only if it is true: with `confirm_unit` for a judgement,
        `validate` for a review, `validate_helper` or `retire`.
        """
        proved = self._project.prove(units or (), everything)
        work: list[Relation | Finding] = [*proved.status.relations, *proved.status.findings]
        return {
            "ok": proved.ok,
            "ran": len(proved.ran),
            "failing": proved.failing[:_LISTED],
            "questions": proved.questions[:_LISTED],
            "work": [each for each in work if each.fails][:_LISTED],
            "requirements": proved.status.requirements,
            "recording": proved.recorded.recording,
        }

    def confirm_unit(self, unit: str | list[str], note: str) -> object:
        """Judge that a reworded unit's unchanged tests still check all that it says."""
        return _brief(self._project.record.confirm_unit(unit, note))

    def confirm_evidence(self, note: str | None = None) -> object:
        """Record what the test runs prove, and say what was held back. Run the tests first."""
        return _brief(self._project.record.confirm_evidence(note))

    def accept_suggestions(self, note: str | None = None, ids: list[str] | None = None) -> object:
        """Record what `suggest` lists, or only what is about `ids`. This validates no code."""
        return _brief(self._project.record.suggest(True, note, ids or ()))

    def confirm(self, source: str, target: str, type: RelationType, note: str) -> object:
        """Renew one relation by your judgement, as after a rewording. Not for code.

        The note says which claim you checked against what.
        """
        return _brief(self._project.record.confirm(source, target, type, note))

    def validate(self, test: str | list[str], unit: str | list[str], note: str) -> object:
        """Record that you reviewed passing tests against their unit, sentence by sentence."""
        return _brief(self._project.record.validate(test, unit, note))

    def validate_helper(self, name: str | list[str], note: str) -> object:
        """Record your review of a changed fixture or helper, for the passing tests using it."""
        return _brief(self._project.record.validate_helper(name, note))

    def validate_inspection(self, unit: str, note: str, items: list[str] | None = None) -> object:
        """Record that you inspected this code or these files, for a unit marked `by inspection`."""
        return _brief(self._project.record.validate_inspection(unit, items or (), note))

    def relate(
        self,
        source: str,
        target: str,
        type: RelationType,
        note: str | None = None,
        planned: bool = False,
    ) -> object:
        """Relate two items. With `planned`, one may not exist yet. Code is only proposed."""
        return _brief(self._project.record.relate(source, target, type, note, planned))

    def retire(self, source: str | list[str], target: str, type: RelationType, note: str) -> object:
        """End a relation for good. Never do this only to make the status pass."""
        return _brief(self._project.record.retire(source, target, type, note))

    def move(self, old: str, new: str, note: str | None = None) -> object:
        """Move the relations of a renamed item to its new id."""
        return _brief(self._project.record.move(old, new, note))

    def mark(self, unit: str, note: str) -> object:
        """Say that a spec unit is wrong, and why. Rewriting the unit resolves the mark."""
        return _brief(self._project.record.mark(unit, note))

    def withdraw_mark(self, unit: str, note: str, pick: str | None = None) -> object:
        """Say that a mark was unfounded. `pick` is its id, if the unit has several."""
        return _brief(self._project.record.withdraw_mark(unit, note, pick))

    def resolve(self, pick: str, note: str | None = None) -> object:
        """Settle a conflicted relation by keeping one of its `sides`, given by id."""
        return _brief(self._project.conflicts.resolve(picks=[pick], note=note))

    def migrate(self, section: str | None = None, note: str | None = None) -> object:
        """Move implements relations from sections to the claims in them."""
        return _brief(self._project.record.migrate(section, accept=True, note=note))

    def baseline(self, note: str, no_tags: bool = False, partial: bool = False) -> object:
        """Take an established suite on trust. It can be done only once: ask the user first."""
        return _brief(self._project.record.baseline(note, no_tags, partial))


def _brief(result: Recorded) -> dict[str, object]:
    return {
        "recording": result.recording,
        "steps": result.steps[:_LISTED],
        "held": result.held[:_LISTED],
        "totals": {"steps": len(result.steps), "held": len(result.held)},
        "remarks": result.remarks,
    }
