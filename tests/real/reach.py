"""Which items reach a definition by name, judged without the scanner.

This follows only what is beyond doubt: plain names in one file, `self.name` in one class,
`from module import name`, and a fixture named as a parameter. So it gives a lower bound.
"""

import ast
from dataclasses import dataclass
from functools import cached_property
from importlib.util import resolve_name

from tests.real.rewrites import FUNCTIONS


@dataclass(eq=False)
class Definition:
    path: str
    owner: str
    name: str
    node: ast.stmt

    @cached_property
    def reads(self):
        """Global names, and `self.name`, outside the marks that versions leave out."""
        marks = [each for each in getattr(self.node, "decorator_list", ()) if is_skip(each)]
        ignored = {id(node) for mark in marks for node in ast.walk(mark)}
        roots = self.node.bases if isinstance(self.node, ast.ClassDef) else [self.node]
        nodes = [node for root in roots for node in ast.walk(root) if id(node) not in ignored]
        names = [node for node in nodes if isinstance(node, ast.Name)]
        local = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
        local.update(getattr(node, key, None) for node in nodes for key in ("arg", "name"))
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        members = {f"{getattr(node.value, 'id', '')}.{node.attr}" for node in attributes}
        one_self = sum(isinstance(node, ast.arg) and node.arg == "self" for node in nodes) == 1
        return {node.id for node in names} - local | (members if one_self else set())

    @cached_property
    def decorators(self):
        return " ".join(map(ast.unparse, getattr(self.node, "decorator_list", ())))

    @property
    def is_fixture(self):
        return "pytest.fixture" in self.decorators and "name=" not in self.decorators

    def asks_for(self, name):
        asks = isinstance(self.node, FUNCTIONS) and name in [a.arg for a in self.node.args.args]
        return asks and name not in self.decorators


def is_skip(decorator):
    return any(word in ast.unparse(decorator).partition("(")[0] for word in ("skip", "xfail"))


def definitions_in(path, body, owner=""):
    for node in body:
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.Assign([ast.Name(name)]):
                yield Definition(path, owner, name, node)
            case ast.ClassDef(name) if not owner:
                yield Definition(path, owner, name, node)
                yield from definitions_in(path, node.body, name)


def module_of(path):
    return path.removeprefix("src/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")


class Reach:
    def __init__(self, project):
        self.project = project
        conftests = [path for path in project.files if path.endswith("conftest.py")]
        paths = [*project.code_files, *project.test_files, *conftests]
        trees = {path: ast.parse(project.files[path]) for path in paths}
        self.code = set(project.code_files)
        self.definitions = {path: list(definitions_in(path, trees[path].body)) for path in paths}
        self.importers = {}
        for path in project.code_files:
            package = module_of(path.rpartition("/")[0])
            for node in ast.walk(trees[path]) if "__init__" in path else trees[path].body:
                if isinstance(node, ast.ImportFrom):
                    module = resolve_name("." * node.level + (node.module or ""), package)
                    for alias in node.names:
                        users = self.importers.setdefault((module, alias.name), [])
                        users.append((path, alias.asname or alias.name))

    def item(self, definition):
        """Only whether an id is an item is taken from the scanner."""
        names = filter(None, (definition.owner, definition.name))
        if definition.path in self.code:
            id = ".".join((module_of(definition.path), *names))
        else:
            id = "::".join((definition.path, *names))
        return id if id in self.project.versions else None

    def items_reaching(self, edited):
        reached = [edited]
        for definition in reached:
            if not self._is_boundary(definition):
                reached += [user for user in self._users(definition) if user not in reached]
        return set(filter(None, map(self.item, reached)))

    def _is_boundary(self, definition):
        """A function or a class that may be a code item, which its users name and don't cover."""
        namesakes = [
            each.node
            for each in self.definitions[definition.path]
            if (each.owner, each.name) == (definition.owner, definition.name)
        ]
        if definition.path not in self.code or all(isinstance(n, ast.Assign) for n in namesakes):
            return False
        module = module_of(definition.path)
        exported = any(
            path.endswith("__init__.py")
            for path, _ in self.importers.get((module, definition.owner or definition.name), ())
        )
        return self.item(definition) or (exported and not definition.name.startswith("_"))

    def _users(self, used):
        neighbours = self.definitions[used.path]
        if used.owner:
            siblings = [each for each in neighbours if each.owner == used.owner]
            yield from (each for each in siblings if f"self.{used.name}" in each.reads)
            if used.path in self.code and not used.name.removeprefix("__").startswith("_"):
                covered = used.name.endswith("__") or isinstance(used.node, ast.Assign)
                yield from (each for each in neighbours if covered and each.name == used.owner)
        elif used.is_fixture:
            yield from self._askers(used)
        else:
            places = [
                (used.path, used.name),
                *self.importers.get((module_of(used.path), used.name), ()),
            ]
            for path, name in places:
                yield from (each for each in self.definitions[path] if name in each.reads)

    def _askers(self, fixture):
        folder = fixture.path.removesuffix("conftest.py")
        for path, definitions in self.definitions.items():
            rivals = [each for each in definitions if each.name == fixture.name]
            if path.startswith(folder) and rivals in ([], [fixture]):
                plain = {each.name for each in definitions if not each.decorators} | {""}
                askers = (each for each in definitions if each.owner in plain)
                yield from (each for each in askers if each.asks_for(fixture.name))
