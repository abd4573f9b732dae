"""What each answer covered, and what upstream had done to those units and tests.

This is read from the entries that the answer added to the log, because a printed question lists
only its first few tests, and a command such as `validate --helper` names neither tests nor units.
"""

import re

from tests.real.replay.growth import entries


def covered(work, old, new):
    """The kinds, units and tests of the answer that took the log from the tip `old` to `new`."""
    kinds, ids = set(), {"spec": set(), "test": set(), "code": set()}
    for entry in entries(work, new, f"^{old}"):
        if kind := _kind(entry):
            kinds.add(kind)
            for end in entry["ends"]:
                ids[end["kind"]].add(end["id"])
    return {"kinds": sorted(kinds), "units": sorted(ids["spec"]), "tests": sorted(ids["test"])}


def _kind(entry):
    """None for what merely follows from an answer, such as the renewal of a unit's code."""
    if entry["op"] == "retire" and entry["type"] in ("verifies", "implements"):
        return "retirement"
    if entry["type"] == "verifies" and entry.get("basis") in ("review", "judgement"):
        return entry["basis"]
    return None


def own_causes(question, causes):
    """Those of a commit's causes that concern a unit or a test of this question."""
    found = []
    for cause in causes:
        kind, name = cause.split(": ", 1)
        ids, before = ("units", "[#/]") if kind == "text" else ("tests", r"\.|::")
        if any(re.search(f"(?:{before}){re.escape(name)}$", each) for each in question[ids]):
            found.append(cause)
    return found


def question_lines(row):
    for question in row["questions"]:
        yield f"{row['number']:3} {' and '.join(question['kinds']) or 'nothing recorded'}"
        yield from (f"      unit   {each}" for each in question["units"])
        yield from (f"      test   {each}" for each in question["tests"])
        yield from (f"      cause  {each}" for each in question["causes"] or ["none"])


def units_asked(row):
    """A unit counts once for each question about it."""
    return sum(len(question["units"]) for question in row["questions"])
