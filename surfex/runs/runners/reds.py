"""What a test's source shows of a run: what it reached, and which missing names make it red."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from surfex.model.footprints import ALL_CODE
from surfex.model.items import Test
from surfex.runs.runners.runner import MissingName, Runner
from surfex.scan.treesitter.footprint import SourceFootprint
from surfex.scan.treesitter.reach import SourceReach, UndefinedName
from surfex.scan.treesitter.scanner import TreeSitterScanner

_STUB_ERROR = re.compile(
    # A lone "todo" only as the whole error: Jest has the word in the path of every stack.
    r"(?mi)\b(not (yet )?implemented|unimplemented|NotImplemented\w*|(?-i:TODO))\b|(^|: |\) )todo$"
)


class SourceEvidence:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._external = tuple(f"{name}." for name in runner.snapshot.config.known_external)
        self._missing_in = cache(runner.missing_in)
        self._reach, self._footprint = cache(self._reach_of), cache(self._footprint_of)
        # Another package's scanner says only what a test calls.
        scanner = runner.scanner
        self._scanner = scanner if isinstance(scanner, TreeSitterScanner) else None

    def exercised(self, test: Test) -> tuple[str, ...]:
        if reach := self._reach(test.id):
            return reach.exercised
        scan = self._runner.snapshot.scan
        return tuple(sorted({id for name in test.calls for id in scan.code_named(name)}))

    def footprint(self, test: Test) -> tuple[str, ...]:
        return self._footprint(test.id).parts

    def expected(self, test: Test) -> tuple[str, ...]:
        return self._footprint(test.id).expected

    def entry_points(self, test: Test) -> tuple[str, ...]:
        if self._scanner is None:
            return self.exercised(test)
        return tuple(self._scanner.entry_points(test))

    def checks(self, test: Test) -> bool:
        return self._scanner is not None and self._scanner.makes_a_check(test.id)

    def is_stub_error(self, message: str) -> bool:
        return bool(_STUB_ERROR.search(message))

    def absent(self, test: Test) -> list[str]:
        """The ids that a test uses and that the source shows not to exist."""
        return [lack.id for lack in self._lacks(test) if lack.certain]

    def wanted_by(self, test: Test, message: str, is_own: bool) -> Iterator[str]:
        """The ids that a message says this test lacks. Unless it is the test's own, by its line."""
        reach = self._reach(test.id)
        for missing in self._missing_in(message):
            if reach and (is_own or reach.holds(missing.path, missing.line)):
                yield from reach.as_member(missing.name) if missing.is_member else ()
                yield from (lack.id for lack in self._lacks(test) if _is_named(lack, missing))

    def caused_by_missing_name(self, message: str, tests: Iterable[Test]) -> bool:
        """Whether a crash is about a name of the project that one of its tests lacks."""
        missing = self._missing_in(message)
        lacks = (lack for test in tests for lack in self._lacks(test) if lack.certain)
        return bool(missing) and any(_is_named(lack, each) for lack in lacks for each in missing)

    def _lacks(self, test: Test) -> list[UndefinedName]:
        lacks = reach.undefined_names if (reach := self._reach(test.id)) else []
        return [lack for lack in lacks if not f"{lack.id}.".startswith(self._external)]

    def _reach_of(self, id: str) -> SourceReach | None:
        return self._scanner.reach(id) if self._scanner else None

    def _footprint_of(self, id: str) -> SourceFootprint:
        return self._scanner.footprint(id) if self._scanner else SourceFootprint((ALL_CODE,), ())


def _is_named(lack: UndefinedName, missing: MissingName) -> bool:
    """Whether the last word of what is missing, be it a name or a path, is one of the lack's."""
    words = re.findall(r"[\w$]+", re.sub(r"(/index)?\.[cm]?[jt]sx?$", "", missing.name))
    return bool(words) and words[-1] in re.findall(r"[\w$]+", lack.spelling)
