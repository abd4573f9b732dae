"""A small project, and real pytest runs in it."""

from dataclasses import dataclass

import pytest

from surfex.runs.store import RunStore
from surfex.workspace.workspace import Workspace
from tests.sandbox import Sandbox

CONFIG = """
sources = ["spec.md"]
code = ["wren/**/*.py"]
tests = ["tests/**/test_*.py"]
"""

SPEC = """
# Sending {#sending}

A message is queued.

```test queues
when a message is sent, it can be received
```

# Limits {#limits}

A message is at most 512 bytes.
"""

WREN = """
def send(message):
    return len(message)


def recv():
    return "hello"
"""

TAGGED = 'import pytest\n\npytestmark = pytest.mark.verifies("sending")\n'

SEND_TEST = f"""{TAGGED}
import wren


def test_send():
    assert wren.send("hi") == 2
"""

# pytest-forked 1.7 can't marshal the id that pytest 9.2 keeps in a report.
FORKING = """
import pytest_forked

serialized = pytest_forked.serialize_report


def serialize_report(report):
    fields = serialized(report) | {"nodeid": report.nodeid}
    return {name: value for name, value in fields.items() if name != "_id"}


pytest_forked.serialize_report = serialize_report
"""

BASE = {
    ".surfex.toml": CONFIG,
    ".gitignore": "__pycache__/\n.coverage*\n*.flag\n",
    "spec.md": SPEC,
    "wren/__init__.py": WREN,
}


@dataclass
class Ran:
    """What one run of pytest printed and stored, with tests by their last name."""

    output: str
    run: object

    def __getitem__(self, name):
        (result,) = (r for r in self.run.results if r.test.endswith(f"::{name}"))
        return result

    @property
    def outcomes(self):
        return {result.test.rpartition("::")[2]: result.outcome for result in self.run.results}

    def exercised(self, name):
        return set(self[name].exercised)


def stored(sandbox):
    return RunStore(Workspace.open(sandbox.path).data / "runs").load()


def run(sandbox, *args, at=None, **options):
    """Run pytest, in `at` if given, and return the one run that this project has from it."""
    for file in (Workspace.open(sandbox.path).data / "runs").glob("*"):
        file.unlink()
    output = (at or sandbox).pytest(*args, **options)
    job = stored(sandbox)
    assert len(job) == 1, output
    return Ran(output, job[0])


def shared_run(files, *args, **options):
    """A fixture for one run that all the tests of a file look at."""
    made = []

    @pytest.fixture
    def fixture(tmp_path_factory):
        if not made:
            sandbox = Sandbox.create(tmp_path_factory.mktemp("shared") / "repo")
            sandbox.write(BASE | files)
            made.append(run(sandbox, *args, **options))
        return made[0]

    return fixture
