"""Runs real suites with every test tagged: `python -m tests.real.plugin`.

Fails if the plugin changes a result. Also prints which tests exercise other code in random order
or under xdist.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from surfex.runs.store import RunStore
from surfex.workspace.root import Workspace
from tests.real.projects import PROJECTS, REPOSITORY, environment, run

# Django has its own runner. Left out of the others is what opens sockets or runs a type checker.
ANYIO = "debugging eventloop from_thread functools lowlevel synchronization to_process to_thread"
SUITES = {
    "click": [],
    "attrs": ["--ignore=tests/test_pyright.py", "--hypothesis-seed=0"],
    "anyio": [f"tests/test_{name}.py" for name in ANYIO.split()],
    "pydantic": [f"tests/test_{name}.py" for name in ("main", "generics", "dataclasses", "fields")],
}
OUTCOME = re.compile(r"^(PASSED|FAILED|ERROR|XFAIL|XPASS) (.+?)(?: - .*)?$", re.MULTILINE)
PLAIN = ("-p", "no:surfex", "-p", "markers")
PLUGINS = {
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
        packages = ("pytest", "pytest-xdist", f"{project.name}=={project.version}")
        env = project.home / f"plugin-{project.name}-{Path(python).resolve().name}"
        self.python = environment(env, python, *packages, *project.needs.split(), "-e", REPOSITORY)
        self.project, self.root = project, folder / project.name
        shutil.copytree(project.root, self.root)
        self.adopt()

    def adopt(self):
        for path in self.project.test_files:
            text = (self.root / path).read_text()
            (self.root / path).write_text(text + _tag_for(text))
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
        if trouble := re.search("surfex: (this run is void|no evidence).*", done.stdout):
            sys.exit(trouble[0])
        return outcomes

    def exercised(self):
        """By test, from the one run that is stored, which this removes."""
        store = RunStore(Workspace.open(self.root).data / "runs")
        (stored,) = store.load()
        shutil.rmtree(store.folder)
        return {result.test: set(result.exercised) for result in stored.results if result.units}


def _tag_for(text):
    """The lines that tag a whole file and keep the marks that it has."""
    marks = re.search(r"(?m)^pytestmark = (.)", text)
    kept = "" if not marks else "*pytestmark, " if marks[1] == "[" else "pytestmark, "
    return f'\nimport pytest\npytestmark = [{kept}pytest.mark.verifies("all")]\n'


def check(suite):
    """Print a suite's figures, and say whether the results were the same."""
    plain = suite.pytest(*PLAIN)
    observed = suite.pytest()
    exercised = suite.exercised()
    print(f"{suite.project.name}: {len(plain)} results, {len(exercised)} tagged tests")
    print(f"  only without the plugin: {sorted(plain - observed)}")
    print(f"  only with it: {sorted(observed - plain)}", flush=True)
    for label, options in (("in random order", ("-p", "shuffle")), ("under xdist", ("-n", "2"))):
        suite.pytest(*options)
        other = suite.exercised()
        differing = {test: ids ^ other.get(test, set()) for test, ids in exercised.items()}
        differing = {test: sorted(ids) for test, ids in differing.items() if ids}
        print(f"  tests that exercise other code {label}: {len(differing)}")
        for test in list(differing)[:12]:
            print(f"      {test}: {', '.join(differing[test][:5])}", flush=True)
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
