"""`go test -json`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from posixpath import basename, dirname, join
from typing import cast

import msgspec
from msgspec import Struct

from surfex.model.errors import SurfexError
from surfex.model.items import Test
from surfex.model.runs import Outcome
from surfex.runs.report import Case, Crash, Report
from surfex.runs.runners.runner import Runner
from surfex.scan.treesitter.go import GoScanner
from surfex.scan.treesitter.go.packages import MANIFEST, GoPackages

_USUAL = ("go", "test", "-gcflags=-e")  # or the compiler stops after ten errors
_OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_NOT_BUILT = re.compile(r"\[(build|setup) failed\]")
_VERDICTS = ("PASS\n", "FAIL\n")
_IGNORED_FILES = '{{range .IgnoredGoFiles}}{{$.Dir}}/{{.}}{{"\\n"}}{{end}}'
_AT = r"(?m)^(?P<file>[^:\n]+\.go):(?P<line>\d+):\d+: "


class _GoEvent(Struct, rename="pascal"):
    action: str
    package: str = ""
    test: str = ""
    output: str = ""


class _GoOutput:
    """Takes in the events, and shows what `go test` would without `-json`."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self._show = show
        self.ended: list[_GoEvent] = []  # of tests and subtests. A failure has its test's output
        self.cached: set[str] = set()
        self.finished: set[str] = set()  # the packages whose tests ran to the end
        self.other_output: list[str] = []  # the compiler's among it
        self._subtests: dict[tuple[str, str], set[str]] = defaultdict(set)  # how they ended
        self._held: dict[tuple[str, str], list[str]] = defaultdict(list)

    def take(self, line: str) -> None:
        try:
            event = msgspec.json.decode(line, type=_GoEvent)
        except msgspec.DecodeError:
            event = _GoEvent("output", output=line)
        if not event.test:
            self._of_package(event)
        elif event.action in _OUTCOMES:
            self._end(event)
        elif not event.output.startswith("=== "):
            self._held[event.package, event.test.partition("/")[0]].append(event.output)

    def _end(self, event: _GoEvent) -> None:
        key, top = (event.package, event.test), (event.package, event.test.partition("/")[0])
        if self._subtests.pop(key, None) == {"skip"} and event.action == "pass":
            event.action = "skip"  # Go passes a table of which no row ran
        for slash in re.finditer("/", event.test):
            self._subtests[event.package, event.test[: slash.start()]].add(event.action)
        if event.action == "fail":
            event.output = "".join(self._held[top])
        elif key == top:
            self._held.pop(top, None)
        self.ended.append(event)

    def _of_package(self, event: _GoEvent) -> None:
        for key in [key for key in self._held if key[0] == event.package]:
            self._show("".join(self._held.pop(key)))
        if event.output.startswith("ok ") and "\t(cached)" in event.output:
            self.cached.add(event.package)
        if event.output in _VERDICTS or event.action in ("pass", "skip"):
            self.finished.add(event.package)
        self.other_output.append(event.output)
        self._show(event.output if event.output not in _VERDICTS else "")


class GoRunner(Runner):
    missing_patterns = (
        rf"{_AT}(?:undefined|undeclared name): (?P<name>[\w.]+)",
        rf"{_AT}.*(?:has no field or method|unknown field) '?(?P<member>\w+)",
        r"(?:provides|providing) package (?P<name>[^\s;:]+)",
        r"package (?P<name>\S+) is not in (?:std|GOROOT)",
        r"no non-test Go files in (?P<name>.+)",
    )

    def run(self) -> Report:
        if join(self.folder, MANIFEST) not in self.snapshot.contents.files:
            raise SurfexError(f"{self.files[0]} has no {MANIFEST} above it within the project")
        report, wanted = Report(), self.tests
        arguments = self._selection(wanted) if self.is_selection else ["./..."]
        while True:
            stream = _GoOutput(self.show)
            command = [*(self.configured or _USUAL), "-json", "-count=1", *arguments]
            exit_code = self.start(command, listener=stream.take)
            report.exit_code = report.exit_code or exit_code
            cases = list(self._cases(stream))
            report.cases += cases
            stopped = self._stopped(wanted, cases, stream) if exit_code else []
            # A panic ends its package's run, so the tests after it get another.
            panicked = {self._packages.folder_of(each.package) for each in stream.ended}
            again = [test for test in stopped if dirname(test.file) in panicked]
            if len(again) == len(wanted):
                again = []
            output = "".join(stream.other_output)
            files = {test.file for test in stopped if test not in again}
            if files or (exit_code and _NOT_BUILT.search(output)):
                report.crashes.append(Crash(files, output))
            if not again:
                return report
            wanted, arguments = again, self._selection(again)

    def _stopped(self, wanted: list[Test], cases: list[Case], stream: _GoOutput) -> list[Test]:
        """The tests that did not end because their package crashed or did not compile."""
        reported = {case.id for case in cases}
        finished = {self._packages.folder_of(package) for package in stream.finished}
        stopped = [t for t in wanted if t.id not in reported and dirname(t.file) not in finished]
        left_out = self._left_out([test for test in stopped if test.skip])
        return [test for test in stopped if test.file not in left_out]

    def _left_out(self, tests: list[Test]) -> set[str]:
        """The files near these tests that build constraints leave out on this machine."""
        words, printed = self.configured or (), list[str]()
        tags = re.findall(r"-tags[= ](\S+)", " ".join(words))
        if tests:
            command = ["go", "list", "-e", "-f", _IGNORED_FILES, *(f"-tags={it}" for it in tags)]
            self.start([*command, *self._folders(tests)], listener=printed.append)
        return {self.path_of(line.rstrip("\n")) for line in printed}

    def _cases(self, stream: _GoOutput) -> Iterator[Case]:
        for event in (event for event in stream.ended if event.package not in stream.cached):
            folder = self._packages.folder_of(event.package)
            prefix = self._packages.prefix(folder) if folder is not None else ""
            name, _, subtest = event.test.partition("/")
            id, outcome = f"{prefix or event.package}.{name}", _OUTCOMES[event.action]
            if not subtest:
                yield Case(id, outcome, event.output)
                continue
            # Two suites in one function may have a method of one name. Go numbers the second.
            methods = self._methods.get((id, re.sub(r"#\d+$", "", basename(subtest))), [])
            is_unclear = outcome == "failed" and len(methods) > 1
            for method in methods:
                yield Case(method, "error" if is_unclear else outcome, event.output)

    def _selection(self, tests: list[Test]) -> list[str]:
        """A suite's method runs with the rest of its suite."""
        ids = {test.id for test in tests}
        runners = {
            runner for (runner, _), found in self._methods.items() if ids.intersection(found)
        }
        names = sorted({id.rpartition(".")[2] for id in ids | runners})
        return [f"-run=^({'|'.join(names)})$", *self._folders(tests)]

    def _folders(self, tests: list[Test]) -> list[str]:
        return sorted({self.argument(dirname(test.file)) for test in tests})

    @cached_property
    def _methods(self) -> dict[tuple[str, str], list[str]]:
        """The ids of suites' methods, by the id of the test that runs them and their own name."""
        packages, methods = self._packages, defaultdict(list)
        for key in packages.pieces:
            for runner in packages.suite_runners(key):
                id = packages.id_of(packages[key])
                methods[packages.id_of(packages[runner]), id.rpartition(".")[2]].append(id)
        return dict(methods)

    @cached_property
    def _packages(self) -> GoPackages:
        return cast(GoPackages, cast(GoScanner, self.scanner).names)
