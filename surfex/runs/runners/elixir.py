"""`mix test`, with the formatter beside this file."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import cast
from urllib.parse import quote_plus, unquote_plus

from surfex.model.errors import SurfexError
from surfex.model.runs import Outcome
from surfex.runs.report import Case, Crash, Report
from surfex.runs.runners.runner import Runner
from surfex.scan.treesitter.facts import ANY_TEXT

_FORMATTER = Path(__file__).with_name("formatter.exs")
_FORMATTERS = ("--formatter", "Surfex.ExUnitFormatter", "--formatter", "ExUnit.CLIFormatter")
_UNAVAILABLE = re.compile(r"\(module ([\w.]+) is not available\)")
_AT = r"(?<![^\s(])(?P<file>[^\s:]+\.exs?):(?P<line>\d+)"
_FUNCTION = r"(?P<name>[\w.]+[?!]?)/\d"


class ElixirRunner(Runner):
    missing_patterns = (
        rf"function {_FUNCTION}+ is undefined",
        rf"cannot import {_FUNCTION}",
        rf"{_AT}: undefined function {_FUNCTION}",
        rf"error: undefined function {_FUNCTION}(?s:.{{0,1000}}?){_AT}",
        r"module (?P<name>[\w.]+) is not loaded",
        r"cannot expand struct (?P<name>\w+(?:\.\w+)*)",
        rf"{_AT}: unknown key :(?P<member>\w+) for struct",
        rf"error: unknown key :(?P<member>\w+) for struct(?s:.{{0,1000}}?){_AT}",
        rf"key :(?P<member>\w+) not found.*\n.*expanding struct.*\n\s*{_AT}",
    )

    def run(self) -> Report:
        report, output = self.scratch / "report", list[str]()
        variables = {"SURFEX_REPORT": str(report), **self._selection()}

        def listen(line: str) -> None:
            output.append(line)
            self.show(line)

        exit_code = self.start([*self._command(), *self._options()], variables, listen)
        cases = list(self._cases(report))
        # A file that does not compile stops the whole run.
        reported = {case.id for case in cases}
        unreported = (t for t in self.tests if t.id not in reported and ANY_TEXT not in t.id)
        crashed = exit_code and (not cases or any(unreported))
        return Report(exit_code, cases, [Crash(self.files, "".join(output))] if crashed else [])

    def _command(self) -> list[str]:
        command = list(self.configured or ("mix", "test"))
        if "mix" not in command:
            raise SurfexError('`runners.elixir` must have the word "mix", as in ["mix", "test"]')
        at = command.index("mix")
        return [*command[:at], "elixir", "-r", str(_FORMATTER), "-S", *command[at:]]

    def _options(self) -> Iterator[str]:
        yield from _FORMATTERS
        if sys.stdout.isatty():
            yield "--color"
        if self._may_miss_an_edit():
            yield "--force"
        if self.deviations:
            yield from ("--include", "skip")
        yield from map(self.argument, self.files) if self.is_selection else ()

    def _selection(self) -> dict[str, str]:
        """A name that is computed can't be listed, so then the whole files run."""
        if not self.is_selection or any(ANY_TEXT in test.id for test in self.tests):
            return {}
        names = (test.id.split(": ", 1) for test in self.tests)
        lines = [
            f"{module}\t{quote_plus(spelling)}\n"
            for module, name in names
            for spelling in _without_one_colon(name)
        ]
        (self.scratch / "selection").write_bytes("".join(lines).encode())
        return {"SURFEX_SELECTION": str(self.scratch / "selection")}

    def _may_miss_an_edit(self) -> bool:
        """Mix takes a file for compiled unless its time is a whole second past the last build."""
        root, sources = self.root, self.snapshot.contents.seen
        top = re.sub(r"(^|/)apps/[^/]+$", "", self.folder)  # an umbrella's apps share its build
        manifests = (root / top).glob("_build/test/lib/*/.mix/compile.elixir")
        built = int(max((each.stat().st_mtime for each in manifests), default=0))
        files = [root / path for path in sources if path.endswith(".ex")]
        for times in (file.stat() for file in files if file.exists()):
            # On Windows, `st_ctime` is when the file was created.
            if int(times.st_mtime) <= built <= max(times.st_ctime, times.st_mtime):
                return True
        return not built

    def _cases(self, report: Path) -> Iterator[Case]:
        lines = report.read_text("utf-8").split("\n")[:-1] if report.exists() else []
        for id, outcome, message in (map(unquote_plus, line.split("\t")) for line in lines):
            # A dependency that is not there says nothing about the behaviour under test.
            absent = _UNAVAILABLE.search(message)
            is_foreign = absent and not self.snapshot.scan.lookup(absent[1]).missing
            yield Case(id, "error" if is_foreign else cast(Outcome, outcome), message)


def _without_one_colon(name: str) -> list[str]:
    """ExUnit joins a group and a test with a space, and any `: ` in the id could be that place."""
    colons = [found.start() for found in re.finditer(": ", name)]
    return [name, *(name[:at] + name[at + 1 :] for at in colons)]
