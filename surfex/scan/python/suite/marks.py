"""Reading pytest's marks and fixture declarations, through aliases and constants."""

from typing import Any, Literal, NamedTuple

from surfex.model.errors import SurfexError, error_at
from surfex.scan.python.facts import Value, last, qualified
from surfex.scan.python.imports import Seen
from surfex.scan.python.program import PythonProgram

VERIFIES = "mark.verifies"
DEVIATION = "mark.deviation"
TAGS = (VERIFIES, DEVIATION)
SKIPS = (
    *("mark.skip", "mark.skipif", "mark.xfail"),
    *("unittest.skip", "unittest.skipIf", "unittest.skipUnless", "unittest.expectedFailure"),
)
SKIP_CALLS = (
    *("pytest.skip", "pytest.xfail", "pytest.importorskip"),
    *("pytest.skip.Exception", "unittest.SkipTest"),
)
_CONDITIONAL = ("mark.skipif", "mark.xfail", "unittest.skipIf", "unittest.skipUnless")
_TRUTH = {"True": True, "1": True, "False": False, "None": False, "0": False}
_FLAGS = {"True": True, "False": False, "None": False}

Skipping = Literal["never", "sometimes", "always"]


class Mark(NamedTuple):
    """A decorator's name, less "pytest.", and its arguments: None for each that can't be read."""

    name: str
    args: tuple[Any, ...] = ()
    keywords: tuple[tuple[str, Any], ...] = ()

    def keyword(self, name: str) -> Any:
        return dict(self.keywords).get(name, False)

    @property
    def is_fixture(self) -> bool:
        return last(self.name) in ("fixture", "yield_fixture")

    @property
    def skips(self) -> Skipping:
        """The arguments of a mark that takes conditions are their truth, or None if unknown."""
        if self.name not in SKIPS:
            return "never"
        if not self.args or (self.name != "unittest.skipUnless") in self.args:
            return "always"
        return "sometimes" if None in self.args else "never"


class MarkTraits(NamedTuple):
    """What the marks on a test, a class or a module say."""

    tags: tuple[str, ...] = ()
    deviations: tuple[str, ...] = ()
    requests: tuple[str, ...] = ()  # fixtures
    given: tuple[str, ...] = ()  # parameters that a table supplies in place of a fixture

    def join(self, other: "MarkTraits") -> "MarkTraits":
        return MarkTraits(*map(tuple.__add__, self, other)) if any(other) else self


def mark_name(name: str) -> str:
    return name.removeprefix("pytest.")


def unreadable(path: str, line: int, mark: str = VERIFIES) -> SurfexError:
    return error_at(
        path,
        line,
        f"can't read this `{last(mark)}` mark without running the file:"
        f' write `@pytest.mark.{last(mark)}("...")` with strings or constants',
    )


class PytestMarks:
    def __init__(self, program: PythonProgram) -> None:
        self._files = program.files
        self._names = program.names
        self._value = program.tracker.query(self._value_of)
        self.on = program.tracker.query(self._on)
        self.traits = program.tracker.query(self._traits)

    def _on(self, path: str, name: str) -> list[list[Mark]]:
        """The marks that each of a definition's decorators stands for."""
        found = []
        for decorator in self._files.definition(path, name).decorators:
            found.append(self.read(path, decorator.value))
            for mark in found[-1]:
                if mark.name in TAGS and not texts(mark.args):
                    raise unreadable(path, decorator.line, mark.name)
        return found

    def _traits(self, path: str, name: str) -> MarkTraits:
        traits = MarkTraits(requests=tuple(self._files.definition(path, name).requests))
        for marks in self.on(path, name):
            for mark in marks:
                traits = traits.join(traits_of(mark))
        return traits

    def read(self, path: str, value: Value, seen: Seen = frozenset()) -> list[Mark]:
        if value.kind in ("list", "sum"):
            return [mark for item in value.items for mark in self.read(path, item, seen)]
        if value.kind not in ("name", "call"):
            return [Mark("")]
        role, source, name, rest = self._names.resolve(path, value.text)[0]
        if role == "outside":
            marks = [Mark(mark_name(name))]
        elif role == "constant" and (source, name) not in seen:
            marks = self.read(source, self._value(source, name), seen | {(source, name)})
            marks = [mark._replace(name=qualified(mark.name, rest)) for mark in marks]
        else:
            return [Mark("")]
        return [self._called(mark, path, value) for mark in marks] if value.items else marks

    def _called(self, mark: Mark, path: str, call: Value) -> Mark:
        if mark.name in _CONDITIONAL:
            conditions = [item for item in call.items if item.kind != "keyword"]
            conditions += [
                item.items[0]
                for item in call.items
                if (item.kind, item.text) == ("keyword", "condition")
            ]
            if mark.name.startswith("unittest."):
                del conditions[1:]  # the second is the reason
            return mark._replace(args=(*mark.args, *(self._truth(path, c) for c in conditions)))
        if not (mark.name.startswith("mark.") or mark.is_fixture) or mark.name in SKIPS:
            return mark
        args, keywords = list(mark.args), list(mark.keywords)
        for item in call.items:
            if item.kind == "keyword":
                keywords.append((item.text, self.literal(path, item.items[0])))
            else:
                args.append(self.literal(path, item))
        return Mark(mark.name.removesuffix(".with_args"), tuple(args), tuple(keywords))

    def _truth(self, path: str, condition: Value) -> bool | None:
        """pytest evaluates a condition that is a string."""
        if condition.kind in ("literal", "text"):
            return _TRUTH.get(condition.text)
        known = self.literal(path, condition)
        return known if isinstance(known, bool) else None

    def literal(self, path: str, value: Value, seen: Seen = frozenset()) -> Any:
        """A string, a boolean or a tuple of such, or None if it takes running code to know."""
        if value.kind == "text":
            return value.text
        if value.kind == "name":
            role, source, name, rest = self._names.entered(self._names.resolve(path, value.text)[0])
            known = role == "constant" and not rest and (source, name) not in seen
            return self.constant(source, name, seen | {(source, name)}) if known else None
        if value.kind not in ("list", "sum"):
            return _FLAGS.get(value.text) if value.kind == "literal" else None
        items = tuple(self.literal(path, item, seen) for item in value.items)
        if value.kind == "list" or all(isinstance(item, tuple) for item in items):
            return items
        return "".join(items) if all(isinstance(item, str) for item in items) else None

    def constant(self, path: str, name: str, seen: Seen = frozenset()) -> Any:
        return self.literal(path, self._value(path, name), seen)

    def assigned(self, path: str, name: str) -> list[Mark]:
        return self.read(path, self._value(path, name))

    def _value_of(self, path: str, name: str) -> Value:
        return self._files.definition(path, name).value or Value("other")


def texts(literal: Any) -> tuple[str, ...]:
    """The strings in a literal, or none unless it holds nothing else."""
    if isinstance(literal, str):
        return (literal,)
    found = list(map(texts, literal)) if isinstance(literal, tuple) else []
    return tuple(text for each in found for text in each) if all(found) else ()


def texts_among(literal: Any) -> list[str]:
    """The strings in a literal, whatever else it holds."""
    if isinstance(literal, tuple):
        return [text for each in literal for text in texts_among(each)]
    return [literal] if isinstance(literal, str) else []


def traits_of(mark: Mark) -> MarkTraits:
    if mark.name == VERIFIES:
        return MarkTraits(tags=texts(mark.args))
    if mark.name == DEVIATION:
        return MarkTraits(deviations=texts(mark.args))
    if mark.name == "mark.usefixtures":
        return MarkTraits(requests=tuple(text for arg in mark.args for text in texts(arg)))
    if mark.name == "mark.parametrize" and mark.keyword("indirect") is False:
        names = ",".join(texts(mark.args[:1] or mark.keyword("argnames")))
        return MarkTraits(given=tuple(name.strip() for name in names.split(",")))
    return MarkTraits()
