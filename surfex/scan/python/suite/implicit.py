"""What acts on a test that never names it: plugins, hooks, and what files do when imported."""

from itertools import pairwise

from surfex.scan.linking.graph import Node
from surfex.scan.python.facts import last
from surfex.scan.python.imports import Referent
from surfex.scan.python.program import PythonProgram
from surfex.scan.python.suite.marks import TAGS, PytestMarks, mark_name, texts, unreadable

Root = tuple[str, Node]  # a definition that a test rests on without naming it, and in what way

# Any other hook can change what a test does, which of its rows run, or what comes of it.
_IDLE_HOOKS = (
    *("pytest_report_", "pytest_terminal_summary", "pytest_runtest_log", "pytest_html_"),
    *("pytest_assertrepr_compare", "pytest_make_parametrize_id", "pytest_ignore_collect"),
    *("pytest_sessionfinish", "pytest_unconfigure", "pytest_plugins"),
)
_IDLE_CALLS = (
    *("print.", "logging.", "sys.path."),
    *("pytest.skip.", "pytest.importorskip.", "pytest.register_assert_rewrite."),
)
_TABLE_METHODS = (
    *("", "append", "extend", "insert", "add", "update", "setdefault"),
    *("pop", "remove", "discard", "sort", "reverse"),
)


class ImplicitDependencies:
    def __init__(self, program: PythonProgram, marks: PytestMarks) -> None:
        self._program = program
        self._names = program.names
        self._marks = marks
        self._defined = program.tracker.query(self._defined_in)
        self.statements = program.tracker.query(self._statements_in)
        self.hooks = program.tracker.query(self._hooks_in)

    def named(self, path: str, names: tuple[str, ...]) -> list[Root]:
        """Those of these names that a module defines or imports from the suite."""
        return [(name, (*found[1:3], "")) for name, found in self._defined(path, *names).items()]

    def _defined_in(self, path: str, *names: str) -> dict[str, Referent]:
        found = {name: self._names.direct(path, name)[0] for name in names}
        return {name: each for name, each in found.items() if each.role in ("function", "constant")}

    def _hooks_in(self, path: str) -> list[Root]:
        names = {*self._names.members(path, ""), *self._names.star_names(path)}
        hooks = (n for n in names if n.startswith("pytest_") and not is_idle_hook(n))
        return self.named(path, tuple(sorted(hooks)))

    def plugins(self, files: list[str]) -> list[str]:
        """The files that `-p` and `pytest_plugins` name, if they are not code."""
        options = pairwise(self._program.layout.settings().addopts)
        found = self._files_of(files[-1], [name for flag, name in options if flag == "-p"])
        pending = [*found, *files]
        for file in pending:
            for _, (path, name, _) in self.named(file, ("pytest_plugins",)):
                for plugin in self._files_of(file, list(texts(self._marks.constant(path, name)))):
                    if plugin not in pending:
                        pending.append(plugin)
                        found.append(plugin)
        return found

    def _files_of(self, importer: str, modules: list[str]) -> list[str]:
        places = (self._program.layout.find(importer, module) for module in modules)
        return [place.name for place in places if place.kind == "file"]

    def acting_files(self, files: list[str]) -> list[str]:
        return self._names.loaded(files, _is_test_support)

    def _statements_in(self, path: str) -> list[Root]:
        """What importing a file does, as `wren.MAX = 1` or `mock.patch(...).start()`."""
        acting = [name for name in self._names.statements(path) if self._acts(path, name)]
        return [(f"statement {order}", (path, name, "")) for order, name in enumerate(acting)]

    def _acts(self, path: str, name: str) -> bool:
        statement = self._program.files.definition(path, name)
        for ref in statement.body.refs:
            if mark_name(mark := self._names.resolve(path, ref)[0].name) in TAGS:
                raise unreadable(path, statement.spans[0][0], mark)
        changed = (self._names.resolve(path, ref)[0] for ref in statement.body.effects)
        return not all(is_contained(path, target) for target in changed)


def is_idle_hook(name: str) -> bool:
    return name.startswith(_IDLE_HOOKS)


def _is_test_support(path: str) -> bool:
    """Whether its path has "test". Other files outside `code` are taken for the product."""
    return "/test" in f"/{path}" or "_test" in path


def is_contained(path: str, changed: Referent) -> bool:
    """Whether an effect reaches no test, or only those that read the table it fills."""
    if changed.role == "outside":
        return f"{changed.name}.".startswith(_IDLE_CALLS)
    is_data = changed.role in ("constant", "variable") and last(changed.rest) in _TABLE_METHODS
    return is_data and changed.path == path
