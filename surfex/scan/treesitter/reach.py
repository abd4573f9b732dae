"""The code that a test exercises, and the names that it uses in vain, by its source alone."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from surfex.scan.treesitter.namespace import Namespace, Target

_CALLED = ("function", "macro", "method", "class")
_OWNERS = ("class", "type", "module")


class UndefinedName(NamedTuple):
    """A name that a test uses and the project does not have."""

    id: str  # the id that it would have
    spelling: str  # its name and its module, to match against a runner's error
    certain: bool  # false if a library may define it


def calls(names: Namespace[Any], test: str) -> tuple[str, ...]:
    """The ids of the code that a test's own body calls.

    `x.put()` counts as `Queue.put` if the test uses `Queue`, or something that uses it.
    """
    targets = [target for target in names.targets(test) if target.runs]
    keys = _keys(targets)
    if selected := _member_names(targets):
        keys += _members(names, [*keys, *names.used_by(*keys)], selected)
    ids: list[str] = []
    for key in keys:
        if names[key].role in _CALLED:
            ids += names.items.get(key, ())
    # A test that is written first calls code that does not exist yet.
    ids += [target.wanted_id for target in targets if target.missing]
    return tuple(dict.fromkeys(ids))


def helpers_of(names: Namespace[Any], test: str) -> list[str]:
    """The test-side definitions that a test's body uses, at any depth, less its set-up."""
    found = [test]
    for key in found:
        used = (*names.used_by(key), *names.implied_members(key))
        own = [each for each in used if each not in names.in_code and names[each].role != "setup"]
        found += [each for each in dict.fromkeys(own) if each not in found]
    return found[1:]


class SourceReach:
    """What one test reaches. `in_version` is its key, then those of its helpers and set-up."""

    def __init__(self, names: Namespace[Any], in_version: list[str]) -> None:
        self._names, self._in_version = names, in_version
        self._pieces = [piece for key in in_version for piece in names.pieces[key]]

    @cached_property
    def exercised(self) -> tuple[str, ...]:
        items = self._names.items
        return tuple(sorted(id for key in self._reached for id in items.get(key, ())))

    @cached_property
    def undefined_names(self) -> list[UndefinedName]:
        undefined = []
        for key in self._in_version:
            for reference, target in self._names.resolved(key):
                if target.wanted_id:
                    spelling = " ".join((target.written, *reference.via))
                    undefined.append(UndefinedName(target.wanted_id, spelling, target.missing))
        return undefined

    def called_by(self, keys: list[str]) -> list[str]:
        """The code that these definitions call. A method counts if its name is used."""
        names, ids, selected = self._names, set[str](), set[str]()
        for key in keys:
            ids.update(calls(names, key))
            selected |= _member_names(names.targets(key))
        for key in self._reached:
            if names[key].role == "method" and names[key].name in selected:
                ids.update(names.items.get(key, ()))
        return sorted(ids.intersection(self.exercised))

    def as_member(self, name: str) -> list[str]:
        """The ids that a missing member could have, one for each type that the test reaches."""
        names = self._names
        types = [key for key in self._reached if names[key].role in _OWNERS]
        lacking = [key for key in types if key in names.items and not names.member(key, name)]
        return [f"{names.items[key][0]}.{name}" for key in lacking]

    def holds(self, path: str, line: int) -> bool:
        """Whether a line is in the test, its helpers or its set-up."""
        return any(piece.holds(path, line) for piece in self._pieces)

    @cached_property
    def _reached(self) -> set[str]:
        """The keys of all that the test may run, outside mocked files.

        `x.put()` on a value of unknown type reaches `put` of every type that is itself reached.
        Each round may reach more types, so this goes on until nothing is added.
        """
        names, mocked = self._names, self._mocked_files()
        entered, owners, selected = set[str](), set[str](), set[str]()
        pending = self._in_version[:1]
        while pending:
            for key in pending:
                if key not in entered and names[key].path not in mocked:
                    entered.add(key)
                    targets = [target for target in names.targets(key) if target.runs]
                    selected |= _member_names(targets)
                    pending += [*_keys(targets), *names.implied_members(key)]
                    pending += names.effects.get(key, ())
            owners = {names[key].owner for key in entered}.intersection(names.pieces)
            found = _members(names, entered | owners, selected)
            pending = [key for key in found if key not in entered and names[key].path not in mocked]
        return entered | owners

    def _mocked_files(self) -> set[str]:
        files: set[str] = set()
        for key in self._in_version:
            for reference, target in self._names.resolved(key):
                if reference.kind == "mock":
                    files.update(self._names[mocked].path for mocked in target.keys)
        return files


def _keys(targets: Iterable[Target]) -> list[str]:
    return [key for target in targets for key in target.keys]


def _member_names(targets: Iterable[Target]) -> set[str]:
    """The members that are selected from values of unknown type."""
    return {name for target in targets for name in target.rest}


def _members(names: Namespace[Any], owners: Iterable[str], selected: set[str]) -> Iterator[str]:
    for owner in owners:
        if owner in names.members or names[owner].bases:
            known = {name for each in names.lineage(owner) for name in names.members.get(each, ())}
            yield from filter(None, (names.member(owner, n) for n in sorted(known & selected)))
