"""A tiny program, its spec and its tests, as real text in memory. Its tests really run."""

import builtins
import io
import sys
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import ModuleType

from surfex.model.config import read_config
from surfex.model.footprints import file_part
from surfex.model.runs import Result, Run
from surfex.scan.tree import TreeScanner
from tests.scan.python.snapshots import Cache, Serial, Snapshot, observed

CODE, DATA, TEST_FILE = "shop.py", "rate.txt", "tests/test_shop.py"
CONFIG = f'sources = ["spec.md"]\ncode = ["{CODE}"]\ntests = ["{TEST_FILE}"]\nadoption = "trust"\n'

# What the cited functions add up. Only running them tells which they use.
LEAVES = {
    "callee": "def callee():\n    return {}\n",
    "private": "def _private():\n    return {}\n",
    "constant": "CONSTANT = {}\n",
    "method": "class Base:\n    def get(self):\n        return {}\nclass Order(Base):\n    pass\n",
    "import": "def _load():\n    return {}\n\nLOADED = _load()\n",
    "data": "",
}
USES = {
    "callee": "callee()",
    "private": "globals()['_priv' + 'ate']()",
    "constant": "CONSTANT",
    "method": "Order().get()",
    "import": "LOADED",
    "data": f"int(open({DATA!r}).read())",
}
UNITS = ("fee", "block", "hint", "tax")
SPEC = """\
# Fee {{#fee}}

`shop.fee` is {fee}.

<!-- surfex: block -->
A small order pays {block}.
<!-- /surfex -->

```test hint
it comes to {hint}
```

# Tax {{#tax}}

Tax is {tax}.
"""
MARKS = ("", "skip", "skipif(ELSEWHERE, reason='not here')", "deviation('#1')")
CASES = ("one", "two")


@dataclass(frozen=True)
class Check:
    """One test, with two parameters."""

    tags: tuple[str, ...]
    calls: str
    expects: int = 2
    style: int = 0
    mark: str = ""
    renamed: bool = False
    present: bool = True


@dataclass(frozen=True)
class Program:
    values: dict = field(default_factory=lambda: dict.fromkeys(LEAVES, (1, 0)))  # and a style
    uses: dict = field(
        default_factory=lambda: {"fee": ("callee", "private"), "tax": ("method", "data")}
    )
    texts: dict = field(default_factory=lambda: dict.fromkeys(UNITS, 2))
    checks: dict = field(
        default_factory=lambda: {
            "a": Check(("fee",), "fee"),
            "b": Check(("block",), "fee"),
            "c": Check(("hint",), "fee"),
            "d": Check(("tax",), "tax"),
        }
    )

    def with_(self, table, key, value):
        return replace(self, **{table: {**getattr(self, table), key: value}})

    def with_check(self, name, **changes):
        return self.with_("checks", name, replace(self.checks[name], **changes))

    def merged(self, other, base):
        """Ours wins where both changed one thing, as `git merge -X ours` has it."""
        tables = {}
        for table in ("values", "uses", "texts", "checks"):
            ours, theirs, old = (getattr(each, table) for each in (self, other, base))
            tables[table] = {k: theirs[k] if ours[k] == old[k] else ours[k] for k in ours}
        return Program(**tables)

    def test_id(self, name):
        return f"{TEST_FILE}::test_{name}{'_renamed' * self.checks[name].renamed}"

    @cached_property
    def files(self):
        leaves = [LEAVES[k].format(f"{v}{' + 0' * style}") for k, (v, style) in self.values.items()]
        sums = {name: " + ".join(USES[leaf] for leaf in used) for name, used in self.uses.items()}
        functions = [f"def {name}():\n    return {text}\n" for name, text in sums.items()]
        tests = [self._test_text(name) for name, check in self.checks.items() if check.present]
        return {
            ".surfex.toml": CONFIG,
            "spec.md": SPEC.format(**self.texts),
            CODE: "\n".join(leaves + functions),
            DATA: str(self.values["data"][0]) + "\n" * self.values["data"][1],
            TEST_FILE: "import pytest\nimport shop\nfrom machine import ELSEWHERE\n"
            + "".join(tests),
        }

    def _test_text(self, name):
        check = self.checks[name]
        marks = [*(f"verifies({tag!r})" for tag in check.tags), *filter(None, [check.mark])]
        lines = [f"@pytest.mark.{mark}" for mark in (*marks, f"parametrize('case', {CASES})")]
        lines.append(f"def {self.test_id(name).partition('::')[2]}(case):")
        got = f"shop.{check.calls}(){' + 0' * check.style}"
        return "\n" + "\n".join([*lines, f"    assert {got} == {check.expects}, {name!r}\n"])

    @cached_property
    def tree(self):
        snapshot = Snapshot(self.files)
        return TreeScanner(snapshot, *read_config(snapshot), _CACHE, Serial())

    @cached_property
    def scan(self):
        return self.tree.scan()

    def passes(self, name, code=None):
        """The oracle: whether a test passes on this program's code, or on another's."""
        return _Execution(self, code or self).passes(name)

    def run(self, names, cases=CASES, elsewhere=False):
        scan, results = self.scan, []
        for name in (name for name in names if self.checks[name].present):
            test, mark = scan.tests[self.test_id(name)], self.checks[name].mark
            result = Result(test.id, test.version, "skipped", skip=test.skip)
            result.units = {id: scan.lineage(scan.units[id]) for id in scan.declared(test)}
            if mark != "skip" and not (elsewhere and mark.startswith("skipif")):
                self._observe(name, result)
            if result.outcome == "passed" and cases != CASES:
                result.cases, result.case_count = tuple(cases), len(CASES)
            results.append(result)
        parts = {part: scan.part_version(part) for each in results for part in each.footprint}
        return Run(scan.code_versions | parts, results, fingerprint=scan.code_fingerprint)

    def _observe(self, name, result):
        execution, python = _Execution(self, self), self.tree.scanners["python"]
        result.outcome = "passed" if execution.passes(name) else "failed"
        if result.units:
            footprints = python.footprints({CODE: execution.at_import})
            parts = observed(footprints, result.test, execution.ran).parts
            result.footprint = (*sorted(parts), *map(file_part, execution.opened))
            result.exercised = tuple(sorted(python.exercised(execution.ran, result.test)))
            result.entry_points = (f"shop.{self.checks[name].calls}",)
            result.checked = True


_CACHE = Cache()


class _Execution:
    def __init__(self, tests, code):
        self._tests, self._code = tests, code
        self.ran, self.at_import, self.opened = set(), set(), set()

    def passes(self, name):
        modules = {"machine": ModuleType("machine"), "pytest": sys.modules["pytest"]}
        modules["machine"].ELSEWHERE = False
        own = {**vars(builtins), "open": self._open, "__import__": lambda it, *_: modules[it]}
        modules["shop"] = self._load(CODE, self._code, own)
        test = getattr(
            self._load(TEST_FILE, self._tests, own), self._tests.test_id(name).partition("::")[2]
        )
        try:
            self._watching(self.ran, test, CASES[0])
        except AssertionError:
            return False
        return True

    def _load(self, path, program, own):
        module = ModuleType(path)
        module.__builtins__ = own
        self._watching(
            self.at_import, exec, compile(program.files[path], path, "exec"), vars(module)
        )
        return module

    def _open(self, path):
        self.opened.add(path)
        return io.StringIO(self._code.files[path])

    def _watching(self, places, function, *arguments):
        def hear(frame, event, _):
            code = frame.f_code
            if event == "call" and code.co_filename in (CODE, TEST_FILE) and code.co_flags & 1:
                places.add((code.co_filename, code.co_firstlineno))

        before = sys.gettrace()
        sys.settrace(hear)
        try:
            function(*arguments)
        finally:
            sys.settrace(before)
