"""Scores the contradiction judge: `python -m tests.review.score [--explain] [SET]...`

A set is the name of a file in `tests/review/pairs`, less its `.toml`.
"""

import argparse
import tomllib
from collections import Counter
from pathlib import Path

from surfex.review.contradiction import compare
from surfex.review.inputs import ReviewInput, SourceExcerpt
from surfex.review.prose import statements
from surfex.scan.markdown.document import Document

PAIRS = Path(__file__).with_name("pairs")


def judge(spec, code, root=PAIRS):
    """How many facts were compared, and the conflicts, for a section and a module."""
    sentences = list(statements(Document("spec.md", spec.encode())))
    section, module = SourceExcerpt.whole("spec.md", spec), SourceExcerpt.whole("unit.py", code)
    return compare(ReviewInput("unit", root, section, sentences, [], [module], [], [], ""))


def pairs_in(name):
    return tomllib.loads((PAIRS / f"{name}.toml").read_text("utf-8"))["pair"]


def score(name, explain=False):
    totals = Counter()
    for pair in pairs_in(name):
        _, alarms = judge(pair["consistent"], pair["code"])
        _, caught = judge(pair["planted"], pair["code"])
        totals.update(pairs=1, caught=bool(caught), false_alarms=bool(alarms))
        if explain and (alarms or not caught):
            print(pair["name"], *([] if caught else ["missed"]), *alarms, sep="\n  ")
    return totals


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--explain", action="store_true", help="list each miss and false alarm")
    options = parser.parse_args()
    for name in options.sets or sorted(file.stem for file in PAIRS.glob("*.toml")):
        totals = score(name, options.explain)
        print(name, "{caught} of {pairs} caught, {false_alarms} false alarms".format_map(totals))
