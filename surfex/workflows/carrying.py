"""Finds the versions that items would have but for one change."""

import re
from collections.abc import Iterable, Iterator, Sequence

from surfex.engine.graph import Graph
from surfex.engine.record import reviews
from surfex.engine.recorder import Recorder
from surfex.model.errors import SurfexError
from surfex.model.items import Test, Unit
from surfex.scan.files import decode_text
from surfex.workflows.past import states_behind
from surfex.workspace.state import State


def before_helpers_changed(
    state: State, recorder: Recorder, typed: Sequence[str]
) -> reviews.Earlier:
    """The recorded versions of the tests that differ from them in these helpers alone."""
    outdated = reviews.outdated_tests(recorder.graph)
    recordings = {recording for versions in outdated.values() for recording in versions.values()}
    earlier: dict[str, list[str]] = {}
    meant: dict[str, set[str]] = {name: set() for name in typed}
    for past, old in _as_recorded(states_behind(state.workspace, recordings), outdated):
        test = state.scan.tests[old.id]
        parts = past.scanner_of(old).parts(old), state.scanner_of(test).parts(test)
        names = {name for each in parts for name in each} - {test.id}
        named = {each: [name for name in names if reviews.names_part(each, name)] for each in typed}
        helpers = [name for found in named.values() for name in found]
        if reviews.differs_only_in(helpers, *parts):
            earlier.setdefault(test.id, []).append(old.version)
            for each, found in named.items():
                meant[each].update(found)
        elif helpers:
            why = "something else in it changed too; give each changed helper its own --helper"
            recorder.hold("verifies", (test.id,), why)
    for each, found_names in meant.items():
        if len(found_names) > 1:
            raise SurfexError(
                f"{each} could be {' or '.join(sorted(found_names))}: name it in full"
            )
    if not earlier and not recorder.result.held:
        raise SurfexError(
            f"no validated test has changed through a helper called {' or '.join(typed)}, "
            "as far as the index and the commits show"
        )
    return earlier


def _as_recorded(
    states: Iterable[State], outdated: dict[str, dict[str, str]]
) -> Iterator[tuple[State, Test]]:
    """Each outdated version of a test, with a snapshot that has it."""
    wanted = {(id, version) for id, versions in outdated.items() for version in versions}
    for past in states if wanted else ():
        for id, version in sorted(wanted):
            if (old := past.scan.tests.get(id)) and old.version == version:
                wanted.remove((id, version))
                yield past, old
        if not wanted:
            return


def before_rename(state: State, graph: Graph, old: str, new: str) -> reviews.Earlier:
    """The versions that tests and units had when the code `new` was still called `old`."""
    outdated = reviews.outdated_tests(graph)
    scanner = state.scanner_of(state.scan.code[new])
    ours = [id for id in outdated if state.scanner_of(state.scan.tests[id]) is scanner]
    versions = scanner.versions_before(old, new, ours)
    earlier = {id: [version] for id, version in versions.items() if version in outdated[id]}
    for id, version in _units_before_rename(state, old, new):
        earlier.setdefault(id, []).append(version)
    return earlier


def _units_before_rename(state: State, old: str, new: str) -> Iterator[tuple[str, str]]:
    short_old, short_new = old.rpartition(".")[2], new.rpartition(".")[2]
    for path in state.tree.selection.sources:
        text = decode_text(path, state.snapshot.read(path))
        if short_new in text:
            units = [unit for unit in state.scan.units.values() if unit.file == path]
            cited = _renamed(text, new, old)
            for variant in {cited, _renamed(cited, short_new, short_old)}:
                yield from _other_versions(units, path, variant)


def _other_versions(units: list[Unit], path: str, text: str) -> Iterator[tuple[str, str]]:
    """Nothing, if the old name would break the page's structure: it never read like that."""
    from surfex.scan.markdown import read_units

    try:
        pairs = list(zip(units, read_units(path, text.encode()), strict=True))
    except (SurfexError, ValueError):
        return
    yield from ((now.id, was.version) for now, was in pairs if now.version != was.version)


def _renamed(text: str, name: str, to: str) -> str:
    return re.sub(rf"\b{re.escape(name)}(?!\w)", lambda _: to, text)
