"""Replays a real project's commits through the hooks of an installed Surfex.

It prints a line for each commit, then the kind, units, tests and causes of each question. What
Surfex said is left in HOME/PROJECT/transcripts. It fails if a commit can't be got through, if
upstream changed none of a question's own texts and tests, or if the questions take more than one
command in three commits. Every question is answered yes, so read them.
"""

import argparse
import sys
from itertools import islice
from pathlib import Path
from statistics import mean, median

from tests.real.replay.maintainer import Stuck
from tests.real.replay.project import NAMES, Project
from tests.real.replay.questions import question_lines, units_asked
from tests.real.replay.replay import Replay, environment
from tests.real.replay.upstream import Upstream

HEADER = "  # commit   causes answers units commands  log alone, repacked  parts median, most  CPU"


def arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.real.replay", description=__doc__)
    parser.add_argument("project", choices=NAMES)
    parser.add_argument("upstream", help="a path or URL of its repository")
    parser.add_argument("--wheel", type=Path, required=True, help="installed once, in HOME/tool")
    parser.add_argument("--home", type=Path, required=True, help="keeps the work, to go on from")
    parser.add_argument(
        "--packages", type=Path, help="a venv or node_modules in which its tests pass"
    )
    parser.add_argument("--redo", type=int, metavar="N", help="go back to before commit N")
    parser.add_argument("--steps", type=int, help="stop after this many commits")
    return parser.parse_args()


def line(row):
    counts = len(row["causes"]), len(row["questions"]), units_asked(row), len(row["commands"])
    figures = "{:7} {:7} {:5} {:8} {:10,} {:9,} {:13} {:5}".format(
        *counts, *row["growth"], *row["footprints"]
    )
    return (
        f"{row['number']:3} {row['commit'][:7]} {figures} {row['seconds']:4.0f}  {row['subject']}"
    )


def changes_text(row_or_question):
    return any(cause.startswith("text: ") for cause in row_or_question["causes"])


def lacks_cause(row):
    return any(not question["causes"] for question in row["questions"])


def asks_about_tests_alone(row):
    """A test that was only renamed or tidied is a cause too, so a person must read these."""
    return any(each["causes"] and not changes_text(each) for each in row["questions"])


def summarise(rows):
    """Print each question and the totals, and say whether they meet the target."""
    commits = rows[1:]
    print("", *(each for row in commits for each in question_lines(row)), sep="\n")
    commands = [command for row in commits for command in row["commands"]]
    questions = sum(len(row["questions"]) for row in commits)
    units, proves = sum(map(units_asked, commits)), commands.count("git surfex prove")
    print(f"\n{len(commits)} commits; tags: {rows[0]['tags']} at first, {rows[-1]['tags']} at last")
    print(f"{questions} commands answered questions (the limit is {len(commits) // 3})")
    print(f"{units} units were asked about")
    for title, holds in (
        ("asked", lambda row: row["questions"]),
        ("took several answers", lambda row: len(row["questions"]) > 1),
        ("asked without a cause", lacks_cause),
        ("asked where only tests had changed, to read", asks_about_tests_alone),
        (
            "changed a labelled text and asked nothing, to read",
            lambda row: changes_text(row) and not row["questions"],
        ),
    ):
        print(f"commits that {title}: {[row['number'] for row in commits if holds(row)] or 'none'}")
    print(f"{proves} runs of prove, and {len(commands) - proves - questions} other commands")
    for position, name in enumerate(("alone", "repacked")):
        if sizes := [row["growth"][position] for row in commits if row["growth"][0]]:
            figures = f"median {median(sizes):,.0f}, mean {mean(sizes):,.0f}, most {max(sizes):,}"
            print(f"bytes of log for each of the {len(sizes)} that recorded, {name}: {figures}")
    return not any(map(lacks_cause, commits)) and 3 * questions <= len(commits)


def main():
    options = arguments()
    project, home = Project.named(options.project), options.home.resolve()
    folder = home / options.project
    folder.mkdir(parents=True, exist_ok=True)
    tool = environment(home / "tool", f"{options.wheel}[go,typescript]")
    upstream = Upstream(project, options.upstream, folder / "upstream.git")
    replay = Replay(project, upstream, folder, tool / "bin/git-surfex", options.packages)
    print(HEADER, *map(line, replay.rows[: options.redo]), sep="\n", flush=True)
    try:
        for row in islice(replay.steps(options.redo), options.steps):
            print(line(row), flush=True)
    except Stuck as error:
        sys.exit(f"Stuck: {error}. See {folder}/transcripts/{len(replay.rows):02}.txt")
    return 0 if summarise(replay.rows) else 1


sys.exit(main())
