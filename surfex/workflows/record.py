"""The commands that append to the log."""

from collections.abc import Sequence
from pathlib import Path

from surfex.engine import ids
from surfex.engine.evidence import Evidence
from surfex.engine.record import adoption, by_hand, renames, reviews, suggest
from surfex.model.errors import SurfexError
from surfex.model.work import Recorded
from surfex.workflows import carrying
from surfex.workflows.recording import recording
from surfex.workflows.runs import gather
from surfex.workspace.root import Workspace
from surfex.workspace.state import State


class Record:
    """Each method appends one signed recording, or raises `SurfexError` and appends nothing."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def suggest(self, accept: bool = False, note: str | None = None) -> Recorded:
        """What the source implies: moves, new relations and retirements."""
        with recording(self._workspace, "suggest", note, dry_run=not accept) as (state, recorder):
            suggest.suggest(recorder, _evidence(state))
        return recorder.result

    def confirm_evidence(
        self, note: str | None = None, merge: Sequence[Path] = (), from_notes: bool = False
    ) -> Recorded:
        """Validate whatever the test runs and the source justify."""
        with recording(self._workspace, "confirm --evidence", note) as (state, recorder):
            jobs = gather(state, merge, "HEAD" if from_notes else None, state.signers)
            suggest.confirm_evidence(recorder, Evidence(state.scan, jobs))
        return recorder.result

    def relate(
        self, source: str, target: str, type: str, note: str | None = None, planned: bool = False
    ) -> Recorded:
        """Relate two items. With `planned`, one of them may not exist yet."""
        with recording(self._workspace, "relate", note) as (state, recorder):
            ends = ids.new_ends(state.scan, source, target, type, planned)
            by_hand.relate(recorder, _evidence(state), type, *ends)
        return recorder.result

    def retire(self, source: str, target: str, type: str, note: str | None) -> Recorded:
        """Put a relation to rest. It is never proposed again."""
        with recording(self._workspace, "retire", note) as (_, recorder):
            by_hand.retire(recorder, source, target, type)
        return recorder.result

    def confirm(self, source: str, target: str, type: str, note: str | None) -> Recorded:
        """Renew one relation by a judgement. An `implements` is refused."""
        by_hand.refuse_code_by_hand(type)
        with recording(self._workspace, "confirm", note) as (state, recorder):
            link = ids.relation(recorder.graph, source, target, type)
            by_hand.confirm(recorder, _evidence(state), link)
        return recorder.result

    def validate(self, test: str, unit: str, note: str | None) -> Recorded:
        """Record the review of a green test against a unit, and of the code it exercised."""
        with recording(self._workspace, "validate", note) as (state, recorder):
            pair = ids.test(state.scan, test), ids.unit(state.scan, unit)
            reviews.validate(recorder, _evidence(state), *pair)
        return recorder.result

    def validate_helper(self, names: str | Sequence[str], note: str | None) -> Recorded:
        """Record one review of a changed fixture or helper, for all the tests that share it."""
        with recording(self._workspace, "validate --helper", note) as (state, recorder):
            recorder.require_note("what changed in the helper, and why the tests still hold")
            typed = [names] if isinstance(names, str) else names
            earlier = carrying.before_helpers_changed(state, recorder, typed)
            reviews.carry(recorder, _evidence(state), earlier)
            if not recorder.entries:
                why = "; ".join(f"{held.ids[0]}: {held.why}" for held in recorder.result.held[:3])
                raise SurfexError(f"no test can be carried over this change. {why}")
        return recorder.result

    def move(self, old: str, new: str, note: str | None = None) -> Recorded:
        """Move relations to a new id. For code, a note carries the green tests that followed."""
        with recording(self._workspace, "move", note) as (state, recorder):
            gone = ids.logged_end(recorder.graph, old)
            item = ids.item(state.scan, new, [gone.kind])
            renames.move(recorder, renames.with_members(recorder.graph, gone, item))
            if gone.kind == "code":
                earlier = carrying.before_rename(state, recorder.graph, gone.id, item.id)
                reviews.carry_rename(recorder, _evidence(state), earlier, gone.id, item.id)
        return recorder.result

    def baseline(self, note: str | None, no_tags: bool = False, partial: bool = False) -> Recorded:
        """Take the trusted tests, and their tags, as they stand. Only once."""
        with recording(self._workspace, "baseline", note) as (state, recorder):
            adoption.baseline(recorder, _evidence(state), no_tags, partial)
        return recorder.result

    def migrate(
        self, section: str | None = None, accept: bool = False, note: str | None = None
    ) -> Recorded:
        """Move `implements` relations from sections to the claims in them."""
        with recording(self._workspace, "migrate", note, dry_run=not accept) as (state, recorder):
            unit = ids.unit(state.scan, section) if section else None
            adoption.migrate(recorder, _evidence(state), unit)
        return recorder.result

    def mark(self, unit: str, note: str | None) -> Recorded:
        """Say that a unit's text is wrong. Rewriting it resolves the mark."""
        with recording(self._workspace, "mark", note) as (state, recorder):
            by_hand.mark(recorder, ids.unit(state.scan, unit))
        return recorder.result

    def withdraw_mark(self, unit: str, note: str | None, pick: str | None = None) -> Recorded:
        """Say that a mark was unfounded."""
        with recording(self._workspace, "mark --withdraw", note) as (state, recorder):
            by_hand.withdraw(recorder, ids.unit(state.scan, unit), pick)
        return recorder.result


def _evidence(state: State) -> Evidence:
    return Evidence(state.scan, gather(state))
