"""Our own serialisation of the tree, the same on every Python and under every formatter.

Logs hold digests of these tokens, so any change to them needs a new `digest.SCHEME`.
A node is its type, then the name of each field that is not empty, then its children. That
keeps a field which a later Python adds out of every program that does not use it.
"""

import ast
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from surfex.scan.digest import digest
from surfex.scan.python.facts import ASSIGNED, BY_KEYWORD, CALLED, Fragment
from surfex.scan.python.syntax import idioms
from surfex.scan.python.syntax.scopes import (
    EFFECT,
    HELD,
    ClassScope,
    ComprehensionScope,
    FragmentBuilder,
    FunctionScope,
    ModuleScope,
    imported_names,
    instance_use,
    use_of,
)
from surfex.scan.python.syntax.values import (
    class_in,
    dotted,
    origins,
    root_name,
    split_chain,
    text_of,
    unquoted,
)

Function = ast.FunctionDef | ast.AsyncFunctionDef
Children = Sequence[Any]

_LAYOUT_FIELDS = {"ctx", "type_comment", "simple", "str"}
_BLOCKS = {"body", "orelse", "finalbody"}
_GET_A_FIXTURE = {"getfixturevalue", "lazy_fixture", "lf", "fixture_ref"}
_TAKE_A_DOTTED_NAME = {"patch", "setattr", "delattr", "import_module", "importorskip"}
_CAPTURES = {ast.ExceptHandler: "name", ast.MatchAs: "name", ast.MatchStar: "name"} | {
    ast.MatchMapping: "rest"
}


@cache
def _fields(kind: type[ast.AST]) -> tuple[str, ...]:
    return tuple(sorted(set(kind._fields) - _LAYOUT_FIELDS - {_CAPTURES.get(kind)}))


class ShapeWriter:
    """Writes one fragment. Only nested scopes recurse, so long expressions cannot overflow."""

    def __init__(self, qualify: Callable[[str], str] | None = None) -> None:
        self.sheet = FragmentBuilder()
        self.emit = self.sheet.tokens.append
        self.scope = self.module = ModuleScope(self.sheet)
        self.marks: list[tuple[int, ast.expr]] = []  # taken off `pytest.param` rows
        self.lookups: list[ast.expr] = []  # the arguments of `getfixturevalue`
        self.named_in_text: list[str] = []
        self._qualify = qualify  # in a class body, turns a sibling's name into a global one
        self._keywords: set[str | None] = set()
        self._inner_parameters: list[str] = []
        self.stores = False
        self._blocks = 0
        self._import_places: list[str] = []

    def detail(self) -> str:
        """What the tokens leave out: where imports stand, and inner functions' parameter names."""
        details = sorted(self._import_places) + self._inner_parameters
        return digest(*details) if details else ""

    def finish(self) -> Fragment:
        self.sheet.tokens += [
            f"{number}={name}"
            for number, name in enumerate(self._inner_parameters)
            if name in self._keywords
        ]
        self.module.close()
        return self.sheet.fragment()

    def write(self, *nodes: ast.AST | str | None) -> None:
        """Write what is evaluated where the definition stands."""
        uses = self.scope.uses
        start = len(uses)
        self._walk(nodes)
        if self._qualify and self.scope is self.module:
            uses[start:] = [
                use_of(position, self._qualify(name), attributes, how)
                for position, name, attributes, how in uses[start:]
            ]

    def effect(self, node: ast.expr, qualify: Callable[[str], str] = str) -> None:
        self.stores = True
        if name := root_name(node):
            self.scope.uses.append(use_of(EFFECT, qualify(name)))

    def function(self, node: Function | ast.Lambda, receiver: str = "") -> None:
        """Write a signature and a body, without the function's name or decorators."""
        args = node.args
        groups = (args.posonlyargs, args.args, [args.vararg], args.kwonlyargs, [args.kwarg])
        parameters = [arg for group in groups for arg in group if arg]
        annotations = [unquoted(arg.annotation) for arg in parameters]
        counts = (len(args.posonlyargs), len(args.args), len(args.defaults), len(args.kwonlyargs))
        self.emit(f"{type(node).__name__}{counts}{'*' * bool(args.vararg)}{len(parameters)}")
        self.sheet.tokens += [arg.arg for arg in args.kwonlyargs]
        returns = unquoted(getattr(node, "returns", None))
        generics = getattr(node, "type_params", ())
        self.write(*args.defaults, *args.kw_defaults, *annotations, returns, *generics)
        scope = self.scope = FunctionScope(self.sheet, self.scope)
        scope.receiver = receiver
        for arg, annotation in zip(parameters, annotations, strict=True):
            scope.bind(arg.arg)
            if annotation:
                scope.note_class(arg.arg, class_in(annotation))
        self._finish_scope(node.body if isinstance(node.body, list) else [node.body])

    def _finish_scope(self, body: Children) -> None:
        body = self._block(body)
        self.emit(f"body{len(body)}")
        self._walk(body)
        self.scope.close()
        self.scope = self.scope.parent

    def _walk(self, nodes: Iterable[Any]) -> None:
        tokens, scope, stack = self.sheet.tokens, self.scope, list(nodes)
        emit = tokens.append
        while stack:
            node = stack.pop()
            kind = type(node)
            if kind is ast.Name:
                if type(node.ctx) is ast.Load:
                    scope.uses.append((len(tokens), node.id, "", 0))
                    emit("")
                else:
                    scope.bind(node.id)
            elif kind is ast.Constant:
                value = node.value
                emit(hex(value) if type(value) is int else ascii(value))
            else:
                stack += _WRITERS.get(kind, ShapeWriter._plain)(self, node)

    def _plain(self, node: ast.AST) -> Children:
        kind: Any = type(node)
        token = kind.__name__
        children: list[Any] = []
        for field in _fields(kind):
            if value := getattr(node, field):
                if type(value) is not list:
                    token += f" {field}"
                    children.append(value)
                elif value := self._block(value) if field in _BLOCKS else value:
                    token += f" {field}{len(value)}"
                    children += value
        self.emit(token)
        return children

    def _block(self, statements: Children) -> Children:
        """The statements that do something where they stand. The rest only shape the scope."""
        kept: list[Any] = []
        self._blocks += 1
        for node in statements:
            if type(node) is ast.Import or type(node) is ast.ImportFrom:
                self.scope.note_import(node)
                place = f"{self._blocks} {len(kept)}"
                self._import_places += [f"{place} {ref}" for _, ref in imported_names(node)]
            elif type(node) is ast.Global or type(node) is ast.Nonlocal:
                self.scope.outer.update(node.names)
                self.stores = True
            elif not idioms.is_filler(node):
                kept.append(node)
        return kept

    def _atom(self, value: object) -> Children:
        self.emit(ascii(value))
        return ()

    def _chain(self, node: ast.expr, how: int = 0) -> Children:
        base, attributes = split_chain(node)
        if type(base) is ast.Name:
            self.scope.uses.append((self.sheet.gap(), base.id, attributes, how))
            return ()
        maker = dotted(base.func) if type(base) is ast.Call else ""
        if maker == "super" and attributes:
            self.sheet.refer(self.sheet.gap(), f"^{attributes[1:]}", how)
        elif maker not in ("", "type") and attributes:
            self.scope.uses.append(instance_use(maker, attributes, how))
        else:
            self.sheet.hint_at(attributes, how)
        self.emit(f"Attribute{attributes}")
        return (base,)

    def _attribute(self, node: ast.Attribute) -> Children:
        if type(node.ctx) is ast.Load:
            return self._chain(node)
        self.effect(node)
        return self._chain(node, ASSIGNED)

    def _subscript(self, node: ast.Subscript) -> Children:
        if type(node.ctx) is not ast.Load:
            self.effect(node)
        self.emit("Subscript")
        return node.value, node.slice

    def _expression(self, node: ast.Expr) -> Children:
        if type(node.value) is ast.Call:
            self.effect(node.value)
        self.emit("Expr")
        return (node.value,)

    def _call(self, node: ast.Call) -> Children:
        func = node.func
        name = func.attr if type(func) is ast.Attribute else getattr(func, "id", "")
        if name in _GET_A_FIXTURE:
            self.lookups += node.args
        elif name in _TAKE_A_DOTTED_NAME and node.args:
            text = text_of(node.args[0]) or ""
            self.named_in_text += [text] if all(map(str.isidentifier, text.split("."))) else []
        elif name == "getattr" and (member := idioms.member_got(node)):
            self.scope.uses.append(use_of(self.sheet.gap(), member))
        elif name == "param" and dotted(func) in ("param", "pytest.param"):
            row, marks = idioms.without_marks(node)
            self.marks += [(len(self.sheet.tokens), mark) for mark in marks]
            if row is not node:
                return (row,)
        keywords = [keyword.arg for keyword in node.keywords]
        self._keywords.update(keywords)
        self.emit(f"Call{len(node.args)}{keywords if keywords else ''}")
        callee = self._chain(func, CALLED | BY_KEYWORD if keywords else CALLED)
        return [*callee, *node.args, *[keyword.value for keyword in node.keywords]]

    def _assignment(self, node: ast.Assign | ast.withitem) -> Children:
        if isinstance(node, ast.Assign):
            target, value = node.targets[0], node.value
        else:
            target, value = node.optional_vars or node.context_expr, node.context_expr
        if type(target) is ast.Name and type(value) is ast.Call:
            self.scope.note_class(target.id, dotted(value.func))
        elif type(target) is ast.Attribute:
            self._note_held(target, origins(value))
        return self._plain(node)

    def _note_held(self, target: ast.Attribute, names: list[str]) -> None:
        if dotted(target.value) == "self":
            self.scope.uses += [use_of(HELD, name, f">{target.attr}") for name in names if name]

    def _annotated(self, node: ast.AnnAssign) -> Children:
        annotation = unquoted(node.annotation)
        if isinstance(node.target, ast.Name):
            self.scope.note_class(node.target.id, class_in(annotation))
        elif isinstance(node.target, ast.Attribute):
            self._note_held(node.target, [class_in(annotation), *origins(node.value)])
        self.emit("AnnAssign")
        return node.target, annotation, node.value

    def _walrus(self, node: ast.NamedExpr) -> Children:
        scope = self.scope
        while isinstance(scope, ComprehensionScope):
            scope = scope.parent
        self.emit("NamedExpr")
        scope.bind(node.target.id)
        return (node.value,)

    def _capture(self, node: ast.AST) -> Children:
        children = self._plain(node)
        if name := getattr(node, _CAPTURES[type(node)]):
            self.emit("as")
            self.scope.bind(name)
        return children

    def _comprehension(self, node: Any) -> Children:
        first, *others = node.generators
        self.emit(f"{type(node).__name__}{len(others)} {len(first.ifs)} {first.is_async}")
        self._walk([first.iter])
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        self.scope = ComprehensionScope(self.sheet, self.scope)
        self._finish_scope([*results, *others, *first.ifs, first.target])
        return ()

    def _inner_function(self, node: Function | ast.Lambda) -> Children:
        decorators = getattr(node, "decorator_list", ())
        names = [arg.arg for arg in node.args.args]
        if not isinstance(node, ast.Lambda):
            self.emit(f"def{len(decorators)}")
            self.scope.bind(node.name)
        if decorators or isinstance(self.scope, ClassScope):
            self.emit(f"{getattr(node, 'name', '')}({','.join(names)})")  # others may read these
        else:
            self._inner_parameters += names
        self.function(node)
        return decorators

    def _inner_class(self, node: ast.ClassDef) -> Children:
        header = [*node.decorator_list, *node.bases, *node.keywords]
        self.emit(f"class {node.name} {len(node.decorator_list)} {len(header)}")
        self.scope.bind(node.name)
        self._walk([*header, *getattr(node, "type_params", ())])
        self.scope = ClassScope(self.sheet, self.scope)
        self._finish_scope(node.body)
        return ()

    def _try(self, node: ast.Try) -> Children:
        if any(isinstance(inner, ast.Import | ast.ImportFrom) for inner in node.body):
            self.emit("importing")
        return self._plain(node)

    def _normalised(self, node: ast.JoinedStr | ast.Delete) -> Children:
        normal = idioms.normalised(node)
        return (normal,) if isinstance(normal, ast.Constant) else self._plain(normal)


def _each(writer: Callable[[ShapeWriter, Any], Children], *kinds: type) -> dict[type, Any]:
    return dict.fromkeys(kinds, writer)


_WRITERS: dict[type, Callable[[ShapeWriter, Any], Children]] = {
    ast.Attribute: ShapeWriter._attribute,
    ast.Subscript: ShapeWriter._subscript,
    ast.Expr: ShapeWriter._expression,
    ast.Call: ShapeWriter._call,
    ast.AnnAssign: ShapeWriter._annotated,
    ast.NamedExpr: ShapeWriter._walrus,
    ast.ClassDef: ShapeWriter._inner_class,
    ast.Try: ShapeWriter._try,
    **_each(ShapeWriter._atom, str, int, bool, type(None)),
    **_each(ShapeWriter._assignment, ast.Assign, ast.withitem),
    **_each(ShapeWriter._capture, *_CAPTURES),
    **_each(ShapeWriter._comprehension, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
    **_each(ShapeWriter._inner_function, ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda),
    **_each(ShapeWriter._normalised, ast.JoinedStr, ast.Delete),
    ast.MatchSingleton: lambda writer, node: writer._atom(f"is {node.value}"),
}
