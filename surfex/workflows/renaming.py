"""Follows renames, with the tests and the texts that changed only by using the new name."""

import re
from collections.abc import Collection, Iterator, Mapping

from msgspec.structs import replace

from surfex.engine.graph import Graph
from surfex.engine.likely_moves import replaced_calls, retagged_units
from surfex.engine.moves import find_arrivals, find_moves, match_moves
from surfex.engine.record import renames, suggest
from surfex.engine.record.renamed_versions import Earlier, renew_renamed
from surfex.engine.recorder import Recorder
from surfex.engine.tags import open_tags
from surfex.model.entries import End
from surfex.model.errors import SurfexError
from surfex.model.items import Code, Item, Unit
from surfex.scan.files import decode_text
from surfex.workspace.project_snapshot import ProjectSnapshot

_RENAMES_TRIED = 20  # each costs linking the changed tests again


def follow_renames(
    snapshot: ProjectSnapshot, recorder: Recorder, only: Collection[str] = ()
) -> None:
    """With `only`, just the renames from or to those ids."""
    graph = recorder.graph
    moves = find_moves(graph) | find_arrivals(graph)
    taken = {*moves, *(item.id for item in moves.values())}
    for old, new in replaced_calls(graph, taken)[:_RENAMES_TRIED]:
        is_free = old not in taken and new.id not in taken
        if is_free and _tests_before_rename(snapshot, graph, old, new.id):
            moves |= renames.with_members(graph, End("code", old), new)
            taken |= {old, new.id}
    move(snapshot, recorder, _among(moves, only))
    move(snapshot, recorder, _among(retagged_units(graph, taken), only))


def _among(moves: dict[str, Item], only: Collection[str]) -> dict[str, Item]:
    return {old: new for old, new in moves.items() if not only or old in only or new.id in only}


def move(snapshot: ProjectSnapshot, recorder: Recorder, moves: Mapping[str, Item]) -> None:
    suggest.follow(recorder, moves)
    for old, new in _outermost_renames(snapshot.scan.code, moves)[:_RENAMES_TRIED]:
        graph = recorder.graph
        earlier = {**_tests_before_rename(snapshot, graph, old, new)}
        moved = _tests_moved_too(graph, earlier)
        suggest.follow(recorder, moved)
        for id, version in _units_before_rename(snapshot, old, new):
            earlier[id] = [*earlier.get(id, ()), version]
        renew_renamed(recorder, earlier, {test.id: id for id, test in moved.items()})


def _outermost_renames(
    code: Mapping[str, Code], moves: Mapping[str, Item]
) -> list[tuple[str, str]]:
    """A renamed module or class is one rename, not one for each function in it."""
    renames = set()
    for old, item in moves.items():
        if item.kind == "code" and item.role != "file":
            new = item.id
            while True:
                (old_owner, _, old_name), (new_owner, _, name) = (
                    old.rpartition("."),
                    new.rpartition("."),
                )
                if old_name != name or not old_owner or old_owner in code or new_owner not in code:
                    break
                old, new = old_owner, new_owner
            renames.add((old, new))
    return sorted(renames)


def _tests_before_rename(snapshot: ProjectSnapshot, graph: Graph, old: str, new: str) -> Earlier:
    """The recorded versions that tests would still have if the code `new` were called `old`."""
    links = [link for link in graph.of_type("verifies") if link.state in ("dangling", "orphaned")]
    recorded = {link.tip.ends[0].version for link in links}
    scanner, tests = snapshot.scanner_of(snapshot.scan.code[new]), graph.scan.tests
    ids = {test for test, _ in open_tags(graph) if tests[test].version not in recorded}
    changed = sorted(id for id in ids if snapshot.scanner_of(tests[id]) is scanner)
    versions = scanner.versions_before(old, new, changed) if changed and recorded else {}
    return {id: [version] for id, version in versions.items() if version in recorded}


def _tests_moved_too(graph: Graph, earlier: Earlier) -> dict[str, Item]:
    """As when a test file is renamed with its module."""
    gone = {link.tip.ends[0] for link in graph.of_type("verifies") if link.state == "orphaned"}
    gone = {end for end in gone if end.id not in graph.scan.tests}
    unrelated = [id for id in earlier if not graph.out_of("verifies", id)]
    as_before = [
        replace(graph.scan.tests[id], version=it) for id in unrelated for it in earlier[id]
    ]
    return {old: graph.scan.tests[test.id] for old, test in match_moves(gone, [*as_before]).items()}


def _units_before_rename(
    snapshot: ProjectSnapshot, old: str, new: str
) -> Iterator[tuple[str, str]]:
    short_old, short_new = old.rpartition(".")[2], new.rpartition(".")[2]
    for path in snapshot.tree.selection.sources:
        text = decode_text(path, snapshot.contents.read(path))
        if short_new in text:
            units = [unit for unit in snapshot.scan.units.values() if unit.file == path]
            cited = _renamed(text, new, old)
            for variant in {cited, _renamed_in_code(cited, short_new, short_old)}:
                yield from _other_versions(snapshot, units, path, variant)


def _other_versions(
    snapshot: ProjectSnapshot, units: list[Unit], path: str, text: str
) -> Iterator[tuple[str, str]]:
    """The units whose version would differ in this text. None, if it has other units."""
    try:
        pairs = list(zip(units, snapshot.tree.spec.units_if(path, text.encode()), strict=True))
    except (SurfexError, ValueError):
        return
    yield from ((now.id, was.version) for now, was in pairs if now.version != was.version)


def _renamed(text: str, name: str, to: str) -> str:
    return re.sub(rf"\b{re.escape(name)}(?!\w)", lambda _: to, text)


def _renamed_in_code(text: str, name: str, to: str) -> str:
    """In prose the same word is no name, and changing it changes what the text says."""
    return re.sub(r"`[^`]+`", lambda span: _renamed(span[0], name, to), text)
