"""Times Surfex beside its peers, and prints a markdown table of ratios."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.bench.cases import CASES
from tests.bench.lab import Lab


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("--case", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--home", type=Path, help="keep downloads here, for the next run")
    parser.add_argument(
        "--python", nargs="+", default=[sys.executable], help="interpreters to time the plugin on"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        lab = Lab((options.home or Path(scratch) / "home").resolve(), Path(scratch))
        print("| Work | Seconds | Ratio | Target |\n|---|---|---|---|")
        for name in options.case:
            for work, seconds, result, verdict in CASES[name](lab, options):
                shown = "" if seconds is None else f"{seconds:.3f}"
                print(f"| {work} | {shown} | {result} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
