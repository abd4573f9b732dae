"""Linking one definition to those it uses: the part that code and tests share."""

from abc import ABC, abstractmethod

from surfex.scan.linking.graph import Node, Note, Vertex
from surfex.scan.python.facts import BY_KEYWORD, Fragment, is_private, last, owner_of, qualified
from surfex.scan.python.imports import Referent, Referents
from surfex.scan.python.names import is_class
from surfex.scan.python.program import PythonProgram
from surfex.scan.python.suite.calls import imported_as

# Bases that call no method of a subclass, special methods aside.
_INERT_BASES = ("object", "ABC", "Generic", "Protocol", "NamedTuple", "TypedDict", "Exception")


def is_framework(base: Referent) -> bool:
    """Whether a base class is a library's, which may call any method of a subclass."""
    return not is_class(base) and last(base.name) not in _INERT_BASES


class VertexDraft(ABC):
    def __init__(self, program: PythonProgram, node: Node) -> None:
        self.program = program
        self.names = program.names
        self.path, self.name, self.view = node
        self.definition = program.files.definition(self.path, self.name)
        self._starred = self.names.stars(self.path)
        self.text: list[str] = [self.definition.role]
        self.edges: list[Node] = []
        self.notes: set[Note] = set()

    def link(self) -> Vertex:
        self.write()
        return Vertex(self.text, self.edges, self.notes)

    @abstractmethod
    def write(self) -> None: ...

    @abstractmethod
    def use(self, target: Referent, how: int) -> None:
        """Write what a reference stands for."""

    @abstractmethod
    def use_member(self, ref: str, how: int) -> None:
        """Write a member of `self` or `super()`."""

    @abstractmethod
    def use_hint(self, classes: Referents, chain: str, how: int) -> None:
        """Cover a member of another object, made by one of these if there are any."""

    def add(self, fragment: Fragment) -> None:
        self.text.append(fragment.shape)
        for ref, how in fragment.refs.items():
            if ref[0] in "@^":
                self.use_member(ref, how)
            else:
                for target in self.names.resolve(self.path, ref):
                    self.use(target, how)
        for hint, how in fragment.hints.items():
            cls, _, chain = hint.partition(">")
            self.use_hint(self.names.resolve(self.path, cls) if cls else (), chain, how)

    def edge(self, label: str, path: str, name: str, view: str = "") -> None:
        self.text.append(f"={label}")
        self.edges.append((path, name, view))

    def cover(self, target: Referent, how: int = 0, view: str = "") -> None:
        """Cover a definition in full, with its name unless it is a function."""
        if self.is_itself(target):
            self.text.append(f"<self>{target.rest}")
            return
        label = "" if target.role in ("function", "statement") else self.relative(target)
        self.edge(f"{label}.{target.rest}", target.path, target.name, view)
        if how & BY_KEYWORD and target.role == "function" and is_private(last(target.name)):
            self.text += self.names.parameters(target.path, target.name)

    def spellings(self, name: str) -> list[str]:
        """A name from outside, under each star import that it may come from."""
        return (self._starred and sorted(imported_as(self.program, self.path, name))) or [name]

    def is_itself(self, target: Referent) -> bool:
        return target.path == self.path and target.name == self.name

    def relative(self, target: Referent) -> str:
        """A qualified name that survives the renaming of the class we are in."""
        outermost, dot, inner = target.name.partition(".")
        ours = target.path == self.path and outermost == self.name.partition(".")[0]
        return f"<class>{dot}{inner}" if ours else target.name

    def add_parameters(self, *, public: bool) -> None:
        """A private helper's parameter names count only for a caller that uses keywords."""
        if public or not is_private(last(self.name)) or self.is_decorated():
            self.text += self.definition.parameters

    def is_decorated(self, member: str = "") -> bool:
        definition = self.program.files.definition(self.path, qualified(self.name, member))
        plain = ("staticmethod", "classmethod", "property", "cached_property", "setter")
        return any(last(each.value.text) not in plain for each in definition.decorators)

    def members(self, classes: Referents, ref: str) -> list[Referent]:
        """What `self.name`, `super().name` or `self.prefix*` finds in these classes."""
        if ref[0] == "^":
            own = Referent("class", self.path, owner_of(self.name))
            classes = classes[classes.index(own) + 1 :] if own in classes else ()
        chains = [ref[1:]]
        if ref.endswith("*"):
            names = (self.names.members(c.path, c.name) for c in classes if is_class(c))
            chains = sorted({name for each in names for name in each if name.startswith(ref[1:-1])})
            self.text += chains
        return [found for chain in chains if (found := self.names.member(classes, chain))]

    def add_members(self, names: list[str], view: str = "") -> None:
        """The order of fields counts where a base or a decorator can see it."""
        definitions = self.program.files.facts(self.path).definitions
        ordered = bool(self.definition.bases or self.definition.decorators)

        def rank(name: str) -> str:
            field = definitions[qualified(self.name, name)].role not in ("function", "class")
            return "" if field and ordered else name

        for name in sorted(names, key=rank):
            self.edge(name, self.path, qualified(self.name, name), view)

    def fillers(self, kind: str) -> list[Referent]:
        return self.program.index.targets(self.path, kind, self.name)
