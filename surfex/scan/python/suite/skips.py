"""Whether a test can be skipped, and a digest of what decides that."""

from surfex.scan.digest import digest
from surfex.scan.linking.graph import DigestGraph
from surfex.scan.python.part_versions import UnlinkedParts
from surfex.scan.python.program import PythonProgram
from surfex.scan.python.suite.draft import SKIP_MARKS
from surfex.scan.python.suite.marks import SKIP_CALLS, PytestMarks, Skipping

Skip = tuple[Skipping, str]  # when it skips, and a digest


class Skips:
    def __init__(self, program: PythonProgram, graph: DigestGraph, marks: PytestMarks) -> None:
        self._program = program
        self._graph = graph
        self._marks = marks
        self.marked = program.tracker.query(self._marks_on, late=True)
        self.at_import = program.tracker.query(self._calls_at_import)

    def _marks_on(self, path: str, name: str) -> list[Skip]:
        """Of a test, a class or a module. A mark on one row is in the test's version instead."""
        decorators = self._program.files.definition(path, name).decorators
        found: set[Skipping] = set()
        for decorator, marks in zip(decorators, self._marks.on(path, name), strict=True):
            for mark in marks:
                if mark.skips != "never" and not decorator.on_row:
                    found.add("sometimes" if decorator.condition else mark.skips)
        return [
            (each, self._graph.summary(path, name, SKIP_MARKS).digest) for each in sorted(found)
        ]

    def _calls_at_import(self, path: str) -> list[Skip]:
        """As `numpy = pytest.importorskip("numpy")`, which skips all of a file's tests."""
        facts, found = self._program.files.facts(path), list[Skip]()
        if not any(self._is_skip_call(path, ref) for ref in facts.loading.code.refs):
            return found
        for name, definition in facts.definitions.items():
            runs = definition.role in ("statement", "constant")
            if runs and any(self._is_skip_call(path, ref) for ref in definition.body.refs):
                found.append(("sometimes", UnlinkedParts(facts).version(name)))
        return found

    def _is_skip_call(self, path: str, ref: str) -> bool:
        return ref[0] not in "@^" and self._program.names.resolve(path, ref)[0].name in SKIP_CALLS


def combined(skips: list[Skip]) -> tuple[str, Skipping]:
    """A test's `skip` and `skips`."""
    if not skips:
        return "", "never"
    always = any(when == "always" for when, _ in skips)
    return digest(*sorted({text for _, text in skips})), "always" if always else "sometimes"
