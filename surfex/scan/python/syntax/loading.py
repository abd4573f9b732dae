"""What a module does when it is imported, less what can neither fail nor have an effect."""

import ast
import builtins

from surfex.scan.python.facts import CALLED, ImportEffects, PythonDefinition, last, qualified
from surfex.scan.python.syntax import idioms
from surfex.scan.python.syntax.bindings import branches_of, stored_names
from surfex.scan.python.syntax.scopes import imported_names
from surfex.scan.python.syntax.shapes import Function, ShapeWriter
from surfex.scan.python.syntax.values import dotted, is_literal, root_name, text_of

# Less the names that only some Pythons, systems or prompts have.
_BUILTINS = set(dir(builtins)) - {"PythonFinalizationError", "WindowsError", "_"}
_PLAIN_DECORATORS = {"property", "setter", "deleter", "cached_property", "abstractmethod"}
_PLAIN_DECORATORS |= {"staticmethod", "classmethod", "overload", "override"}


def loading_of(tree: ast.Module, definitions: dict[str, PythonDefinition]) -> ImportEffects:
    reader = _TopLevelReader(definitions)
    reader.read(tree.body)
    return reader.finish()


class _TopLevelReader:
    def __init__(self, definitions: dict[str, PythonDefinition]) -> None:
        self._definitions = definitions
        self._called: set[str] = set()
        self._code = ShapeWriter(self._qualify)
        self._links = ShapeWriter(self._qualify)
        self._imports: set[str] = set()
        self._decorated: list[str] = []
        self._results: list[str] = []
        self._needs: set[str] = set()
        self._unbound: set[str] = set()  # the names that were read before anything bound them
        self._bound: dict[str, set[str]] = {"": set()}  # by class
        self._for_typing: set[str] = set()
        self._owner = ""
        self._reads_fields = False  # whether the current class has a base or a decorator
        self._lazy_annotations = False

    def finish(self) -> ImportEffects:
        too_early = self._unbound & (self._bound[""] | self._for_typing)
        self._code.sheet.tokens += sorted(too_early)
        return ImportEffects(
            self._code.finish(),
            self._links.finish(),
            imports=sorted(self._imports),
            needs=sorted(self._needs - too_early),
            decorated=list(dict.fromkeys(self._decorated)),
            results=self._results,
            detail=self._code.detail(),
        )

    def read(self, block: list[ast.stmt]) -> None:
        imports: set[str] = set()
        for node in block:
            if isinstance(node, ast.Import | ast.ImportFrom):
                imports.update(self._import(node))
            elif isinstance(node, Function):
                self._function(node)
            elif isinstance(node, ast.ClassDef):
                self._class(node)
            elif isinstance(node, ast.If) and last(dotted(node.test)) == "TYPE_CHECKING":
                self._for_typing.update(_imported_in(node.body))
                self.read(node.orelse)
            elif branches := list(branches_of(node)):
                for condition, inner in branches:
                    self._write(*condition)
                    self._bind_stored(*[each for each in condition if isinstance(each, ast.AST)])
                    self._links.emit("block")
                    self.read(inner)
                self._code.emit("end")
                self._links.emit("end")
            elif not idioms.is_filler(node) and not self._is_plain_assignment(node):
                self._statement(node)
        self._imports |= imports
        for ref in sorted(imports):
            self._links.sheet.refer(self._links.sheet.gap(), ref)

    def _import(self, node: ast.Import | ast.ImportFrom) -> list[str]:
        refs = []
        for name, ref in imported_names(node):
            self._bound[self._owner].add(name)
            self._lazy_annotations |= ref == "__future__:annotations"
            refs.append(ref)
        return [f"{alias.name}:" for alias in node.names] if type(node) is ast.Import else refs

    def _statement(self, node: ast.stmt) -> None:
        self._write(node)
        self._bind_stored(node)
        if idioms.is_main_guard(node):
            return
        if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Call):
            self._results += [] if self._owner else stored_names(node)

    def _is_plain_assignment(self, node: ast.stmt) -> bool:
        """Whether it gives a name a literal, or only declares it. If so, it is read here."""
        value: ast.expr | None
        match node:
            case ast.Assign([ast.Name(name)], value) if is_literal(value):
                annotation = None
            case ast.AnnAssign(ast.Name(name), annotation, None):
                value = None
            case ast.AnnAssign(ast.Name(name), annotation, ast.expr() as value) if is_literal(
                value
            ):
                pass
            case _:
                return False
        if name == "__slots__":
            return False
        self._annotation(annotation)
        if self._reads_fields:
            # A dataclass refuses a list as a default, and an `IntEnum` refuses a string.
            kind = type(value.value if isinstance(value, ast.Constant) else value).__name__
            self._code.emit(f"field {name} {kind} {bool(annotation)} {bool(value)}")
        if value:
            self._bind(name)
        return True

    def _function(self, node: Function) -> None:
        args = node.args
        if self._is_decorated(node):
            # The decorator may read the whole signature.
            self._write(type(node).__name__, args, node.returns)
        else:
            for default in filter(None, (*args.defaults, *args.kw_defaults)):
                if name := dotted(default):
                    self._need(name)
                elif not is_literal(default):
                    self._write(default)
            groups = (args.posonlyargs, args.args, args.kwonlyargs, [args.vararg, args.kwarg])
            for annotation in (arg.annotation for group in groups for arg in group if arg):
                self._annotation(annotation)
            self._annotation(node.returns)
        self._bind(node.name)

    def _class(self, node: ast.ClassDef) -> None:
        decorated = self._is_decorated(node)
        if header := [*node.bases, *node.keywords]:
            self._write(f"class {node.name}", *header, writer=self._links)
        around = self._owner, self._reads_fields
        self._owner = qualified(self._owner, node.name)
        self._reads_fields = decorated or bool(header)
        self._bound[self._owner] = set()
        self.read(node.body)
        self._owner, self._reads_fields = around
        self._bind(node.name)

    def _is_decorated(self, node: Function | ast.ClassDef) -> bool:
        """Whether a decorator runs code. Its syntax is with the definition, so is not repeated."""
        if not node.decorator_list:
            return False
        for name in filter(None, map(root_name, node.decorator_list)):
            if last(name) in _PLAIN_DECORATORS:
                self._need(name)
            else:
                self._note_read(self._qualify(name))
                self._note_call(name)
        if all(last(dotted(each)) in _PLAIN_DECORATORS for each in node.decorator_list):
            return False
        self._decorated.append(qualified(self._owner, node.name))
        self._code.emit(f"decorated {self._decorated[-1]}")
        return True

    def _annotation(self, annotation: ast.expr | None) -> None:
        """An annotation that only names types can fail only if a name is missing."""
        pending = [] if self._lazy_annotations or not annotation else [annotation]
        for node in pending:
            if type(node) is ast.Constant:
                continue
            if name := dotted(node):
                self._need(name)
            elif isinstance(node, ast.Subscript):
                pending += node.value, node.slice
            elif isinstance(node, ast.Tuple | ast.List):
                pending += node.elts
            elif isinstance(node, ast.BinOp) and not (text_of(node.left) or text_of(node.right)):
                pending += node.left, node.right
            elif not is_literal(node):
                self._write(node)

    def _write(self, *nodes: ast.AST | str | None, writer: ShapeWriter | None = None) -> None:
        writer = writer or self._code
        uses = writer.module.uses
        start = len(uses)
        writer.write(*nodes)
        for _, name, attributes, how in uses[start:]:
            self._note_read(name)
            if how & CALLED:
                self._note_call(name + attributes)

    def _note_call(self, name: str) -> None:
        """What a function reads must be bound by the first time that the import calls it."""
        pending = [name]
        for callee in pending:
            if callee not in self._called and (definition := self._definitions.get(callee)):
                self._called.add(callee)
                pending.append(f"{callee}.__init__")
                for ref, how in definition.body.refs.items():
                    self._note_read(ref)
                    pending += [ref] if how & CALLED else []

    def _need(self, name: str) -> None:
        if name == self._qualify(name):
            self._note_read(name)
            if "." in name or not (name in self._bound[""] or name in _BUILTINS):
                self._needs.add(name)

    def _note_read(self, name: str) -> None:
        head = name.partition(".")[0]
        if head not in self._bound[""] and head != self._owner.partition(".")[0]:
            self._unbound.add(head)

    def _bind(self, name: str) -> None:
        if name in self._bound[self._owner] and not self._owner:
            self._code.emit(f"rebinds {name}")  # what ran before it saw the earlier value
        self._bound[self._owner].add(name)

    def _bind_stored(self, *nodes: ast.AST) -> None:
        self._bound[self._owner].update(name for node in nodes for name in stored_names(node))

    def _qualify(self, name: str) -> str:
        is_sibling = self._owner and name.partition(".")[0] in self._bound[self._owner]
        return f"{self._owner}.{name}" if is_sibling else name


def _imported_in(block: list[ast.stmt]) -> list[str]:
    imports = [node for node in block if isinstance(node, ast.Import | ast.ImportFrom)]
    return [name for node in imports for name, _ in imported_names(node)]
