"""All the definitions of one language in a snapshot, and what their references refer to."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from posixpath import dirname, join
from typing import Generic, NamedTuple, TypeVar, cast

from surfex.model.errors import SurfexError
from surfex.model.ports import Snapshot
from surfex.scan.files import parse_each
from surfex.scan.language import Sources
from surfex.scan.treesitter.facts import Definition, FileDefinitions, Reference
from surfex.scan.treesitter.syntax import TagError

F = TypeVar("F", bound=FileDefinitions)


class Target(NamedTuple):
    """What a reference refers to."""

    written: str  # the name in full, whether or not anything has that name
    keys: tuple[str, ...] = ()
    rest: tuple[str, ...] = ()  # the members that are then selected, from values of unknown type
    wanted_id: str = ""  # if nothing has this name, the id that the project would give it
    missing: bool = False  # nothing has this name, and no library or macro could supply it
    exact: bool = True  # false if the keys only produce it, as a macro does
    runs: bool = True  # false if the keys may be used, and need not be


NOTHING = Target("")


def folder_with(manifest: str, path: str, snapshot: Snapshot) -> str | None:
    """The nearest folder above a path that holds this file. The project's root is ""."""
    while path:
        path = dirname(path)
        if join(path, manifest) in snapshot.files:
            return path
    return None


class _ReadFailure(NamedTuple):
    message: str
    line: int | None
    is_about_a_tag: bool


def _facts_or_failure(read: Callable[[str, bytes], F], path: str, data: bytes) -> F | _ReadFailure:
    try:
        return read(path, data)
    except SurfexError as error:
        return _ReadFailure(str(error), error.line, isinstance(error, TagError))


class Namespace(ABC, Generic[F]):
    language: str
    file_type: type[F]
    read: Callable[[str, bytes], F]

    def __init__(self, sources: Sources, known: Mapping[str, F] | None = None) -> None:
        """`known` holds the files that have been read already, and are not read again."""
        self.sources, self._known = sources, known or {}
        self.files: dict[str, F] = {}
        self.unreadable: dict[str, tuple[int, str]] = {}  # as in `Scan.unreadable`
        self._load()
        self.pieces: dict[str, list[Definition]] = {}  # by key
        self.in_code: set[str] = set()  # the keys that have a piece in a code file
        code = set(sources.code)
        for path in sorted(self.files):
            for piece in self.files[path].definitions:
                self.pieces.setdefault(piece.key, []).append(piece)
                if path in code:
                    self.in_code.add(piece.key)
        self._targets: dict[int, list[Target]] = {}
        self._names_used: dict[str, str] = {}

    @abstractmethod
    def files_needed(self, paths: Sequence[str]) -> Iterable[str]:
        """The files that these ones may refer to, whether or not the config names them."""

    @abstractmethod
    def id_of(self, definition: Definition) -> str:
        """The id of a test, or of a public definition that is no member."""

    @abstractmethod
    def find(self, path: str, reference: Reference) -> Target:
        """What a reference in this file refers to, if its reader could not tell."""

    @abstractmethod
    def cited(self, name: str) -> Target:
        """What a name in the spec refers to."""

    def privacy_scope(self, key: str) -> str:
        """The file or package within which a definition's private members can be used."""
        return self[key].path

    def _load(self) -> None:
        """Reads the configured files, then in rounds the files that those need."""
        sources = self.sources
        paths, rounds = [*sources.code, *sources.tests], 0
        while paths:
            name = f"{self.language} imports {rounds}" if rounds else f"{self.language} files"
            self.files |= self._read(paths, name)
            paths, rounds = sorted(set(self.files_needed(paths)).difference(self.files)), rounds + 1

    def _read(self, paths: list[str], name: str) -> dict[str, F]:
        """A file that cannot be parsed counts as empty, and is noted in `unreadable`."""
        sources, read = self.sources, type(self).read
        ports = sources.snapshot, sources.cache, sources.workers
        file_type = cast("type[F | _ReadFailure]", self.file_type | _ReadFailure)
        files = {path: self._known[path] for path in paths if path in self._known}
        unread = [path for path in paths if path not in files]
        found = parse_each(unread, partial(_facts_or_failure, read), file_type, name, *ports)
        for path, facts in found.items():
            if isinstance(facts, _ReadFailure):
                if facts.is_about_a_tag and path not in sources.excluded:
                    raise SurfexError(facts.message, path, facts.line)
                self.unreadable[path], facts = (facts.line or 1, facts.message), read(path, b"")
            files[path] = facts
        return files

    def __getitem__(self, key: str) -> Definition:
        return self.pieces[key][0]

    @cached_property
    def items(self) -> dict[str, tuple[str, ...]]:
        """The ids of each definition that is a code item."""
        return {key: self._ids(key) for key in self.pieces if self._is_item(key)}

    def _is_item(self, key: str) -> bool:
        owner = self[key].owner
        public = all(piece.public for piece in self.pieces[key])
        shown = not owner or (owner in self.pieces and self[owner].public)
        return key in self.in_code and public and shown

    def _ids(self, key: str) -> tuple[str, ...]:
        first = self[key]
        if not first.owner:
            return (self.id_of(first),)
        owner_id = self.id_of(self[first.owner])
        return tuple(f"{owner_id}.{name}" for name in self._member_names(key))

    def _member_names(self, key: str) -> list[str]:
        """An Elixir function with default arguments has several, such as `f/2` and `f/1`."""
        first = self[key]
        names = [first.name]
        for piece in self.pieces[key]:
            names += [other.removeprefix(f"{first.owner}.") for other in piece.other_keys]
        return list(dict.fromkeys(names))

    @cached_property
    def members(self) -> dict[str, dict[str, str]]:
        """The key of each member, by its owner's key and its name."""
        members: dict[str, dict[str, str]] = defaultdict(dict)
        for key, pieces in self.pieces.items():
            if owner := pieces[0].owner:
                members[owner] |= dict.fromkeys(self._member_names(key), key)
        return dict(members)

    def targets(self, key: str) -> list[Target]:
        """One for each reference of each piece, in order."""
        return [target for piece in self.pieces[key] for target in self.targets_of(piece)]

    def targets_of(self, piece: Definition) -> list[Target]:
        if id(piece) not in self._targets:
            self._targets[id(piece)] = [self.resolve(piece.path, it) for it in piece.references]
        return self._targets[id(piece)]

    def names_used(self, key: str) -> str:
        """A line for each name that a definition uses, for `Runtime`'s patterns to search.

        A line has the name in full, a space, and for a member the type of its owner if known.
        """
        if key not in self._names_used:
            lines = set()
            for reference, target in self.resolved(key):
                type = reference.via[0] if reference.kind == "member" and reference.via else ""
                lines.add(f"{target.written} {type}")
            self._names_used[key] = "\n".join(lines)
        return self._names_used[key]

    def resolved(self, key: str) -> Iterator[tuple[Reference, Target]]:
        """Each reference of a definition, with what it refers to."""
        for piece in self.pieces[key]:
            yield from zip(piece.references, self.targets_of(piece), strict=True)

    def used_by(self, *keys: str) -> list[str]:
        """The keys of the definitions that these refer to."""
        used: list[str] = []
        for key in keys:
            for target in self.targets(key):
                used += target.keys
        return used

    def resolve(self, path: str, reference: Reference) -> Target:
        if reference.kind != "defined":
            return self.find(path, reference)
        key, names = reference.via[0], reference.names
        return self.select(reference.name, key, names) if key in self.pieces else NOTHING

    def select(self, written: str, key: str, names: Sequence[str]) -> Target:
        """A definition or, if the first of these names is one, its member."""
        if names and (member := self.member(key, names[0])):
            return Target(written, (member,), tuple(names if self[member].abstract else names[1:]))
        return Target(written, (key,), tuple(names))

    def member(self, key: str, name: str) -> str | None:
        owners = (self.members.get(owner, {}) for owner in self.lineage(key))
        return next((members[name] for members in owners if name in members), None)

    def lineage(self, key: str) -> Iterator[str]:
        """A type, then those that it inherits from."""
        found = [key]
        for each in found:
            yield each
            for piece in self.pieces[each]:
                for base in piece.bases:
                    keys = self.resolve(piece.path, base).keys
                    found += [base_key for base_key in keys if base_key not in found]

    def cited_member(self, key: str, names: Sequence[str]) -> Target:
        """What `Type.a.b` in the spec refers to. An inherited or nested member is no item."""
        if not names:
            return Target("", (key,))
        if member := self.members.get(key, {}).get(names[0]):
            return Target("", () if names[1:] else (member,))
        return Target("", missing=self.is_closed(key))

    def is_closed(self, key: str) -> bool:
        """Whether the source shows all of a type's members, so that any other is missing."""
        return False

    def implied_members(self, key: str) -> list[str]:
        """The members that count as used wherever a private type is, since any may be called.

        They are its public members or, for a type that the tests define, all of them.
        """
        if key in self.items:
            return []
        is_code, implied = key in self.in_code, []
        for _, member in sorted(self.members.get(key, {}).items()):
            is_on_same_side = (member in self.in_code) == is_code
            if is_on_same_side and (self[member].public or not is_code):
                implied.append(member)
        return list(dict.fromkeys(implied))

    @cached_property
    def effects(self) -> dict[str, list[str]]:
        """For each variable, the statements that may change it while its module loads."""
        effects = defaultdict(list)
        for effect in (key for key in self.pieces if self[key].role == "effect"):
            callees = [key for key in self.used_by(effect) if self[key].role == "function"]
            for key in dict.fromkeys(self.used_by(effect, *callees)):
                if self[key].mutable and (key in self.in_code) == (effect in self.in_code):
                    effects[key].append(effect)
        return dict(effects)
