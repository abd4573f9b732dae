"""What the source alone says of a definition that ran. No answer here depends on the run."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from surfex.model.footprints import definition_part, file_part
from surfex.scan.linking.graph import Node
from surfex.scan.python.bodies import FunctionBodies
from surfex.scan.python.files import CodeStart
from surfex.scan.python.memos import Memos
from surfex.scan.python.reach import FILE, METHODS, NameReach, PartName
from surfex.scan.python.suite.reach import SuiteReach
from surfex.scan.python.suite.sides import SuiteSides


class InstanceMemo(NamedTuple):
    """A memo that is kept on `self`, and that each new instance starts without."""

    constructor: PartName
    parts: frozenset[str]  # those whose work it may save


class DefinitionReach:
    """Tests share most of their parts, so every step is memoised."""

    def __init__(self, suite: SuiteReach, bodies: FunctionBodies) -> None:
        self._program = program = suite.linker.program
        self.suite, self.sides = suite, SuiteSides(suite)
        self.values = NameReach(program, suite.linker.imports, follows_calls=False)
        self.calls = NameReach(program, suite.linker.imports, follows_calls=True)
        self._memos = Memos(program, self.calls, bodies)
        self.named = cache(self._named_by_node)
        self.saved = cache(self._saved_by_memos)
        self.site_at = cache(self._site_of_place)
        self.part = cache(self._part_name)
        self._makes_objects = cache(self._may_make_objects_at_import)

    def sites_at(self, places: Iterable[CodeStart]) -> set[PartName]:
        return set(filter(None, map(self.site_at, places)))

    def parts(self, sites: Iterable[PartName]) -> frozenset[str]:
        return frozenset([self.part(s) for s in sites if not s[1].endswith((METHODS, FILE))])

    def has_objects_from_import(self, test_id: str) -> bool:
        """Whether a test may use an object of the project's that its own file makes at import."""
        path = test_id.partition("::")[0]
        sites = set[PartName]().union(*map(self.suite.sites, self.suite.nodes(test_id)))
        return any(self._makes_objects(*site) for site in sites if site[0] == path)

    def _may_make_objects_at_import(self, path: str, name: str) -> bool:
        """As a constant, a table of parameters or a decorator does, if it names a class of ours."""
        definition, names = self._program.files.definition(path, name), self._program.names
        fragments = [each.fragment for each in definition.decorators]
        fragments += [definition.body] if definition.role not in ("function", "class") else []
        for ref in (ref for fragment in fragments for ref in fragment.refs if ref[0] not in "@^"):
            for target in map(names.entered, names.resolve(path, ref)):
                if target.role in ("function", "class", "module"):
                    return True
        return False

    def _saved_by_memos(self, site: PartName) -> tuple[frozenset[str], InstanceMemo | None]:
        if not site[1]:
            return frozenset(), None
        in_code = site[0] in self._program.layout.code
        named = self.values.closure(site) if in_code else self.named((*site, ""), self.values)
        sites = set(self._memos.behind_tables(*site))
        sites.update(*[self._memos.cached_for(*each) for each in (site, *named)])
        skipped = self._memos.skipped_in(*site)
        if skipped and (constructor := self._memos.emptied_by(*site)):
            return self._code_parts(sites), InstanceMemo(constructor, self._code_parts(skipped))
        return self._code_parts(sites | skipped), None

    def _code_parts(self, sites: Iterable[PartName]) -> frozenset[str]:
        """Those of these definitions that are code, and the imports of their files."""
        in_code = {site for site in sites if site[0] in self._program.layout.code}
        return self.parts(in_code | {(path, "") for path, _ in in_code})

    def _named_by_node(self, node: Node, reach: NameReach) -> frozenset[PartName]:
        """The code that a test-side definition names, through its helpers."""
        named: set[PartName] = set()
        for site in self.suite.sites(node):
            is_code = site[0] in self._program.layout.code
            named |= {reach.site_of(*site)} if is_code else reach.named_by_test(*site)
        return frozenset().union(*map(reach.closure, named))

    def _site_of_place(self, place: CodeStart) -> PartName | None:
        path, line = place
        if path not in self._program.sources.snapshot.files:
            return None
        name = self._program.files.definition_at(path, line)
        in_code = name and path in self._program.layout.code
        return self.values.site_of(path, name) if in_code else (path, name)

    def _part_name(self, site: PartName) -> str:
        """A file that is not Python to the scanner counts whole."""
        readable = site[0].endswith(".py") and self._program.files.is_readable(site[0])
        return definition_part(*site) if readable else file_part(site[0])
