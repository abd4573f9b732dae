"""Tells the observer when each test and each shared fixture runs."""

from collections.abc import Callable, Generator
from typing import Any

import pytest

from surfex.runs.observe.observer import Activity, Observer


class Watch:
    """A fixture that outlives its test has an activity of its own, which all of its users share."""

    def __init__(
        self, observer: Observer, activities: Callable[[pytest.Item], list[Activity] | None]
    ):
        self._observer = observer
        self._activities = activities  # those of an item's present attempt, if it is tagged
        self._fixtures: dict[pytest.FixtureDef[Any], list[Activity]] = {}

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None]:
        return (yield from self._watching(item))

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        return (yield from self._watching(item))

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None]:
        if (activities := self._activities(item)) is not None:
            activities += self._shared(_fixtures_of(getattr(item, "_request", None)))
        return (yield from self._watching(item))

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[Any], request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        if request.scope == "function":
            return (yield)
        observer, activity, before = self._observer, Activity(), _fixtures_of(request)
        # Finalizers run last to first, so these two close around the fixture's own.
        fixturedef.addfinalizer(observer.leave)
        observer.enter(activity)
        try:
            return (yield)
        finally:
            observer.leave()
            fixturedef.addfinalizer(lambda: observer.enter(activity))
            requested = _fixtures_of(request) - before
            self._fixtures[fixturedef] = [activity, *self._shared(requested)]

    def _watching(self, item: pytest.Item) -> Generator[None]:
        activities = self._activities(item)
        # An untagged test may fill a cache that a tagged one goes on to use.
        if activities is None and not self._observer.caches.exist():
            return (yield)
        self._observer.enter(activities[0] if activities else Activity())
        try:
            return (yield)
        finally:
            self._observer.leave()

    def _shared(self, fixtures: set[pytest.FixtureDef[Any]]) -> list[Activity]:
        return [activity for fixture in fixtures for activity in self._fixtures.get(fixture, ())]


def _fixtures_of(request: object) -> set[pytest.FixtureDef[Any]]:
    """The fixtures that a test has got so far. Pytest has no public way to their definitions."""
    return set(getattr(request, "_fixture_defs", {}).values())
