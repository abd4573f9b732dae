"""Pytest's items as Surfex's tests: their names, their markers, and choosing among them."""

from __future__ import annotations

import os
from collections import Counter
from pathlib import Path

import pytest

from .markers import MARKERS


def identity(node: pytest.Item | pytest.Collector) -> tuple[str, str] | None:
    """A test's file, and its name there: the same for all of its parameters."""
    if not isinstance(node, pytest.Function):
        return None
    classes = () if type(node.parent) is pytest.Module else classes_of(node)
    return str(node.path), "::".join((*classes, node.originalname))


def case_counts(
    collector: pytest.Collector, nodes: list[pytest.Item | pytest.Collector]
) -> dict[tuple[str, str], int]:
    """How many parameters each test of a module or a class has, by its identity."""
    counts = Counter(node.originalname for node in nodes if isinstance(node, pytest.Function))
    file, classes = str(collector.path), classes_of(collector)
    return {(file, "::".join((*classes, name))): count for name, count in counts.items()}


def classes_of(node: pytest.Item | pytest.Collector) -> list[str]:
    return [each.name for each in node.listchain() if isinstance(each, pytest.Class)]


def declare_markers(config: pytest.Config) -> None:
    known = {line.partition(":")[0].partition("(")[0].strip() for line in config.getini("markers")}
    for marker in MARKERS:
        if marker.partition("(")[0] not in known:
            config.addinivalue_line("markers", marker)


def deviates(item: pytest.Item) -> bool:
    return item.get_closest_marker("deviation") is not None


def expect_deviation(item: pytest.Item) -> None:
    if deviation := item.get_closest_marker("deviation"):
        reason = " ".join(map(str, ("deviation", *deviation.args)))
        item.add_marker(pytest.mark.xfail(reason=reason, strict=False), append=False)


class Selector:
    """A plugin that runs only some tests, given by the real path of their file and their name."""

    def __init__(self, tests: list[tuple[str, str]], unskip: bool) -> None:
        self._tests, self._unskip = {(file, name) for file, name in tests}, unskip
        files = {Path(file) for file, _ in tests}
        self._paths = {str(path) for file in files for path in (file, *file.parents)}
        self._names = {(file, word) for file, name in tests for word in name.split("::")}
        self._real: dict[str, str] = {}

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """What is not collected can't stop the run by failing to import."""
        return True if self._resolved(str(collection_path)) not in self._paths else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(
        self, collector: pytest.Collector, name: str
    ) -> list[None] | None:
        """To make the items of a test with many parameters takes longer than to run some tests."""
        return None if (self._resolved(str(collector.path)), name) in self._names else []

    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        chosen: list[pytest.Item] = []
        others: list[pytest.Item] = []
        for item in items:
            file, name = identity(item) or ("", "")
            (chosen if (self._resolved(file), name) in self._tests else others).append(item)
        items[:] = chosen
        config.hook.pytest_deselected(items=others)
        if self._unskip:
            for node in {node for item in chosen for node in item.listchain()}:
                node.own_markers[:] = [mark for mark in node.own_markers if mark.name != "skip"]

    def _resolved(self, path: str) -> str:
        if path not in self._real:
            self._real[path] = os.path.realpath(path)
        return self._real[path]
