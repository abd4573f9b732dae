"""Prints figures for docs/accuracy.md, and fails on a false alarm or a missed change."""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.real.citations import broken_citations
from tests.real.edits import missed_changes
from tests.real.ids import compare_ids
from tests.real.projects import PROJECTS
from tests.real.pythons import across_pythons
from tests.real.rewrites import false_alarms

CHECKS = ("ids", "rewrites", "edits", "pythons", "citations")
MUST_BE_NONE = ("false alarms", "missed changes", "versions that differ", "of those, real")


def arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.real", description=__doc__)
    parser.add_argument("--project", nargs="+", choices=PROJECTS, default=list(PROJECTS))
    parser.add_argument("--check", nargs="+", choices=CHECKS, default=CHECKS)
    parser.add_argument("--python", nargs="+", default=[], help="other interpreters to compare")
    parser.add_argument("--home", type=Path, help="keep downloads here, for the next run")
    parser.add_argument("--show", type=int, default=5, help="how many of each finding to list")
    return parser.parse_args()


def check(project, options):
    """Print a project's figures, and say whether they pass."""
    pythons = partial(across_pythons, pythons=options.python)
    checks = (compare_ids, false_alarms, missed_changes, pythons, broken_citations)
    print(f"{project.name} {project.version}")
    passed = True
    for name in options.check:
        for label, found in checks[CHECKS.index(name)](project):
            listed = found if isinstance(found, list) else []
            print(f"  {label}: {len(found) if listed is found else found}", flush=True)
            print("".join(f"      {each}\n" for each in listed[: options.show]), end="")
            passed &= not (found and label.startswith(MUST_BE_NONE))
    return passed


def main():
    options, results = arguments(), []
    with tempfile.TemporaryDirectory() as temporary:
        for name in options.project:
            PROJECTS[name].home = (options.home or Path(temporary)).resolve()
            results.append(check(PROJECTS[name], options))
    return 0 if all(results) else 1


sys.exit(main())
