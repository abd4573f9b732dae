"""The files that are on a test's side, and what of them its version leaves out."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from surfex.model.footprints import definition_part
from surfex.scan.linking.graph import Node
from surfex.scan.python.facts import is_special, last, qualified
from surfex.scan.python.imports import Referents
from surfex.scan.python.layout import INIT, basename
from surfex.scan.python.names import is_class
from surfex.scan.python.part_versions import STATEMENTS, UnlinkedParts
from surfex.scan.python.reach import PartName
from surfex.scan.python.suite.implicit import is_idle_hook
from surfex.scan.python.suite.reach import SuiteReach

_HELPER_NAME = re.compile(r"(^|_)(test|helper|assert)")


@dataclass(frozen=True, eq=False)
class SuiteSide:
    """The files on the side of one test file's tests, and what their versions leave out."""

    # The test file, its conftests and plugins, and the helpers that they import.
    files: frozenset[str] = frozenset()
    own_parts: frozenset[str] = frozenset()  # its import part
    statement_nodes: tuple[Node, ...] = ()  # the top-level statements that no version covers
    statements: frozenset[PartName] = frozenset()  # their parts, and those of what they use
    idle: frozenset[PartName] = frozenset()  # what only reports on tests

    def can_act(self, site: PartName) -> bool:
        return bool(site[1]) and site[0] in self.files and site not in self.idle


class SuiteSides:
    def __init__(self, suite: SuiteReach) -> None:
        self._suite = suite
        self._linker = suite.linker
        self._program = suite.linker.program
        self._of_file = cache(self._side_of)
        self._in_passed_modules = cache(self._values_of_modules_passed_by)
        self._unnamed_fields = cache(self._fields_that_no_test_names)
        self._is_test = cache(self._is_test_or_conftest)
        self.is_helper_in_code = cache(self._is_helper_among_the_code)

    def of(self, test_id: str | None) -> SuiteSide:
        return self._of_file((test_id or "").partition("::")[0])

    def holds(self, side: SuiteSide, path: str) -> bool:
        """Whether a file is on the tests' side. Other files outside `code` count as product."""
        return path in side.files or self._is_test(path)

    def _is_test_or_conftest(self, path: str) -> bool:
        return path in self._program.layout.tests or basename(path) == "conftest.py"

    def parts_behind(self, node: Node) -> set[PartName]:
        """The test-side definitions that a version of this one would cover."""
        code = self._program.layout.code
        sites = (site for site in self._suite.sites(node) if site[0] not in code)
        return {site for site in sites if site[1] and "<statement " not in site[1]}

    def read_indirectly(self, test_id: str, covered: Iterable[PartName]) -> set[Node]:
        """The values that a helper can take from a module, or a test's class, that it is handed."""
        nodes = set[Node]().union(*(self._in_passed_modules(*site) for site in covered))
        if (case := self._suite.case(test_id)) and case.lineage:
            nodes |= self._unnamed_fields(test_id.partition("::")[0], case.lineage)
        return nodes

    def _values_of_modules_passed_by(self, path: str, name: str) -> set[Node]:
        files, names = self._program.files, self._program.names
        refs = (ref for ref in files.definition(path, name).body.refs if ref[0] not in "@^")
        used = (names.resolve(path, ref)[0] for ref in refs if ":" not in ref)
        modules = {each.path for each in used if each.role == "module"}
        return {node for module in modules for node in self._constants_in(module, "")}

    def _fields_that_no_test_names(self, path: str, lineage: Referents) -> set[Node]:
        nodes = {node for id in self._suite.cases(path) for node in self._suite.nodes(id)}
        named = set[PartName]().union(*map(self._suite.sites, nodes))
        classes = filter(is_class, lineage)
        fields = {node for cls in classes for node in self._constants_in(cls.path, cls.name)}
        return {node for node in fields if node[:2] not in named and not is_special(last(node[1]))}

    def _constants_in(self, path: str, owner: str) -> list[Node]:
        if path in self._program.layout.code:
            return []
        definitions = self._program.files.facts(path).definitions
        names = (qualified(owner, member) for member in definitions[owner].members)
        return [(path, name, "") for name in names if definitions[name].role == "constant"]

    def _is_helper_among_the_code(self, path: str) -> bool:
        """As `shop/tests/helpers.py` is, where `code` is all of `shop/`."""
        code = self._program.layout.code
        if path not in code or "tests" in path.split("/"):
            return path in code
        imported_by = self._linker.imports.imported_by
        return self._serves_tests(path) and not any(path in imported_by(each) for each in code)

    def _serves_tests(self, path: str) -> bool:
        """A module outside any package that is a local plugin, or a helper that checks things."""
        name, files = basename(path), self._program.files
        in_package = self._program.layout.exists(path.removesuffix(name) + INIT)
        if in_package or name.startswith("pytest_") or not files.is_readable(path):
            return False  # it is published, as `shop.testing` or `pytest_shop` is
        facts = files.facts(path)
        if any(member.startswith("pytest_") for member in facts.definitions[""].members):
            return True
        if any(re.match(r"(pytest|unittest)\b", ref) for ref in facts.loading.imports):
            return True
        read = self._program.sources.snapshot.read
        return bool(_HELPER_NAME.search(name) and re.search(rb"(?m)^\s*assert\b", read(path)))

    def _side_of(self, path: str) -> SuiteSide:
        if path not in self._program.layout.tests:
            return SuiteSide()
        collection, files = self._linker.collection, self._program.files
        loaded = self._linker.imports.outside_code(collection.files(path))
        # A version covers a helper's statements only if the helper's path says that it is one.
        helpers = set(filter(files.is_readable, loaded)) - set(collection.acting_files(path))
        nodes = [
            (helper, name, "")
            for helper in helpers
            for name in UnlinkedParts(files.facts(helper)).acting_statements()
        ]
        statements = {(helper, STATEMENTS) for helper in helpers}
        return SuiteSide(
            frozenset(loaded),
            frozenset([definition_part(path, "")]),
            tuple(nodes),
            frozenset(statements.union(*map(self.parts_behind, nodes))),
            frozenset().union(*map(self._idle_in, collection.files(path))),
        )

    def hooks_in_code(self, path: str) -> list[PartName]:
        if path not in self._program.layout.code:
            return []
        names = self._program.files.definition(path, "").members
        return [(path, n) for n in names if n.startswith("pytest_") and not is_idle_hook(n)]

    def _idle_in(self, path: str) -> set[PartName]:
        hooks = filter(is_idle_hook, self._program.files.definition(path, "").members)
        return {site for name in hooks for site in self._suite.sites((path, name, ""))}
