"""What the tests of one module or class share: marks, set-up and the fixtures in reach."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from posixpath import join

from surfex.scan.python.draft import is_framework
from surfex.scan.python.facts import ASSIGNED, is_special
from surfex.scan.python.graph import Graph, Node
from surfex.scan.python.imports import Target
from surfex.scan.python.layout import INIT, folders_above
from surfex.scan.python.names import is_class
from surfex.scan.python.program import Program
from surfex.scan.python.settings import matches
from surfex.scan.python.suite.draft import HEADER, seen_from
from surfex.scan.python.suite.marks import TAGS, Marks, Traits, mark_name, texts, unreadable
from surfex.scan.python.suite.namespaces import Namespaces

_HOOKS = (
    *("pytest_generate_tests", "pytest_pyfunc_call", "pytest_runtest_makereport"),
    *("pytest_runtest_setup", "pytest_runtest_call", "pytest_runtest_teardown"),
)
_MODULE_SETUP = ("setup_module", "teardown_module", "setUpModule", "tearDownModule")
_FUNCTION_SETUP = ("setup_function", "teardown_function")
_CLASS_SETUP = (
    *("setup_method", "teardown_method", "setup_class", "teardown_class"),
    *("setUp", "tearDown", "setUpClass", "tearDownClass", "asyncSetUp", "asyncTearDown"),
    *("setUpTestData", "run", "pytest_generate_tests"),
)
_PLAIN_BASES = ("unittest.TestCase", "unittest.IsolatedAsyncioTestCase")

Root = tuple[str, Node]  # a definition that a test rests on without naming it, and in what way


@dataclass
class Group:
    traits: Traits
    roots: list[Root]
    fixtures: dict[str, list[Node]]  # the innermost first
    autouse: set[str]
    closures: dict[Traits, list[Root]] = field(default_factory=dict)

    def copy(self) -> "Group":
        return Group(self.traits, list(self.roots), dict(self.fixtures), set(self.autouse))

    def offer(self, name: str, node: Node, autouse: bool) -> None:
        self.fixtures[name] = [node, *self.fixtures.get(name, ())]
        if autouse:
            self.autouse.add(name)


class Groups:
    def __init__(self, program: Program, graph: Graph, marks: Marks, spaces: Namespaces) -> None:
        self._program = program
        self._graph = graph
        self._marks = marks
        self._spaces = spaces
        self._defined = program.memory.question(self._defined_in)
        self._patches = program.memory.question(self._patches_in)
        self._unmentioned = program.memory.question(self._unmentioned_in)
        self._has_header = program.memory.question(self._says_anything, late=True)

    def of_module(self, path: str) -> Group:
        layout = self._program.layout
        group = Group(Traits(requests=layout.settings().usefixtures), [], {}, set())
        folders = list(folders_above(path))[::-1]
        conftests = list(filter(layout.exists, (join(each, "conftest.py") for each in folders)))
        for file in (*self._plugins([*conftests, path]), *conftests, path):
            group.roots += self._setup(file, _HOOKS) + self._patches(file)
            for name, (target, autouse) in self._spaces.fixtures(file, "").items():
                group.offer(name, (target.path, target.name, ""), autouse)
        packages = (join(each, INIT) for each in folders)
        for file in (*(p for p in packages if p not in layout.code and layout.exists(p)), path):
            group.roots += self._setup(file, _MODULE_SETUP)
        self._add_header(group, path, "")
        return group

    def of_functions(self, module: Group, path: str) -> Group:
        group = module.copy()
        group.roots += self._setup(path, _FUNCTION_SETUP)
        return group

    def of_class(self, around: Group, cls: Target) -> Group:
        group = around.copy()
        kin = self._program.names.kin(cls.path, cls.name)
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

    def _add_header(self, group: Group, path: str, name: str) -> None:
        group.traits = self._marks.traits(path, name).join(group.traits)
        if self._has_header(path, name):
            group.roots.append(("in", (path, name, HEADER)))

    def _says_anything(self, path: str, name: str) -> bool:
        return bool(self._graph.vertex((path, name, HEADER)).text)

    def _framework_hooks(self, classes: list[Target]) -> set[str]:
        """A framework's base reads members that no test does, such as Django's `fixtures`."""
        bases = [base for each in classes for base in self._program.names.bases(*each[1:3])]
        if not any(is_framework(base) and base.name not in _PLAIN_BASES for base in bases):
            return set()
        return {name for each in classes for name in self._unmentioned(each.path, each.name)}

    def _unmentioned_in(self, path: str, name: str) -> list[str]:
        tests = ("test", "<", *self._program.layout.settings().python_functions)
        definitions = self._program.files.facts(path).definitions
        return [
            member
            for member in definitions[name].members
            if not matches(member, tests)
            and not definitions[f"{name}.{member}"].mentioned
            and not self._spaces.fixture(path, f"{name}.{member}")
            and member != "__test__"
        ]

    def _setup(self, path: str, names: tuple[str, ...]) -> list[Root]:
        return [(name, (*found[1:3], "")) for name, found in self._defined(path, *names).items()]

    def _defined_in(self, path: str, *names: str) -> dict[str, Target]:
        found = {name: self._program.names.direct(path, name)[0] for name in names}
        return {name: each for name, each in found.items() if each.role in ("function", "constant")}

    def _patches_in(self, path: str) -> list[Root]:
        """The top-level statements that assign into what is imported, as `wren.MAX = 1` does."""
        patches = []
        for name in self._program.names.statements(path):
            statement = self._program.files.definition(path, name)
            for ref, how in statement.body.refs.items():
                target = self._program.names.resolve(path, ref)[0]
                if mark_name(target.name) in TAGS:
                    raise unreadable(path, statement.spans[0][0], target.name)
                if how & ASSIGNED and target.role == "outside":
                    patches.append(("patch", (path, name, "")))
        return patches

    def _plugins(self, files: list[str]) -> list[str]:
        """The files that `pytest_plugins` names, if they are not code."""
        found = list(files)
        for file in found:
            for _, (path, name, _) in self._setup(file, ("pytest_plugins",)):
                for module in texts(self._marks.constant(path, name)):
                    kind, plugin = self._program.layout.find(file, module)
                    if kind == "file" and plugin not in found:
                        found.append(plugin)
        return found[len(files) :]

    def roots(self, group: Group, own: Traits) -> list[Root]:
        """All that a test with these requests rests on, without naming it in its body."""
        if own not in group.closures:
            traits = own.join(group.traits)
            requests = {*group.autouse, *traits.requests}
            group.closures[own] = group.roots + list(self._closure(group, requests, traits.given))
        return group.closures[own]

    def _closure(self, group: Group, requests: set[str], given: Iterable[str]) -> Iterator[Root]:
        pending, seen = sorted(requests), set(given)
        for _, node in group.roots:
            pending += self.lookups(node)
        for name in pending:
            if name not in seen:
                seen.add(name)
                for depth, node in enumerate(group.fixtures.get(name, ())):
                    yield f"{'' if name in group.autouse else name} {depth}", node
                    further = [*self._marks.traits(*node[:2]).requests, *self.lookups(node)]
                    pending += further
                    if name not in further:  # it overrides the next without building on it
                        break

    def lookups(self, node: Node) -> list[str]:
        return sorted(name for kind, name in self._graph.summary(*node).notes if kind == "fixture")
