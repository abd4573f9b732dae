"""Tells the observer when each test and each fixture runs."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING, Any
from unittest import TestCase

import pytest

from surfex.runs.observe.observer import Activity, Observer
from surfex.runs.plugin.attempts import ATTEMPT

if TYPE_CHECKING:
    Fixture = pytest.FixtureDef[Any]


class Watch:
    """A fixture that outlives its test has an activity of its own, which all of its users share.

    Pytest's own work between these stretches goes unwatched, since on Python 3.11 every call costs.
    """

    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self._shared: dict[Fixture, list[Activity]] = {}

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_fixture_setup(
        self, fixturedef: Fixture, request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        shared = request.scope != "function"
        activity = Activity() if shared else self._activity_of(request.node)
        if activity is None or _is_pytests_own(fixturedef):
            return (yield)
        before = _fixtures_of(request) if shared else set()
        # Finalizers run last to first, so these two close around the fixture's own.
        fixturedef.addfinalizer(self._observer.leave)
        try:
            return (yield from self._watching(activity))
        finally:
            fixturedef.addfinalizer(lambda: self._observer.enter(activity))
            if shared:
                requested = _fixtures_of(request) - before
                self._shared[fixturedef] = [activity, *self._activities_of(requested)]

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, object, object]:
        return (yield from self._watching(self._activity_of(item)))

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, object, object]:
        attempt = item.stash.get(ATTEMPT, None)
        if attempt and attempt.activities:
            attempt.activities += self._activities_of(_fixtures_of(getattr(item, "_request", None)))
        return (yield from self._watching(self._activity_of(item) if _cleans_up(item) else None))

    def _watching(self, activity: Activity | None) -> Generator[None, object, object]:
        if activity is None:
            return (yield)
        self._observer.enter(activity)
        try:
            return (yield)
        finally:
            self._observer.leave()

    def _activity_of(self, item: pytest.Item) -> Activity | None:
        attempt = item.stash.get(ATTEMPT, None)
        if attempt and attempt.activities:
            return attempt.activities[0]
        # An untagged test may fill a cache that a tagged one goes on to use.
        return Activity() if self._observer.caches.exist() else None

    def _activities_of(self, fixtures: set[Fixture]) -> list[Activity]:
        return [activity for fixture in fixtures for activity in self._shared.get(fixture, ())]


def _is_pytests_own(fixture: Fixture) -> bool:
    """Such as `tmp_path` or a parameter. Its private ones call the user's `setup` methods."""
    module = getattr(fixture.func, "__module__", None) or ""
    return module.startswith("_pytest.") and not fixture.argname.startswith("_")


def _cleans_up(item: pytest.Item) -> bool:
    """Whether the test itself may have left work for afterwards, as `tearDown` is under `--pdb`."""
    if not isinstance(item, pytest.Function):
        return False
    return "request" in item.fixturenames or issubclass(item.cls or object, TestCase)


def _fixtures_of(request: object) -> set[Fixture]:
    """The fixtures that a test has got so far. Pytest has no public way to their definitions."""
    return set(getattr(request, "_fixture_defs", {}).values())
