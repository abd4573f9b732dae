"""What the rest of a run adds to a test's footprint: imports, and files that memos have kept."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

from surfex.model.footprints import ALL_CODE, definition_part
from surfex.model.items import Test
from surfex.runs.judge import Coverage
from surfex.runs.observe.stream import SESSION
from surfex.runs.python.coverage import OwnEvents, Situation, joined
from surfex.runs.python.events import Activity, Events, Use
from surfex.runs.python.files import UsedFiles, is_template
from surfex.runs.python.memos import SavedUses
from surfex.runs.python.paths import PythonProject
from surfex.scan.python.footprints import Footprint, RunFootprints


class SharedCoverage(NamedTuple):
    parts: frozenset[str]
    expected: frozenset[str]
    blind: str  # why the test stands on all the code, if it does

    def added_to(self, own: Coverage) -> Coverage:
        parts = self.parts.union(own.footprint)
        expected = self.expected.union(own.expected) - parts
        helpers = () if self.blind else own.helpers
        return own._replace(footprint=parts, expected=expected, helpers=helpers)


class SharedCoverages:
    """For the events that have been read so far."""

    def __init__(self, project: PythonProject, events: Events) -> None:
        self._project, self._events = project, events
        self.revision = _revision_of(events)
        self.files = files = UsedFiles(project, events)
        self._modules = dict(events.modules)
        self._side_and_part = cache(lambda use: (files.is_tests_own(use), files.part(use)))
        self._for_situation = cache(self._add_for)

    def of(self, test: Test, own: OwnEvents) -> SharedCoverage:
        shared = self._for_situation(own.situation, self._saved.of_callers(own.activities))
        if not shared.blind:
            return shared
        unseen = {ALL_CODE, *self._footprints.reached(test.id), *self.files.beside_the_code}
        return shared._replace(parts=shared.parts | unseen)

    def _add_for(self, situation: Situation, kept: frozenset[Use]) -> SharedCoverage:
        """`kept` are the uses whose files a library may have kept for the test."""
        footprints, session = self._footprints, self._session
        saved = footprints.saved_parts(situation.saved, situation.files, session.ran)
        uses = {*situation.uses, *session.uses, *self._saved.for_every_test, *kept}
        uses.update(self._saved.of_parts(saved))
        ran = set(session.ran)
        if any(is_template(use.what) for use in kept):
            ran |= self._saved.compile_templates
        loaded = self._loaded(situation.loaded, uses) | session.loaded
        imported = footprints.imported(situation.files, ran, loaded)
        parts = {*imported.parts, *saved, *self._for_every_test.parts}
        expected = {*imported.expected, *self._for_every_test.expected}
        blind = situation.blind or session.blind
        for path, activity in self._imports_that_use_files.items():
            if definition_part(path, "") in parts or footprints.is_imported_for(
                situation.files, path
            ):
                uses |= activity.uses
                blind = blind or activity.blind
        for is_tests_own, part in map(self._side_and_part, uses):
            if part:
                (expected if is_tests_own else parts).add(part)
        return SharedCoverage(frozenset(parts), frozenset(expected), blind)

    @cached_property
    def _imports(self) -> dict[str, Activity]:
        """What each of the project's files did as it was imported, in any process."""
        by_path = defaultdict(list)
        for file in self._events.loaded.intersection(self._events.activities):
            if path := self._project.path_of(file):
                by_path[path].append(self._events.activities[file])
        return {path: joined(activities) for path, activities in by_path.items()}

    @cached_property
    def _imports_that_use_files(self) -> dict[str, Activity]:
        return {path: each for path, each in self._imports.items() if each.uses or each.blind}

    @cached_property
    def _footprints(self) -> RunFootprints:
        imports = self._imports.items()
        return self._project.python.footprints(
            {path: self._project.places_of(each.ran) for path, each in imports if each.ran},
            {path: self._loaded(each.loaded, each.uses) for path, each in imports},
        )

    @cached_property
    def _saved(self) -> SavedUses:
        return SavedUses(self._project, self._events, self.files, self._footprints)

    @cached_property
    def _for_every_test(self) -> Footprint:
        """Pytest's settings, the hooks of plugins, and imports from before the observer started."""
        project, footprints = self._project, self._footprints
        loaded = project.paths_of(self._modules.values()) & project.code_paths
        plugins = footprints.of_plugins(filter(self._has_hook, loaded))
        early = footprints.reached_at_import(project.paths_of(self._events.early))
        parts = (plugins.parts | early | self.files.for_every_test) - plugins.expected
        return Footprint(parts, plugins.expected)

    def _has_hook(self, path: str) -> bool:
        """By its parts' names, which take far less time and memory to read than its definitions."""
        return any(name.startswith("pytest_") for name in self._project.python.part_versions(path))

    @cached_property
    def _session(self) -> Activity:
        """What plugins and hooks ran of the code before any test, by the project's paths."""
        project, session = self._project, self._events.activities[SESSION]
        ran = [place for place in project.places_of(session.ran) if place[0] in project.code_paths]
        # Which conftests are loaded depends on the arguments, and each test's own are known.
        loaded = {p for p in project.paths_of(session.loaded) if not p.endswith("conftest.py")}
        return Activity(
            tuple(ran), loaded=frozenset(loaded), uses=set(session.uses), blind=session.blind
        )

    def _loaded(self, files: Iterable[str], uses: Iterable[Use]) -> set[str]:
        names = (use.what for use in uses if use.kind == "import")
        by_name = [self._modules[name] for name in names if name in self._modules]
        return {path for path in self._project.paths_of([*files, *by_name]) if path.endswith(".py")}


def _revision_of(events: Events) -> tuple[int, ...]:
    """Changes with each event that can alter what the run adds to a test that has ended."""
    shared = [events.activities[owner] for owner in (SESSION, *events.loaded)]
    uses = [use for activity in events.with_uses.values() for use in activity.uses]
    # The names in the functions that ran lead only to the files that libraries have kept.
    names = sum(map(len, events.names.values())) if any(use.library for use in uses) else 0
    counts = len(events.loaded), len(events.modules), len(events.early), len(uses), names
    return *counts, len(events.names) if names else 0, sum(each.revision for each in shared)
