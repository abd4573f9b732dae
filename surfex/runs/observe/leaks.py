"""Values of the code that one test, fixture or import changed, and left changed for another test.

After `shop.FEE = 5` in one test file, a test in another may pass although the source says 7. The
values that are watched are the plain data and the functions that a module of the code has after its
import: its own, and those of its classes, its dictionaries and its instances.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from types import CodeType, FunctionType
from typing import Any

from .scope import OWN, FileKinds

# Holding on to one of these keeps alive nothing that a test could expect to be freed.
_FUNCTION_TYPES = (FunctionType, property)
_WATCHED_TYPES = {type(None), bool, int, float, str, bytes, tuple, frozenset, *_FUNCTION_TYPES}
_MOST_ENTRIES = 200  # of one dictionary, as each is compared after every test that names it
_GONE = object()
_NAMES_OF = attrgetter("co_names")
_ANY_ITEM = "[]"  # among the names that a function stores into: it has `table[key] = ...`
_SETS_BY_NAME = frozenset(("setattr", "delattr", "patch", "vars", "__dict__"))
_SETS_ITEMS = frozenset(("update", "pop", "clear"))
# How a value was changed. State that the code keeps for itself is no test's doing.
_ASSIGNED, _CALLED_A_SETTER, _BY_THE_CODE = "assigned", "called a setter", "by the code"

# The table that holds a value, its key there, what it was after the import, and the module's file.
_Slot = tuple[Mapping[Any, object], object, object, str]


@dataclass
class _Leak:
    name: str
    slot: _Slot
    value_id: int
    owner: str  # of the span that last changed it
    cause: str


class LeakWatcher:
    def __init__(self, scope: FileKinds) -> None:
        self._scope = scope
        # By a name that leads to them. Functions are many, and only tests replace them.
        self._data: dict[str, list[_Slot]] = defaultdict(list)
        self._functions: dict[str, list[_Slot]] = defaultdict(list)
        self._leaks: dict[int, _Leak] = {}  # by the identity of the slot

    def watch(self, variables: dict[str, Any], file: str) -> None:
        """A module of the code has just been imported."""
        package = str(variables.get("__name__")).partition(".")[0]
        self._watch_attributes(variables, file)
        for value in [*variables.values()]:
            kind = type(value)
            if issubclass(kind, type):
                if vars(value).get("__module__") == variables.get("__name__"):
                    self._watch_attributes(vars(value), file)
            elif kind not in _WATCHED_TYPES and str(kind.__module__).partition(".")[0] == package:
                self._watch_attributes(_attributes_of(value), file)

    def note(self, owner: str, ran: Collection[CodeType]) -> None:
        """Look at what a span's functions name, which is all that they can have assigned."""
        names, by_tests = _names_in(ran), _names_in(self._on_tests_side(ran))
        for slots, named in ((self._data, names), (self._functions, by_tests)):
            for name in slots.keys() & named:
                for slot in slots[name]:
                    if slot[0].get(slot[1], _GONE) is not slot[2]:
                        self._blame(name, slot, owner, ran)

    def met_by(
        self, owners: Collection[str], ran: Collection[CodeType]
    ) -> list[tuple[str, str, str]]:
        """The file, name and changer of each value that a test found changed by someone else."""
        names = _names_in(ran) if self._leaks else ()
        met = []
        for key, leak in [*self._leaks.items()]:
            table, entry, original, file = leak.slot
            if table.get(entry, _GONE) is original:
                del self._leaks[key]
            elif leak.cause != _BY_THE_CODE and leak.name in names and leak.owner not in owners:
                # A test that runs the setter too does not depend on it: it is a memo, say.
                writers = self._on_tests_side(ran) if leak.cause == _ASSIGNED else ran
                if not _assign(writers, leak.name, leak.slot):
                    met.append((file, leak.name, leak.owner))
        return met

    def _watch_attributes(self, table: Mapping[str, Any], file: str) -> None:
        for name, value in [*table.items()]:
            if type(value) in _WATCHED_TYPES:
                if type(name) is str and not name.startswith("__"):
                    slots = self._functions if type(value) in _FUNCTION_TYPES else self._data
                    slots[name].append((table, name, value, file))
            elif type(value) is dict and len(value) <= _MOST_ENTRIES and name != "__builtins__":
                plain = [entry for entry in [*value.items()] if type(entry[1]) in _WATCHED_TYPES]
                self._data[name] += [(value, key, entry, file) for key, entry in plain]

    def _blame(self, name: str, slot: _Slot, owner: str, ran: Collection[CodeType]) -> None:
        value_id, leak = id(slot[0].get(slot[1], _GONE)), self._leaks.get(id(slot))
        if leak and leak.value_id == value_id:
            return
        by_tests = self._on_tests_side(ran)
        named = _names_in(by_tests)
        setters = [code for code in ran if code.co_name in named]
        if _assign(by_tests, name, slot):
            cause = _ASSIGNED
        else:
            cause = _CALLED_A_SETTER if _assign(setters, name, slot) else _BY_THE_CODE
        self._leaks[id(slot)] = _Leak(name, slot, value_id, owner, cause)

    def _on_tests_side(self, ran: Iterable[CodeType]) -> list[CodeType]:
        scope = self._scope
        return [code for code in ran if scope[code.co_filename] == OWN]


def _names_in(functions: Collection[CodeType]) -> set[str]:
    names = set[str]().union(*map(_NAMES_OF, functions))
    if not _SETS_BY_NAME.isdisjoint(names):
        names.update(*map(_names_in_text, functions))
    return names


def _names_in_text(code: CodeType) -> list[str]:
    """Such as "FEE" in `setattr(shop, "FEE", 5)`, or in `patch("shop.FEE", 5).start()`."""
    if _SETS_BY_NAME.isdisjoint(code.co_names):
        return []
    return [each.rpartition(".")[2] for each in code.co_consts if type(each) is str]


def _attributes_of(instance: object) -> Mapping[str, Any]:
    """Without waking a proxy that loads itself when first touched."""
    try:
        attributes = object.__getattribute__(instance, "__dict__")
    except Exception:
        return {}
    return attributes if type(attributes) is dict else {}


def _assign(functions: Iterable[CodeType], name: str, slot: _Slot) -> bool:
    """Whether one of these functions has an assignment to the value, as far as its names tell."""
    if type(slot[1]) is str and slot[1] == name:  # an attribute, and not an entry
        naming = (c for c in functions if name in c.co_names or name in _names_in_text(c))
        return any(name in _targets_in(code) for code in naming)
    return any(name in code.co_names and _ANY_ITEM in _targets_in(code) for code in functions)


@lru_cache(maxsize=1024)
def _targets_in(code: CodeType) -> set[str]:
    from dis import get_instructions

    targets = set(_names_in_text(code))
    if not _SETS_ITEMS.isdisjoint(code.co_names):
        targets.add(_ANY_ITEM)
    for instruction in get_instructions(code):
        if instruction.opname in ("STORE_GLOBAL", "STORE_ATTR", "DELETE_ATTR"):
            targets.add(instruction.argval)
        elif instruction.opname in ("STORE_SUBSCR", "DELETE_SUBSCR"):
            targets.add(_ANY_ITEM)
    return targets
