"""Writes a tagged test that fails, in the test file nearest to its requirement."""

import json
import re
from collections.abc import Callable, Iterator
from posixpath import dirname, join, splitext

from surfex.model.editor import CodeAction, Replacement, Span
from surfex.model.items import Item, Unit
from surfex.scan.languages import ELIXIR, GO, PYTHON, TYPESCRIPT, language_of
from surfex.scan.selection import matching
from surfex.workflows.editor.analysis import Analysis
from surfex.workflows.editor.navigation import tied_to

_TODO = "write this test from the spec"
_NEIGHBOURS = 20

Insertion = tuple[int, str]  # the line that the text goes before, and the text


class _Skeleton:
    """Writes the test, and whatever else its file lacks, in each language."""

    def __init__(self, analysis: Analysis, unit: Unit, path: str) -> None:
        self._analysis, self._path = analysis, path
        self._lines = analysis.lines(path)
        self._text = "\n".join(self._lines)
        self._end = len(self._lines) + 1
        self._tag = analysis.scan.names.shortest(unit)
        self._quoted_tag = json.dumps(self._tag, ensure_ascii=False)
        self._words = _words(unit)

    def python(self) -> Iterator[Insertion]:
        if not self._has(r"^import pytest\s*(?:#.*)?$"):
            first_import = self._first_line(r"import |from (?!__future__)")
            yield first_import or self._end, "import pytest\n"
        name = self._unused("test_" + "_".join(self._words))
        mark = f"@pytest.mark.verifies({self._quoted_tag})"
        yield self._end, f'\n\n{mark}\ndef {name}():\n    pytest.fail("{_TODO}")\n'

    def go(self) -> Iterator[Insertion]:
        package_line = self._first_line("package ")
        if not package_line:
            yield 1, f"package {self._go_package()}\n"
        if not self._has('"testing"'):
            yield package_line + 1, '\nimport "testing"\n'
        name = self._unused("Test" + "".join(word.title() for word in self._words))
        function = f'func {name}(t *testing.T) {{\n\tt.Fatal("{_TODO}")\n}}\n'
        yield self._end, f"\n// surfex: verifies {self._tag}\n{function}"

    def typescript(self) -> Iterator[Insertion]:
        if not self._text.strip() and (runner := self._script_runner()):
            yield 1, f'import {{ test }} from "{runner}";\n'
        call = "it" if self._has(r"(?<![\w.])it[(.]") else "test"
        name = self._unused(" ".join(self._words))
        function = f'{call}("{name}", () => {{\n  throw new Error("{_TODO}");\n}});\n'
        yield self._end, f"\n// surfex: verifies {self._tag}\n{function}"

    def elixir(self) -> Iterator[Insertion]:
        tag, name = self._quoted_tag.replace("#{", "\\#{"), self._unused(" ".join(self._words))
        test = f'\n  @tag verifies: {tag}\n  test "{name}" do\n    flunk("{_TODO}")\n  end\n'
        if ends := [number for number, line in enumerate(self._lines, 1) if line.rstrip() == "end"]:
            yield ends[-1], test
        else:
            module = self._unused("Spec" + "".join(word.title() for word in self._words))
            yield self._end, f"defmodule {module}Test do\n  use ExUnit.Case\n{test}end\n"

    def _has(self, pattern: str) -> bool:
        return bool(re.search(pattern, self._text, re.MULTILINE))

    def _first_line(self, pattern: str) -> int:
        """0 if no line starts so."""
        return next((n for n, line in enumerate(self._lines, 1) if re.match(pattern, line)), 0)

    def _unused(self, wanted: str) -> str:
        """A second test of one name would replace the first, or merge with it."""
        tests, name, number = self._analysis.scan.tests, wanted, 1
        while any(id.endswith(name) for id in tests):
            number += 1
            name = f"{wanted}{number}"
        return name

    def _go_package(self) -> str:
        for path in self._analysis.snapshot.tree.selection.code:
            if path.endswith(".go") and dirname(path) == dirname(self._path):
                text = "\n".join(self._analysis.lines(path))
                if found := re.search(r"^package (\w+)", text, re.MULTILINE):
                    return found[1]
        return "main"

    def _script_runner(self) -> str | None:
        """What to import `test` from. Jest makes it a global."""
        manifest = "\n".join(self._analysis.lines("package.json"))
        if '"vitest"' in manifest:
            return "vitest"
        return None if '"jest"' in manifest else "node:test"


_WRITERS: dict[str | None, Callable[[_Skeleton], Iterator[Insertion]]] = {
    PYTHON.name: _Skeleton.python,
    GO.name: _Skeleton.go,
    TYPESCRIPT.name: _Skeleton.typescript,
    ELIXIR.name: _Skeleton.elixir,
}


def add_test(analysis: Analysis, unit: Unit) -> CodeAction | None:
    """None if the config's `tests` allows no file that could hold it."""
    code = [item for item in tied_to(analysis, unit) if item.kind == "code"]
    languages = {language_of(item.file) for item in code} & _WRITERS.keys() or _WRITERS.keys()
    files = _test_files(analysis, unit, code)
    path = next((path for path in files if language_of(path) in languages), None)
    if path is None:
        return None
    insertions = _WRITERS[language_of(path)](_Skeleton(analysis, unit, path))
    replacements = [insert(analysis, path, *insertion) for insertion in insertions]
    new_file = None if path in analysis.overlay else path
    return CodeAction(f"Add a test for {unit.name} to {path}", replacements, new_file)


def insert(analysis: Analysis, path: str, line: int, text: str) -> Replacement:
    """Whole lines, before a line of a file or after its last."""
    lines = analysis.lines(path)
    if line <= len(lines):
        return Replacement(Span(path, line), text)
    end = Span(path, len(lines), len(lines[-1]), len(lines[-1]))
    return Replacement(end, "\n" + text.removesuffix("\n") if lines[-1] else text)


def _test_files(analysis: Analysis, unit: Unit, code: list[Item]) -> Iterator[str]:
    """The best first: beside related tests, then a new file for the code, then any."""
    others = sorted(analysis.units_in(unit.file), key=lambda other: abs(other.line - unit.line))
    for item in (unit, *code, *others[:_NEIGHBOURS]):
        yield from (each.file for each in tied_to(analysis, item) if each.kind == "test")
    selection, patterns = analysis.snapshot.tree.selection, analysis.snapshot.config.tests
    for item in code:
        yield from matching(_usual_names(item.file), patterns)
    yield from selection.tests
    for path in (*selection.code[:_NEIGHBOURS], "spec.py"):
        yield from matching(_usual_names(path), patterns)


def _usual_names(code_file: str) -> list[str]:
    """Where each language's tools expect the tests of a file."""
    folder, (stem, extension) = dirname(code_file), splitext(code_file.rpartition("/")[2])
    if stem in ("__init__", "index"):
        stem = folder.rpartition("/")[2] or stem
    if extension == ".go":
        return [join(folder, f"{stem}_test.go")]
    names = {
        ".py": [f"test_{stem}.py", f"{stem}_test.py"],
        ".ex": [f"{stem}_test.exs"],
    }.get(extension, [f"{stem}.test{extension}", f"{stem}.spec{extension}"])
    return [join(place, name) for place in ("tests", "test", folder, "") for name in names]


def _words(unit: Unit) -> list[str]:
    return re.findall(r"[a-z0-9]+", unit.name.rpartition("/")[2].lower())[:8] or ["requirement"]
