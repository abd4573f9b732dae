"""Vitest and `node --test`."""

import re
from collections.abc import Sequence
from pathlib import Path
from posixpath import basename
from shutil import which
from typing import cast

from surfex.model.errors import SurfexError
from surfex.model.runs import Outcome
from surfex.runs.runners.junit import REPORT, JUnitRunner
from surfex.runs.runners.runner import Case, Report
from surfex.scan.treesitter.scanner import TreeSitterScanner
from surfex.scan.treesitter.typescript.layout import MANIFEST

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
_USES_NODE = re.compile(rb"""(from|require\s*\()\s*['"]node:test['"]""")
_NO_PACKAGE = re.compile(r"Cannot find (package|module) '[^./]")
_FRAME = re.compile(r"(?m)^ *\u276f (.+):(\d+):\d+$")


class JavaScriptRunner(JUnitRunner):
    manifest = MANIFEST
    missing_patterns = (
        r"(?:provide an export named|Named export) '(?P<name>[^']+)'",
        r"""(?:Cannot find (?:module|package)|Failed to resolve import) ['"](?P<name>[^'"]+)""",
        r"Failed to load url (?P<name>\S+)",
        r"(?<![\w$])(?P<name>[\w$]+)\)? is not a (?:function|constructor)",
        r"\.(?P<member>[\w$]+) is not a function",
    )

    def run(self) -> Report:
        if self.configured:
            return self.run_with(_with_report(self.configured), self.files)
        read = self.state.snapshot.read
        for_node = [file for file in self.files if _USES_NODE.search(read(file))]
        for_vitest = [file for file in self.files if file not in for_node]
        jobs = [(["node", "--test"], for_node)] if for_node else []
        jobs += [([self._vitest(for_vitest[0])], for_vitest)] if for_vitest else []
        reports = [self.run_with(_with_report(command), files) for command, files in jobs]
        return Report(
            max((report.exit_code for report in reports), key=abs),
            [case for report in reports for case in report.cases],
            [crash for report in reports for crash in report.crashes],
        )

    def case(self, id: str, outcome: Outcome, message: str) -> Case:
        """A missing dependency or a broken hook says nothing about the behaviour under test."""
        is_error = _NO_PACKAGE.search(message) or self._is_from_hook(id.partition("::")[0], message)
        return Case(id, "error" if is_error else outcome, message)

    def _is_from_hook(self, path: str, message: str) -> bool:
        """Vitest reports a hook's failure as the test's, so only the stack tells them apart."""
        frames = _FRAME.findall(message)
        lines = [int(line) for file, line in frames if file.endswith(basename(path))]
        file = cast(TreeSitterScanner, self.scanner).names.files.get(path)
        pieces = file.definitions if file else []
        roles = {piece.role for line in lines for piece in pieces if piece.holds(path, line)}
        return "setup" in roles and "test" not in roles

    def _vitest(self, file: str) -> str:
        """The one that the package would use. `npx` might download one."""
        folder = self.state.workspace.root / self.folder
        installed = (
            which("vitest", path=each / "node_modules/.bin") for each in (folder, *folder.parents)
        )
        if found := next(filter(None, installed), None) or which("vitest"):
            return found
        raise SurfexError(
            f"{file} does not import node:test, and Vitest is not installed: "
            "install it, or set `runners.typescript`"
        )


def _with_report(command: Sequence[str]) -> list[str]:
    if any(REPORT in word for word in command):
        return list(command)
    if "--test" not in command:
        return [*command, *_VITEST_OPTIONS]
    after = command.index("--test") + 1
    return [*command[:after], *_NODE_OPTIONS, *command[after:]]
