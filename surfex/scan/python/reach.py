"""What definitions name: the values that they read, and the functions that they may call."""

from collections.abc import Iterable, Iterator
from functools import cache

from surfex.scan.python.facts import CALLED, Fragment, owner_of, qualified
from surfex.scan.python.import_graph import ImportGraph
from surfex.scan.python.imports import Referent
from surfex.scan.python.names import is_class
from surfex.scan.python.part_versions import NAMES, import_fragments
from surfex.scan.python.program import PythonProgram
from surfex.scan.python.suite.calls import imported_as

PartName = tuple[str, str]  # a path, and the name of a part there
# The name "" means that an import statement loads the file. These two stand for no part:
METHODS = ".<methods>"  # after a class's name, all of its methods
FILE = ".<file>"  # the file matters, whatever loads it


class NameReach:
    """Follows names from part to part.

    A run shows which functions were called, so they are left out unless `follows_calls`.
    """

    def __init__(
        self, program: PythonProgram, imports: ImportGraph, *, follows_calls: bool
    ) -> None:
        self._program = program
        self._names = program.names
        self._imports = imports
        self._follows_calls = follows_calls
        self.targets = cache(lambda path, ref: tuple(self._follow(path, ref)))
        self._next: dict[PartName, set[PartName]] = {}
        self._closures: dict[PartName, frozenset[PartName]] = {}

    def closure(self, site: PartName) -> frozenset[PartName]:
        if site not in self._closures:
            found, pending = {site}, [site]
            for each in pending:
                if each in self._closures:
                    found |= self._closures[each]
                    continue
                further = self.named_by(*each) - found
                found |= further
                pending += further
            self._closures[site] = frozenset(found)
        return self._closures[site]

    def named_by(self, path: str, name: str) -> set[PartName]:
        """One step of a closure."""
        if (path, name) not in self._next:
            self._next[path, name] = set(self._named_by(path, name))
        return self._next[path, name]

    def named_in(self, path: str, name: str, lines: Fragment) -> set[PartName]:
        """The same, for some of a function's lines."""
        members = self._own_members(path, name, lines) if "." in name else ()
        return {*self._named_in(path, [lines]), *members}

    def at_import(self, path: str) -> set[PartName]:
        """All that the top level of a file reaches."""
        if not self._program.files.is_readable(path):
            return set()
        named = self._named_in(path, import_fragments(self._program.files.facts(path)))
        return set[PartName]().union(*map(self.closure, named))

    def functions_named_by(self, path: str, name: str) -> Iterator[PartName]:
        for fragment in self._fragments(path, name):
            for ref in fragment.refs:
                targets = self.targets(path, ref)
                yield from ((each.path, each.name) for each in targets if each.role == "function")

    def named_by_test(self, path: str, name: str) -> set[PartName]:
        """The code that a test-side definition names. It may look at a function without calling."""
        sites = set(self._named_in_text(path, name))
        for fragment in self._fragments(path, name):
            for ref, how in fragment.refs.items():
                for target in self.targets(path, ref):
                    sites.update(self._sites(target))
                    if target.role == "function" and (target.rest or not how & CALLED):
                        sites.add((target.path, target.name))
                sites.update(self._imported_in_place(path, ref))
        return {site for site in sites if site[0] in self._program.layout.code}

    def _named_by(self, path: str, name: str) -> Iterator[PartName]:
        if not self._program.files.is_readable(path):
            return
        facts = self._program.files.facts(path)
        if name in ("", FILE):
            return
        if name.endswith(METHODS):
            yield from self._methods(path, name.removesuffix(METHODS))
            return
        if name == NAMES:
            yield from self._members(path, "")
            yield from self._imported_values(path)
            return
        if owner := owner_of(name):
            yield path, owner
            if self._follows_calls:
                yield from self._own_members(path, name, facts.definitions[name].body)
        yield from self._named_in(path, self._fragments(path, name))
        yield from self._named_in_text(path, name)
        yield from self._fillers(path, name)
        for rival in self._names.rivals(path, name):
            yield from self._sites(rival)
        if facts.definitions[name].role == "class":
            yield from self._class_contents(path, name)

    def _fragments(self, path: str, name: str) -> list[Fragment]:
        definition = self._program.files.definition(path, name)
        return [definition.body, *(each.fragment for each in definition.decorators)]

    def _named_in(self, path: str, fragments: Iterable[Fragment]) -> Iterator[PartName]:
        for fragment in fragments:
            for ref in fragment.refs:
                for target in self.targets(path, ref):
                    yield from self._sites(target)
                yield from self._imported_in_place(path, ref)
                if ref in ("globals", "eval", "sys.modules"):
                    yield path, NAMES

    def _follow(self, path: str, ref: str) -> Iterator[Referent]:
        """A member of `self` needs no following, as its class is a part."""
        if ref[0] in "@^":
            return
        for target in (*self._names.resolve(path, ref), *self._names.rivals(path, ref)):
            if target.role != "outside":
                yield target
            elif path not in self._program.layout.code:
                for spelling in imported_as(self._program, path, target.name):
                    yield from self._names.in_code(spelling)

    def _sites(self, target: Referent) -> Iterator[PartName]:
        role, path, name, _ = target
        if role == "module":
            yield path, NAMES
        elif role == "statement":
            yield from self._statement(path, name)
        elif role in ("class", "constant", "variable", "choice"):
            yield self.site_of(path, name)
            if role == "class" and self._follows_calls:
                yield path, name + METHODS
        elif role == "function":
            yield (path, name) if self._follows_calls else (path, FILE)

    def site_of(self, path: str, name: str) -> PartName:
        """A field is in its class's part."""
        is_field = self._program.files.definition(path, name).role not in ("function", "class")
        return path, owner_of(name) if is_field and "." in name else name

    def _statement(self, path: str, name: str) -> Iterator[PartName]:
        """A statement is in its module's import part, so only what it names is left."""
        yield path, owner_of(name) or FILE
        for fragment in self._fragments(path, name):
            for ref in fragment.refs:
                for target in self.targets(path, ref):
                    if target.role != "statement":
                        yield from self._sites(target)

    def _imported_in_place(self, path: str, ref: str) -> Iterator[PartName]:
        if ":" in ref:
            yield from ((file, "") for file in self._imports.files_of(path, ref))

    def _named_in_text(self, path: str, name: str) -> Iterator[PartName]:
        """As in `patch("shop.send")`, which fails if that function is gone."""
        definition = self._program.files.definition(path, name)
        in_decorators = (text for each in definition.decorators for text in each.named_in_text)
        for text in (*definition.named_in_text, *in_decorators):
            target = self._names.in_code(text)[0]
            yield from self._sites(target)
            if target.role == "function":
                yield target.path, target.name

    def _fillers(self, path: str, name: str) -> Iterator[PartName]:
        for statement in self._program.index.targets(path, "filled", name):
            yield from self._statement(statement.path, statement.name)
        for registered in self._program.index.targets(path, "decorated", name):
            yield from self._sites(registered)

    def _class_contents(self, path: str, name: str) -> Iterator[PartName]:
        bases = filter(is_class, self._names.lineage(path, name)[1:])
        yield from ((base.path, base.name) for base in bases)
        for member in self._program.files.definition(path, name).members:
            member = f"{name}.{member}"
            role = self._program.files.definition(path, member).role
            if role == "class":
                yield path, member
            elif role != "function":
                yield from self._named_in(path, self._fragments(path, member))
                yield from self._fillers(path, member)

    def _methods(self, path: str, name: str) -> Iterator[PartName]:
        """The members of a class and its bases: code that has an instance may call any."""
        for cls in filter(is_class, self._names.lineage(path, name)):
            yield from self._members(cls.path, cls.name)

    def _own_members(self, path: str, name: str, body: Fragment) -> Iterator[PartName]:
        """What a method takes from `self`, and the classes of the objects that are held there."""
        lineage = self._names.lineage(path, owner_of(name))
        held = self._names.held(path, owner_of(name))
        for ref in body.refs:
            if ref[0] in "@^" and ref.endswith("*"):
                yield path, owner_of(name) + METHODS
            elif ref[0] in "@^":
                member = self._names.member(lineage[1:] if ref[0] == "^" else lineage, ref[1:])
                for target in filter(None, (member, *held.get(ref[1:].partition(".")[0], ()))):
                    yield from self._sites(target)

    def _members(self, path: str, owner: str) -> Iterator[PartName]:
        for member in self._program.files.definition(path, owner).members:
            name = qualified(owner, member)
            yield from self._sites(
                Referent(self._program.files.definition(path, name).role, path, name)
            )

    def _imported_values(self, path: str) -> Iterator[PartName]:
        """What a module that is used as an object offers from other modules."""
        facts = self._program.files.facts(path)
        starred = self._names.star_names(path) if facts.stars else []
        for name in (*facts.imports, *starred):
            for target in self.targets(path, name):
                if target.role != "module":
                    yield from self._sites(target)
