"""What the names of TypeScript and JavaScript refer to: imports, exports and members."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import dirname

from surfex.scan.languages import TYPESCRIPT
from surfex.scan.treesitter.facts import Definition, Reference
from surfex.scan.treesitter.namespace import NOTHING, Namespace, Target
from surfex.scan.treesitter.typescript.forms import member_reference
from surfex.scan.treesitter.typescript.layout import PackageLayout
from surfex.scan.treesitter.typescript.reader import WHOLE, ScriptFile, read

_Seen = set[tuple[str, ...]]  # modules may export each other


class ScriptModules(Namespace[ScriptFile]):
    language, file_type, read = TYPESCRIPT.name, ScriptFile, staticmethod(read)

    @cached_property
    def layout(self) -> PackageLayout:
        return PackageLayout(self.sources.snapshot)

    def files_needed(self, paths: Sequence[str]) -> Iterator[str]:
        for path in paths:
            yield from filter(None, (self._file(path, each) for each in self.files[path].imports))

    def id_of(self, definition: Definition) -> str:
        if definition.role == "test":
            return definition.name
        return f"{self.layout.module(definition.path)}.{definition.name}"

    def cited(self, name: str) -> Target:
        names = name.split(".")
        for count in range(len(names), 0, -1):
            paths = self._by_module.get(".".join(names[:count]))
            if paths and count == len(names):
                return NOTHING
            if paths:
                found = [self._cited_in(path, names[count], names[count + 1 :]) for path in paths]
                return max(found, key=lambda target: (bool(target.keys), not target.missing))
        return NOTHING

    def _cited_in(self, path: str, name: str, members: list[str]) -> Target:
        target = self._exported(path, [name, *members], set())
        if target is None:
            is_folder = any(
                each.startswith(f"{self.layout.module(path)}.{name}.") for each in self._by_module
            )
            # Beside an `options.ts` that holds only types, `options.limit` means some variable.
            file = self.files[path]
            only_types = file.types and not (file.exports or file.stars)
            is_private = f"{path}::{name}" in self.pieces
            return Target("", missing=not (only_types or is_folder or is_private))
        is_item = len(target.keys) == 1 and target.runs and not target.rest
        return target if is_item else NOTHING

    def find(self, path: str, reference: Reference) -> Target:
        names = reference.names
        if reference.kind == "member":
            return Target(f".{reference.name}", rest=tuple(names))
        if not reference.via:  # a global, or a variable of the loop around a test
            return Target(reference.name, rest=() if names[0][0].isupper() else tuple(names[1:]))
        place = self.layout.place(dirname(path), reference.via[0])
        if place is None:
            return Target(" ".join((reference.via[0].removeprefix("node:"), *names)))
        file, exists = place
        written = ".".join((self.layout.module(file), *names))
        if exists and reference.kind != "name":
            return self._whole(file, reference.kind)._replace(written=written)
        if exists and (target := self._exported(file, names, set())):
            return target._replace(written=written)
        is_asset = not exists and file.partition("?")[0] in self.sources.snapshot.files
        wanted_id = (
            ".".join((self.layout.module(file), *names[:1])) if names and not is_asset else ""
        )
        return Target(written, wanted_id=wanted_id, missing=bool(wanted_id))

    def _whole(self, path: str, kind: str) -> Target:
        """The exports that a mock replaces, or the statements that an import runs."""
        pieces = self.files[path].definitions
        if kind == "mock":
            keys = [piece.key for piece in pieces if piece.public]
        else:
            keys = [piece.key for piece in pieces if piece.role == "effect"]
        return Target("", tuple(dict.fromkeys(keys)), runs=False)

    def _exported(self, path: str, names: list[str], seen: _Seen) -> Target | None:
        """What a module exports under these names, or None if it surely does not."""
        if (path, *names[:1]) in seen:
            return None
        seen.add((path, *names[:1]))
        file = self.files[path]
        is_whole = file.is_commonjs or WHOLE in file.exports
        if is_whole and names[:1] == ["default"] and "default" not in file.exports:
            names = names[1:]
        if names and names[0] in file.exports:
            return self._follow(path, member_reference(file.exports[names[0]], names[1:]), seen)
        if WHOLE in file.exports:
            return self._follow(path, member_reference(file.exports[WHOLE], names), seen)
        if not names:
            return self._any_export(path, seen)
        return self._reexported(path, names, seen) or (NOTHING if names[0] in file.types else None)

    def _reexported(self, path: str, names: list[str], seen: _Seen) -> Target | None:
        """Looks in each `export *`. One from outside the project may have any name."""
        stars = (Reference("name", ".".join(names), (each,)) for each in self.files[path].stars)
        found = filter(None, (self._follow(path, star, seen) for star in stars))
        return max(found, key=lambda target: bool(target.keys), default=None)

    def _follow(self, path: str, meaning: Reference, seen: _Seen) -> Target | None:
        if meaning.kind == "defined":
            return self.resolve(path, meaning)
        file = self._file(path, meaning.via[0])
        return self._exported(file, meaning.names, seen) if file else NOTHING

    def _any_export(self, path: str, seen: _Seen) -> Target:
        """A module that is used as a value: any of its exports may be used."""
        file = self.files[path]
        meanings = [meaning for _, meaning in sorted(file.exports.items())]
        meanings += [Reference("name", "", (each,)) for each in file.stars]
        targets = filter(None, (self._follow(path, meaning, seen) for meaning in meanings))
        keys = tuple(key for target in targets for key in target.keys)
        return Target("", keys, exact=False, runs=False)

    def _file(self, path: str, specifier: str) -> str | None:
        place = self.layout.place(dirname(path), specifier)
        return place[0] if place and place[1] else None

    @cached_property
    def _by_module(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self.sources.code:
            paths[self.layout.module(path)].append(path)
        return dict(paths)
