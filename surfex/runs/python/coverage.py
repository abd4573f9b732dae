"""What a result covers, as far as the test's own activities tell."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from surfex.model.items import Test
from surfex.runs.judge import Coverage
from surfex.runs.observe.stream import CodeStart
from surfex.runs.python.events import Activity, Attempt, Events, Leak, Use
from surfex.runs.python.paths import PythonProject
from surfex.scan.python.footprints import FilesInvolved, RunFootprints, SavedWork


class Situation(NamedTuple):
    """All of a test that decides what the rest of the run adds to it. Many tests have the same."""

    files: FilesInvolved
    saved: SavedWork
    loaded: frozenset[str]
    uses: frozenset[Use]
    blind: str


class OwnEvents(NamedTuple):
    """What is kept of a test once it has a result, to see whether later events change that."""

    situation: Situation
    activities: list[Activity]
    leaks: frozenset[Leak]


class OwnCoverages:
    def __init__(self, project: PythonProject, events: Events) -> None:
        self._project, self._events = project, events
        self._situations: dict[Situation, Situation] = {}

    def of(self, test: Test, attempts: list[Attempt]) -> tuple[Coverage, OwnEvents]:
        project, python = self._project, self._project.python
        footprints = python.footprints()
        own = self._activities({attempt.owner for attempt in attempts})
        fixtures = self._activities({owner for attempt in attempts for owner in attempt.fixtures})
        activities = own + fixtures
        both = joined(activities)
        if not all(attempt.is_marked for attempt in attempts):
            both.blind = "its tag is in the source, but pytest did not see it at run time"
        places = project.places_of(both.ran)
        footprint, files = footprints.named(test.id, places)
        outliving = project.places_of(joined(fixtures).ran) if fixtures else ()
        saved = footprints.saved_work(test.id, places, outliving)
        coverage = Coverage(
            exercised=python.exercised(places, test.id) if places else (),
            footprint=footprint.parts,
            expected=footprint.expected,
            entry_points=python.entry_points(test.id, project.places_of(both.entered)),
            checked=python.checks(places),
            helpers=self._helpers(places, footprints),
        )
        situation = Situation(files, saved, both.loaded, frozenset(both.uses), both.blind)
        situation = self._situations.setdefault(situation, situation)
        return coverage, OwnEvents(situation, activities, both.leaks)

    def _activities(self, owners: Collection[str]) -> list[Activity]:
        return [self._events.activities[owner] for owner in sorted(owners)]

    def _helpers(self, places: Iterable[CodeStart], footprints: RunFootprints) -> set[str]:
        code = self._project.code_paths
        own = [place for place in places if place[0] not in code]
        return set(filter(None, map(footprints.part_at, own)))


def joined(activities: Iterable[Activity]) -> Activity:
    both = Activity()
    for activity in activities:
        both.ran += activity.ran
        both.entered += activity.entered
        both.blind = both.blind or activity.blind
        if activity.loaded or activity.uses or activity.leaks:
            both.loaded |= activity.loaded
            both.uses |= activity.uses
            both.leaks |= activity.leaks
    return both
