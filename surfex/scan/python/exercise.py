"""From the code objects that ran in a test to the items that it exercised."""

from collections.abc import Iterable, Iterator
from functools import cache

from surfex.scan.python.facts import owner_of
from surfex.scan.python.files import CodeStart
from surfex.scan.python.imports import Referent
from surfex.scan.python.program import PythonProgram
from surfex.scan.python.reach import PartName
from surfex.scan.python.suite.calls import imported_as
from surfex.scan.python.suite.collection import CollectedTest
from surfex.scan.python.suite.reach import SuiteReach


def targets_of(program: PythonProgram, path: str, name: str) -> Iterator[Referent]:
    """All that a definition and its decorators refer to, with full names for what is outside."""
    names, definition = program.names, program.files.definition(path, name)
    for fragment in (definition.body, *(each.fragment for each in definition.decorators)):
        for ref in fragment.refs:
            if ref[0] not in "@^":
                for target in names.resolve(path, ref):
                    if target.role == "outside":
                        spellings = imported_as(program, path, target.name)
                        yield from (target._replace(name=each) for each in spellings)
                    else:
                        yield target
            elif "." in name and (found := names.member(names.kin(path, owner_of(name)), ref[1:])):
                yield found


class ExercisedItems:
    def __init__(self, program: PythonProgram, suite: SuiteReach) -> None:
        self._program = program
        self._suite = suite
        self._scanned = set(program.files.records)
        self._items = cache(self._items_of)
        self._site_at = cache(self._site_of_place)

    def items(self, ran: Iterable[CodeStart], test_id: str | None = None) -> set[str]:
        sites = set(map(self._site_at, ran))
        if case := test_id and self._suite.case(test_id):
            sites -= self._only_autouse(case)
        return set().union(*map(self._items, sites))

    def _site_of_place(self, place: CodeStart) -> PartName:
        # A file that the scan never read is one that no test reaches by name.
        is_scanned = place[0] in self._scanned
        return place[0], self._program.files.definition_at(*place) if is_scanned else ""

    def _only_autouse(self, case: CollectedTest) -> set[PartName]:
        requested = {case.node, *(node for _, node in case.requested())}
        unasked = {node for _, node in case.roots} - requested
        if not unasked:
            return set()
        sites = set[PartName]().union(*map(self._suite.sites, unasked))
        return sites.difference(*map(self._suite.sites, requested))

    def _items_of(self, site: PartName) -> set[str]:
        sites = [site, *self._named_by(*site)] if site[1] else []
        return {id for each in sites for id in self._ids(*each)}

    def _named_by(self, path: str, name: str) -> Iterator[PartName]:
        """The classes and constants that a definition names, also through other constants."""
        pending, seen = [(path, name)], {(path, name)}
        for site in pending:
            for target in map(self._program.names.entered, targets_of(self._program, *site)):
                found = target.path, target.name
                if target.role in ("class", "constant") and found not in seen:
                    seen.add(found)
                    yield found
                    if target.role == "constant":
                        pending.append(found)

    def _ids(self, path: str, name: str) -> Iterator[str]:
        """The items at and around a definition."""
        index = self._program.index
        if path not in self._program.layout.code:
            return
        outermost = name.partition(".")[0]
        choices = [each[1:3] for each in index.targets(path, "chosen", outermost)]
        sites = [(path, name)]
        while name := owner_of(name):
            sites.append((path, name))
        ids = [id for site in sites + choices if (id := index.id(*site))]
        yield from ids
        if ids:
            module = owner_of(min(ids, key=len))
            kind, file = self._program.layout.find_code(module)
            if kind == "file" and index.id(file, ""):
                yield module
