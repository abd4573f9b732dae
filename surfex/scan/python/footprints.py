"""From what a run of a test showed to the parts of its footprint."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from surfex.scan.python.definitions import DefinitionReach, InstanceMemo
from surfex.scan.python.files import CodeStart
from surfex.scan.python.part_versions import NAMES
from surfex.scan.python.reach import FILE, PartName
from surfex.scan.python.suite.sides import SuiteSide

_FILES = ("", FILE, NAMES)


class Footprint(NamedTuple):
    parts: frozenset[str]
    expected: frozenset[str]  # the parts on the test's side that its version leaves out


class FilesInvolved(NamedTuple):
    """All of a test that decides which imports count for it."""

    side: SuiteSide
    files: frozenset[
        PartName
    ]  # of its parts; with the name "" if a part has a statement to import it
    helpers: frozenset[PartName]  # its helpers among the code, which are no parts of the footprint


class SavedWork(NamedTuple):
    """The parts whose work a memo may have saved a test."""

    parts: frozenset[str]
    # The same for memos on instances of a class that the test made some of, each with the
    # constructor. They count only if the test can also have had an older instance.
    on_instances: frozenset[InstanceMemo]
    test_file: str  # if the test uses no object that this file makes as it is imported


class _Imported(NamedTuple):
    """What all the tests of one file share."""

    files: frozenset[str]
    parts: frozenset[str]


class RunFootprints:
    """Makes the footprints of one run, given what each of its imports ran and loaded."""

    def __init__(
        self,
        reach: DefinitionReach,
        ran_at_import: Mapping[str, Iterable[CodeStart]],
        loaded_at_import: Mapping[str, Iterable[str]],
    ) -> None:
        self._reach, self._suite, self._sides = reach, reach.suite, reach.sides
        self._values, self._calls = reach.values, reach.calls
        self._program, self._imports = reach.suite.linker.program, reach.suite.linker.imports
        self._ran_at_import, self._loaded_at_import = ran_at_import, loaded_at_import

    @cached_property
    def _imported(self) -> Callable[[SuiteSide], _Imported]:
        return cache(self._imported_for)

    @cached_property
    def _ran_during(self) -> Callable[[str], frozenset[PartName]]:
        return cache(self._ran_during_import)

    def named(self, test_id: str, ran: Iterable[CodeStart]) -> tuple[Footprint, FilesInvolved]:
        """What ran for a test, and what that names. No other event of the run changes this."""
        side, nodes = self._sides.of(test_id), self._suite.nodes(test_id)
        covered = set[PartName]().union(*map(self._suite.sites, nodes))
        ran_sites, expected = self._reach.sites_at(ran), set(side.statements)
        on_its_side = self._on_side(ran_sites, side)
        sites = set[PartName]().union(*map(self._values.closure, ran_sites - on_its_side))
        for site in on_its_side - covered:
            if side.can_act(site):
                nodes.append((*site, ""))
                expected |= self._sides.parts_behind(nodes[-1])
        for node in self._sides.read_indirectly(test_id, covered):
            nodes.append(node)
            expected |= self._sides.parts_behind(node)
        sites.update(*[self._reach.named(node, self._values) for node in nodes])
        paths = {path for path, _ in sites}
        helpers = self._helpers_among(sites, paths)
        files = frozenset([(path, "" if (path, "") in sites else FILE) for path in paths])
        expected_parts = frozenset(map(self._reach.part, (expected | helpers) - covered))
        footprint = Footprint(self._parts(sites - expected - helpers, side), expected_parts)
        return footprint, FilesInvolved(side, files, helpers)

    def imported(
        self, involved: FilesInvolved, ran_for_all: Iterable[CodeStart], loaded: Iterable[str]
    ) -> Footprint:
        """What the imports behind a test add, with the code that ran for every test of the run."""
        side, sites = involved.side, set(involved.files)
        sites.update(*map(self._values.closure, self._reach.sites_at(ran_for_all)))
        helpers = self._helpers_among(sites, {path for path, _ in sites})
        self._add_imports(sites, side, self._ran_during, loaded, self._imported(side).files)
        parts = self._imported(side).parts | self._parts(sites - helpers - involved.helpers, side)
        return Footprint(parts, frozenset(map(self._reach.part, helpers)))

    def imports(self, test_id: str) -> frozenset[str]:
        """The project's files that are imported for every test of a file, that file included."""
        return self._imported(self._sides.of(test_id)).files

    def is_imported_for(self, involved: FilesInvolved, path: str) -> bool:
        return path in self._imported(involved.side).files

    def is_helper(self, path: str) -> bool:
        """Whether a file that `code` matches is on the tests' side."""
        return self._sides.is_helper_in_code(path)

    def reached(
        self, test_id: str | None = None, places: Iterable[CodeStart] = ()
    ) -> frozenset[str]:
        """The parts that the source reaches from a test and from some definitions."""
        side = self._sides.of(test_id)
        nodes = self._suite.nodes(test_id) if test_id else []
        sites = {(path, "") for path in side.files}
        for site in self._reach.sites_at(places):
            if self._sides.holds(side, site[0]):
                nodes.append((*site, ""))
            else:
                sites |= self._calls.closure(site)
        sites.update(*(self._reach.named(node, self._calls) for node in nodes))
        self._add_imports(sites, side, self._calls.at_import)
        return self._parts(sites, side) | side.own_parts

    def reached_at_import(self, paths: Iterable[str]) -> frozenset[str]:
        """The parts that the top level of these files reaches, for imports that nobody saw."""
        side = self._sides.of(None)
        sites = {(path, "") for path in paths if path in self._program.sources.snapshot.files}
        self._add_imports(sites, side, self._calls.at_import)
        return self._parts(sites, side)

    def of_plugins(self, paths: Iterable[str]) -> Footprint:
        """The pytest hooks in these files of code. One that wraps a test runs unobserved."""
        hooks = (site for path in paths for site in self._sides.hooks_in_code(path))
        sites = set[PartName]().union(*map(self._calls.closure, hooks))
        own = {s for s in sites if self._sides.is_helper_in_code(s[0]) and s[1] not in _FILES}
        side = self._sides.of(None)
        return Footprint(self._parts(sites - own, side), self._parts(own, side))

    def saved_work(
        self, test_id: str, ran: Iterable[CodeStart], in_shared_fixtures: Iterable[CodeStart] = ()
    ) -> SavedWork:
        sites = self._reach.sites_at(ran)
        parts: set[str] = set()
        on_instances: set[InstanceMemo] = set()
        for saved, memo in map(self._reach.saved, sites):
            parts |= saved
            if memo:
                on_instances.add(memo)
        if not on_instances:
            return SavedWork(frozenset(parts), frozenset(), "")
        made_here = sites - self._reach.sites_at(in_shared_fixtures)
        fresh = {memo for memo in on_instances if memo.constructor in made_here}
        parts.update(*(memo.parts for memo in on_instances - fresh))
        test_file = "" if self._reach.has_objects_from_import(test_id) else test_id.split("::")[0]
        return SavedWork(frozenset(parts), frozenset(fresh), test_file)

    def saved_parts(
        self, saved: SavedWork, involved: FilesInvolved, ran_for_all: Iterable[CodeStart] = ()
    ) -> frozenset[str]:
        """A memo on an instance that the test made has spared it nothing. An older instance comes
        from an import, from a plugin, or from another memo."""
        parts, pending = saved.parts, set(saved.on_instances)
        if not pending:
            return parts
        early = self._reach.sites_at(ran_for_all)
        for path in self._ran_at_import:
            is_foreign = self._sides.holds(involved.side, path) and path not in involved.side.files
            if path != saved.test_file and not is_foreign:
                early |= self._ran_during(path)
        while old := {
            memo
            for memo in pending
            if memo.constructor in early or self._reach.part(memo.constructor) in parts
        }:
            parts = parts.union(*(memo.parts for memo in old))
            pending -= old
        return parts

    def part_at(self, place: CodeStart) -> str | None:
        site = self._reach.site_at(place)
        return self._reach.part(site) if site else None

    def _helpers_among(self, sites: set[PartName], paths: set[str]) -> frozenset[PartName]:
        helper_files = set(filter(self._sides.is_helper_in_code, paths))
        if not helper_files:
            return frozenset()
        return frozenset(
            site for site in sites if site[0] in helper_files and site[1] not in _FILES
        )

    def _imported_for(self, side: SuiteSide) -> _Imported:
        sites = {(path, "") for path in side.files}
        sites.update(*(self._reach.named(node, self._values) for node in side.statement_nodes))
        self._add_imports(sites, side, self._ran_during)
        files = frozenset(path for path, _ in sites)
        return _Imported(files, self._parts(sites, side) | side.own_parts)

    def _add_imports(
        self,
        sites: set[PartName],
        side: SuiteSide,
        run_by_import: Callable[[str], Iterable[PartName]],
        loaded: Iterable[str] = (),
        known: Collection[str] = (),
    ) -> None:
        """Add the files that those of these parts import, and what each does as it is imported."""
        files: set[str] = set()
        loaded = set(loaded)
        while True:
            pending = [path for path in {p for p, _ in sites} - files if path not in known]
            files.update(pending)
            for path in pending:
                sites.update((each, "") for each in self._imports.imported_by(path))
                sites.update(run_by_import(path))
                loaded.update(self._loaded_at_import.get(path, ()))
                if path not in self._program.layout.code and not self._sides.holds(side, path):
                    sites |= self._values.closure((path, NAMES))  # the code can't see into it
            if not pending:
                loaded = {path for path in loaded if path not in known and (path, "") not in sites}
                if not (modules := self._loaded_by_name(loaded, side)):
                    sites.update((path, "") for path in files)
                    return
                loaded -= modules
                sites.update(*(self._values.closure((path, NAMES)) for path in modules))

    def _loaded_by_name(self, paths: set[str], side: SuiteSide) -> set[str]:
        """The modules that were imported by a computed name. Any of their names may be read."""
        files = self._program.sources.snapshot.files
        paths = {path for path in paths if path in files and not self._sides.holds(side, path)}
        return paths.difference(*map(self._imports.imported_by, paths)) or paths

    def _ran_during_import(self, path: str) -> frozenset[PartName]:
        sites: set[PartName] = set()
        for file, name in self._reach.sites_at(self._ran_at_import.get(path, ())):
            # What a constant computes is in the import part already.
            if name and self._program.files.definition(file, name).role == "function":
                sites |= self._values.closure((file, name))
        return frozenset(sites)

    def _parts(self, sites: set[PartName], side: SuiteSide) -> frozenset[str]:
        return self._reach.parts(sites - self._on_side(sites, side))

    def _on_side(self, sites: set[PartName], side: SuiteSide) -> set[PartName]:
        paths = {path for path in {path for path, _ in sites} if self._sides.holds(side, path)}
        return {site for site in sites if site[0] in paths} if paths else set()
