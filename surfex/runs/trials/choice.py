"""Which trial faults stand for a piece of code. They depend on nothing but that code."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import decode_source
from itertools import chain, zip_longest

from surfex.model.items import Code, Location
from surfex.runs.trials.faults import Fault, emptied, shuffled, small_changes
from surfex.workspace.project_snapshot import ProjectSnapshot

FAULTS_EACH = 10


class FaultChoice:
    def __init__(self, state: ProjectSnapshot, emptied_only: bool) -> None:
        self._state, self._emptied_only = state, emptied_only
        self._text = cache(lambda path: decode_source(state.snapshot.read(path)))
        self._of_definition = cache(self._choose)
        self._by_name: dict[str, Fault] = {}  # definitions may share a helper

    def of(self, ids: Iterable[str]) -> list[Fault]:
        """Each member of a class or module has its own share."""
        definitions = (each for id in sorted(ids) for each in self._with_members(id))
        return list(dict.fromkeys(chain.from_iterable(map(self._of_definition, definitions))))

    def _with_members(self, id: str) -> Iterator[str]:
        yield id
        for member in self._members(id):
            yield from self._with_members(member.id)

    def _members(self, id: str) -> list[Code]:
        code = self._state.scan.code
        if code[id].role not in ("class", "module"):
            return []
        return [each for each in code.values() if each.within == id and each.file == code[id].file]

    def _choose(self, id: str) -> list[Fault]:
        item = self._state.scan.code[id]
        members = [member.location for member in self._members(id)]
        own = self._at(item.location, members)
        bodies = list(emptied(*own))
        if self._emptied_only:
            chosen = bodies
        else:
            parts = self._state.scanner_of(item).parts(item)
            in_helpers: list[Fault] = []
            for name, part in parts.items():
                if name not in self._state.scan.code and part.location.file.endswith(".py"):
                    helper = self._at(part.location, members)
                    in_helpers += [*emptied(*helper), *small_changes(*helper)]
            in_turn = zip_longest(shuffled(small_changes(*own)), shuffled(in_helpers))
            chosen = [*bodies, *filter(None, chain.from_iterable(in_turn))]
        shared = (self._by_name.setdefault(fault.name, fault) for fault in chosen)
        return list(dict.fromkeys(shared))[:FAULTS_EACH]

    def _at(self, place: Location, but: list[Location]) -> tuple[str, str, frozenset[int]]:
        lines = set(range(place.line, place.end_line + 1))
        for other in but:
            if other.file == place.file and other != place:
                lines -= set(range(other.line, other.end_line + 1))
        return place.file, self._text(place.file), frozenset(lines)
