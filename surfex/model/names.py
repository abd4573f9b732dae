"""The names that a unit goes by. A tag is `[PLACE#]NAME`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from unicodedata import normalize

from surfex.model.items import Unit

_Index = dict[str, list[Unit]]


def slug(title: str) -> str:
    """The anchor that GitHub and GitLab give to the first heading with this text."""
    return re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")


def slugs(units: Iterable[Unit]) -> Iterator[tuple[Unit, str]]:
    """Each unit that has a heading, with its slug. A repeat in one file gets `-1`, `-2`."""
    seen: Counter[tuple[str, str]] = Counter()
    for unit in units:
        if unit.title:
            first = slug(unit.title)
            repeats = seen[unit.file, first]
            seen[unit.file, first] += 1
            yield unit, f"{first}-{repeats}" if repeats else first


def is_place_of(place: str, file: str) -> bool:
    """Whether it is a run of the file's path segments. The extension may be left out."""
    run = f"/{place.removeprefix('./').strip('/')}/"
    return run in f"/{file}/" or run in f"/{file.rpartition('.')[0]}/"


class UnitNames:
    def __init__(self, units: Mapping[str, Unit]) -> None:
        self._units = units
        self._places: dict[str, list[str]] = {}
        self._found: dict[str, tuple[str, ...]] = {}

    def find(self, tag: str) -> tuple[str, ...]:
        """The ids that a tag could mean. One that an open change restates gives way to that."""
        if tag not in self._found:
            ids = [unit.replaced_by or unit.id for unit in self._matches(tag)]
            self._found[tag] = tuple(dict.fromkeys(ids))
        return self._found[tag]

    @cached_property
    def by_unique_name(self) -> dict[str, str]:
        """What `find` gives for each name that only one unit has, which is what most tags are."""
        units = self._units.values()
        names = [unit.id[len(unit.file) + 1 :] for unit in units]  # `Unit.name` is slower
        ids = dict(zip(names, [unit.replaced_by or unit.id for unit in units], strict=True))
        shared = ids.keys() & self._units.keys()
        if len(ids) < len(names):
            shared.update(name for name, count in Counter(names).items() if count > 1)
        for name in shared:
            del ids[name]
        return ids

    def shortest(self, unit: Unit, name: str = "", placed: bool = False) -> str:
        """The shortest tag for only this unit. With `placed`, one that has a PLACE."""
        name = name or unit.name
        *folders, file = unit.file.split("/")
        # The nearest folder comes first where the file's own name says nothing.
        is_plain = file in ("spec.md", "requirements.md", "index.md", "README.md")
        places = [*reversed(folders), file] if is_plain else [file, *reversed(folders)]
        if len(folders) > 1:
            places += ["/".join(folders[start:]) for start in reversed(range(len(folders) - 1))]
        tags = ([] if placed else [name]) + [f"{place}#{name}" for place in places]
        return next((tag for tag in tags if self.find(tag) == (unit.id,)), unit.id)

    def _matches(self, tag: str) -> list[Unit]:
        if tag in self._units:
            return [self._units[tag]]
        if found := self._by_name.get(tag):
            return found
        plain = normalize("NFC", tag.removeprefix("spec:").removeprefix("#"))
        if plain != tag:
            return self._matches(plain)
        place, _, name = tag.partition("#")
        files = self.files_at(place) if name else []
        placed = [self._units[id] for file in files if (id := f"{file}#{name}") in self._units]
        if found := placed or self._by_other_name.get(tag):
            return found
        return [unit for unit in self._by_other_name.get(name, ()) if unit.file in files]

    def files_at(self, place: str) -> list[str]:
        if place not in self._places:
            files = [place] if place in self._files else self._files
            self._places[place] = [file for file in files if is_place_of(place, file)]
        return self._places[place]

    @cached_property
    def _files(self) -> dict[str, None]:
        return dict.fromkeys(unit.file for unit in self._units.values())

    @cached_property
    def _by_name(self) -> _Index:
        index: _Index = {}
        for unit in self._units.values():
            index.setdefault(unit.name, []).append(unit)
        return index

    @cached_property
    def _by_other_name(self) -> _Index:
        index: _Index = {}
        for unit, anchor in slugs(self._units.values()):
            for name in (unit.title, anchor, *unit.labels):
                index.setdefault(name, []).append(unit)
        for unit in self._units.values():
            for label in () if unit.title else unit.labels:
                index.setdefault(label, []).append(unit)
        return index
