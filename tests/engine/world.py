"""A tiny project in memory: its items, its test runs and its log, with no files and no git.

No two items ever share a version, and a rename keeps it, so a version says which item it is of.
"""

from dataclasses import dataclass

from surfex.engine.evidence import Evidence
from surfex.engine.graph import Graph
from surfex.engine.ledger import extend, fold
from surfex.engine.recorder import Recorder
from surfex.model.config import Config
from surfex.model.entries import Recording, Stamp, line_id, logged, to_line
from surfex.model.items import Citation, Code, Named, Test, Unit
from surfex.model.runs import Result, Run
from surfex.model.scan import Scan

KEY = "ssh-ed25519 model"
CONFIG = Config(sources=("spec.md",), adoption="trust")

# What each starts with: the code that a unit cites, and a test's tag and the code that it calls.
UNITS = {"sending": "send", "hint": None, "receiving": "recv"}
CODE = ("send", "recv")
TESTS = {
    "test_send": ("hint", ("send",)),
    "test_recv": ("receiving", ("recv",)),
    "test_both": ("receiving", ("send", "recv")),
}
NAMES = (*UNITS, *CODE, *TESTS)


@dataclass
class Source:
    """The text of one item."""

    name: str
    prefix: str
    draft: int = 0
    present: bool = True
    renamed: bool = False

    @property
    def id(self):
        return f"{self.prefix}{self.name}{'_renamed' * self.renamed}"

    @property
    def version(self):
        return f"{self.name}:{self.draft}"


class World:
    def __init__(self):
        prefixes = {"spec.md#": UNITS, "wren.": CODE, "tests.py::": TESTS}
        self.sources = {name: Source(name, p) for p, names in prefixes.items() for name in names}
        self.tags = {name: {tag} for name, (tag, _) in TESTS.items()}
        self.deviating = set()
        self.runs = []
        self.view = {}
        self.ledger = fold([])
        self.clock = 0

    def scan(self):
        units, code, tests = (
            {self.sources[name].id: make(name) for name in names if self._exists(name)}
            for names, make in ((UNITS, self._unit), (CODE, self._code), (TESTS, self._test))
        )
        return Scan(units, code, tests, {}, lambda _: Named(missing=True))

    def _exists(self, name):
        return self.sources[name].present and (name != "hint" or self.sources["sending"].present)

    def _fields(self, name, role, file):
        return self.sources[name].id, self.sources[name].version, role, file, 1, 1

    def _unit(self, name):
        if name == "hint":
            return Unit(*self._fields(name, "test_hint", "spec.md"), self.sources["sending"].id)
        cites = self.sources[name].draft < 2
        cited = (Citation(self.sources[UNITS[name]].id, 1),) if cites else ()
        return Unit(*self._fields(name, "section", "spec.md"), citations=cited)

    def _code(self, name):
        return Code(*self._fields(name, "function", "wren.py"))

    def _test(self, name):
        return Test(
            *self._fields(name, "function", "tests.py"),
            tags=tuple(self.sources[unit].id for unit in sorted(self.tags[name])),
            deviation="#1" if name in self.deviating else None,
            calls=tuple(self.sources[code].id for code in TESTS[name][1]),
        )

    def run(self, outcomes):
        """Run these tests. One that calls missing code fails, whatever was asked."""
        scan = self.scan()
        tests = {name: scan.tests.get(self.sources[name].id) for name in outcomes}
        results = [_result(scan, test, outcomes[name]) for name, test in tests.items() if test]
        self.runs.append(Run(scan.code_versions, results, fingerprint=scan.code_fingerprint))

    def graph(self, ledger=None):
        trusted = frozenset({"tests.py"})
        return Graph(self.scan(), ledger or self.ledger, CONFIG, frozenset({KEY}), trusted)

    def record(self, command, *arguments):
        """Call `command(recorder, evidence, *arguments)`, and append what it adds."""
        self.clock += 1
        recorder = Recorder(self.graph(), Stamp("model", f"{self.clock:06}", None), "a note")
        command(recorder, Evidence(recorder.graph.scan, [self.runs]), *arguments)
        if recorder.entries:
            id = f"{self.clock:040}"
            entries = [logged(entry, line_id(to_line(entry)), id) for entry in recorder.entries]
            self.see({**self.view, id: Recording(id, (), KEY, entries)})
        return recorder

    def see(self, view):
        """Change to another view as the cache does: by extending the ledger, where it can be."""
        new = [recording for id, recording in view.items() if id not in self.view]
        self.ledger = extend(self.ledger, new, view) or fold(view.values())
        self.view = view


def _result(scan, test, outcome):
    called = tuple(id for id in test.calls if id in scan.code)
    if outcome == "passed" and called != test.calls:
        outcome = "failed"
    result = Result(test.id, test.version, outcome)
    if test.tags:
        result.units = {id: scan.lineage(scan.units[id]) for id in scan.declared(test)}
        result.exercised = called if outcome in ("passed", "failed") else ()
        result.named = test.calls if outcome == "failed" else ()
    return result
