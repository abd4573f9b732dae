"""Tells the observer when each fixture runs."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

from .calls import TimeSpan
from .observer import Observer


class SharedFixtures:
    """A fixture that outlives its test has a span of its own, which counts for all its users."""

    def __init__(self) -> None:
        self._owners: dict[object, list[str]] = {}

    def watch(
        self, observer: Observer, fixture: Any, request: object, span: TimeSpan
    ) -> Generator[None, Any, None]:
        """Credit the span with the fixture's set-up now, and with its teardown later."""
        before = _fixtures_of(request)
        # Finalizers run last to first, so these two close around the fixture's own.
        fixture.addfinalizer(observer.leave)
        observer.enter(span)
        yield
        observer.leave()
        fixture.addfinalizer(lambda: observer.enter(span))
        self._owners[fixture] = [span.owner, *self._owners_of(_fixtures_of(request) - before)]

    def used_by(self, item: object) -> list[str]:
        """The owners of the spans of a test's shared fixtures."""
        if not self._owners:
            return []
        return self._owners_of(_fixtures_of(getattr(item, "_request", None)))

    def _owners_of(self, fixtures: set[object]) -> list[str]:
        return [owner for fixture in fixtures for owner in self._owners.get(fixture, ())]


def is_pytests_own(fixture: Any) -> bool:
    """Such as `tmp_path` or a parameter. Its private ones call the user's `setup` methods."""
    module = getattr(fixture.func, "__module__", None) or ""
    return module.startswith("_pytest.") and not fixture.argname.startswith("_")


def _fixtures_of(request: object) -> set[object]:
    """The fixtures that a test has got so far. Pytest has no public way to their definitions."""
    return set(getattr(request, "_fixture_defs", {}).values())
