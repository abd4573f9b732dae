"""The traceability matrix: each item, what it is tied to, and how it stands."""

from collections.abc import Iterable, Iterator

from surfex.engine.graph import Graph, Link
from surfex.engine.requirements import Requirements
from surfex.model.basis import validates
from surfex.model.entries import RelationType
from surfex.model.items import Item, Unit
from surfex.model.status import Completeness, Status
from surfex.model.trace import TEST_FLAGS, Badge, MatrixRow

_CURRENT: Badge = ("current", "good")
_TONES = ("fail", "open", "none", "good")
_STATES = ("conflicted", "orphaned", "dangling", "proposed", "planned")
# These flags are not badges: the item's own state says the same, and does not mark its section.
_FLAGS_WITHOUT_A_BADGE = ("new", "deferred")
# A requirement that needs no test, or has none yet, by its standing.
_WITHOUT_A_TEST: dict[str, Badge] = {
    "inspected": ("inspected", "good"),
    "deferred": ("deferred", "none"),
    "backlog": ("backlog", "none"),
    "classed": ("classed", "none"),
}


def corners(graph: Graph, unit: str) -> tuple[list[str], list[str]]:
    """The ids of a unit's tests and of its code, even those that are planned or gone."""
    verifies, implements = _links_of(graph, unit)
    return _sources(verifies), _sources(implements)


def ties(graph: Graph, item: Item) -> tuple[list[str], list[str], list[str]]:
    """The units, the code and the tests that an item is tied to."""
    id = item.id
    if item.kind == "spec":
        tests, code = corners(graph, id)
        return [], code, tests
    if item.kind == "code":
        return _targets(graph, "implements", id), [], _sources(_into(graph, "tests", [id]))
    if item.kind == "test":
        return _targets(graph, "verifies", id), _targets(graph, "tests", id), []
    return [], _targets(graph, "excuses", id), []


class Badges:
    """The one word that is shown for an item. A unit shows the worst of its triangle's."""

    def __init__(self, graph: Graph, status: Status) -> None:
        self._graph = graph
        self.requirements = Requirements(graph)
        self._of_link: dict[tuple[str, str, str], Badge] = {}
        self._of_item: dict[str, list[Badge]] = {}
        for relation in status.relations:
            if relation.state in _STATES:
                source, target = (end.id for end in relation.ends)
                badge: Badge = relation.state, "fail" if relation.fails else "open"
                self._of_link[relation.type, source, target] = badge
                self._note(badge, source, target)
        for finding in status.findings:
            if finding.fails or finding.flag not in _FLAGS_WITHOUT_A_BADGE:
                badge = finding.flag, "fail" if finding.fails else "open"
                self._note(badge, finding.id, finding.other)

    def _note(self, badge: Badge, *ids: str | None) -> None:
        for id in filter(None, ids):
            self._of_item.setdefault(id, []).append(badge)

    def of(self, item: Item, incomplete: bool) -> Badge:
        return self.with_sides(item, incomplete)[0]

    def with_sides(self, item: Item, incomplete: bool) -> tuple[Badge, list[Badge | None]]:
        """For a unit, also the worst state of its `verifies`, `implements` and `tests` sides."""
        sides = self._sides(item.id) if isinstance(item, Unit) else []
        if isinstance(item, Unit) and self._is_only_a_heading(item):
            return ("replaced" if item.replaced_by else "heading", "none"), sides
        troubles = [side for side in sides if side and side != _CURRENT]
        for id in (item.id, *self._graph.claims.get(item.id, ())):
            troubles += self._of_item.get(id, ())
        return _worst(troubles) or self._untroubled(item, incomplete), sides

    def _is_only_a_heading(self, unit: Unit) -> bool:
        return not (unit.has_text or unit.id in self._of_item or self._is_tagged(unit))

    def _is_tagged(self, unit: Unit) -> bool:
        return any(_into(self._graph, "verifies", [unit.id]))

    def _sides(self, unit: str) -> list[Badge | None]:
        verifies, implements = _links_of(self._graph, unit)
        tests, code = _sources(verifies), set(_sources(implements))
        exercised = [link for test in tests for link in self._graph.out_of("tests", test)]
        between = [link for link in _live(exercised) if link.target in code]
        of_tests = [badge for test in tests for badge in self._of_item.get(test, ())]
        flagged = [badge for badge in of_tests if badge[0] in TEST_FLAGS]
        return [
            _worst([*self._badges(verifies), *flagged]),
            _worst(self._badges(implements)),
            _worst(self._badges(between)),
        ]

    def _badges(self, links: Iterable[Link]) -> list[Badge]:
        return [self._of_link.get(link.key, _CURRENT) for link in links]

    def _untroubled(self, item: Item, incomplete: bool) -> Badge:
        if isinstance(item, Unit):
            standing = self.requirements.standing(item)
            if standing in _WITHOUT_A_TEST:
                return _WITHOUT_A_TEST[standing]
            if item.id not in self.requirements.standings and not self._is_tagged(item):
                return "context", "none"  # the text around requirements, which nothing proves
            incomplete = incomplete or standing != "proven"
        return ("incomplete", "none") if incomplete else _CURRENT


def matrix(graph: Graph, status: Status, completeness: Completeness) -> list[MatrixRow]:
    badges = Badges(graph, status)
    lacking = {each.id: each.lacks for each in completeness.incomplete}
    return [_row(graph, badges, item, lacking.get(item.id, [])) for item in graph.scan.items()]


def _row(graph: Graph, badges: Badges, item: Item, lacks: list[str]) -> MatrixRow:
    (state, tone), sides = badges.with_sides(item, bool(lacks))
    units, code, tests = ties(graph, item)
    bases: list[str] = sorted({it.basis for it in _proofs(graph, item) if validates(it.basis)})
    row = MatrixRow(item, state, tone, lacks, units, code, tests, bases, sides)
    if isinstance(item, Unit):
        row.standing = badges.requirements.standings.get(item.id)
        row.code_of = _unit_whose_code_counts(graph, item.id)
        if badges.requirements.standing(item) == "inspected":
            row.inspection = badges.requirements.inspection(item)
            row.bases.append("inspection")
    return row


def _worst(badges: list[Badge]) -> Badge | None:
    """A failure comes first; among equals, a relation's state comes before a flag."""

    def rank(badge: Badge) -> tuple[int, int]:
        word, tone = badge
        return _TONES.index(tone), _STATES.index(word) if word in _STATES else len(_STATES)

    return min(badges, key=rank, default=None)


def _proofs(graph: Graph, item: Item) -> Iterator[Link]:
    if item.kind == "spec":
        return _into(graph, "verifies", _with_claims(graph, item.id))
    types: dict[str, RelationType] = {"test": "verifies", "code": "implements"}
    return _live(graph.out_of(types.get(item.kind, "excuses"), item.id))


def _links_of(graph: Graph, unit: str) -> tuple[list[Link], list[Link]]:
    """Its `verifies` and its `implements`. Those of a claim count for the units around it."""
    inside, outer = _with_claims(graph, unit), _unit_whose_code_counts(graph, unit)
    implements = _into(graph, "implements", [outer] if outer else inside)
    return list(_into(graph, "verifies", inside)), list(implements)


def _unit_whose_code_counts(graph: Graph, unit: str) -> str | None:
    """For a claim with no code of its own, the nearest unit around it that has some."""
    around = graph.scan.enclosing(graph.scan.units[unit])
    if not around or any(_into(graph, "implements", _with_claims(graph, unit))):
        return None
    return next((outer.id for outer in around if any(_into(graph, "implements", [outer.id]))), None)


def _with_claims(graph: Graph, unit: str) -> list[str]:
    return [unit, *graph.claims.get(unit, ())]


def _live(links: Iterable[Link]) -> Iterator[Link]:
    return (link for link in links if link.state != "retired")


def _into(graph: Graph, type: RelationType, targets: list[str]) -> Iterator[Link]:
    return _live(link for target in targets for link in graph.into(type, target))


def _sources(links: Iterable[Link]) -> list[str]:
    return sorted({link.source for link in links})


def _targets(graph: Graph, type: RelationType, source: str) -> list[str]:
    return sorted(link.target for link in _live(graph.out_of(type, source)))
