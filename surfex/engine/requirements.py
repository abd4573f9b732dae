"""Which units are requirements, and how each of them stands."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property

from surfex.engine import outline, support, totals
from surfex.engine.graph import Graph, Link
from surfex.model.config import GATE
from surfex.model.entries import Logged
from surfex.model.items import Unit
from surfex.model.requirements import Standing, Tally


def requirements_in(units: Mapping[str, Unit]) -> list[Unit]:
    """The claims with text and, except in a file of rules, the sections that are no overview."""
    overviews = outline.overviews(units)
    with_headings = {unit.file for unit in units.values() if unit.title}
    found = []
    for unit in units.values():
        if unit.role == "section":
            is_leaf = unit.id not in overviews if unit.title else unit.file not in with_headings
            if unit.is_around_rules or not is_leaf:
                continue
        if unit.has_text:
            found.append(unit)
    return found


class Requirements:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    @cached_property
    def standings(self) -> dict[str, Standing]:
        """The standing of every requirement, by id."""
        return {unit.id: self.standing(unit) for unit in requirements_in(self._graph.scan.units)}

    def tally(self) -> Tally:
        return totals.tally(totals.count((), self.standings.values()))

    def standing(self, unit: Unit) -> Standing:
        kind = unit.marker.kind if unit.marker else None
        if kind == "class":
            return "classed"
        if self._proofs.get(unit.id) and not self.is_reworded(unit):
            return "proven"
        if kind == "deferred":
            return "deferred"
        if kind == "inspection" and self.inspection(unit):
            return "inspected"
        if unit.id in self._proofs:
            return "unproven"
        return "backlog" if unit.id in self._backlog and not kind else "untested"

    def why_untested(self, unit: Unit) -> str:
        """Why a unit needs no test, as a sentence about the unit. Empty if it does need one."""
        if inspection := self.inspection(unit) if unit.marker else None:
            items = f" in {', '.join(inspection.items)}" if inspection.items else ""
            return f"{inspection.by} inspected it{items}, {inspection.at}: {inspection.note}"
        if unit.marker:
            return f"it has the marker `{unit.marker}`, on line {unit.marker.line}"
        if unit.replaced_by:
            return f"an open OpenSpec change replaces it with {unit.replaced_by}"
        return "it is in the backlog" if self.standing(unit) == "backlog" else ""

    def is_reworded(self, unit: Unit) -> bool:
        """Whether a unit that is tested only through its claims has been edited since then."""
        if unit.id not in self._tested_within:
            return False
        if any(link.ends_exist for link in self._graph.into("verifies", unit.id)):
            return False
        return not any(unit.version in link.tip.around for link in self._tested_within[unit.id])

    @cached_property
    def _tested_within(self) -> dict[str, list[Link]]:
        """The tests of the claims in each rule and, under the gate, in each other unit."""
        graph, units = self._graph, self._graph.scan.units
        is_gated = GATE in graph.config.require
        found: dict[str, list[Link]] = {}
        for link in graph.of_type("verifies"):
            outer = units[link.target].within if link.ends_exist else None
            while outer:
                if is_gated or units[outer].role == "rule":
                    found.setdefault(outer, []).append(link)
                outer = units[outer].within
        return found

    def is_built(self, unit: Unit) -> bool:
        return self._proofs.get(unit.id, False)

    def needs_inspection(self, unit: Unit) -> bool:
        """For a unit with the `by inspection` marker. A heading over other units needs none."""
        is_marked = unit.marker is not None and unit.line <= unit.marker.line
        states_it = unit.has_text and is_marked and unit.id not in self._outer
        return (unit.id in self.standings or states_it) and self.standing(unit) == "untested"

    @cached_property
    def _outer(self) -> set[str | None]:
        return {unit.within or unit.parent for unit in self._graph.scan.units.values()}

    @cached_property
    def inspected_items(self) -> set[str]:
        """The code that an inspection in force rests on."""
        graph = self._graph
        tips = [tip for tip in graph.tips_of("inspection") if not graph.changed(tip.ends[0])]
        return {id for tip in tips if not self.changed_items(tip) for id in tip.items}

    def inspection(self, unit: Unit) -> Logged | None:
        """The inspection that holds for this text, and for its items as they are."""
        holding = [tip for tip in self.inspections(unit) if not self.changed_items(tip)]
        return holding[0] if holding else None

    def inspections(self, unit: Unit) -> list[Logged]:
        """The inspections of a unit's present text, even if their items have changed."""
        tips = self._graph.tips_at(("inspection", unit.id, unit.version))
        return [tip for tip in tips if self._graph.trusts(tip)]

    def last_inspection(self, unit: Unit) -> Logged | None:
        """The last inspection of a unit's text or, failing that, of an earlier text with its id."""
        tips = self.inspections(unit) or self._inspections_by_id.get(unit.id, [])
        return max(tips, key=lambda tip: (tip.at, tip.id), default=None)

    @cached_property
    def _inspections_by_id(self) -> dict[str, list[Logged]]:
        found: dict[str, list[Logged]] = {}
        for tip in filter(self._graph.trusts, self._graph.tips_of("inspection")):
            found.setdefault(tip.ends[0].id, []).append(tip)
        return found

    def changed_items(self, inspection: Logged) -> list[str]:
        now = self._graph.scan.code_versions
        return [id for id, version in inspection.items.items() if now.get(id) != version]

    @cached_property
    def _proofs(self) -> dict[str, bool]:
        """For each unit that has tests, its own or its claims': whether they all prove it."""
        graph, units = self._graph, self._graph.scan.units
        proofs: dict[str, bool] = {}
        for link in graph.of_type("verifies"):
            if link.ends_exist:
                proves = support.validated(graph, link) and graph.passes(link.source)
                id: str | None = link.target
                while id:
                    proofs[id] = proves and proofs.get(id, True)
                    id = units[id].within
        return proofs

    @cached_property
    def _backlog(self) -> set[str]:
        """A text stays in the backlog when it moves to another id, but a copy of it is new."""
        graph, units = self._graph, self._graph.scan.units
        found: set[str] = set()
        moved: Counter[str] = Counter()
        for type, id, version in graph.facts:
            if type == "backlog" and graph.has_fact(type, id, version):
                if id in units and units[id].version == version and not units[id].replaced_by:
                    found.add(id)
                else:
                    moved[version] += 1
        for unit in units.values() if moved else ():
            if moved.get(unit.version) and unit.id not in found and not unit.replaced_by:
                moved[unit.version] -= 1
                found.add(unit.id)
        return found
