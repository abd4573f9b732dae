"""Deciding what each name in a definition is: a local to number, or a reference to resolve."""

import ast
from collections.abc import Iterable, Iterator
from typing import Any

from surfex.scan.digest import digest
from surfex.scan.python.facts import REQUEST_OWNERS, Fragment, is_distinctive

# In place of a token's position, for a use that fills no gap.
EFFECT = -1
HINT = -2
HELD = -3

_OF_A_REQUEST = tuple(f".{owner}." for owner in REQUEST_OWNERS)

NameUse = tuple[int, str, str, int]  # position, name, ".attributes", how it is used


class FragmentBuilder:
    """The tokens of a fragment, and the references met so far."""

    def __init__(self) -> None:
        self.tokens: list[str] = []
        self._gaps: dict[str, str] = {}
        self._refs: dict[str, int] = {}
        self._hints: dict[str, int] = {}
        self._effects: set[str] = set()
        self.held: set[str] = set()

    def gap(self) -> int:
        self.tokens.append("")
        return len(self.tokens) - 1

    def refer(self, position: int, ref: str, how: int = 0) -> None:
        if position >= 0:
            if ref in self._refs:
                self._refs[ref] |= how
            else:
                self._gaps[ref] = f"${len(self._refs)}"
                self._refs[ref] = how
            self.tokens[position] = self._gaps[ref]
        elif position == HINT:
            self._hints[ref] = self._hints.get(ref, 0) | how
        else:
            (self.held if position == HELD else self._effects).add(ref)

    def hint_at(self, attributes: str, how: int) -> None:
        """Note the attributes taken from an object of unknown class."""
        if attributes.startswith(_OF_A_REQUEST):
            self.refer(HINT, f">{attributes[1:]}", how)
        for attribute in attributes.split("."):
            if is_distinctive(attribute):
                self.refer(HINT, f">{attribute}", how)

    def fragment(self) -> Fragment:
        hints = dict(sorted(self._hints.items())) if self._hints else self._hints
        return Fragment(digest(*self.tokens), self._refs, hints, tuple(sorted(self._effects)))


def imported_names(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with the reference it stands for."""
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            yield alias.asname or alias.name, f"{'.' * node.level}{node.module or ''}:{alias.name}"
        elif alias.asname:
            yield alias.asname, f"{alias.name}:"
        else:
            package = alias.name.partition(".")[0]
            yield package, f"{package}:"


def submodules_of(node: ast.Import | ast.ImportFrom) -> list[str]:
    """What an import runs beyond the package that it binds."""
    return [alias.name for alias in node.names if "." in alias.name and not alias.asname]


class ModuleScope:
    """A module's scope, where every name is a reference. Uses wait until their scope closes."""

    def __init__(self, sheet: FragmentBuilder, parent: "ModuleScope | None" = None) -> None:
        self.sheet = sheet
        self.parent: Any = parent  # None only for the module, which is never left
        self.depth: int = parent.depth + 1 if parent else 0
        self.uses: list[NameUse] = []
        self.bound: set[str] = set()
        self.outer: set[str] = set()  # declared `global` or `nonlocal`
        self.imports: dict[str, set[str]] = {}
        self.classes: dict[str, str] = {}  # of the names that are obviously instances

    def bind(self, name: str) -> None:
        self.bound.add(name)
        self.sheet.tokens.append(name)

    def note_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for name, ref in imported_names(node):
            self.imports.setdefault(name, set()).add(ref)
        self.imports.update({module: {f"{module}:"} for module in submodules_of(node)})

    def note_class(self, name: str, cls: str) -> None:
        self.classes[name] = cls if self.classes.get(name, cls) == cls else ""

    def close(self) -> None:
        for position, name, attributes, how in self.uses:
            self.sheet.refer(position, name + attributes, how)
        self._keep_imports(self.imports)

    def _keep_imports(self, names: Iterable[str]) -> None:
        if names:
            for ref in sorted(ref for name in names for ref in self.imports[name]):
                self.sheet.refer(self.sheet.gap(), ref)


class ClassScope(ModuleScope):
    """A class body, whose names are attributes and are hidden from the functions in it."""

    def close(self) -> None:
        self.parent.uses += self.uses
        self._keep_imports(self.imports)


class FunctionScope(ModuleScope):
    """A function's scope, where locals are numbered in the order they are met."""

    receiver = ""  # a method's `self` or `cls`

    def bind(self, name: str) -> None:
        self.bound.add(name)
        self.uses.append((self.sheet.gap(), name, "", 0))

    def close(self) -> None:
        around = self.parent
        while isinstance(around, ClassScope):
            around = around.parent
        own, unused = self.bound, set(self.imports)
        if self.imports or self.outer:
            around.uses += [(EFFECT, name, "", 0) for name in own & self.outer]
            own = own.union(name for name in unused if len(self.imports[name]) > 1) - self.outer
        numbers: dict[str, str] = {}
        tokens, reads_by_name = self.sheet.tokens, False
        for use in self.uses:
            position, name, attributes, how = use
            if name not in own:
                if name in self.imports:
                    unused.discard(name)
                    self._imported(use)
                else:
                    around.uses.append(use)
                    reads_by_name = reads_by_name or name in ("locals", "eval")
            elif position == HELD:
                cls = self.classes.get(name)
                if cls and attributes[0] == ">" and cls.partition(".")[0] not in own:
                    self.uses.append(use_of(HELD, cls, attributes))
            elif attributes and name == self.receiver and position != HINT:
                self.sheet.refer(position, f"@{attributes[1:]}", how)
            elif position >= 0:
                if name not in numbers:
                    numbers[name] = f"{self.depth}/{len(numbers)}"
                tokens[position] = numbers[name] + attributes
                if attributes:
                    self._member(name, attributes, how)
            elif position == HINT:
                self.sheet.hint_at(attributes.partition(">")[2], how)
        if reads_by_name:
            tokens += numbers
        self._keep_imports(unused)

    def _imported(self, use: NameUse) -> None:
        position, name, attributes, how = use
        (ref,) = self.imports[name]
        self.sheet.refer(position, (ref + attributes).replace(":.", ":"), how)

    def _member(self, name: str, attributes: str, how: int) -> None:
        if cls := self.classes.get(name):
            self.uses.append(instance_use(cls, attributes, how))
        else:
            self.sheet.hint_at(attributes, how)


class ComprehensionScope(FunctionScope):
    """Like a function's, except that `:=` binds outside it."""


def instance_use(cls: str, attributes: str, how: int) -> NameUse:
    return use_of(HINT, cls, f">{attributes[1:]}", how)


def use_of(position: int, name: str, suffix: str = "", how: int = 0) -> NameUse:
    head, dot, rest = name.partition(".")
    return position, head, dot + rest + suffix, how
