"""The few queries about a function that a file's facts can't answer.

They need its syntax, which is slow to get and to walk, and they depend on no other file. So each
answer is kept between runs, for as long as the file has the same content.
"""

from collections.abc import Callable, Collection
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct, msgpack

from surfex.scan.python.facts import Call, Fragment
from surfex.scan.python.garbage import without_gc
from surfex.scan.python.program import PythonProgram

if TYPE_CHECKING:
    import ast

    from surfex.scan.python.syntax.shapes import Function

T = TypeVar("T")

_CACHE = "python-bodies"


class SkippableLines(Struct, array_like=True, gc=False):
    """Lines of a function that a condition lets it skip."""

    fragment: Fragment
    names: set[str]  # the attributes that they take, and the names that they call
    reads: set[str]  # the dotted names in the condition; for a memo, those that it stores into


class _Answers(Struct, array_like=True):
    """About the functions of one file, each by the function's name."""

    checks: dict[str, bool] = {}
    skippable: dict[str, SkippableLines | None] = {}
    wraps_in_memo: dict[str, bool] = {}
    names: dict[str, set[str]] = {}
    calls: dict[str, list[Call]] = {}
    conditional: dict[str, list[SkippableLines]] = {}
    fresh_attributes: dict[str, set[str]] = {}


class FunctionBodies:
    def __init__(self, program: PythonProgram) -> None:
        self._program = program
        self._functions = lru_cache(maxsize=256)(self._functions_in)
        self._answers: dict[str, _Answers] = {}
        self._with_news: set[str] = set()

    def checks(self, path: str, name: str) -> bool:
        """Whether it holds a check that can fail."""
        return self._ask(self._about(path).checks, path, name, _checks)

    def conditional(self, path: str, name: str) -> list[SkippableLines]:
        """For each condition that asks whether something is there, the lines that depend on it."""
        return self._ask(self._about(path).conditional, path, name, _conditional)

    def fresh_attributes(self, path: str, name: str) -> set[str]:
        """Those of `self` that a constructor always starts empty, as "self.name"."""
        return self._ask(self._about(path).fresh_attributes, path, name, _fresh_attributes)

    def skippable(self, path: str, name: str) -> SkippableLines | None:
        """The lines that a hand-written memo lets it skip."""

        def answer(functions: list["Function"]) -> SkippableLines | None:
            return _skippable(functions, self._functions(path).values())

        return self._ask(self._about(path).skippable, path, name, answer)

    def wraps_in_memo(self, path: str, name: str) -> bool:
        """Whether, as a decorator, it gives a function a memo."""
        return self._ask(self._about(path).wraps_in_memo, path, name, _wraps_in_memo)

    def names(self, path: str, name: str) -> set[str]:
        """The attributes that it takes from any object, and the names that it calls."""
        return self._ask(self._about(path).names, path, name, _names)

    def calls(self, path: str, name: str) -> list[Call]:
        return self._ask(self._about(path).calls, path, name, _calls)

    def keep(self) -> None:
        """Store the new answers, and drop those about contents that are gone."""
        if not self._with_news:
            return
        files = self._program.sources.snapshot.files
        blobs = set(files.values())
        kept = {blob: answers for blob, answers in self._stored.items() if blob in blobs}
        kept |= {files[path]: msgpack.encode(self._answers[path]) for path in self._with_news}
        self._program.sources.cache.store(_CACHE, kept)

    @cached_property
    def _stored(self) -> dict[str, bytes]:
        """Encoded, by blob: a run of one test needs those of few files."""
        return self._program.sources.cache.load(_CACHE, dict[str, bytes]) or {}

    def _about(self, path: str) -> _Answers:
        if path not in self._answers:
            stored = self._stored.get(self._program.sources.snapshot.files[path])
            self._answers[path] = msgpack.decode(stored, type=_Answers) if stored else _Answers()
        return self._answers[path]

    def _ask(
        self, answers: dict[str, T], path: str, name: str, answer: Callable[[list["Function"]], T]
    ) -> T:
        if name not in answers:
            answers[name] = answer(self._defined_as(path, name))
            self._with_news.add(path)
        return answers[name]

    def _defined_as(self, path: str, name: str) -> list["Function"]:
        """Each function that is defined under a name, as a property and its setter are."""
        definition = self._program.files.definition(path, name)
        if definition.role != "function":
            return []
        functions = self._functions(path)
        return [functions[start] for start, _ in definition.spans if start in functions]

    def _functions_in(self, path: str) -> dict[int, "Function"]:
        from surfex.scan.python.syntax.reading import functions_by_line, parse

        with without_gc():
            return functions_by_line(parse(self._program.sources.snapshot.read(path)))


def _checks(functions: list["Function"]) -> bool:
    from surfex.scan.python.syntax.checks import checks

    return any(map(checks, functions))


def _skippable(
    functions: list["Function"], neighbours: Collection["Function"]
) -> SkippableLines | None:
    from surfex.scan.python.syntax import memos

    found = [each for function in functions for each in memos.skippable(function, neighbours)]
    lines = [line for each in found for line in each.lines]
    return _described(lines, set[str]().union(*(each.reads for each in found))) if found else None


def _conditional(functions: list["Function"]) -> list[SkippableLines]:
    from surfex.scan.python.syntax import memos

    return [_described(*each) for function in functions for each in memos.conditional(function)]


def _described(lines: list["ast.stmt"], reads: set[str]) -> SkippableLines:
    from surfex.scan.python.syntax import memos

    return SkippableLines(memos.fragment_of(lines), memos.names_in(lines), reads)


def _fresh_attributes(functions: list["Function"]) -> set[str]:
    from surfex.scan.python.syntax import memos

    return memos.fresh_attributes(functions[-1]) if functions else set()


def _wraps_in_memo(functions: list["Function"]) -> bool:
    from surfex.scan.python.syntax import memos

    return any(map(memos.wraps_in_memo, functions))


def _names(functions: list["Function"]) -> set[str]:
    from surfex.scan.python.syntax import memos

    return memos.names_in(functions)


def _calls(functions: list["Function"]) -> list[Call]:
    from surfex.scan.python.suite.inputs import calls_in

    return calls_in(functions[-1]) if functions else []
