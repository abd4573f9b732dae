"""Jest, Vitest and `node --test`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from glob import escape
from pathlib import Path
from posixpath import basename, join
from shutil import which
from typing import Any, cast

from surfex.model.errors import SurfexError
from surfex.model.runs import Outcome
from surfex.runs.report import Case, Report
from surfex.runs.runners import jest
from surfex.runs.runners.junit import REPORT, JUnitRunner
from surfex.runs.runners.matching import CaseMatcher
from surfex.scan.treesitter.scanner import TreeSitterScanner
from surfex.scan.treesitter.typescript.layout import MANIFEST
from surfex.scan.treesitter.typescript.modules import ScriptModules
from surfex.scan.treesitter.typescript.runtime import ScriptRuntime, snapshot_file

_NODE_OPTIONS = (
    *("--test-reporter=spec", "--test-reporter-destination=stdout"),
    f"--test-reporter={Path(__file__).with_name('reporter.mjs').as_uri()}",
    f"--test-reporter-destination={REPORT}",
)
_VITEST_OPTIONS = (
    "--run",
    "--reporter=default",
    "--reporter=junit",
    f"--outputFile.junit={REPORT}",
)
_BY_IMPORT = {"node:test": "node", "vitest": "vitest", "@jest/globals": "jest"}
_USUAL = ("vitest", "jest")
_RUNNER = re.compile(r"\b(vitest|jest|react-scripts)\b")
_FIRST_NODE_WITH_GLOBS = 21
_NOT_SET_UP = re.compile(r"Cannot find (package|module) '[^./]|New snapshot was not written")
_FRAME = re.compile(r"(?m)^ *(?:\u276f|at) (?:.*\((?=.*\)$)|\S+ )?(.+):(\d+):\d+\)?$")
_IN_HOOK, _IN_TEST = re.compile(r"callCircusHook"), re.compile(r"callCircusTest")
_AT = r"(?P<file>[^\s:]+):(?P<line>\d+):\d+ - error TS\d+: "


class JavaScriptRunner(JUnitRunner):
    missing_patterns = (
        r"(?:provide an export named|Named export) '(?P<name>[^']+)'",
        r"""(?:Cannot find (?:module|package)|Failed to resolve import) ['"](?P<name>[^'"]+)""",
        r"Failed to load url (?P<name>\S+)",
        r"(?<![\w$])(?P<name>[\w$]+)\)? is not a (?:function|constructor)",
        r"\.(?P<member>[\w$]+) is not a function",
        r"has no exported member (?:named )?'(?P<name>[^']+)'",
        r"Property '(?P<name>[^']+)' does not exist on type 'typeof import",
        rf"{_AT}Property '(?P<member>[^']+)' does not exist",
    )

    def run(self) -> Report:
        if self.configured:
            reports = [self._run_command(self.configured, self.files)]
        else:
            by_runner = defaultdict(list)
            for file in self.files:
                by_runner[self._runner_for(file)].append(file)
            reports = [self._run_usual(name, files) for name, files in by_runner.items()]
        cases = self._attributed([case for report in reports for case in report.cases])
        return Report(
            max((report.exit_code for report in reports), key=abs),
            list(map(self._unless_snapshot_is_new, cases)),
            [crash for report in reports for crash in report.crashes],
        )

    def _runner_for(self, file: str) -> str:
        """The one that the file imports, else the one that its package names or has installed."""
        imports = self._names.files[file].imports
        if imported := next((_BY_IMPORT[each] for each in _BY_IMPORT if each in imports), None):
            return imported
        if found := self._named_by_package() or next(filter(self._installed, _USUAL), None):
            return found
        raise SurfexError(
            f"{file} does not import node:test, and neither Vitest nor Jest is installed: "
            "install one, or set `runners.typescript`"
        )

    def _named_by_package(self) -> str | None:
        found = _RUNNER.search(self._script)
        needed = [*self._section("devDependencies"), *self._section("dependencies")]
        return found[1] if found else next(filter(_RUNNER.fullmatch, sorted(needed)[::-1]), None)

    def _run_usual(self, runner: str, files: list[str]) -> Report:
        if runner == "node":
            return self._run_command(["node", "--test"], files)
        program = self._installed(runner)
        if not program:
            raise SurfexError(
                f"{files[0]} needs {runner}, which is not installed: "
                "install the package's dependencies, or set `runners.typescript`"
            )
        if runner == "vitest":
            return self.run_with([program, *_VITEST_OPTIONS], files)
        script = jest.JestScript.of(self._script)
        command = [program, *["test"] * (runner == "react-scripts"), *script.options]
        return self._run_jest(command, files, script.variables)

    def _run_command(self, command: Sequence[str], files: list[str]) -> Report:
        if "--test" in command:
            return self._run_node(command, files)
        if any(REPORT in word for word in command):
            return self.run_with(command, files)
        found = _RUNNER.search(" ".join(map(basename, command)))
        if (found[1] if found else self._named_by_package()) in (None, "vitest"):
            return self.run_with([*command, *_VITEST_OPTIONS], files)
        return self._run_jest(command, files, {})

    def _run_node(self, command: Sequence[str], files: list[str]) -> Report:
        at, arguments = command.index("--test"), list(map(self.argument, files))
        patterns = list(map(escape, arguments))
        if patterns != arguments and self._takes_globs(command[:at]):
            arguments = patterns
        if not any(REPORT in word for word in command):
            command = [*command[: at + 1], *_NODE_OPTIONS, *command[at + 1 :]]
        return self.run_with(command, files, arguments)

    def _takes_globs(self, node: Sequence[str]) -> bool:
        """Later Nodes read `[id]` in a path as a pattern, and earlier ones read no patterns."""
        printed: list[str] = []
        self.start([*node, "--print", "process.version"], listener=printed.append)
        found = re.search(r"(?m)^v(\d+)\.", "".join(printed))
        return found is not None and int(found[1]) >= _FIRST_NODE_WITH_GLOBS

    def _run_jest(
        self, command: Sequence[str], files: list[str], variables: dict[str, str]
    ) -> Report:
        written = self.scratch / "report.json"
        written.unlink(missing_ok=True)
        options = (*jest.OPTIONS, f"--outputFile={written}", "--runTestsByPath")
        report = Report(self.start([*command, *options, *map(self.argument, files)], variables))
        for file, title, outcome, message in jest.read_cases(written):
            self.add(report, self.path_of(file), title, outcome, message)
        return self.completed(report, files)

    def _attributed(self, cases: list[Case]) -> Iterator[Case]:
        """With the ids of the scan, where the runner's names or outcomes would mislead."""
        tests, by_pattern = self.snapshot.scan.tests, defaultdict(list)
        for file in self.files:
            for piece in self._names.files[file].definitions:
                for pattern in piece.other_keys:
                    by_pattern[pattern].append(piece.name)
        matcher = CaseMatcher([*tests, *by_pattern])
        matched = [(matcher.test_of(case.id) or case.id, case) for case in cases]
        reported = {id for id, _ in matched}
        for found, case in matched:
            ids = by_pattern.get(found, [found])
            ids = [id for id in dict.fromkeys(ids) if id not in reported] or ids
            for id in ids:
                outcome = case.outcome
                if id in tests and tests[id].skips == "always":  # so it was expected to fail
                    outcome = "error" if case.is_bad else "skipped"
                elif case.is_bad and len(ids) > 1:  # it may be another's failure
                    outcome = "error"
                yield case._replace(id=id, outcome=outcome)

    def _unless_snapshot_is_new(self, case: Case) -> Case:
        """Vitest writes a snapshot that is missing, and passes a test that compared nothing."""
        test = self.snapshot.scan.tests.get(case.id)
        if not (test and test.tags and case.outcome == "passed"):
            return case
        stored = self.root / snapshot_file(test.file)
        is_new = stored.exists() and stored.stat().st_mtime_ns >= self.setting.started_at
        if is_new and self._scanner.footprint(test.id).expected:
            return Case(case.id, "error", "this run wrote its snapshot: check that, and run again")
        return case

    def case(self, id: str, outcome: Outcome, message: str) -> Case:
        """A missing dependency or snapshot, or a broken hook, says nothing about the code."""
        is_error = _NOT_SET_UP.search(message) or self._is_from_hook(id.partition("::")[0], message)
        return Case(id, "error" if is_error else outcome, message)

    def _is_from_hook(self, path: str, message: str) -> bool:
        """Jest and Vitest report a hook's failure as the test's. Only the stack shows which."""
        frames = [(self.path_of(file), int(line)) for file, line in _FRAME.findall(message)]
        roles = {self._runtime.role_at(path, *frame) for frame in frames}
        if roles & {"setup", "test"}:
            return "test" not in roles
        return bool(_IN_HOOK.search(message)) and not _IN_TEST.search(message)

    def _installed(self, program: str) -> str | None:
        """The one that the package would use. `npx` might download one."""
        folder = self.root / self.folder
        folders = (each / "node_modules" / ".bin" for each in (folder, *folder.parents))
        installed = (which(program, path=each) for each in folders)
        return next(filter(None, installed), None) or which(program)

    @cached_property
    def _script(self) -> str:
        return str(self._section("scripts").get("test", ""))

    def _section(self, name: str) -> dict[str, Any]:
        section = self._names.layout.json(join(self.folder, MANIFEST)).get(name)
        return section if isinstance(section, dict) else {}

    @cached_property
    def _runtime(self) -> ScriptRuntime:
        return ScriptRuntime(self._names)

    @cached_property
    def _names(self) -> ScriptModules:
        return cast(ScriptModules, self._scanner.names)

    @property
    def _scanner(self) -> TreeSitterScanner:
        return cast(TreeSitterScanner, self.scanner)
