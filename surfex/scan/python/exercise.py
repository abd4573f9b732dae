"""From the code objects that ran in a test to the items that it exercised."""

from collections.abc import Iterable, Iterator

from surfex.scan.python.facts import owner_of
from surfex.scan.python.imports import Target
from surfex.scan.python.program import Program
from surfex.scan.python.suite.calls import imported_as

Site = tuple[str, str]  # a path and a qualified name


def targets_of(program: Program, path: str, name: str) -> Iterator[Target]:
    """All that a definition and its decorators refer to, with full names for what is outside."""
    names, definition = program.names, program.files.definition(path, name)
    for fragment in (definition.body, *(each.fragment for each in definition.decorators)):
        for ref in fragment.refs:
            if ref[0] not in "@^":
                for target in names.resolve(path, ref):
                    if target.role == "outside":
                        spellings = imported_as(program, path, target.name)
                        yield from (target._replace(name=each) for each in spellings)
                    else:
                        yield target
            elif "." in name and (found := names.member(names.kin(path, owner_of(name)), ref[1:])):
                yield found


class Exercise:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._found: dict[tuple[str, int], set[str]] = {}

    def items(self, ran: Iterable[tuple[str, int]]) -> set[str]:
        items: set[str] = set()
        for start in ran:
            if start not in self._found:
                self._found[start] = self._items_at(*start)
            items |= self._found[start]
        return items

    def _items_at(self, path: str, line: int) -> set[str]:
        name = self._definition_at(path, line)
        if name is None:
            return set()
        sites = [(path, name), *self._named_by(path, name)]
        return {id for site in sites for id in self._ids(*site)}

    def _definition_at(self, path: str, line: int) -> str | None:
        """The function around a line, or the constant that holds a lambda there."""
        record = self._program.files.records.get(path)
        if not record or record.fault:
            return None  # no test reaches it by name
        for name, definition in self._program.files.facts(path).definitions.items():
            runs = definition.role in ("function", "constant")
            if runs and any(start <= line <= end for start, end in definition.spans):
                return name
        return None

    def _named_by(self, path: str, name: str) -> Iterator[Site]:
        """The classes and constants that a definition names, also through other constants."""
        pending, seen = [(path, name)], {(path, name)}
        for site in pending:
            for target in map(self._program.names.entered, targets_of(self._program, *site)):
                found = target.path, target.name
                if target.role in ("class", "constant") and found not in seen:
                    seen.add(found)
                    yield found
                    if target.role == "constant":
                        pending.append(found)

    def _ids(self, path: str, name: str) -> Iterator[str]:
        """The items at and around a definition."""
        index = self._program.index
        if path not in self._program.layout.code:
            return
        outermost = name.partition(".")[0]
        choices = [each[1:3] for each in index.targets(path, "chosen", outermost)]
        sites = [(path, name)]
        while name := owner_of(name):
            sites.append((path, name))
        ids = [id for site in sites + choices if (id := index.id(*site))]
        yield from ids
        if ids:
            module = owner_of(min(ids, key=len))
            kind, file = self._program.layout.find_code(module)
            if kind == "file" and index.id(file, ""):
                yield module
