"""Queries about a finished scan. They read only the files they need."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from surfex.model.items import Item, Location, Part
from surfex.scan.language import Sources
from surfex.scan.python.bodies import FunctionBodies
from surfex.scan.python.entry_points import EntryPoints
from surfex.scan.python.exercise import ExercisedItems, targets_of
from surfex.scan.python.facts import Value
from surfex.scan.python.files import CodeStart
from surfex.scan.python.linker import Linker
from surfex.scan.python.lookup import Lookup
from surfex.scan.python.part_versions import UnlinkedParts
from surfex.scan.python.parts import parts_of
from surfex.scan.python.store import Store
from surfex.scan.python.suite.reach import SuiteReach

if TYPE_CHECKING:
    from surfex.scan.python.definitions import DefinitionReach
    from surfex.scan.python.footprints import RunFootprints


class ScanQueries:
    def __init__(self, sources: Sources, store: Store) -> None:
        self._linker = Linker(sources, Store(records=dict(store.records)), tracks=False)
        self.suite = SuiteReach(self._linker)
        self.program = self._linker.program
        self.lookup = Lookup(self.program)
        self.exercise = ExercisedItems(self.program, self.suite)
        self.bodies = FunctionBodies(self.program)
        self.entry_points = EntryPoints(self.program, self.suite, self.bodies)

    def parts(self, item: Item) -> dict[str, Part]:
        if case := self.suite.case(item.id):
            return parts_of(self._linker, item.id, case.node, case.roots)
        return parts_of(self._linker, item.id, (item.file, self.name_in_file(item), ""), [])

    def name_in_file(self, item: Item) -> str:
        names = self.program.files.facts(item.file).definitions
        return next(name for name in names if self.program.index.id(item.file, name) == item.id)

    def is_stub(self, path: str, name: str) -> bool:
        definition = self.program.files.definition(path, name)
        if definition.role == "constant":
            return definition.value in (Value("literal", "None"), Value("literal", "..."))
        if definition.role == "class" and not (definition.bases or definition.decorators):
            return all(self.is_stub(path, f"{name}.{member}") for member in definition.members)
        return definition.is_stub

    def names(self, test_id: str) -> tuple[str, ...]:
        reached = {site for node in self.suite.nodes(test_id) for site in self.suite.sites(node)}
        targets = (each for site in reached for each in targets_of(self.program, *site))
        imported = (each for each in targets if each.role in ("outside", "package"))
        return tuple(sorted(set(map(self.program.names.spelled, imported))))

    def checks(self, places: Iterable[CodeStart]) -> bool:
        files, code = self.program.files, self.program.layout.code
        paths = self.program.sources.snapshot.files
        sites = (
            (p, files.definition_at(p, line)) for p, line in places if p not in code and p in paths
        )
        return any(self.bodies.checks(path, name) for path, name in sites if name)

    def part_locations(self, path: str) -> dict[str, Location]:
        files = self.program.files
        if path not in files.records or not files.is_readable(path):
            return {}
        definitions = files.facts(path).definitions
        names = (name for name in definitions if name and definitions[name].role != "statement")
        return {name: files.location(path, name) for name in names}

    def unlinked_part_versions(self, path: str) -> dict[str, str]:
        files = self.program.files
        if not files.is_readable(path):
            return {}
        parts = UnlinkedParts(files.facts(path))
        return parts.versions() | {"": parts.import_version()}

    def footprints(
        self,
        ran_at_import: Mapping[str, Iterable[CodeStart]],
        loaded_at_import: Mapping[str, Iterable[str]],
    ) -> "RunFootprints":
        from surfex.scan.python.footprints import RunFootprints

        return RunFootprints(self._reach, ran_at_import, loaded_at_import)

    def ask_ahead(self, tests: Iterable[str]) -> Iterator[None]:
        """In small steps, what a run is likely to ask of these tests and the files they name."""
        files, reach = self.program.files, self._reach
        named: set[str] = set()
        for case in filter(None, map(self.suite.case, tests)):
            path, name, _ = case.node
            reach.sides.of(case.id)
            named.update(file for file, _ in reach.named(case.node, reach.values))
            self.bodies.checks(path, name)
            self._ask_about(path, name)
            yield
        for path in filter(files.is_readable, sorted(named)):
            for name, definition in files.facts(path).definitions.items():
                if definition.role == "function":
                    self._ask_about(path, name)
                    yield

    def _ask_about(self, path: str, name: str) -> None:
        place = path, self.program.files.definition(path, name).spans[0][0]
        self.exercise.items([place])
        for site in self._reach.sites_at([place]):
            self._reach.saved(site)

    @cached_property
    def _reach(self) -> "DefinitionReach":
        from surfex.scan.python.definitions import DefinitionReach

        return DefinitionReach(self.suite, self.bodies)
