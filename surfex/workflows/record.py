"""The commands that append to the log."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from surfex.engine import ids
from surfex.engine.evidence import Evidence
from surfex.engine.graph import Graph
from surfex.engine.moves import find_moves
from surfex.engine.questions import questions
from surfex.engine.record import adoption, by_hand, inspections, renames, reviews, suggest
from surfex.engine.recorder import Recorder
from surfex.model.commands import PROVE
from surfex.model.entries import RelationType
from surfex.model.errors import SurfexError
from surfex.model.items import Item
from surfex.model.proving import Question
from surfex.model.work import Recorded
from surfex.workflows import renaming
from surfex.workflows.earlier_versions import EarlierVersions
from surfex.workflows.recording import recording
from surfex.workflows.run_recording import record_runs
from surfex.workflows.runs import gather
from surfex.workflows.uncommitted import keep_what_was_seen
from surfex.workspace.project_snapshot import ProjectSnapshot
from surfex.workspace.workspace import Workspace


class Record:
    """Each method appends one signed recording, or raises `SurfexError` and appends nothing."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @contextmanager
    def _answering(
        self, summary: str, note: str | None
    ) -> Iterator[tuple[EarlierVersions, Recorder]]:
        """After a person's answer, record what the stored runs then justify, without the note."""
        with recording(self._workspace, summary, note) as (snapshot, recorder):
            earlier = _earlier(snapshot)
            yield earlier, recorder
            if recorder.entries:
                held, recorder.note = len(recorder.result.held), None
                record_runs(earlier, recorder)
                if len(recorder.result.held) > held:
                    recorder.result.remarks.append(f"More is left to run or to answer: {PROVE}")
                del recorder.result.held[held:]
        keep_what_was_seen(snapshot, recorder)

    def suggest(
        self, accept: bool = False, note: str | None = None, only: Sequence[str] = ()
    ) -> Recorded:
        """What the source implies: moves, new relations and retirements. `only` takes ids."""
        rewritten = self._rewrite_tags(find_moves) if accept and not only else []
        with recording(self._workspace, "suggest", note, dry_run=not accept) as (
            snapshot,
            recorder,
        ):
            wanted, earlier = (
                {ids.logged_end(recorder.graph, id).id for id in only},
                _earlier(snapshot),
            )
            renaming.follow_renames(snapshot, recorder, wanted)
            suggest.suggest(recorder, earlier.evidence, earlier, wanted)
            if not accept and not only:
                suggest.list_untested_citations(recorder)
        recorder.result.remarks += rewritten
        return recorder.result

    def confirm_evidence(
        self, note: str | None = None, merge: Sequence[Path] = (), from_notes: bool = False
    ) -> Recorded:
        """Validate whatever the test runs and the source justify."""
        with recording(self._workspace, "confirm --evidence", note) as (snapshot, recorder):
            jobs = gather(snapshot, merge, "HEAD" if from_notes else None, snapshot.signers)
            doubts = record_runs(EarlierVersions(snapshot, Evidence(snapshot.scan, jobs)), recorder)
            for question in questions(recorder.graph, doubts):
                for doubt in question.doubts:
                    type = "implements" if doubt.kind == "code" else "verifies"
                    recorder.hold(type, (doubt.source, doubt.unit), doubt.why, question.fix)
        keep_what_was_seen(snapshot, recorder)
        return recorder.result

    def relate(
        self,
        source: str,
        target: str,
        type: RelationType,
        note: str | None = None,
        planned: bool = False,
    ) -> Recorded:
        """Relate two items. With `planned`, one of them may not exist yet."""
        with recording(self._workspace, "relate", note) as (snapshot, recorder):
            ends = ids.new_ends(snapshot.scan, source, target, type, planned)
            by_hand.relate(recorder, _earlier(snapshot).evidence, type, *ends)
        return recorder.result

    def retire(
        self, source: str | Sequence[str], target: str, type: RelationType, note: str | None
    ) -> Recorded:
        """Put a relation to rest, or several with one target. It is never proposed again."""
        with self._answering("retire", note) as (_, recorder):
            for each in _several(source):
                by_hand.retire(recorder, each, target, type)
        return recorder.result

    def confirm(self, source: str, target: str, type: RelationType, note: str | None) -> Recorded:
        """Renew one relation by a judgement. An `implements` is refused."""
        by_hand.refuse_code_by_hand(type)
        with self._answering("confirm", note) as (earlier, recorder):
            link = ids.relation(recorder.graph, source, target, type)
            by_hand.confirm(recorder, earlier.evidence, link)
        return recorder.result

    def confirm_unit(self, unit: str | Sequence[str], note: str | None) -> Recorded:
        """Judge that a reworded unit's unchanged tests still check it."""
        with self._answering("confirm", note) as (earlier, recorder):
            renaming.follow_renames(earlier.snapshot, recorder)
            for each in _several(unit):
                by_hand.confirm_unit(recorder, ids.unit(earlier.snapshot.scan, each))
        return recorder.result

    def validate(
        self,
        test: str | Sequence[str],
        unit: str | Sequence[str],
        note: str | None,
        helpers: Sequence[str] = (),
    ) -> Recorded:
        """Record the review of green tests against units, and renew the code that they ran.

        Each test is reviewed against those of the units that it tags. `helpers` are changed
        fixtures or helpers, each reviewed once for all the tests that share it.
        """
        summary = "validate" if test else "validate --helper"
        with self._answering(summary, note) as (earlier, recorder):
            scan = earlier.snapshot.scan
            tests = [ids.test(scan, each) for each in _several(test)]
            units = [ids.unit(scan, each) for each in _several(unit)]
            if helpers:
                _validate_helpers(earlier, recorder, helpers, {each.id for each in tests})
            reviews.validate_each(recorder, earlier.evidence, tests, units)
        return recorder.result

    def validate_named(
        self, names: Sequence[str], note: str | None, helpers: Sequence[str] = ()
    ) -> Recorded:
        """`validate` for a list of tests that ends in one unit, or in several."""
        scan, count = self._workspace.worktree().scan, len(names) - 1
        while (
            count > 1
            and not ids.find(scan, names[count - 1], ["test"])
            and ids.find(scan, names[count - 1], ["spec"])
        ):
            count -= 1
        return self.validate(names[:count], names[count:], note, helpers)

    def validate_helper(self, names: str | Sequence[str], note: str | None) -> Recorded:
        """Record one review of a changed fixture or helper, for all the tests that share it."""
        if not names:
            raise SurfexError("name the fixture or helper that you reviewed")
        return self.validate((), (), note, _several(names))

    def validate_inspection(self, unit: str, items: Sequence[str], note: str | None) -> Recorded:
        """Record that you inspected what no test can show. It holds until one of them changes."""
        with recording(self._workspace, "validate --inspection", note) as (_, recorder):
            inspections.inspect(recorder, unit, items)
        return recorder.result

    def answer(self, question: Question, note: str | None) -> Recorded:
        """Say yes to one of `prove`'s questions, as its command would."""
        if question.kind in ("review", "helper"):
            return self.validate(question.tests, question.units, note, question.helpers)
        if question.kind == "judgement":
            return self.confirm_unit(question.units, note)
        if question.kind in ("removal", "code"):
            type: RelationType = "verifies" if question.kind == "removal" else "implements"
            sources = [doubt.source for doubt in question.doubts]
            return self.retire(sources, question.units[0], type, note)
        raise SurfexError(f"a note does not answer this question: run {question.fix}")

    def move(self, old: str, new: str, note: str | None = None) -> Recorded:
        """Move relations to a new id, with the tests and texts that only followed the new name."""
        rewritten = self._rewrite_tags(lambda graph: _moves(graph, old, new))
        with self._answering("move", note) as (earlier, recorder):
            renaming.move(earlier.snapshot, recorder, _moves(recorder.graph, old, new))
        recorder.result.remarks += rewritten
        return recorder.result

    def _rewrite_tags(self, moves: Callable[[Graph], dict[str, Item]]) -> list[str]:
        """Before the moves are recorded, as an old tag would undo them. Returns remarks."""
        from surfex.workflows.tags import rewrite_outdated

        with recording(self._workspace, "move") as (snapshot, recorder):
            paths = rewrite_outdated(snapshot, recorder.graph, moves(recorder.graph))
        return [f"Rewrote the tags in {', '.join(paths)}."] if paths else []

    def baseline(self, note: str | None, no_tags: bool = False, partial: bool = False) -> Recorded:
        """Take the trusted tests, and their tags, as they stand. Only once."""
        with self._answering("baseline", note) as (earlier, recorder):
            adoption.baseline(recorder, earlier.evidence, no_tags, partial)
        return recorder.result

    def migrate(
        self, section: str | None = None, accept: bool = False, note: str | None = None
    ) -> Recorded:
        """Move `implements` relations from sections to the claims in them."""
        with recording(self._workspace, "migrate", note, dry_run=not accept) as (
            snapshot,
            recorder,
        ):
            unit = ids.unit(snapshot.scan, section) if section else None
            adoption.migrate(recorder, _earlier(snapshot).evidence, unit)
        return recorder.result

    def mark(self, unit: str, note: str | None) -> Recorded:
        """Say that a unit's text is wrong. Rewriting it resolves the mark."""
        with recording(self._workspace, "mark", note) as (snapshot, recorder):
            by_hand.mark(recorder, ids.unit(snapshot.scan, unit))
        return recorder.result

    def withdraw_mark(self, unit: str, note: str | None, pick: str | None = None) -> Recorded:
        """Say that a mark was unfounded."""
        with recording(self._workspace, "mark --withdraw", note) as (snapshot, recorder):
            by_hand.withdraw(recorder, ids.unit(snapshot.scan, unit), pick)
        return recorder.result


def _validate_helpers(
    earlier: EarlierVersions, recorder: Recorder, names: Sequence[str], reviewed: set[str]
) -> None:
    """The tests in `reviewed` are about to get a review of their own."""
    from surfex.workflows.helpers import ChangedHelpers

    recorder.require_note("what changed in the helper, and why the tests still hold")
    whole, partly = ChangedHelpers(earlier, recorder.graph).links_through(names)
    for link in partly:
        if link.source not in reviewed:
            why = "something else in it changed too; give each changed helper its own --helper"
            recorder.hold("verifies", link.key[1:], why)
    reviews.validate_helpers(recorder, earlier.evidence, whole)
    if not recorder.entries and not reviewed:
        why = "; ".join(f"{held.ids[0]}: {held.why}" for held in recorder.result.held[:3])
        raise SurfexError(f"this review validates no test. {why}")


def _earlier(snapshot: ProjectSnapshot) -> EarlierVersions:
    return EarlierVersions(snapshot, Evidence(snapshot.scan, gather(snapshot)))


def _moves(graph: Graph, old: str, new: str) -> dict[str, Item]:
    gone = ids.logged_end(graph, old)
    return renames.with_members(graph, gone, ids.item(graph.scan, new, [gone.kind]))


def _several(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
