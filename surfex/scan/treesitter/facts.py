"""What a reader finds in one file. It depends on no other file, so it is cached by content."""

from typing import Literal

from msgspec import Struct

ANY_TEXT = "${}"  # in a test's id, a part of its name that is known only when it runs
NESTED = " > "  # in a test's id, between the name of a suite and of what is in it
UNIQUE = "\0"  # in a key, comes before a number that tells namesakes apart


class Reference(Struct, array_like=True, frozen=True, gc=False):
    """A use of something that is not a local variable.

    defined: the definition whose key is `via[0]`, and the dotted members `name` of it
    name:    a name that the language looks up, in the modules `via` if there are any
    member:  a member of a value, whose type is `via[0]` if the source says so
    maybe:   what may or may not be a use, such as a literal's key, or a function's name as data
    module:  a whole module, imported for what it does or for the names that it brings
    mock:    a module that is replaced for the test
    """

    kind: Literal["defined", "name", "member", "maybe", "module", "mock"]
    name: str = ""
    via: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        """The steps of the dotted `name`."""
        return self.name.split(".") if self.name else []


def defined(key: str, members: str = "") -> Reference:
    return Reference("defined", members, (key,))


class Definition(Struct, array_like=True, gc=False):
    """One piece of a definition. Clauses, overloads and build variants share a key.

    Beside the roles of items there are three more. A `test` is one, `setup` is what runs around
    tests or decides whether a definition exists, and an `effect` runs when its module loads.
    """

    key: str
    name: str
    role: str
    text_digest: str  # the digest of its text, which has a gap for each reference
    references: tuple[Reference, ...]
    path: str
    line: int
    end_line: int
    public: bool = False
    owner: str = ""  # the key of the type or module that it is a member of
    other_keys: tuple[str, ...] = ()  # one for each default argument; for a test, its pattern
    bases: tuple[Reference, ...] = ()  # the types whose members it inherits
    abstract: bool = False  # a call to it runs the method of some other type
    mutable: bool = False  # the effects that mention it may change it
    variant: str = ""  # when this piece applies, if that differs between pieces
    tags: tuple[str, ...] = ()
    deviation: str | None = None
    # No version depends on the fields below.
    literals: tuple[str, ...] = ()  # its strings that could be paths
    runs_on_load: bool = False
    runs_unknown_code: bool = False  # as an import of a computed name does
    is_stub: bool = False
    skip: str = ""  # the text of what skips a test, or expects it to fail
    always_skips: bool = False
    suite: str = ""  # the key of the type that a test is a method of
    labels: tuple[str, ...] = ()  # the tags by which a runner may leave a test out

    def holds(self, path: str, line: int) -> bool:
        return self.path == path and self.line <= line <= self.end_line


class FileDefinitions(Struct, gc=False):
    definitions: list[Definition]

    @property
    def has_tests(self) -> bool:
        return any(piece.role == "test" for piece in self.definitions)
