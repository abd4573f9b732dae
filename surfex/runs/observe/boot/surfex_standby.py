"""`python -m pytest`, with its arguments sent later: pytest is imported while Surfex chooses them.

They come as one line of JSON, with the variables to set. No line means no test.
"""

import gc
import json
import os
import runpy
import sys


def _run_pytest_when_told() -> None:
    gc.disable()  # these imports make many objects, and no garbage
    __import__("pytest")
    __import__("surfex_observer.reporter")
    gc.enable()
    if line := sys.stdin.buffer.readline():
        sys.argv[1:], variables = json.loads(line)
        os.environ.update(variables)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), sys.stdin.fileno())
        runpy.run_module("pytest", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _run_pytest_when_told()
