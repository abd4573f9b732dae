"""A repository to time commands in."""

import os
import re
import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

_edits = count(1)

# A child's peak memory starts at its parent's, so a small process starts the command.
_LAUNCHER = """
import os, resource, sys, time
start = time.perf_counter()
code = os.waitstatus_to_exitcode(os.system(sys.argv[1]))
print(code, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass
class Cost:
    seconds: float
    megabytes: float  # of the largest process
    output: str = ""
    rounds: int = 1


def typical(costs):
    seconds = statistics.median(cost.seconds for cost in costs)
    return Cost(seconds, max(cost.megabytes for cost in costs), costs[-1].output, len(costs))


@dataclass
class Place:
    root: Path
    programs: Path
    edited: str = "shop/mod_0002.py"
    variables: dict[str, str] = field(default_factory=dict)

    def run(self, command, codes=(0,)):
        """Run a shell command, and say what it cost."""
        path = f"{self.programs}{os.pathsep}{os.environ['PATH']}"
        env = {**os.environ, "PATH": path, **self.variables}
        launch = (sys.executable, "-S", "-c", _LAUNCHER, f"({command}) </dev/null >&2")
        done = subprocess.run(launch, cwd=self.root, env=env, capture_output=True, text=True)
        code, seconds, kilobytes = map(float, done.stdout.split())
        if code not in codes:
            raise RuntimeError(f"`{command}` exited {code:.0f}:\n{done.stderr[-2000:]}")
        return Cost(seconds, kilobytes / 1024, done.stderr)

    def after(self, before, command, codes=(0,)):
        """A round of a measure: `before` is not timed."""

        def measure():
            before()
            return self.run(command, codes)

        return measure

    def edit(self):
        """Change the file's last function to a text that it never had, keeping its behaviour."""
        path = self.root / self.edited
        head, _, tail = re.sub(r" +assert \d+\n", "", path.read_text()).rpartition("    return ")
        indent = " " * (len(head) - len(head.rstrip(" ")) + 4)
        path.write_text(f"{head}    assert {next(_edits)}\n{indent}return {tail}")
        # Python would miss an edit that keeps the size, and falls in the same second as the last.
        for compiled in path.parent.glob(f"__pycache__/{path.stem}.*"):
            compiled.unlink()

    def remove(self, *patterns):
        for pattern in patterns:
            for folder in self.root.glob(pattern):
                shutil.rmtree(folder)
