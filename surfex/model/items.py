"""The things that Surfex versions."""

from typing import ClassVar, Literal

from msgspec import Struct

Kind = Literal["spec", "code", "test", "class"]
KINDS: tuple[Kind, ...] = ("spec", "code", "test", "class")
SPEC_ROLES = ("section", "block", "test_hint", "rule")


class Location(Struct, frozen=True, gc=False):
    file: str
    line: int
    end_line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Item(Struct, array_like=True, gc=False):
    """Flat and stored as an array, because every status loads all of them."""

    kind: ClassVar[Kind]
    id: str
    version: str
    role: str
    file: str
    line: int
    end_line: int
    within: str | None = None  # a claim's block or section; a definition's class or module

    @property
    def location(self) -> Location:
        return Location(self.file, self.line, self.end_line)


class Citation(Struct, array_like=True, frozen=True, gc=False):
    """A code span that may name code, without its call arguments."""

    name: str
    line: int
    guessed: bool = False  # completed from the page's current module, so it is never broken


class Marker(Struct, array_like=True, frozen=True, gc=False):
    """A comment in the spec that says why a unit has no test."""

    kind: Literal["deferred", "class", "inspection"]
    detail: str  # a deferral's reference, or a class's name and reason
    line: int

    def __str__(self) -> str:
        words = "by inspection" if self.kind == "inspection" else self.kind
        return f"{words} {self.detail}".strip()


class Unit(Item):
    """A section, or a claim in one: a marked block, a test hint or a rule."""

    kind: ClassVar[Kind] = "spec"
    has_text: bool = True
    parent: str | None = None  # if it has a heading, the unit whose heading it is under
    citations: tuple[Citation, ...] = ()
    title: str = ""  # the text of its heading; a rule can have one too
    labels: tuple[str, ...] = ()  # further names that a tag may use, such as a MyST label
    marker: Marker | None = None  # its own, or that of a unit or the file around it
    replaced_by: str | None = None  # the unit of an open OpenSpec change that restates it
    broken_includes: tuple[Citation, ...] = ()  # files that it includes, and that are not here
    # Its file has rules that a configured form or pattern found. An id comment does not count, or
    # adding one would take all the file's other sections out of the gate.
    in_file_of_rules: bool = False

    @property
    def is_around_rules(self) -> bool:
        """Whether it is only the prose around rules, which are then the requirements."""
        return self.role == "section" and self.in_file_of_rules

    @property
    def name(self) -> str:
        """Its id without the file."""
        return self.id[len(self.file) + 1 :]


FUNCTION_ROLES = ("function", "method")


class Code(Item):
    """A public definition or, with the role `file`, a whole file whose id is its path."""

    kind: ClassVar[Kind] = "code"
    defined_as: str = ""  # where its id ends in an alias: the public name that it was defined by

    @property
    def shown(self) -> str:
        return self.defined_as or self.id


class Test(Item):
    """One test case, with all of its parameters."""

    __test__ = False  # not a class for pytest to collect

    kind: ClassVar[Kind] = "test"
    tags: tuple[str, ...] = ()  # as written: `[PLACE#]NAME`
    deviation: str | None = None
    calls: tuple[str, ...] = ()  # full names that it calls directly, whether or not they exist
    skip: str = ""  # a digest of the skip and xfail marks on it; empty if it has none
    # "always" for a plain skip or xfail. "sometimes" for a condition, in a mark or in its code.
    skips: Literal["never", "sometimes", "always"] = "never"

    @property
    def observed(self) -> bool:
        """Whether its calls are seen as it runs, rather than read off the source."""
        return self.file.endswith(".py")

    @property
    def exercised_it(self) -> str:
        return f"{self.id} exercised it{'' if self.observed else ' (as read off the source)'}"


class CodeClass(Item):
    """A kind of code that the spec deliberately leaves out."""

    kind: ClassVar[Kind] = "class"


class Named(Struct, array_like=True, frozen=True, gc=False):
    """What a full name refers to: items, nothing of ours, or something that should exist."""

    ids: tuple[str, ...] = ()
    missing: bool = False


class Part(Struct, frozen=True):
    """One definition that goes into an item's version: its own, a helper's or a constant's."""

    digest: str  # of this definition alone
    location: Location
    uses: tuple[str, ...] = ()  # the names of the parts it reaches directly
    aliases: tuple[str, ...] = ()  # other names for it, such as the one that pytest gives a fixture
