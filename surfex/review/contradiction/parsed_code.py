"""A unit's Python, parsed and never run: its nodes, and the definitions that its names refer to."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache, partial
from itertools import islice, pairwise
from pathlib import Path
from posixpath import dirname, join
from textwrap import shorten
from typing import NamedTuple

from surfex.model.errors import SurfexError
from surfex.model.items import Location
from surfex.review.inputs import SourceExcerpt
from surfex.review.sources import is_python, read_source
from surfex.runs.trials.scratch import import_root
from surfex.runs.trials.syntax import (
    DefinitionNode,
    Function,
    Trail,
    assignments,
    overlaps,
    owners,
    parse,
    walk,
)
from surfex.scan.python.layout import INIT, dotted_name, relative_stem, submodule

_HOPS = 2  # how far calls and constants are followed from the unit's own lines


class NodeInFile(NamedTuple):
    """A syntax node, with the nodes around it and the path of its file."""

    node: ast.AST
    trail: Trail
    path: str

    @property
    def location(self) -> Location:
        line = getattr(self.node, "lineno", 1)
        return Location(self.path, line, line)

    @property
    def source(self) -> str:
        return shorten(ast.unparse(self.node), 60)

    @property
    def owners(self) -> tuple[str, ...]:
        return owners((*self.trail, self.node))

    @property
    def function(self) -> Function | None:
        return next((each for each in reversed(self.trail) if isinstance(each, Function)), None)

    @property
    def statement(self) -> ast.stmt:
        """The innermost statement around the node."""
        return next(each for each in reversed(self.trail) if isinstance(each, ast.stmt))

    def at(self, child: ast.AST) -> "NodeInFile":
        return NodeInFile(child, (*self.trail, self.node), self.path)

    def inside(self, enter: Callable[[ast.AST], bool] = bool) -> Iterator["NodeInFile"]:
        return (
            NodeInFile(node, trail, self.path) for node, trail in walk(self.node, self.trail, enter)
        )


class ParsedCode:
    def __init__(self, root: Path, excerpts: Sequence[SourceExcerpt]) -> None:
        self._root = root
        self._excerpts = {each.path: each for each in excerpts if is_python(each.path)}
        self._modules = {
            path: NodeInFile(parse(path, each.text), (), path)
            for path, each in self._excerpts.items()
        }
        self._imported = cache(self._import)
        self._import_root = cache(lambda path: "/".join(import_root(root, path).parts))

    def module_name(self, path: str) -> str:
        return dotted_name(path, self._import_root(path))

    @cached_property
    def own(self) -> list[NodeInFile]:
        """The nodes on the unit's lines."""
        own = []
        for path, excerpt in self._excerpts.items():
            for site in self._modules[path].inside(partial(overlaps, lines=excerpt.lines)):
                if getattr(site.node, "lineno", 0) in excerpt.lines:
                    own.append(site)
        return own

    @cached_property
    def reached(self) -> list[NodeInFile]:
        return self.reach(self.own)

    def reach(self, start: list[NodeInFile]) -> list[NodeInFile]:
        """These nodes, and those of the definitions that they use, to a depth of `_HOPS`."""
        found, frontier = {site.node: site for site in start}, start
        for _ in range(_HOPS):
            targets = {target.node: target for target in map(self.definition, frontier) if target}
            frontier = []
            for node, target in targets.items():
                # Naming a module does not use all that is in it.
                if node not in found and not isinstance(node, ast.Module):
                    frontier += _used_nodes(target)
            found |= {site.node: site for site in frontier}
        return list(found.values())

    def definition(self, site: NodeInFile) -> NodeInFile | None:
        """The one assignment, function, class or module that a name or an attribute refers to."""
        match site.node:
            case ast.Attribute(value=ast.Name(id="self" | "cls"), attr=name):
                classes = [at for at, each in enumerate(site.trail) if type(each) is ast.ClassDef]
                return self._member(_ancestor(site, classes[-1]), name) if classes else None
            case ast.Attribute(value=value, attr=name):
                holder = self.definition(site.at(value))
                return holder and self._member(holder, name)
            case ast.Name(id=name, ctx=ast.Load()):
                scopes = (_ancestor(site, at) for at in reversed(range(len(site.trail))))
                visible = (scope for scope in scopes if _is_visible(scope, site))
                scope = next((each for each in visible if name in _bindings(each)), None)
                return scope and self._member(scope, name)
        return None

    def _member(self, scope: NodeInFile, name: str, hops: int = 5) -> NodeInFile | None:
        """What a name means in a scope. Imports are followed `hops` times, as they may loop."""
        if not hops or not isinstance(scope.node, DefinitionNode | ast.Module):
            return None
        match _bindings(scope).get(name):
            case [
                NodeInFile(node=ast.alias(name=imported), trail=[*_, ast.ImportFrom() as source])
            ]:
                package = "." * source.level + (source.module or "")
                if module := self._imported(scope.path, submodule(package, imported)):
                    return module
                module = self._imported(scope.path, package)
                return module and self._member(module, imported, hops - 1)
            case [NodeInFile(node=ast.alias(name=imported))]:
                return self._imported(scope.path, imported)
            case [only] if assignments(only.node) or isinstance(only.node, DefinitionNode):
                return only
        return None

    def _import(self, importer: str, module: str) -> NodeInFile | None:
        if module.startswith("." * (importer.count("/") + 2)):
            return None  # it is above the project's root
        if module.startswith("."):
            stem = relative_stem(dirname(importer), module)
        else:
            stem = join(self._import_root(importer), module.replace(".", "/"))
        for path in (join(stem, INIT), f"{stem}.py"):
            if path not in self._modules:
                with suppress(SurfexError):  # a library's module is not in the project
                    self._modules[path] = NodeInFile(
                        parse(path, read_source(self._root, path)), (), path
                    )
            if path in self._modules:
                return self._modules[path]
        return None


def _used_nodes(definition: NodeInFile) -> Iterator[NodeInFile]:
    """All of a function or a constant. Of a class only the fields, as its methods may go unused."""
    if not isinstance(definition.node, ast.ClassDef):
        return definition.inside()
    sites = definition.inside(lambda node: not isinstance(node, Function))
    return (site for site in sites if not isinstance(site.node, Function))


def _ancestor(site: NodeInFile, depth: int) -> NodeInFile:
    return NodeInFile(site.trail[depth], site.trail[:depth], site.path)


def _is_visible(scope: NodeInFile, user: NodeInFile) -> bool:
    """Whether code can see a scope's names.

    A function's defaults cannot see its locals, and a method's body cannot see its class's names.
    """
    inner = (*user.trail, user.node)[len(scope.trail) + 1 :]
    if isinstance(scope.node, ast.ClassDef):
        return not any(isinstance(a, Function) and b in a.body for a, b in pairwise(inner))
    if isinstance(scope.node, Function):
        return inner[0] in scope.node.body
    return isinstance(scope.node, ast.Module)


@lru_cache(1024)
def _bindings(scope: NodeInFile) -> dict[str, list[NodeInFile]]:
    """Each place where a scope binds a name. One that is bound twice has no known value."""
    found: dict[str, list[NodeInFile]] = {}
    sites = scope.inside(lambda node: node is scope.node or not isinstance(node, DefinitionNode))
    for site in islice(sites, 1, None):
        match site.node:
            case ast.Name(id=name, ctx=ast.Store()):
                statement = _ancestor(site, site.trail.index(site.statement))
                is_whole = name in dict(assignments(statement.node))
                found.setdefault(name, []).append(statement if is_whole else site)
            case ast.alias(name=name, asname=alias):
                found.setdefault(alias or name, []).append(site)
            case ast.arg(arg=name) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                found.setdefault(name, []).append(site)
            case ast.AsyncFunctionDef(name=name):
                found.setdefault(name, []).append(site)
    return found
