"""The work that a memo may have saved a test, so that its run does not show it."""

from collections.abc import Iterable
from functools import cache

from surfex.scan.python.bodies import FunctionBodies, SkippableLines
from surfex.scan.python.facts import CALLED, Fragment, Value, is_special, last, owner_of
from surfex.scan.python.program import PythonProgram
from surfex.scan.python.reach import METHODS, NameReach, PartName

_CACHING_WORDS = ("cache", "memo", "lazy", "reify")
_STORING = ("setdefault", "update", "add", "append", "extend", "set", "put", "store")


class Memos:
    def __init__(self, program: PythonProgram, calls: NameReach, bodies: FunctionBodies) -> None:
        self._program = program
        self._calls = calls
        self._bodies = bodies
        self._tables_named_by = cache(self._tables_in_body)
        self._filled_by = cache(self._tables_filled_by)
        self.cached_for = cache(self._cached_for)
        self._behind_cache = cache(self._work_behind_cache)
        self._names = cache(self._names_in)

    def skipped_in(self, path: str, name: str) -> frozenset[PartName]:
        """What is behind a memo in a function's own body, as in `if key not in TABLE: ...`."""
        files = self._program.files
        may_store = ((path, name), *self._calls.functions_named_by(path, name))
        if not any(files.definition(*site).stores for site in may_store if site[0] == path):
            return frozenset()
        lines = self._bodies.skippable(path, name)
        return self._behind(path, name, lines) if lines else frozenset()

    def emptied_by(self, path: str, name: str) -> PartName | None:
        """For a method with a memo: the `__init__` that gives each instance an empty one."""
        lines, constructor = self._bodies.skippable(path, name), f"{owner_of(name)}.__init__"
        if not lines or constructor not in self._program.files.facts(path).definitions:
            return None
        is_fresh = lines.reads <= self._bodies.fresh_attributes(path, constructor)
        return (path, constructor) if is_fresh else None

    def behind_tables(self, path: str, name: str) -> frozenset[PartName]:
        """What is behind a memo in a module's variable, which other functions may fill.

        As in `if not store.has(key): load(key)`, however many calls or files away the storing is.
        """
        found: set[PartName] = set()
        body = self._program.files.definition(path, name).body
        if self._tables_read_by(path, body.refs):
            for lines in self._bodies.conditional(path, name):
                if tables := self._tables_read_by(path, lines.reads):
                    behind = self._behind(path, name, lines)
                    if any(tables & self._filled_by(*site) for site in behind):
                        found |= behind
        return frozenset(found)

    def _behind(self, path: str, name: str, lines: SkippableLines) -> frozenset[PartName]:
        body = self._program.files.definition(path, name).body
        imported_in_place = {ref: how for ref, how in body.refs.items() if ":" in ref}
        fragment = Fragment(refs=lines.fragment.refs | imported_in_place)
        behind = self._reach(self._calls.named_in(path, name, fragment), set(lines.names))
        return behind | {self._calls.site_of(path, name)}  # those lines may open files themselves

    def _tables_read_by(self, path: str, refs: Iterable[str]) -> set[PartName]:
        """The variables that these names are, or that the functions among them name."""
        tables: set[PartName] = set()
        for ref in refs:
            for role, file, name, _ in self._calls.targets(path, ref):
                if role == "function":
                    tables |= self._tables_named_by(file, name)
                elif self._may_be_table(role, file, name):
                    tables.add((file, name))
        return tables

    def _tables_in_body(self, path: str, name: str) -> frozenset[PartName]:
        refs = self._program.files.definition(path, name).body.refs
        targets = (target for ref in refs for target in self._calls.targets(path, ref))
        return frozenset(target[1:3] for target in targets if self._may_be_table(*target[:3]))

    def _may_be_table(self, role: str, path: str, name: str) -> bool:
        """A memo does not start as text, a number other than 0, or a list with items."""
        if role not in ("constant", "variable"):
            return False
        value = self._program.files.definition(path, name).value
        is_full = value and (value.kind == "text" or (value.kind == "list" and value.items))
        return not is_full and value != Value("literal", "1")

    def _tables_filled_by(self, path: str, name: str) -> frozenset[PartName]:
        files = self._program.files
        definition = files.is_readable(path) and files.facts(path).definitions.get(name)
        if not (name and definition):
            return frozenset()
        filled = set()
        for ref in definition.body.effects:
            for role, file, found, rest in self._calls.targets(path, ref):
                is_call = definition.body.refs.get(ref, 0) & CALLED
                if role in ("constant", "variable") and (not is_call or last(rest) in _STORING):
                    filled.add((file, found))
        return frozenset(filled)

    def _cached_for(self, path: str, name: str) -> frozenset[PartName]:
        """What is behind the cached functions that a definition is, names or has as members."""
        if not self._program.files.is_readable(path):
            return frozenset()
        definition = self._program.files.facts(path).definitions.get(name)
        if not (name and definition):
            return frozenset()
        members = [(path, f"{name}.{member}") for member in definition.members]
        candidates = {(path, name), *members, *self._calls.functions_named_by(path, name)}
        return frozenset().union(*(self._behind_cache(*site) for site in candidates))

    def _work_behind_cache(self, path: str, name: str) -> frozenset[PartName]:
        definition = self._program.files.definition(path, name)
        if definition.role == "constant":  # as in `fee = lru_cache(_fee)`
            wrappers = [ref for ref, how in definition.body.refs.items() if how & CALLED][:2]
        else:
            wrappers = [ref for each in definition.decorators for ref in each.fragment.effects]
        if definition.role == "class" or not any(self._caches(path, ref) for ref in wrappers):
            return frozenset()
        return self._reach([self._calls.site_of(path, name), (path, name)], set())

    def _caches(self, path: str, wrapper: str) -> bool:
        if wrapper[0] in "@^":
            return False
        role, source, name, rest = self._program.names.resolve(path, wrapper)[0]
        if any(word in last(name).lower() for word in _CACHING_WORDS):
            return not rest
        return role == "function" and self._bodies.wraps_in_memo(source, name)

    def _reach(self, start: Iterable[PartName], names: set[str]) -> frozenset[PartName]:
        """Of the classes that are met, only the methods that some line on the way names."""
        found: set[PartName] = set()
        methods: dict[PartName, str] = {}  # each with the name that would call it
        pending = set(start)
        while pending:
            found |= pending
            further: set[PartName] = set()
            for path, name in pending:
                if name.endswith(METHODS):
                    for site in self._calls.named_by(path, name) - methods.keys():
                        methods[site] = _called_as(site[1])
                else:
                    further |= self._calls.named_by(path, name)
                    names |= self._names(path, name)
            further.update(site for site, called_as in methods.items() if called_as in names)
            pending = further - found
        return frozenset(found)

    def _names_in(self, path: str, name: str) -> set[str]:
        is_defined = name and name in self._program.files.facts(path).definitions
        return self._bodies.names(path, name) if is_defined else set()


def _called_as(method: str) -> str:
    """A special method is named by a call of its class."""
    return last(owner_of(method) if is_special(last(method)) else method)
