"""`go test -json`."""

import re
from collections import defaultdict
from posixpath import dirname, join
from typing import cast

import msgspec
from msgspec import Struct

from surfex.model.errors import SurfexError
from surfex.model.runs import Outcome
from surfex.runs.runners.process import show
from surfex.runs.runners.runner import Case, Crash, Report, Runner
from surfex.scan.treesitter.go import GoScanner
from surfex.scan.treesitter.go.packages import MANIFEST, Packages

_USUAL = ("go", "test", "-gcflags=-e")  # or the compiler stops after ten errors
_OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_NOT_BUILT = re.compile(r"\[(build|setup) failed\]")
_AT = r"(?m)^(?P<file>[^:\n]+\.go):(?P<line>\d+):\d+: "


class _Event(Struct, rename="pascal"):
    action: str
    package: str = ""
    test: str = ""
    output: str = ""


class _Stream:
    """Takes in the events, and shows what `go test` would without `-json`."""

    def __init__(self) -> None:
        self.ended: list[_Event] = []  # of tests, not of subtests or packages
        self.cached: set[str] = set()
        self.other_output: list[str] = []  # the compiler's among it
        self._subtests: dict[tuple[str, str], set[str]] = defaultdict(set)  # how they ended
        self._held: dict[tuple[str, str], list[str]] = defaultdict(list)

    def take(self, line: str) -> None:
        try:
            event = msgspec.json.decode(line, type=_Event)
        except msgspec.DecodeError:
            event = _Event("output", output=line)
        test = event.test.partition("/")[0]
        if not test:
            self._of_package(event)
        elif event.action in _OUTCOMES and test == event.test:
            self._end(event)
        elif event.action in _OUTCOMES:
            self._subtests[event.package, test].add(event.action)
        elif not event.output.startswith("=== "):
            self._held[event.package, test].append(event.output)

    def _end(self, event: _Event) -> None:
        key = event.package, event.test
        if self._subtests.pop(key, None) == {"skip"} and event.action == "pass":
            event.action = "skip"  # Go passes a table of which no row ran
        if event.test.startswith("Test") or event.action == "fail":  # an example is no item
            self.ended.append(event)
        if event.action != "fail":
            self._held.pop(key, None)

    def _of_package(self, event: _Event) -> None:
        for key in [key for key in self._held if key[0] == event.package]:
            show("".join(self._held.pop(key)))
        if event.output.startswith("ok ") and "\t(cached)" in event.output:
            self.cached.add(event.package)
        self.other_output.append(event.output)
        show(event.output if event.output not in ("PASS\n", "FAIL\n") else "")


class GoRunner(Runner):
    manifest = MANIFEST
    missing_patterns = (
        rf"{_AT}(?:undefined|undeclared name): (?P<name>[\w.]+)",
        rf"{_AT}.*(?:has no field or method|unknown field) '?(?P<member>\w+)",
        r"(?:provides|providing) package (?P<name>[^\s;:]+)",
        r"package (?P<name>\S+) is not in (?:std|GOROOT)",
        r"no non-test Go files in (?P<name>.+)",
    )

    def run(self) -> Report:
        if join(self.folder, MANIFEST) not in self.state.snapshot.files:
            raise SurfexError(f"{self.files[0]} has no {MANIFEST} above it within the project")
        stream, command = _Stream(), [*(self.configured or _USUAL), "-json", "-count=1"]
        exit_code = self.start([*command, *self._selection()], listener=stream.take)
        cases = [self._case(event) for event in stream.ended if event.package not in stream.cached]
        # A package that does not compile has no events, and a panic ends those of its package.
        reported, output = {case.id for case in cases}, "".join(stream.other_output)
        cut_short = {test.file for test in self.tests if test.id not in reported}
        crashed = exit_code and (cut_short or _NOT_BUILT.search(output))
        return Report(exit_code, cases, [Crash(cut_short, output)] if crashed else [])

    def _case(self, event: _Event) -> Case:
        packages = cast(Packages, cast(GoScanner, self.scanner).names)
        folder = packages.folder_of(event.package)
        prefix = packages.prefix(folder) if folder is not None else ""
        return Case(f"{prefix or event.package}.{event.test}", _OUTCOMES[event.action])

    def _selection(self) -> list[str]:
        if not self.is_selection:
            return ["./..."]
        names = sorted({test.id.rpartition(".")[2] for test in self.tests})
        folders = sorted({self.argument(dirname(file)) for file in self.files})
        return [f"-run=^({'|'.join(names)})$", *folders]
