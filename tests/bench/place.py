"""A repository to time commands in."""

import os
import re
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path

_edits = count(1)


@dataclass
class Cost:
    seconds: float
    megabytes: float  # of the largest process


@dataclass
class Place:
    root: Path
    programs: Path
    edited: str = "shop/mod_0002.py"

    def run(self, command, codes=(0,)):
        """Run a shell command, and say what it cost."""
        env = {**os.environ, "PATH": f"{self.programs}{os.pathsep}{os.environ['PATH']}"}
        with (self.root.parent / "output").open("w+") as output:
            start = time.perf_counter()
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            process = subprocess.Popen(command, shell=True, cwd=self.root, env=env, **streams)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode not in codes:
                output.seek(0)
                raise SystemExit(
                    f"`{command}` exited {process.returncode}:\n{output.read()[-2000:]}"
                )
        return Cost(seconds, usage.ru_maxrss / 1024)

    def time(self, command, before=None, codes=(0,), rounds=7):
        """The median cost of a command, with `before` run untimed ahead of each round."""
        costs = []
        for _ in range(rounds):
            if before:
                before()
            costs.append(self.run(command, codes))
        seconds = statistics.median(cost.seconds for cost in costs)
        return Cost(seconds, max(cost.megabytes for cost in costs))

    def edit(self):
        """Change the file's last function to a text that it never had, keeping its behaviour."""
        path = self.root / self.edited
        head, _, tail = re.sub(r" +assert \d+\n", "", path.read_text()).rpartition("    return ")
        indent = " " * (len(head) - len(head.rstrip(" ")) + 4)
        path.write_text(f"{head}    assert {next(_edits)}\n{indent}return {tail}")

    def remove(self, *patterns):
        for pattern in patterns:
            for folder in self.root.glob(pattern):
                shutil.rmtree(folder)
