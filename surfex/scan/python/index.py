"""What a definition's own file can't tell: who re-exports it, fills it or shares its name.

Each code file contributes entries `(key, kind, subject, value)`, which are kept between scans:

    path    id          name    the public name that a private definition is exported as
    path    chosen      name    the conditional import that may stand for a definition
    path    filled      name    a module-level statement that changes a definition
    path    decorated   name    a definition whose decorator registers it there
    .name   member      ""      a private method or a class constant with that name
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

from surfex.scan.linking.tracker import INDEX, DependencyTracker
from surfex.scan.python.facts import Facts, PythonDefinition, is_private, last, owner_of
from surfex.scan.python.files import Files
from surfex.scan.python.imports import Referent
from surfex.scan.python.layout import ImportLayout, is_package
from surfex.scan.python.names import Names
from surfex.scan.python.store import IndexEntry

ITEM_ROLES = ("function", "class", "constant")
Listing = dict[str, list[str]]


class Index:
    def __init__(
        self, files: Files, layout: ImportLayout, names: Names, tracker: DependencyTracker
    ) -> None:
        self._files = files
        self._layout = layout
        self._names = names
        self._is_public = tracker.query(self._is_public_where_defined)
        self._effects = tracker.query(self._effects_of)
        self._within = tracker.query(self._fills_within)
        self._listing = tracker.query(self._listing_for, late=True)
        self.id = tracker.query(self._id, late=True)

    # Looking up

    def targets(self, key: str, kind: str, subject: str = "") -> list[Referent]:
        """For a file that is not code, only its own statements are known."""
        shared = key in self._layout.code or key.startswith(".")
        listing = self._listing(INDEX, key) if shared else self._within(key)
        values = listing.get(f"{kind} {subject}", ())
        return [Referent(role, path, name) for role, name, path in (v.split("\0") for v in values)]

    def _id(self, path: str, name: str) -> str | None:
        """The id of a definition that is an item."""
        if not name:
            return self._module_id(path)
        if owner := owner_of(name):
            role = self._files.definition(path, name).role
            public = role in ("function", "class") and not last(name).startswith("_")
            return f"{id}.{last(name)}" if public and (id := self.id(path, owner)) else None
        if self._is_public(path, name):
            return f"{self._layout.name(path)}.{name}"
        exports = self._listing(INDEX, path).get(f"id {name}", ())
        return min(exports, key=_length, default=None)

    def defined_as(self, path: str, name: str, id: str) -> str:
        """If an alias gave an item its id, the public name that ends as its definition's does."""
        if id.endswith(f".{name}") or not name:
            return ""
        outermost, dot, inner = name.partition(".")
        exports = self._listing(INDEX, path).get(f"id {outermost}", ())
        own = min((each for each in exports if last(each) == outermost), key=_length, default="")
        return own and own + dot + inner

    def _module_id(self, path: str) -> str | None:
        name = self._layout.name(path)
        if _is_private_module(name):
            return None
        namesake = self._names.in_code(name)[0]
        taken = namesake.role in ITEM_ROLES and self.id(namesake.path, namesake.name) == name
        return None if taken else name

    def _is_public_where_defined(self, path: str, name: str) -> bool:
        facts = self._files.facts(path)
        return (
            facts.definitions[name].role in ITEM_ROLES
            and (not name.startswith("_") or name in facts.listed)
            and not _is_private_module(self._layout.name(path))
            and (not facts.definitions[name].value or self._is_itself(path, name))
        )

    def _is_itself(self, path: str, name: str) -> bool:
        return self._names.direct(path, name)[0][1:3] == (path, name)

    def _listing_for(self, _: str, key: str) -> Listing:
        return _listed(self._by_key.get(key, ()))

    @cached_property
    def _by_key(self) -> dict[str, list[IndexEntry]]:
        by_key: dict[str, list[IndexEntry]] = {}
        for path in sorted(self._layout.code):
            for entry in self._files.records[path].entries:
                by_key.setdefault(entry[0], []).append(entry)
        return by_key

    def _fills_within(self, path: str) -> Listing:
        return _listed(entry for entry in self._fills(path) if entry[0] == path)

    # Contributing

    def entries(self, path: str) -> list[IndexEntry]:
        return [*self._exports(path), *self._fills(path), *self._namesakes(path)]

    def _exports(self, path: str) -> Iterator[IndexEntry]:
        module = self._layout.name(path)
        if _is_private_module(module):
            return
        for name in self._exported(path, self._files.facts(path)):
            first, *others = self._names.direct(path, name)
            # A choice among imports is an item only if it offers something that is not.
            offered = others if first.role == "choice" else [first]
            if any(map(self._is_unexported, offered)):
                yield first.path, "id", first.name, f"{module}.{name}"

    def _is_unexported(self, target: Referent) -> bool:
        role, path, name, rest = target
        return role in ITEM_ROLES and not rest and not self._is_public(path, name)

    def _exported(self, path: str, facts: Facts) -> list[str]:
        """An import is a re-export if `__all__` says so, or where it can serve no other end."""
        own = {name: facts.definitions[name] for name in facts.definitions[""].members}
        names = [name for name, each in own.items() if each.value and each.value.kind == "name"]
        if not facts.all_listed:
            starred = self._names.star_names(path) if facts.stars else []
            if is_package(path):
                names += [*facts.imports, *starred, *(name for name in own if own[name].imports)]
            else:
                names += [*facts.passed_on, *(set(starred) - set(facts.used))]
        public = {name for name in names if not name.startswith("_")}
        return sorted(public | set(filter(str.isidentifier, facts.listed)))

    def _namesakes(self, path: str) -> Iterator[IndexEntry]:
        for name, definition in self._files.facts(path).definitions.items():
            if "." in name and _is_found_by_name(last(name), definition):
                yield f".{last(name)}", "member", "", _value(definition, path, name)
            elif definition.imports:
                for target in self._names.direct(path, name)[1:]:
                    yield target.path, "chosen", target.name, _value(definition, path, name)

    def _fills(self, path: str) -> Iterator[IndexEntry]:
        for name, definition in self._files.facts(path).definitions.items():
            if definition.role == "statement":
                kind, refs = "filled", list(definition.body.effects)
            elif definition.decorators:
                kind = "decorated"
                refs = [ref for each in definition.decorators for ref in each.fragment.effects]
            else:
                continue
            for target in self._changed_by(self._resolved(path, name, refs)):
                if target != (path, name):
                    yield target[0], kind, target[1], _value(definition, path, name)

    def _changed_by(self, effects: list[Referent]) -> list[tuple[str, str]]:
        """The definitions that these effects change, through the functions that they call."""
        changed, pending, seen = set(), list(effects), set(effects)
        for role, path, name, rest in pending:
            if role == "function" and not rest:
                further = set(self._effects(path, name)) - seen
                seen |= further
                pending += further
            else:
                changed.add((path, name))
        return sorted(changed)

    def _effects_of(self, path: str, name: str) -> list[Referent]:
        return self._resolved(path, name, self._files.definition(path, name).body.effects)

    def _resolved(self, path: str, name: str, refs: Iterable[str]) -> list[Referent]:
        targets = (
            self._names.resolve(path, ref.replace("@", f"{owner_of(name)}."))[0] for ref in refs
        )
        return [target for target in targets if target.role in ITEM_ROLES]


def _length(id: str) -> tuple[int, int, str]:
    return id.count("."), len(id), id


def _is_private_module(name: str) -> bool:
    return name.startswith("_") or "._" in name


def _is_found_by_name(name: str, definition: PythonDefinition) -> bool:
    if definition.role == "function":
        return is_private(name)
    return definition.role == "constant" and name.isupper()


def _value(definition: PythonDefinition, path: str, name: str) -> str:
    return f"{definition.role}\0{name}\0{path}"


def _listed(entries: Iterable[IndexEntry]) -> Listing:
    """Statements stay in the order they run; definitions have no order."""
    listing: Listing = {}
    for _, kind, subject, value in sorted(entries, key=lambda e: "" if e[1] == "filled" else e[3]):
        listing.setdefault(f"{kind} {subject}", []).append(value)
    return listing
