"""A module's tree as its definitions, imports and exports."""

import ast
from collections.abc import Callable

from surfex.scan.python.facts import (
    COMPUTED,
    Decorator,
    Facts,
    Fragment,
    PythonDefinition,
    Role,
    qualified,
)
from surfex.scan.python.syntax import idioms
from surfex.scan.python.syntax.bindings import BindingStatement, BlockBindings
from surfex.scan.python.syntax.loading import loading_of
from surfex.scan.python.syntax.shapes import Function, ShapeWriter
from surfex.scan.python.syntax.values import dotted, root_name, text_of, texts_in, value_of

Qualify = Callable[[str], str]

_PRECEDENCE: tuple[Role, ...] = ("class", "function", "constant", "choice", "variable", "statement")


def outline(tree: ast.Module, lines: int) -> Facts:
    body = BlockBindings().read(tree.body)
    imports = {
        name: str(bindings[0].value[0])
        for name, bindings in body.names.items()
        if all(other.role == "choice" and other.value == bindings[0].value for other in bindings)
    }
    imported = {name: body.names.pop(name) for name in imports}
    module = PythonDefinition("module", [(1, max(lines, 1))], Fragment())
    definitions = {"": module}
    _define_members(definitions, "", body)
    used = _names_used(definitions)
    return Facts(
        definitions,
        imports,
        body.stars,
        body.submodules,
        listed=[name for node in body.listed or () for name in _listed(node)],
        all_listed=body.listed is not None and all(map(text_of, body.listed)),
        passed_on=[name for name in imports if _is_passed_on(name, imported[name][0], used)],
        used=sorted(used) if body.stars else [],
        loading=loading_of(tree, definitions),
    )


def _listed(node: ast.expr) -> list[str]:
    """The strings in a computed `__all__` count, except those that a comprehension tests for."""
    return texts_in(node.generators[0].iter if isinstance(node, ast.ListComp) else node)


def _names_used(definitions: dict[str, PythonDefinition]) -> set[str]:
    fragments = [definition.body for definition in definitions.values()]
    fragments += [each.fragment for owner in definitions.values() for each in owner.decorators]
    return {ref.partition(".")[0] for fragment in fragments for ref in fragment.refs}


def _is_passed_on(name: str, binding: BindingStatement, used: set[str]) -> bool:
    aliases = vars(binding.statement)["names"]
    if any(alias.name == alias.asname == name for alias in aliases):
        return True
    conditions = [dotted(guard) for guard in binding.guards if isinstance(guard, ast.expr)]
    return name not in used and not any(each.endswith("TYPE_CHECKING") for each in conditions)


def _define_members(
    definitions: dict[str, PythonDefinition], owner: str, body: BlockBindings
) -> None:
    earlier: set[str] = set()

    def qualify(name: str) -> str:
        return f"{owner}.{name}" if name.partition(".")[0] in earlier else name

    for name, bindings in body.names.items():
        if owner and len(bindings) > 1:
            earlier.add(name)  # as in `@name.setter`
        draft = _DefinitionBuilder(bindings, qualify if owner else None)
        definitions[qualified(owner, name)] = draft.finish()
        if draft.inner:
            _define_members(definitions, qualified(owner, name), draft.inner)
        if owner:
            earlier.add(name)
    definitions[owner].members = [name for name in body.names if "." not in name]
    for mark, guards in body.marks:
        decorators = _decorators(mark, 0, qualify)
        if guards:
            decorators[0].condition = _fragment(None, *guards)
        definitions[owner].decorators += decorators
    if owner:
        _note_mentions({name: definitions[f"{owner}.{name}"] for name in body.names}, owner)


def _note_mentions(members: dict[str, PythonDefinition], owner: str) -> None:
    for name, member in members.items():
        decorating = (ref for each in member.decorators for ref in each.fragment.refs)
        for ref in (*member.body.refs, *member.body.hints, *decorating):
            other = ref.removeprefix(f"{owner}.").lstrip("@>").partition(".")[0]
            if other != name and other in members and not ref.startswith(other):
                members[other].mentioned = True


def _decorators(
    node: ast.expr, place: int, qualify: Qualify | None, on_row: bool = False
) -> list[Decorator]:
    """A decorator, then the marks on the rows of its table."""
    writer = ShapeWriter(qualify)
    writer.effect(node, qualify or str)
    writer.write(node)
    value, lookups = value_of(node, qualify or str), _lookups(writer, node)
    texts = writer.named_in_text
    decorator = Decorator(writer.finish(), value, node.lineno, place, on_row, lookups, texts)
    if reasonless := idioms.without_reason(node):
        decorator.without_reason = _fragment(qualify, reasonless)
    return [decorator, *_table_marks(writer, qualify)]


def _fragment(qualify: Qualify | None, *nodes: ast.AST | str | None) -> Fragment:
    writer = ShapeWriter(qualify)
    writer.write(*nodes)
    return writer.finish()


def _lookups(writer: ShapeWriter, around: ast.AST) -> list[str]:
    """A computed name most often comes from a table of parameters on the same function."""
    names = list(map(text_of, writer.lookups))
    if all(names):
        return list(filter(None, names))
    return [COMPUTED, *filter(str.isidentifier, texts_in(around))]


def _table_marks(writer: ShapeWriter, qualify: Qualify | None) -> list[Decorator]:
    return [each for row, mark in writer.marks for each in _decorators(mark, row, qualify, True)]


class _DefinitionBuilder:
    """One definition, built from each statement that binds its name."""

    def __init__(self, bindings: list[BindingStatement], qualify: Qualify | None) -> None:
        self.qualify = qualify  # None outside a class
        self.bindings = bindings
        self.writer = ShapeWriter(qualify)
        self.inner: BlockBindings | None = None
        role = min((binding.role for binding in bindings), key=_PRECEDENCE.index)
        self.definition = PythonDefinition(role, [], Fragment())

    def finish(self) -> PythonDefinition:
        definition = self.definition
        for number, binding in enumerate(self.bindings):
            self._add(binding, number)
        final = self.bindings[-1].statement
        if isinstance(final, ast.Delete) and definition.role != "statement":
            definition.role = "variable"
        definition.body = self.writer.finish()
        if definition.role == "statement" and idioms.is_main_guard(final):
            definition.body.effects = ()  # importing the module does not run it
        definition.held = sorted(self.writer.sheet.held)
        definition.decorators += _table_marks(self.writer, self.qualify)
        definition.lookups = _lookups(self.writer, final)
        definition.stores = self.writer.stores
        definition.detail = self.writer.detail()
        definition.named_in_text = self.writer.named_in_text
        return definition

    def _add(self, binding: BindingStatement, place: int) -> None:
        node = binding.statement
        decorators = getattr(node, "decorator_list", ())
        start = decorators[0].lineno if decorators else node.lineno
        self.definition.spans.append((start, node.end_lineno or start))
        self.writer.emit(f"{binding.role} {len(binding.guards)} {len(binding.value)}")
        if binding.guards:
            self.writer.write(*binding.guards)
        for decorator in decorators:
            self.definition.decorators += _decorators(decorator, place, self.qualify)
        if isinstance(node, Function):
            self._function(node)
        elif isinstance(node, ast.ClassDef):
            self._class(node)
        elif binding.role == "choice":
            self._import(str(binding.value[0]))
        else:
            self._assignment(binding)

    def _function(self, node: Function) -> None:
        args = node.args
        positional = [arg.arg for arg in args.posonlyargs + args.args]
        bound = self.qualify and "staticmethod" not in map(dotted, node.decorator_list)
        receiver = positional[0] if bound and positional else ""
        self.writer.function(node, receiver)
        by_keyword = [name for name in positional[len(args.posonlyargs) :] if name != receiver]
        optional = positional[len(positional) - len(args.defaults) :]
        keyword_only = zip(args.kwonlyargs, args.kw_defaults, strict=True)
        self.definition.parameters += by_keyword
        self.definition.requests = [name for name in by_keyword if name not in optional]
        self.definition.requests += [arg.arg for arg, default in keyword_only if not default]
        self.definition.makes_function = idioms.returns_inner_function(node)
        self.definition.is_stub = all(map(idioms.does_nothing, node.body))

    def _class(self, node: ast.ClassDef) -> None:
        self.writer.write(*node.bases, *node.keywords, *getattr(node, "type_params", ()))
        bases = [root_name(base) for base in node.bases]
        self.definition.bases += map(self.qualify or str, filter(None, bases))
        metaclasses = [dotted(word.value) for word in node.keywords if word.arg == "metaclass"]
        self.definition.has_metaclass = any(not name.endswith("ABCMeta") for name in metaclasses)
        self.inner = (self.inner or BlockBindings()).read(node.body)

    def _import(self, ref: str) -> None:
        self.definition.imports.append(ref)
        self.writer.sheet.refer(self.writer.sheet.gap(), ref)

    def _assignment(self, binding: BindingStatement) -> None:
        self.writer.write(*binding.value)
        match binding.value:
            case (ast.expr() as value,) | (":", _, ast.expr() as value):
                if len(self.bindings) == 1 and binding.role == "constant":
                    self.definition.value = value_of(value, self.qualify or str)
            case (ast.Expr(ast.Call(_, [ast.Name() as first, *_])),):
                self.writer.effect(first)  # as in `fill(TABLE)`
