"""Whether a red, and then a green, show that the code is what made a test pass."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

from surfex.engine.evidence import Evidence, Red
from surfex.engine.graph import Graph, Link
from surfex.engine.history_queries import HistoryQueries
from surfex.model.basis import validates
from surfex.model.footprints import missing_name
from surfex.model.items import Test, Unit

VersionOf = Callable[[str], str | None]  # of code ids and parts


class RedsOfTest:
    def __init__(
        self, graph: Graph, evidence: Evidence, history: HistoryQueries, test: Test
    ) -> None:
        self._graph, self._evidence, self._history, self._test = graph, evidence, history, test

    def fixed_by_the_change(
        self, unit: Unit, rewritten: bool = False
    ) -> Iterator[tuple[Red, list[str]]]:
        """Each red on the code from before the change, with what has changed since.

        Breaking the code and restoring it gives a red too, but on code that never was.
        """
        link = self._graph.live("verifies", self._test.id, unit.id)
        for red in (*self._evidence.reds(self._test, unit), *self._logged(link)):
            changed = self.changed_since(red)
            if changed and (red.committed or self._was_before(red, changed, rewritten)):
                yield red, changed

    def changed_since(self, red: Red) -> list[str]:
        """The code ids and parts, of either run, that differ between the red and today."""
        scan = self._graph.scan
        changed: list[str] = []
        for name in {*red.touched, *self._evidence.latest_result(self._test).exercised}:
            if name not in red.code and not red.has_every_id:
                continue
            then = red.code.get(name)
            if then is None and (arrived := scan.code_named(name)):
                changed += arrived  # a name that was missing may have come as an alias
            elif then != scan.version_of(name):
                changed.append(name)
        return sorted(changed)

    def came_before_the_code(self, red: Red) -> bool:
        """Whether the test fails because its code is not written, rather than on new code."""
        if red.lacked_code:
            return True
        scan, bases = self._graph.scan, self._history.bases
        for id in self._evidence.latest_result(self._test).exercised:
            version = scan.code[id].version
            is_old = any(base.code_versions.get(id) == version for base in bases)
            is_old = is_old or any(
                self._is_validated(link) for link in self._graph.out_of("implements", id)
            )
            if not is_old and scan.code[id].role != "module" and not self._history.is_stub(id):
                return False
        return True

    def _is_validated(self, implements: Link) -> bool:
        is_proven = implements.ends_exist and validates(implements.basis)
        return is_proven and not self._graph.changed(implements.tip.ends[0])

    def ran_on_validated_code(self, red: Red) -> bool:
        return self._ran_on(red, self._footprint.get)

    def _was_before(self, red: Red, changed: list[str], rewritten: bool) -> bool:
        if rewritten and self._footprint:
            return self.ran_on_validated_code(red)
        now, bases = self._graph.scan.version_of, [base.version_of for base in self._history.bases]
        for base in bases:
            if any(now(name) != base(name) for name in changed) and self._ran_on(red, base):
                return True
        return not bases

    def _ran_on(self, red: Red, before: VersionOf) -> bool:
        """Whether each part in the red had a version that is known not to be a deliberate break.

        That is its version in `before`, today's, or one with which tests have passed.
        """
        now = self._graph.scan.part_version
        for part in red.footprint:
            then = red.code.get(part)
            if before(part) in (None, then) or then == now(part):
                continue
            if not (self._evidence.passed_with(part, then) or self._is_logged(part, then)):
                return False
        return True

    def _is_logged(self, part: str, version: str | None) -> bool:
        table = self._graph.footprints.table
        for record in table.records(part):
            if record.version == version and any(
                map(table.passed_at.get, table.members(record.tests))
            ):
                return True
        return False

    @cached_property
    def _footprint(self) -> Mapping[str, str]:
        return self._graph.footprints.of(self._test.id)

    def _logged(self, link: Link | None) -> Iterator[Red]:
        """The red that validated the tag before the code was written."""
        if link is None or link.state != "current" or not link.trusted or link.tip.red is None:
            return
        footprints, code = self._graph.footprints, dict(link.tip.red)
        recording, lacked_code, parts = link.tip.recording, None in code.values(), []
        if footprints.awaits_code(self._test):
            last = footprints.table.outcomes(self._test.id)[0]
            recording, lacked_code = last.recording, last.said.outcome == "lacked"
            parts = [part for part in self._footprint if not missing_name(part)]
            # The footprint follows each later red, while the entry keeps the first.
            code = {part: self._footprint[part] for part in parts}
            code.update(dict.fromkeys(filter(None, map(missing_name, self._footprint))))
        committed = self._history.is_committed(recording)
        red = Red(code, tuple(code), tuple(parts), lacked_code, False, committed)
        if not self._evidence.passed_on_code_of(self._test, red):
            yield red
