"""Any runner that writes JUnit XML."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from surfex.model.errors import SurfexError
from surfex.model.runs import Outcome
from surfex.runs.report import Case, Crash, Report
from surfex.runs.runners.runner import Runner
from surfex.scan.treesitter.facts import NESTED

REPORT = "{report}"

_NOT_IN_BODY = ("hookFailed", "cancelledByParent")  # in the words of `node --test`
_OUTCOMES: dict[str, Outcome] = {"skipped": "skipped", "error": "error", "failure": "failed"}


class JUnitRunner(Runner):
    """A test's id is `FILE::NAME`, with the names of the suites around it before its own."""

    def run(self) -> Report:
        if not any(REPORT in word for word in self.configured or ()):
            raise SurfexError(
                f"set `runners.{self.language}` to a command that writes JUnit XML to {REPORT}"
            )
        return self.run_with(self.configured or (), self.files)

    def run_with(
        self, command: Sequence[str], files: list[str], arguments: Sequence[str] = ()
    ) -> Report:
        """`arguments` spell the files, if the runner needs more than their paths."""
        written = self.scratch / "report.xml"
        written.unlink(missing_ok=True)
        command = [word.replace(REPORT, str(written)) for word in command]
        report = Report(self.start([*command, *(arguments or map(self.argument, files))]))
        for names, element in _testcases(written):
            self.add(report, *self._place(files, names, element), *_outcome(element))
        return self.completed(report, files)

    def completed(self, report: Report, files: list[str]) -> Report:
        """A runner that fails and reports nothing has crashed."""
        if report.exit_code and not (report.cases or report.crashes):
            report.crashes.append(Crash(files, ""))
        return report

    def add(self, report: Report, file: str, title: str, outcome: Outcome, message: str) -> None:
        id = f"{file}::{title}"
        case = self.case(id, outcome, message)
        if case.is_bad and (not title or self._is_group(id)):
            report.crashes.append(Crash([file], message, id + NESTED * bool(title)))
        elif title:
            report.cases.append(case)

    def _place(self, files: list[str], names: list[str], element: Element) -> tuple[str, str]:
        """A case's file and title. A suite or a case may be named after the file."""
        said = filter(None, (element.get("file"), element.get("classname"), *names[:1]))
        paths = [self.path_of(each) for each in said]
        file = next((path for path in paths if path in files), "")
        title = NESTED.join(name for name in names if not file or self.path_of(name) != file)
        return file or (paths[0] if element.get("file") else self._file_with(title)), title

    def case(self, id: str, outcome: Outcome, message: str) -> Case:
        return Case(id, outcome, message)

    def _file_with(self, title: str) -> str:
        """Where a report names no files, only a title that one test has says which it was."""
        tests = self.snapshot.scan.tests
        files = [file for file in self.files if f"{file}::{title}" in tests]
        return files[0] if len(files) == 1 else ""

    def _is_group(self, id: str) -> bool:
        is_test = id in self.snapshot.scan.tests
        return not is_test and any(test.id.startswith(id + NESTED) for test in self.tests)


def _testcases(file: Path) -> Iterator[tuple[list[str], Element]]:
    try:
        pending = [(list[str](), ElementTree.parse(file).getroot())]
    except (OSError, ElementTree.ParseError):
        return  # the runner did not get that far, so none of its tests is green
    for outer, element in pending:
        names = outer if element.tag == "testsuites" else [*outer, element.get("name", "")]
        if element.tag == "testcase":
            yield names, element
        else:
            pending += [(names, each) for each in element if each.tag.startswith("test")]


def _outcome(testcase: Element) -> tuple[Outcome, str]:
    for tag, outcome in _OUTCOMES.items():
        if (found := testcase.find(tag)) is not None:
            is_hook = found.get("type") in _NOT_IN_BODY
            message = f"{found.get('message', '')}\n{found.text or ''}"
            return "error" if is_hook else outcome, message
    return "passed", ""
