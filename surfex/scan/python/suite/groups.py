"""What the tests of one module or class share: marks, set-up and the fixtures in reach."""

from collections.abc import Iterable, Iterator
from posixpath import join

from msgspec import Struct

from surfex.scan.linking.graph import DigestGraph, Node
from surfex.scan.python.draft import is_framework
from surfex.scan.python.facts import is_special
from surfex.scan.python.imports import Referent, Referents
from surfex.scan.python.layout import INIT, folders_above
from surfex.scan.python.names import is_class
from surfex.scan.python.program import PythonProgram
from surfex.scan.python.settings import matches
from surfex.scan.python.suite.draft import HEADER, seen_from
from surfex.scan.python.suite.implicit import ImplicitDependencies, Root
from surfex.scan.python.suite.marks import MarkTraits, PytestMarks
from surfex.scan.python.suite.namespaces import Namespaces
from surfex.scan.python.suite.skips import Skip, Skips

_MODULE_SETUP = ("setup_module", "teardown_module", "setUpModule", "tearDownModule")
_FUNCTION_SETUP = ("setup_function", "teardown_function")
_CLASS_SETUP = (
    *("setup_method", "teardown_method", "setup_class", "teardown_class"),
    *("setUp", "tearDown", "setUpClass", "tearDownClass", "asyncSetUp", "asyncTearDown"),
    *("setUpTestData", "run", "fail", "failureException", "pytest_generate_tests"),
)
_PLAIN_BASES = ("unittest.TestCase", "unittest.IsolatedAsyncioTestCase")
# Fixtures that a suite overrides for a plugin to request.
_PLUGIN_SETTINGS = (
    *("anyio_backend", "event_loop", "event_loop_policy", "django_db_setup"),
    *("browser_context_args", "celery_config", "vcr_config"),
)


class CollectedGroup(Struct):
    traits: MarkTraits
    roots: list[Root]
    fixtures: dict[str, list[Node]]  # the innermost first
    autouse: set[str]
    path: str
    skips: list[Skip] = []
    lineage: Referents = ()  # of its class
    closures: dict[MarkTraits, list[Root]] = {}

    def copy(self) -> "CollectedGroup":
        roots, fixtures = list(self.roots), dict(self.fixtures)
        return CollectedGroup(
            self.traits, roots, fixtures, set(self.autouse), self.path, list(self.skips)
        )

    def offer(self, name: str, node: Node, autouse: bool) -> None:
        self.fixtures[name] = [node, *self.fixtures.get(name, ())]
        if autouse or name in _PLUGIN_SETTINGS:
            self.autouse.add(name)


class GroupCollector:
    def __init__(
        self, program: PythonProgram, graph: DigestGraph, marks: PytestMarks, spaces: Namespaces
    ) -> None:
        self._program = program
        self._graph = graph
        self._marks = marks
        self._spaces = spaces
        self.skips = Skips(program, graph, marks)
        self._implicit = ImplicitDependencies(program, marks)
        self._unmentioned = program.tracker.query(self._unmentioned_in)
        self._has_header = program.tracker.query(self._is_header_nonempty, late=True)

    def of_module(self, path: str) -> CollectedGroup:
        layout = self._program.layout
        group = CollectedGroup(
            MarkTraits(requests=layout.settings().usefixtures), [], {}, set(), path
        )
        plugins, packages = self._plugins(path), self._above(path, INIT)
        for file in plugins:
            group.roots += self._implicit.hooks(file)
        for file in (*plugins, path):
            for name, (target, autouse) in self._spaces.fixtures(file, "").items():
                group.offer(name, (target.path, target.name, ""), autouse)
        for file in (*packages, path):
            group.roots += self._implicit.named(file, _MODULE_SETUP)
        group.roots += self._implicit.named(path, ("pytest_generate_tests",))
        for file in self._implicit.acting_files([*plugins, *packages, path]):
            group.roots += self._implicit.statements(file)
            group.skips += self.skips.at_import(file)
        self._add_header(group, path, "")
        return group

    def files(self, path: str) -> list[str]:
        """The files that pytest itself imports for a test file."""
        return [*self._plugins(path), *self._above(path, INIT), path]

    def acting_files(self, path: str) -> list[str]:
        """The files whose top-level statements are in the versions of a file's tests."""
        return self._implicit.acting_files(self.files(path))

    def _plugins(self, path: str) -> list[str]:
        conftests = self._above(path, "conftest.py")
        return [*self._implicit.plugins([*conftests, path]), *conftests]

    def _above(self, path: str, name: str) -> list[str]:
        """The suite's files of this name in the folders above a path, the outermost first."""
        files = filter(self._program.layout.exists, (join(at, name) for at in folders_above(path)))
        return [file for file in files if file not in self._code][::-1]

    def of_functions(self, module: CollectedGroup, path: str) -> CollectedGroup:
        group = module.copy()
        group.roots += self._implicit.named(path, _FUNCTION_SETUP)
        return group

    def of_class(self, around: CollectedGroup, cls: Referent) -> CollectedGroup:
        group = around.copy()
        kin = group.lineage = self._program.names.kin(cls.path, cls.name)
        classes = [each for each in kin if is_class(each) and each.path not in self._code]
        for each in reversed(classes):
            self._add_header(group, each.path, each.name)
        members = self._spaces.inherited(tuple(classes))
        hooks = self._framework_hooks(classes)
        for name, target in members.items():
            if name in _CLASS_SETUP or name in hooks or (is_special(name) and name != "__test__"):
                group.roots.append((name, seen_from(cls, target)))
        for each in reversed(classes):
            for name, (target, autouse) in self._spaces.fixtures(each.path, each.name).items():
                group.offer(name, seen_from(cls, target), autouse)
        return group

    @property
    def _code(self) -> dict[str, None]:
        return self._program.layout.code

    def _add_header(self, group: CollectedGroup, path: str, name: str) -> None:
        group.traits = self._marks.traits(path, name).join(group.traits)
        group.skips += self.skips.marked(path, name)
        if self._has_header(path, name):
            group.roots.append(("in", (path, name, HEADER)))

    def _is_header_nonempty(self, path: str, name: str) -> bool:
        return bool(self._graph.vertex((path, name, HEADER)).text)

    def _framework_hooks(self, classes: list[Referent]) -> set[str]:
        """A framework's base reads members that no test does, such as Django's `fixtures`."""
        bases = [base for each in classes for base in self._program.names.bases(*each[1:3])]
        if not any(is_framework(base) and base.name not in _PLAIN_BASES for base in bases):
            return set()
        return {name for each in classes for name in self._unmentioned(each.path, each.name)}

    def _unmentioned_in(self, path: str, name: str) -> list[str]:
        tests = ("test", "<", *self._program.layout.settings().python_functions)
        definitions = self._program.files.facts(path).definitions
        unmentioned = []
        for member in definitions[name].members:
            full = f"{name}.{member}"
            is_used = matches(member, tests) or member == "__test__" or definitions[full].mentioned
            if not is_used and not self._spaces.fixture(path, full):
                unmentioned.append(member)
        return unmentioned

    def roots(self, group: CollectedGroup, own: MarkTraits) -> list[Root]:
        """All that a test with these requests rests on, without naming it in its body."""
        if own not in group.closures:
            traits = own.join(group.traits)
            requests = {*group.autouse, *traits.requests}
            group.closures[own] = group.roots + list(self._closure(group, requests, traits.given))
        return group.closures[own]

    def requested(self, group: CollectedGroup, own: MarkTraits) -> list[Root]:
        """The same, less the fixtures that are there only because one is autouse."""
        traits = own.join(group.traits)
        return group.roots + list(self._closure(group, set(traits.requests), traits.given))

    def _closure(
        self, group: CollectedGroup, requests: set[str], given: Iterable[str]
    ) -> Iterator[Root]:
        pending, seen = sorted(requests), set(given)
        for _, node in group.roots:
            pending += self.lookups(node)
        for name in pending:
            if name not in seen:
                seen.add(name)
                for node in self._attribute(group, name):
                    yield name, node
                    pending += self.lookups(node)
                for depth, node in enumerate(group.fixtures.get(name, ())):
                    yield f"{'' if name in group.autouse else name} {depth}", node
                    further = [*self._marks.traits(*node[:2]).requests, *self.lookups(node)]
                    pending += further
                    if name not in further:  # it overrides the next without building on it
                        break

    def _attribute(self, group: CollectedGroup, request: str) -> list[Node]:
        """What a fixture or a hook reads off the test, as `request.module.LIMIT`."""
        owner, _, name = request.partition(".")
        if name and owner == "module":
            return [node for _, node in self._implicit.named(group.path, (name,))]
        member = name and self._program.names.member(group.lineage, name)
        return [seen_from(group.lineage[0], member)] if member else []

    def lookups(self, node: Node) -> list[str]:
        return sorted(name for kind, name in self._graph.summary(*node).notes if kind == "fixture")
