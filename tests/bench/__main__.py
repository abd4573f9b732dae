"""Times Surfex beside its peers, and prints a markdown table of ratios.

Surfex is built from this checkout and installed afresh at each run.
"""

import argparse
import math
import sys
import tempfile
import time
import traceback
from pathlib import Path

from tests.bench.cases import CASES
from tests.bench.lab import USUAL_SEED, Lab
from tests.bench.rows import HEADER, Row


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("--case", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--quick", action="store_true", help="fewer rounds")
    parser.add_argument("--home", type=Path, help="keep the tools and projects here, for next time")
    parser.add_argument(
        "--seed", type=int, default=USUAL_SEED, help="of the corpus; a new one remakes all projects"
    )
    parser.add_argument(
        "--python", nargs="+", default=[sys.executable], help="interpreters to time the observer on"
    )
    parser.add_argument("--minutes", type=float, help="start no case in the last minute of these")
    options, started = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        home = (options.home or Path(scratch) / "home").resolve()
        lab = Lab(home, Path(scratch), options.quick, options.python, options.seed)
        lab.prepare(project for name in options.case for project in CASES[name].projects(lab))
        print(HEADER, flush=True)
        last_start = started + 60 * ((options.minutes or math.inf) - 1)
        finished = [_print_rows(name, lab, last_start) for name in options.case]
    print(f"\nSeed {options.seed}; {(time.monotonic() - started) / 60:.1f} minutes in all.")
    return 0 if all(finished) else 1


def _print_rows(name, lab, last_start):
    """False if the case fails or is left out, which does not stop the others."""
    if time.monotonic() > last_start:
        print(Row(name, None, "NOT RUN: out of time"), flush=True)
        return False
    try:
        for row in CASES[name].rows(lab):
            print(row, flush=True)
    except Exception:
        traceback.print_exc()
        print(Row(name, None, "FAILED"), flush=True)
        return False
    return True


if __name__ == "__main__":
    sys.exit(main())
