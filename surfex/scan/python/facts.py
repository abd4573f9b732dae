"""What one file says, whatever its path and whatever the other files hold.

A reference is a string in one of these forms:

    name.attr        a global name
    module:attr      a name imported in place; a relative module keeps its dots
    @attr            a member of `self` or `cls`
    ^attr            a member of `super()`
    Class>attr       a member of an instance; nothing before the `>` if its class is unknown

The last name after `@` may end in `*`, for `getattr(self, "prefix" + ...)`.
"""

import zlib
from typing import Literal

from msgspec import Struct, msgpack

CALLED = 1
BY_KEYWORD = 2
ASSIGNED = 4

COMPUTED = "?"  # among lookups: a name that may come from any constant in sight
REQUEST_OWNERS = ("cls", "instance", "module")  # the ways from pytest's `request` to a test

# A variable is bound in passing, as by a loop. A choice is bound by one of several imports.
Role = Literal["module", "class", "function", "constant", "variable", "choice", "statement"]


class Value(Struct, array_like=True, frozen=True, gc=False):
    """As much of an expression as it takes to read marks, fixtures and aliases."""

    kind: Literal["text", "literal", "name", "call", "keyword", "list", "sum", "other"]
    text: str = ""
    items: "tuple[Value, ...]" = ()


class Fragment(Struct, array_like=True, gc=False):
    """A piece of syntax: the digest of its form, and the references that fill its gaps."""

    shape: str = ""
    refs: dict[str, int] = {}  # in the order of the gaps, each with how it is used
    hints: dict[str, int] = {}  # members of other objects, which the shape already spells out
    effects: tuple[str, ...] = ()  # what it stores into, or calls and ignores the result of


class Decorator(Struct, array_like=True, gc=False):
    """A decorator or a pytest mark. It stands apart because some marks are no part of a version."""

    fragment: Fragment
    value: Value
    line: int
    place: int  # which of the same-name definitions it is on, or which row
    on_row: bool = False  # of a table of parameters
    lookups: list[str] = []  # the fixtures that its table names, as `lazy_fixture` does
    named_in_text: list[str] = []
    condition: Fragment | None = None  # that a `pytestmark` stands under
    without_reason: Fragment | None = None  # for a skip or an xfail


class PythonDefinition(Struct, array_like=True, omit_defaults=True, gc=False):
    """All the statements that bind one name in a module or a class."""

    role: Role
    spans: list[tuple[int, int]]
    body: Fragment
    decorators: list[Decorator] = []
    parameters: list[str] = []  # those that a caller can pass by keyword
    requests: list[str] = []  # required parameters, which pytest takes for fixtures
    lookups: list[str] = []  # the fixtures it may get through `getfixturevalue`
    held: list[str] = []  # "ref>name" for each `self.name = ref` or `self.name = ref(...)`
    value: Value | None = None  # of a name that is assigned once
    imports: list[str] = []  # the imports that bind the name too
    bases: list[str] = []
    members: list[str] = []
    mentioned: bool = False  # for a member: another member of its class names it
    makes_function: bool = False
    has_metaclass: bool = False
    is_stub: bool = False  # a function that does nothing yet
    stores: bool = False  # it may: into an attribute, an item or an outer name, or by a call
    detail: str = ""  # a digest of what the body's shape leaves out, though it can matter to a run
    named_in_text: list[str] = []  # the dotted names that it gives `patch` or `import_module`


class Call(Struct, array_like=True, frozen=True, gc=False):
    """A call in a test."""

    callee: str  # `a.b` for `a.b()`, and `.b` where the object is no plain name
    takers: frozenset[str] | None  # the callees that get its result; None if anything else does


class ImportEffects(Struct, array_like=True, gc=False):
    """What importing a module does, less what can neither fail nor have an effect."""

    code: Fragment  # what it evaluates, decorators aside
    links: Fragment  # its imports and base classes
    imports: list[str]  # references; `import a.b` is "a.b:"
    needs: list[str]  # the names in annotations and defaults that the file alone can't vouch for
    decorated: list[str]  # the definitions whose decorators run code
    results: list[str]  # the module's names that are assigned the result of a call
    detail: str


class Facts(Struct, array_like=True, gc=False):
    definitions: dict[str, PythonDefinition]  # by qualified name; the module's own is under ""
    imports: dict[str, str]  # the names that one import alone binds
    stars: list[str]  # the modules of `from module import *`
    submodules: list[str]  # those of `import package.module`, which binds only the package
    listed: list[str]  # the names in `__all__`
    all_listed: bool  # `__all__` exists, and none of it is computed
    passed_on: list[str]  # imported names with no use here but to be imported from here
    used: list[str]  # the global names it reads, if it has star imports
    loading: ImportEffects


def packed(facts: Facts) -> bytes:
    return zlib.compress(msgpack.encode(facts), 1)


def unpacked(data: bytes) -> Facts:
    return msgpack.decode(zlib.decompress(data), type=Facts)


def qualified(owner: str, name: str) -> str:
    return f"{owner}.{name}" if owner and name else owner or name


def owner_of(name: str) -> str:
    return name.rpartition(".")[0]


def last(name: str) -> str:
    return name.rpartition(".")[2]


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_private(name: str) -> bool:
    return name.startswith("_") and not is_special(name)


def is_distinctive(attribute: str) -> bool:
    """Whether a name is rare enough to find its definition by, on an object of unknown class."""
    return is_private(attribute) or attribute.isupper()
