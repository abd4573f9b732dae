"""Runs real suites with every test tagged: `python -m tests.real.plugin`.

Fails if the observer changes a result. Also runs each test in a fork of its own, where no other
test has filled a memo, and prints what its footprint lacks of that one when it runs among the
others: in order, in random order and under xdist.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from surfex.runs.store import RunStore
from surfex.workspace.workspace import Workspace
from tests.real.projects import PROJECTS, REPOSITORY, environment, run
from tests.runs.harness import FORKING

# Django has its own runner. A fork for each test is slow, so these are some files of the others.
ANYIO = "debugging eventloop from_thread functools lowlevel synchronization to_process to_thread"
CLICK = "basic chain commands context formatting imports testing"
ATTRS = "converters hooks next_gen setattr slots validators"
SUITES = {
    "click": [f"tests/test_{name}.py" for name in CLICK.split()],
    "attrs": [*(f"tests/test_{name}.py" for name in ATTRS.split()), "--hypothesis-seed=0"],
    "anyio": [f"tests/test_{name}.py" for name in ANYIO.split()],
    "pydantic": [f"tests/test_{name}.py" for name in ("main", "generics", "dataclasses", "fields")],
}
OUTCOME = re.compile(r"^(PASSED|FAILED|ERROR|XFAIL|XPASS) (.+?)(?: - .*)?$", re.MULTILINE)
PLAIN = ("-p", "no:surfex", "-p", "markers")
OTHER_WAYS = {
    "alone": ("-p", "forking", "--forked", "-p", "no:unraisableexception"),  # it leaks a file
    "in random order": ("-p", "shuffle"),
    "under xdist": ("-n", "2"),
}
PLUGINS = {
    "forking.py": FORKING,
    "markers.py": """
def pytest_configure(config):
    config.addinivalue_line("markers", "verifies")
""",
    "shuffle.py": """
import random

def pytest_collection_modifyitems(items):
    random.Random(1).shuffle(items)
""",
}


class Suite:
    def __init__(self, project, python, folder):
        packages = ("pytest", "pytest-xdist", "pytest-forked", f"{project.name}=={project.version}")
        env = project.home / f"plugin-{project.name}-{Path(python).resolve().name}"
        self.python = environment(env, python, *packages, *project.needs.split(), "-e", REPOSITORY)
        self.project, self.root = project, folder / project.name
        shutil.copytree(project.root, self.root)
        self.adopt()

    def adopt(self):
        for path in self.project.test_files:
            text = (self.root / path).read_text()
            (self.root / path).write_text(text + tag_for(text))
        globs = f'code = ["{self.project.code}/**/*.py"]\ntests = ["tests/**/test_*.py"]\n'
        (self.root / ".surfex.toml").write_text(f'sources = ["all.md"]\n{globs}')
        (self.root / "all.md").write_text("# All {#all}\n\nEverything.\n")
        (self.root / ".gitignore").write_text("__pycache__\n")
        for name, text in PLUGINS.items():
            (self.root / name).write_text(text)
        run("git", "init", cwd=self.root)
        run("git", "add", ".", cwd=self.root)

    def pytest(self, *options):
        """Each test's outcome."""
        command = (self.python, "-m", "pytest", "-q", "-rpfExX", *SUITES[self.project.name])
        env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONHASHSEED": "0"}
        done = subprocess.run(
            (*command, *options), cwd=self.root, env=env, capture_output=True, text=True
        )
        outcomes = set(OUTCOME.findall(done.stdout))
        if not outcomes:
            sys.exit(done.stdout + done.stderr)
        if trouble := re.search("surfex: (this run is void|this run was not).*", done.stdout):
            sys.exit(trouble[0])
        return outcomes

    def footprints(self):
        """By test, from the one run that is stored, which this removes."""
        store = RunStore.of(Workspace.open(self.root))
        (stored,) = store.load()
        shutil.rmtree(store.folder)
        results = (result for result in stored.results if result.outcome == "passed")
        return {
            result.test: {part for part in result.versioned if self._is_projects(part)}
            for result in results
        }

    def _is_projects(self, name):
        """A part, and not one of this check's own plugins."""
        return ":" in name and not name.startswith(tuple(PLUGINS))


def tag_for(text):
    """The lines that tag a whole file and keep the marks that it has."""
    marks = re.search(r"(?m)^pytestmark = (.)", text)
    kept = "" if not marks else "*pytestmark, " if marks[1] == "[" else "pytestmark, "
    return f'\nimport pytest\npytestmark = [{kept}pytest.mark.verifies("all")]\n'


def check(suite):
    """Print a suite's figures, and say whether the results were the same."""
    plain = suite.pytest(*PLAIN)
    observed = suite.pytest()
    footprints = {"in order": suite.footprints()}
    sizes = sorted(map(len, footprints["in order"].values()))
    print(f"{suite.project.name}: {len(plain)} results, {len(sizes)} green tests")
    print(f"  parts in a footprint: median {sizes[len(sizes) // 2]}, most {sizes[-1]}")
    print(f"  only without the observer: {sorted(plain - observed)}")
    print(f"  only with it: {sorted(observed - plain)}", flush=True)
    for label, options in OTHER_WAYS.items():
        suite.pytest(*options)
        footprints[label] = suite.footprints()
    if not (alone := footprints.pop("alone")):
        sys.exit("no test passed in a fork")
    for label, others in footprints.items():
        lacking = [alone[test] - parts for test, parts in others.items() if test in alone]
        print(f"  tests that lack a part {label}: {sum(map(bool, lacking))} of {len(lacking)}")
        for part, count in Counter(part for each in lacking for part in each).most_common(8):
            print(f"      {count} lack {part}", flush=True)
    return plain == observed


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.real.plugin", description=__doc__)
    parser.add_argument("--project", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--python", default=sys.executable, help="the interpreter for the suites")
    parser.add_argument("--home", type=Path, help="keep downloads here, for the next run")
    options, same = parser.parse_args(), True
    with tempfile.TemporaryDirectory() as temporary:
        for name in options.project:
            PROJECTS[name].home = (options.home or Path(temporary) / "home").resolve()
            suite = Suite(PROJECTS[name], options.python, Path(temporary))
            same &= check(suite)
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())
